package gitrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/odb"
)

// Resolve returns the commit that a revision names: a ref, a hash, an
// abbreviated hash (only on disk), @ or BRANCH@{upstream}, followed by any
// of ~N, ^N, ^{} and ^{commit}.
func (r *Repo) Resolve(ctx context.Context, rev string) (Hash, error) {
	name, steps := rev, ""
	if i := strings.IndexAny(rev, "~^"); i >= 0 {
		name, steps = rev[:i], rev[i:]
	}
	id, err := r.resolveName(ctx, name)
	if err != nil {
		return Hash{}, err
	}
	steps = strings.NewReplacer("^{}", "^0", "^{commit}", "^0").Replace(steps)
	for steps != "" && err == nil {
		operator, rest := steps[0], strings.TrimLeft(steps[1:], "0123456789")
		n, numberErr := strconv.Atoi(cmp.Or(steps[1:len(steps)-len(rest)], "1"))
		switch steps = rest; {
		case numberErr != nil || operator != '~' && operator != '^':
			return Hash{}, unknown(rev, "only ~N and ^N may follow a name; pass the output of `git rev-parse` instead")
		case operator == '~':
			for ; n > 0 && err == nil; n-- {
				id, err = r.parent(ctx, rev, id, 1)
			}
		case n > 0:
			id, err = r.parent(ctx, rev, id, n)
		}
	}
	return id, err
}

func unknown(rev, advice string) error {
	return fmt.Errorf("%w %q: %s", ErrUnknownRevision, rev, advice)
}

func (r *Repo) parent(ctx context.Context, rev string, id Hash, n int) (Hash, error) {
	commit, err := r.Commit(ctx, id)
	if err != nil {
		return Hash{}, err
	}
	if n > len(commit.Parents) {
		return Hash{}, unknown(rev, fmt.Sprintf("commit %s has no parent number %d; see `git log --graph`", id.Short(), n))
	}
	return commit.Parents[n-1], nil
}

func (r *Repo) resolveName(ctx context.Context, name string) (Hash, error) {
	if id, err := ParseHash(name); err == nil {
		id, err = r.peel(ctx, name, id)
		if errors.Is(err, ErrMissingObject) && r.dir != nil && !r.dir.Shallow() {
			err = unknown(name, "the repository has no such commit; check it, or run `git fetch`")
		}
		return id, err
	}
	candidates, err := r.refCandidates(name)
	if err != nil {
		return Hash{}, err
	}
	var ref object.Ref
	if len(candidates) > 0 {
		ref, err = r.firstRef(ctx, candidates...)
	}
	switch {
	case err != nil:
		return Hash{}, err
	case !ref.ID.IsZero():
		return r.peel(ctx, name, ref.ID)
	case name == "HEAD" || name == "@":
		return Hash{}, fmt.Errorf("%w: HEAD names no commit; make one with `git commit`", ErrNoCommits)
	}
	return r.expand(ctx, name)
}

// refCandidates returns the refs that name may mean, in git's order.
func (r *Repo) refCandidates(name string) ([]string, error) {
	if name == "@" {
		name = "HEAD"
	}
	if branch, selector, ok := strings.Cut(name, "@{"); ok {
		if selector = strings.ToLower(selector); selector != "u}" && selector != "upstream}" || r.dir == nil {
			return nil, unknown(name, "of the @{...} forms only @{upstream} is read; pass the output of `git rev-parse` instead")
		}
		if branch == "" || branch == "HEAD" || branch == "@" {
			branch = r.Branch()
		}
		upstream := r.dir.Upstream(branch)
		if upstream == "" {
			return nil, unknown(name, "the branch tracks no other; run `git branch --set-upstream-to`")
		}
		name = upstream
	}
	names := []string{name, "refs/" + name, "refs/tags/" + name, "refs/heads/" + name, "refs/remotes/" + name, "refs/remotes/" + name + "/HEAD"}
	return slices.DeleteFunc(names, func(name string) bool { return !object.ValidRefName(name) }), nil
}

// expand resolves an abbreviated hash, counting only objects that lead to commits.
func (r *Repo) expand(ctx context.Context, name string) (Hash, error) {
	var commits []Hash
	prefix := strings.ToLower(name)
	disk, ok := r.objects.(*odb.Disk)
	if ok && len(prefix) >= 4 && strings.Trim(prefix, "0123456789abcdef") == "" {
		for _, id := range disk.Expand(prefix) {
			commit, err := r.peel(ctx, name, id)
			if err == nil {
				commits = append(commits, commit)
			} else if !errors.Is(err, ErrUnknownRevision) {
				return Hash{}, err
			}
		}
	}
	switch len(commits) {
	case 0:
		return Hash{}, unknown(name, "no branch, tag or commit has that name; check the spelling, or run `git fetch`")
	case 1:
		return commits[0], nil
	}
	return Hash{}, unknown(name, "several commits start with those digits; give more of them")
}

// peel follows annotated tags to a commit.
func (r *Repo) peel(ctx context.Context, name string, id Hash) (Hash, error) {
	const maxNestedTags = 32
	for range maxNestedTags {
		if err := r.fetcher.FetchCommits(ctx, []Hash{id}); err != nil {
			return Hash{}, err
		}
		o, err := r.objects.Read(id, object.MaxPrefix)
		switch {
		case errors.Is(err, ErrMissingObject):
			return Hash{}, r.missing(object.KindCommit, id)
		case err != nil:
			return Hash{}, advise(err, repairAdvice)
		case o.Kind == object.KindCommit:
			return id, nil
		case o.Kind != object.KindTag:
			return Hash{}, unknown(name, "it is a "+o.Kind.String()+"; name a commit")
		}
		if id, err = object.TagTarget(id, o.Data); err != nil {
			return Hash{}, advise(err, repairAdvice)
		}
	}
	return Hash{}, unknown(name, "its tags nest too deeply; name the commit itself")
}
