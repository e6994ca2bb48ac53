package scenario

import (
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// In these, read work moves in ways that must not cost a second reading.

func TestWorkflowsBackportMayExtendTheBranchName(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.Squash, viewSeen)
		c.repo.Push("dana", "codex/fix", c.commitAs("dana", noClue, c.main(), app(lines{5: "a();"})))
		landed := c.mergeRead(c.repo.Open(fakegithub.Proposal{By: "dana", Branch: "codex/fix"}), "ravi")
		c.expectAfterSweep(c.repo.Open(fakegithub.Proposal{
			By: workflowBot, Base: "release", Branch: "codex/fix-release",
			Head: c.backport(landed, "-x"),
		}), success)
	})
}

func TestBranchMovedFromDevelopToMainLeavesReadWorkBehind(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.Squash, viewSeen)
		c.mergeRead(c.commission("dana", byTrailer, "develop", app(lines{5: "a();"})), "ravi")
		p := c.commission("mei", noClue, "develop", app(lines{5: "a();", 20: "m();"}))
		c.glance()
		p.Retarget("mei", "main")
		c.expect(p, success)
		p.Push("mei", c.pickOnto(c.main(), p.Head()))
		c.expect(p, success)
	})
}

func TestOldReadCommitOfDevelopPassesWhenPicked(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.Squash, viewSeen)
		f := c.commission("dana", byTrailer, "develop", app(lines{5: "a();"}))
		c.mergeRead(f, "ravi")
		c.hub.Advance(45 * 24 * time.Hour)
		c.expect(c.offer("mei", "main", c.pickOnto(c.main(), f.Head())), success)
	})
}

func TestReadHotfixBranchIsAlsoProposedToDevelop(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.Squash, viewSeen)
		p, b := c.submit("ravi", byPusher, "main", c.commitAs("ravi", noClue, c.main(), app(lines{5: "hot();"})))
		c.mergeRead(p, "dana")
		c.expect(c.repo.Open(fakegithub.Proposal{By: "ravi", Branch: b, Base: "develop"}), success)
	})
}

func TestChildOfAParentThatGrewPassesOnceItIsUpToDate(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.Squash, viewLost)
		h1 := c.commitAs("dana", byTrailer, c.main(), module("a"))
		p1, b1 := c.submit("dana", noClue, "main", h1)
		p2 := c.offer("mei", b1, c.commitAs("mei", noClue, h1, reworked("a")))
		c.glance()
		p1.Push("dana", c.commitAs("dana", byTrailer, h1, module("b")))
		tip := c.mergeRead(p1, "ravi")
		p2.FollowParent("ravi", "main")
		p2.Push("mei", c.mergeIn(p2.Head(), tip, "-Xours"))
		c.expect(p2, success)
	})
}
