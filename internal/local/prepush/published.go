package prepush

import (
	"context"
	"maps"
	"slices"

	"github.com/taintgate/taintgate/internal/gitrepo"
)

// maxBranches bounds the remote's other branches that are compared with a push.
// Past it, a commit that the remote has may be taken for a new one.
const maxBranches = 200

// published is what remotes are known to hold, by their remote-tracking branches.
type published struct {
	// trunks are the default branches of the remote, of origin and of upstream.
	// Pushing a project's own history to a fork brings in nothing new.
	trunks []gitrepo.Hash
	// branches are all of the remote's own.
	branches []gitrepo.Hash
}

func readPublished(ctx context.Context, repo *gitrepo.Repo, remote string) (known published, err error) {
	for i, name := range []string{remote, "origin", "upstream"} {
		prefix := "refs/remotes/" + name + "/"
		refs, err := repo.Refs(ctx, prefix)
		if err != nil {
			return published{}, err
		}
		for _, branch := range []string{"HEAD", "main", "master"} {
			if tip, found := refs[prefix+branch]; found {
				known.trunks = append(known.trunks, tip)
				break
			}
		}
		if i == 0 {
			known.branches = slices.Compact(slices.SortedFunc(maps.Values(refs), gitrepo.Hash.Compare))
		}
	}
	return known, nil
}

// trunksOnly leaves out the other branches, if anything is left to compare with.
func (p published) trunksOnly() published {
	if len(p.trunks) > 0 {
		p.branches = nil
	}
	return p
}

// unpublished returns the commits that a push of head adds to the remote, and
// the published commit nearest to them, which is zero if there is none. from is
// where the ref stands on the remote.
func (p published) unpublished(ctx context.Context, repo *gitrepo.Repo, from, head gitrepo.Hash) (base gitrepo.Hash, commits []gitrepo.Commit, err error) {
	compared, nearest := map[gitrepo.Hash]bool{{}: true}, -1
	for _, tip := range slices.Concat([]gitrepo.Hash{from}, p.trunks, p.branches[:min(len(p.branches), maxBranches)]) {
		if compared[tip] {
			continue
		}
		compared[tip] = true
		span, err := repo.Range(ctx, tip, head)
		if err != nil || len(span.MergeBases) == 0 {
			continue // The clone may lack it. Leaving it out only makes more look new.
		}
		if nearest < 0 {
			commits = span.Commits
		}
		if nearest < 0 || len(span.Commits) < nearest {
			base, nearest = span.MergeBases[0], len(span.Commits)
		}
		beyond := make(map[gitrepo.Hash]bool, len(span.Commits))
		for _, commit := range span.Commits {
			beyond[commit.ID] = true
		}
		if commits = slices.DeleteFunc(commits, func(c gitrepo.Commit) bool { return !beyond[c.ID] }); len(commits) == 0 {
			break
		}
	}
	if nearest >= 0 {
		return base, commits, ctx.Err()
	}
	span, err := repo.Range(ctx, gitrepo.Hash{}, head)
	return base, span.Commits, err
}
