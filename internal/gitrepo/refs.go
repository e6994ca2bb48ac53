package gitrepo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

// refLister returns the refs that [object.Selected] selects.
type refLister func(ctx context.Context, prefixes []string) ([]object.Ref, error)

// firstRef returns the first of the fully named refs that exists. If none does,
// the result's ID is zero.
func (r *Repo) firstRef(ctx context.Context, names ...string) (object.Ref, error) {
	if r.dir != nil {
		return r.dir.FirstRef(names...)
	}
	refs, err := r.listRefs(ctx, names)
	for _, name := range names {
		if i := slices.IndexFunc(refs, func(ref object.Ref) bool { return ref.Name == name }); i >= 0 {
			return refs[i], nil
		}
	}
	return object.Ref{}, err
}

// Refs returns the refs whose full names start with one of the prefixes, or
// with "refs/" if none is given. An annotated tag maps to the tag object. A
// server is asked afresh at each call.
func (r *Repo) Refs(ctx context.Context, prefixes ...string) (map[string]Hash, error) {
	list, err := r.listRefs(ctx, prefixes)
	if err != nil {
		return nil, err
	}
	refs := make(map[string]Hash, len(list))
	for _, ref := range list {
		if !ref.ID.IsZero() {
			refs[ref.Name] = ref.ID
		}
	}
	return refs, nil
}

// Branch returns the checked-out branch, such as "main", or "" if there is none.
func (r *Repo) Branch() string {
	if r.Bare() {
		return ""
	}
	head, _ := r.dir.FirstRef("HEAD") // Resolving HEAD reports any damage.
	if branch, ok := strings.CutPrefix(head.Target, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// baseNotFetched is both an [ErrUnknownRevision] and an [ErrMissingObject].
type baseNotFetched struct{}

func (baseNotFetched) Unwrap() []error { return []error{ErrUnknownRevision, ErrMissingObject} }

func (baseNotFetched) Error() string {
	return "this shallow clone has no default branch to compare with; run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or in actions/checkout set fetch-depth: 0"
}

// DefaultBase returns the remote's default branch, else main, else master. Of
// those two it prefers origin's copy, which lacks what is not yet pushed.
func (r *Repo) DefaultBase(ctx context.Context) (name string, id Hash, err error) {
	names := []string{"HEAD"}
	if r.dir != nil {
		names = nil
		for _, remote := range r.dir.Config.Remotes() {
			names = append(names, "refs/remotes/"+remote+"/HEAD")
		}
	}
	names = append(names, "refs/remotes/origin/main", "refs/heads/main", "refs/remotes/origin/master", "refs/heads/master")
	if r.dir != nil && r.Bare() {
		names = append(names, "HEAD")
	}
	ref, err := r.firstRef(ctx, names...)
	if err != nil {
		return "", Hash{}, err
	}
	if ref.ID.IsZero() {
		if _, err := r.Resolve(ctx, "HEAD"); err != nil {
			return "", Hash{}, err
		}
		if r.dir != nil && r.dir.Shallow() {
			return "", Hash{}, baseNotFetched{}
		}
		return "", Hash{}, fmt.Errorf("%w: there is no remote default branch, main or master to compare with; name the base with --base", ErrUnknownRevision)
	}
	if name = ref.Name; ref.Target != "" {
		name = ref.Target
	}
	id, err = r.peel(ctx, name, ref.ID)
	return strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/remotes/"), id, err
}
