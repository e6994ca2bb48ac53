package gitrepo_test

import (
	"os"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

func TestARealRepositoryReadsAsGitReadsIt(t *testing.T) {
	g := gittest.At(t, os.Getenv("TAINTGATE_REPOSITORY"))
	if g.Dir == "" {
		t.Skip("set TAINTGATE_REPOSITORY to a clone with a long history")
	}
	commits := sortedFields(g.Git("rev-list", "--all", "--max-count=5000"))
	everywhere(t, g, func(t *testing.T, r *gitrepo.Repo) {
		ctx := t.Context()
		for i := range min(20, len(commits)/2) {
			base, head := commits[2*i], commits[2*i+1]
			span := must(r.Range(ctx, hash(base), hash(head)))
			mergeBases, _ := g.Try("merge-base", "--all", base, head) // It fails if there is none.
			equal(t, "commits", sortedHashes(commitIDs(span.Commits)), sortedFields(g.Git("rev-list", base+".."+head)))
			equal(t, "merge bases", sortedHashes(span.MergeBases), sortedFields(mergeBases))
			equal(t, "diff", describe(must(r.Diff(ctx, hash(base), hash(head)))), gitDiff(g, base, head))
			equal(t, "files", listing(ctx, must(r.Tree(ctx, hash(head)))), gitListing(g, head))
		}
	})
}
