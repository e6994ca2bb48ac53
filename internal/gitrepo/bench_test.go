package gitrepo_test

import (
	"os"
	"strconv"
	"testing"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/gittest"
)

// realRepository is the clone that TAINTGATE_REPOSITORY names, or nil.
func realRepository(t testing.TB) *gittest.Repo {
	if dir := os.Getenv("TAINTGATE_REPOSITORY"); dir != "" {
		return gittest.At(t, dir)
	}
	return nil
}

func TestARealRepositoryReadsAsGitReadsIt(t *testing.T) {
	g := realRepository(t)
	if g == nil {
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

// BenchmarkRead times the reads of a scan beside git's, from a cold start, on
// TAINTGATE_REPOSITORY or else on 100,000 generated files.
func BenchmarkRead(b *testing.B) {
	g := realRepository(b)
	if g == nil {
		source, base, _ := pullRequest(b, 1000, 5000)
		source.Git("branch", "main", base.String())
		g = source.Clone("--single-branch")
	}
	beside := func(name string, ours func(*gitrepo.Repo), commands ...[]string) {
		b.Run(name+"/taintgate", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r := must(gitrepo.Open(g.Dir))
				ours(r)
				r.Close()
			}
		})
		b.Run(name+"/git", func(b *testing.B) {
			for b.Loop() {
				for _, command := range commands {
					must(0, g.Command(command...).Run())
				}
			}
		})
	}
	ctx, head := b.Context(), hash(g.Rev("HEAD"))
	for _, n := range []int{10, 1000} {
		base := g.Rev("HEAD~" + strconv.Itoa(n))
		beside(strconv.Itoa(n)+"-commits", func(r *gitrepo.Repo) {
			span := must(r.Range(ctx, hash(base), head))
			changes := must(r.Diff(ctx, span.MergeBases[0], head))
			var paths []string
			for i := 0; i < len(changes); i += 1 + len(changes)/20 {
				paths = append(paths, changes[i].Path)
			}
			must(r.Versions(ctx, span.Commits, paths))
			must(must(r.Tree(ctx, head)).Files(ctx, func(_, name string, _ detectors.Mode) bool { return name == "Makefile" }))
		}, []string{"log", "--raw", "--no-renames", base + "..HEAD"}, []string{"diff", "--raw", "--no-renames", base + "...HEAD"}, []string{"ls-tree", "-r", "HEAD"})
	}
	if !open(b, g.Dir).Bare() {
		g.Git("status")
		beside("worktree", func(r *gitrepo.Repo) { must(r.Worktree(ctx, head)) }, []string{"status", "--porcelain"})
	}
}
