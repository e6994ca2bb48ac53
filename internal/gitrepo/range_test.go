package gitrepo_test

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// graph is a history small enough to answer for by brute force.
type graph map[int][]int

func (g graph) reach(from ...int) map[int]bool {
	reached := map[int]bool{}
	for len(from) > 0 {
		n := from[0]
		if from = from[1:]; !reached[n] {
			reached[n], from = true, append(slices.Clone(from), g[n]...)
		}
	}
	return reached
}

func (g graph) check(t failer, got gitrepo.Range, ids []gitrepo.Hash, base, head int) {
	t.Helper()
	var own, best []gitrepo.Hash
	var belowCommon []int
	fromBase, fromHead := g.reach(base), g.reach(head)
	for n := range fromHead {
		if fromBase[n] {
			belowCommon = append(belowCommon, g[n]...)
		}
	}
	redundant := g.reach(belowCommon...)
	for n := range fromHead {
		if !fromBase[n] {
			own = append(own, ids[n])
		} else if !redundant[n] {
			best = append(best, ids[n])
		}
	}
	order := commitIDs(got.Commits)
	equal(t, "commits", sortedHashes(order), sortedHashes(own))
	equal(t, "merge bases", sortedHashes(got.MergeBases), sortedHashes(best))
	for i, commit := range got.Commits {
		for _, parent := range commit.Parents {
			if slices.Index(order, parent) > i {
				t.Fatalf("%s comes before its parent", commit.ID)
			}
		}
	}
}

func TestRangeIsExactWhateverTheDates(t *testing.T) {
	g := gittest.Init(t, "--bare")
	remote := serve(t, g)
	rapid.Check(t, func(rt *rapid.T) {
		var stream importer
		history := graph{}
		skew := rapid.SampledFrom([]int{0, 5, 1000}).Draw(rt, "skew")
		size := rapid.IntRange(2, 40).Draw(rt, "size")
		for n := 1; n <= size; n++ {
			if count := min(n-1, rapid.SampledFrom([]int{1, 1, 2, 1, 2, 1, 1, 3, 0}).Draw(rt, "parents")); count > 0 {
				for _, back := range rapid.SliceOfNDistinct(rapid.IntRange(1, min(n-1, 6)), count, count, rapid.ID).Draw(rt, "back") {
					history[n] = append(history[n], n-back)
				}
			}
			if len(history[n]) == 0 {
				stream.WriteString("reset refs/heads/c" + strconv.Itoa(n) + "\n")
			}
			stream.commit(n+rapid.IntRange(-skew, skew).Draw(rt, "date"), history[n], nil)
		}
		ids := stream.into(g)
		repos := []*gitrepo.Repo{open(t, g.Dir), remote.open()}
		for range 3 {
			base, head := size-rapid.IntRange(0, size-1).Draw(rt, "base"), size-rapid.IntRange(0, size-1).Draw(rt, "head")
			for _, r := range repos {
				history.check(rt, must(r.Range(t.Context(), ids[base], ids[head])), ids, base, head)
			}
		}
	})
}

// Git itself lists commit 2 here as the head's own, and so would take commit 1
// for the merge base: a head that undid commit 2 would show no change.
func TestRangeSeesThroughARunOfBackdatedCommits(t *testing.T) {
	var stream importer
	history := graph{2: {1}, 3: {2}}
	stream.commit(100, nil, nil)
	stream.commit(200, history[2], nil)
	stream.commit(300, history[3], nil)
	base := 2
	for range 12 {
		history[stream.commits+1] = []int{base}
		base = stream.commit(-stream.commits, []int{base}, nil)
	}
	g := gittest.Init(t, "--bare")
	ids := stream.into(g)
	everywhere(t, g, func(t *testing.T, r *gitrepo.Repo) {
		history.check(t, must(r.Range(t.Context(), ids[base], ids[3])), ids, base, 3)
		history.check(t, must(r.Range(t.Context(), gitrepo.Hash{}, ids[3])), ids, 0, 3)
	})
}

func TestAShallowBaseIsNotMistakenForAnUnrelatedOne(t *testing.T) {
	source := gittest.Load(t, "agent-branch")
	source.Git("switch", "--quiet", "main")
	base := hash(source.Commit("Further"))
	g := source.Clone("--depth=1")
	g.Git("fetch", "--quiet", "origin", "feature")
	_, err := open(t, g.Dir).Range(t.Context(), base, hash(source.Rev("feature")))
	wantError(t, err, gitrepo.ErrMissingObject, "git fetch --unshallow")
}
