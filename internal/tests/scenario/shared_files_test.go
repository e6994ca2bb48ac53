package scenario

import (
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// In these, several people and their agents edit the same file.

const workflowBot = "github-actions[bot]"

type lines = map[int]string

// app is app.js with some lines replaced.
func app(replaced lines) files { return files{"app.js": source(replaced)} }

// merging is the same crew with another merge button.
func (c *crew) merging(method fakegithub.MergeMethod) *crew { return &crew{c.world, method, c.view} }

// mergeOwn merges a person's own work. It returns the base's new tip.
func (c *crew) mergeOwn(who, base string, f files) {
	c.t.Helper()
	c.mergeAnyway(c.commission(who, noClue, base, f))
}

// expectAfterSweep is expect for a pull request whose events start no run, or were lost.
func (c *crew) expectAfterSweep(pr *pull, state string) {
	c.t.Helper()
	c.run()
	c.door.sweep()
	c.stands(pr.Head(), state)
}

func (c *crew) mergeIn(on, other string, flags ...string) string {
	c.t.Helper()
	return c.perform("mei", on, append(append([]string{"merge", "--no-edit", "--no-ff"}, flags...), other)...)
}

func (c *crew) pickOnto(on, commit string, flags ...string) string {
	c.t.Helper()
	return c.perform("mei", on, append(append([]string{"cherry-pick", "-m1"}, flags...), commit)...)
}

func TestParallelWorkOnOneFileKeepsEachPiecesRequester(t *testing.T) {
	playCrew(t, func(c *crew) {
		a := c.commission("dana", byBranchName, "develop", app(lines{5: "a();"}))
		b := c.commission("ravi", byOpener, "develop", app(lines{15: "b();"}))
		d := c.commission("lena", byDescription, "develop", app(lines{25: "d();"}))
		c.mergeRead(b, "dana")
		c.mergeAnyway(d)
		c.mergeRead(a, "ravi")
		r := c.promote()
		r.Review("lena", approved)
		c.expect(r, failure)
		c.heldUntilReadBy(r, "dana")
	})
}

func TestDevelopIsReleasedAgainAfterABackMerge(t *testing.T) {
	playCrew(t, func(c *crew) {
		c.mergeAnyway(c.commission("dana", byTrailer, "develop", app(lines{5: "a();"})))
		c.mergeRead(c.promote(), "lena")
		c.repo.Push("mei", "develop", c.mergeIn(c.repo.Tip("develop"), c.main()))
		c.mergeRead(c.commission("ravi", byTrailer, "develop", app(lines{5: "a();", 20: "b();"})), "dana")
		r := c.promote()
		c.expect(r, success)
		c.mergeAnyway(r)
		c.repo.Push("mei", "develop", c.mergeIn(c.repo.Tip("develop"), c.main(), "-Xours"))
		c.mergeOwn("lena", "develop", app(lines{5: "a();", 20: "b();", 30: "c();"}))
		c.expect(c.promote(), success)
	})
}

func TestSecondReleaseAsksForNewUnreadWorkInAReleasedFile(t *testing.T) {
	playCrew(t, func(c *crew) {
		c.mergeRead(c.commission("dana", byTrailer, "develop", app(lines{5: "a();"})), "ravi")
		c.mergeRead(c.promote(), "lena")
		c.repo.Push("mei", "develop", c.mergeIn(c.repo.Tip("develop"), c.main()))
		c.mergeAnyway(c.commission("ravi", byDescription, "develop", app(lines{5: "a();", 20: "b();"})))
		r := c.promote()
		r.Review("ravi", approved)
		c.heldUntilReadBy(r, "dana")
	})
}

func TestHotfixThatWasPickedToDevelopStaysRead(t *testing.T) {
	playCrew(t, func(c *crew) {
		c.mergeRead(c.commission("dana", byTrailer, "develop", app(lines{5: "a();"})), "ravi")
		h := c.mergeRead(c.commission("ravi", byTrailer, "main", app(lines{25: "hot();"})), "dana")
		b := c.offer("mei", "develop", c.pickOnto(c.repo.Tip("develop"), h))
		c.expect(b, success)
		c.mergeAnyway(b)
		c.expect(c.promote(), success)
	})
}

func TestUnreadWorkIsKnownAfterTwoPromotions(t *testing.T) {
	playCrew(t, func(c *crew) {
		c.repo.Push("mei", "staging", c.main())
		c.mergeRead(c.commission("dana", byTrailer, "develop", app(lines{5: "a();"})), "ravi")
		c.mergeAnyway(c.commission("ravi", byDescription, "develop", app(lines{5: "a();", 6: "b();"})))
		c.mergeAnyway(c.repo.Open(fakegithub.Proposal{By: "mei", Branch: "develop", Base: "staging"}))
		c.hub.Advance(halfAYear)
		r := c.repo.Open(fakegithub.Proposal{By: "lena", Branch: "staging"})
		r.Review("ravi", approved)
		c.heldUntilReadBy(r, "dana")
	})
}

func TestReadWorkStaysReadWhenDevelopIsRebased(t *testing.T) {
	playCrew(t, func(c *crew) {
		c.mergeRead(c.commission("dana", byTrailer, "develop", app(lines{5: "a();"})), "ravi")
		c.mergeRead(c.commission("ravi", byTrailer, "develop", app(lines{5: "a();", 15: "b();"})), "dana")
		c.repo.Push("mei", "develop", c.rebase(c.repo.Tip("develop"), c.land(module("hot"))))
		c.expect(c.promote(), success)
	})
}

func TestBackportOfABackportMayCopyTheDescription(t *testing.T) {
	playCrew(t, func(c *crew) {
		c.repo.Push("mei", "old", c.byPerson(c.main(), files{"VERSION": "0.9\n"}))
		landed := c.mergeRead(c.commission("dana", byDescription, "main", app(lines{5: "a();"})), "ravi")
		b := c.repo.Open(fakegithub.Proposal{
			By: workflowBot, Base: "release", Branch: "backport-1", Body: footer,
			Head: c.backport(landed, "-x"),
		})
		c.expectAfterSweep(b, success)
		next := c.mergeAnyway(b)
		c.hub.Advance(60 * 24 * time.Hour)
		c.expectAfterSweep(c.repo.Open(fakegithub.Proposal{
			By: workflowBot, Base: "old", Branch: "backport-2", Body: footer,
			Head: c.pickOnto(c.repo.Tip("old"), next, "-x"),
		}), success)
	})
}

func TestThreeDeepStackPassesAfterAnAmendAndRestacks(t *testing.T) {
	playCrew(t, func(c *crew) {
		h1 := c.commitAs("dana", byTrailer, c.main(), app(lines{5: "a();"}))
		p1, b1 := c.submit("dana", noClue, "main", h1)
		h2 := c.commitAs("ravi", byTrailer, h1, app(lines{5: "a();", 15: "b();"}))
		p2, b2 := c.submit("ravi", noClue, b1, h2)
		h3 := c.commitAs("mei", noClue, h2, app(lines{5: "a();", 15: "b();", 25: "c();"}))
		p3, _ := c.submit("mei", noClue, b2, h3)
		c.glance()
		n1 := c.amendWith("dana", h1, app(lines{5: "a2();"}))
		p1.Push("dana", n1)
		n2 := c.pickOnto(n1, h2)
		p2.Push("ravi", n2)
		n3 := c.pickOnto(n2, h3)
		p3.Push("mei", n3)
		c.expect(p3, success)
		tip := c.mergeRead(p1, "ravi")
		p2.FollowParent("ravi", "main")
		m2 := c.pickOnto(tip, n2)
		p2.Push("ravi", m2)
		p3.Push("mei", c.pickOnto(m2, n3))
		tip = c.mergeRead(p2, "dana")
		p3.FollowParent("dana", "main")
		p3.Push("mei", c.pickOnto(tip, p3.Head()))
		c.expect(p3, success)
	})
}

func TestReviewerWhoRebasedIsStillAReader(t *testing.T) {
	playCrew(t, func(c *crew) {
		p := c.commission("dana", byBranchName, "develop", app(lines{5: "a();"}))
		c.glance()
		c.mergeOwn("lena", "develop", app(lines{20: "z();"}))
		p.Push("ravi", c.perform("ravi", p.Head(), "rebase", c.repo.Tip("develop")))
		c.mergeRead(p, "ravi")
		c.expect(c.promote(), success)
	})
}

func TestReadingsTravelThroughAMergeQueue(t *testing.T) {
	playCrew(t, func(c *crew) {
		c.repo.Configure(fakegithub.Settings{MergeQueue: true})
		a := c.commission("dana", byTrailer, "develop", app(lines{5: "a();"}))
		b := c.commission("ravi", byOpener, "develop", app(lines{15: "b();"}))
		a.Review("ravi", approved)
		b.Review("dana", approved)
		c.glance()
		a.Enqueue()
		b.Enqueue()
		c.glance()
		a.Merge("github-merge-queue[bot]", c.method)
		b.Merge("github-merge-queue[bot]", c.method)
		c.glance()
		r := c.promote()
		c.expect(r, success)
		g := r.Enqueue()
		c.run()
		c.stands(g, success)
	})
}

func TestReleaseAsksForTheOwnerWhoHasNotRead(t *testing.T) {
	playCrew(t, func(c *crew) {
		c.land(files{policyPath: "approvers: [codeowners]\n", ".github/CODEOWNERS": "/a.js @ravi\n/b.js @lena\n/c.js @mei\n"})
		c.mergeRead(c.commission("dana", byTrailer, "develop", module("a")), "ravi")
		c.mergeOwn("dana", "develop", module("c"))
		b := c.commission("dana", byTrailer, "develop", module("b"))
		b.Review("ravi", approved)
		c.mergeAnyway(b)
		c.heldUntilReadBy(c.promote(), "lena")
	})
}
