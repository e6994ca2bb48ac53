package scenario

import (
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// In these, things move around a piece of work: its file, its base or its parent.

// playSeen plays one course, in which the gate sees every event.
func playSeen(t *testing.T, method fakegithub.MergeMethod, scenario func(*crew)) {
	play(t, func(w *world) { scenario(newCrew(w, method, viewSeen)) })
}

// movedApp moves app.js, unchanged, to another folder.
var movedApp = files{"app.js": deleted, "lib/app.js": source(nil)}

func TestUnreadEditIsHeldAfterMainMovesTheFile(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		c.mergeAnyway(c.commission("dana", byTrailer, "develop", app(lines{5: "a();"})))
		c.repo.Push("mei", "develop", c.mergeIn(c.repo.Tip("develop"), c.land(movedApp)))
		c.heldUntilReadBy(c.promote(), "ravi")
	})
}

func TestUnreadEditIsHeldWhenItLandsInAMovedFile(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		p := c.commission("dana", byTrailer, "develop", app(lines{5: "a();"}))
		c.repo.Push("mei", "develop", c.land(movedApp))
		c.mergeAnyway(p)
		c.heldUntilReadBy(c.promote(), "ravi")
	})
}

func TestBuildingOnAnAgentsBranchIsHeldAfterMainMovesTheFile(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		first := c.commission("dana", byTrailer, "main", app(lines{5: "a();"}))
		p := c.offer("mei", "main", c.commitAs("mei", noClue, first.Head(), module("own")))
		c.expect(p, failure)
		p.Push("mei", c.mergeIn(p.Head(), c.land(movedApp)))
		c.expect(p, failure)
	})
}

func TestOlderForkThatTakesInAnAgentsWorkIsHeld(t *testing.T) {
	playAll(t, map[string]bool{"private": true, "public": false}, func(w *world, private bool) {
		c := newCrew(w, fakegithub.Squash, viewSeen)
		c.repo.Configure(fakegithub.Settings{PrivateForks: private})
		p := c.repo.Open(fakegithub.Proposal{
			By: "mei", Branch: "fix", Base: "develop", Fork: true,
			Head: c.commitAs("mei", noClue, c.main(), module("own")),
		})
		c.glance()
		first := c.commission("dana", byDescription, "develop", module("a"))
		c.glance()
		p.Push("mei", c.pickOnto(p.Head(), first.Head()))
		c.expect(p, failure)
		c.mergeAnyway(p)
		c.heldUntilReadBy(c.promote(), "ravi")
	})
}

func TestUnknownBotsPushToAForkFollowsItsMerge(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		p := c.repo.Open(fakegithub.Proposal{
			By: "dana", Branch: "fix", Base: "develop", Fork: true,
			Head: c.commitAs("dana", noClue, c.main(), module("a")),
		})
		p.Push("newagent[bot]", c.commitAs("dana", noClue, p.Head(), module("b")))
		c.expect(p, failure)
		c.mergeAnyway(p)
		c.heldUntilReadBy(c.promote(), "ravi")
	})
}

func TestSignedReleaseThatResolvesAConflictIsHeld(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		tip := c.mergeRead(c.commission("dana", byDescription, "develop", app(lines{5: "a();"})), "ravi")
		hotfix := c.land(app(lines{5: "hot();"}))
		head := c.write(tip, draft{message: "Merge main", merge: hotfix, files: app(lines{5: "invented();"})})
		p, _ := c.submit("dana", byDescription, "main", head)
		c.heldUntilReadBy(p, "ravi")
	})
}

func TestAgentsRebaseThatDropsACommitIsHeld(t *testing.T) {
	playAll(t, map[string]string{"agent": "claude[bot]", "bot": "restacker[bot]"}, func(w *world, by string) {
		c := newCrew(w, fakegithub.Squash, viewSeen)
		p := c.commission("dana", noClue, "main", module("feature"), module("check"))
		c.glance()
		p.Push(by, c.pickOnto(c.land(module("base")), c.git.Rev(p.Head()+"^")))
		c.heldUntilReadBy(p, "ravi")
	})
}

func TestRevertedSquashIsHeldWhenItsBranchIsMergedAgain(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		p := c.commission("dana", byTrailer, "develop", app(lines{5: "a();"}))
		landed := c.merging(fakegithub.Squash).mergeAnyway(p)
		undone := c.mergeAnyway(c.offer("mei", "develop", c.perform("mei", landed, "revert", "--no-edit", landed)))
		c.repo.Push("mei", "develop", c.mergeIn(undone, p.Head()))
		c.heldUntilReadBy(c.promote(), "ravi")
	})
}

func TestWhoPushedToAnAgentsBranchIsARequesterAtTheSecondLook(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		head := c.write(c.main(), draft{message: "Write it", author: "Dev Box <dev@localhost>", files: module("a")})
		c.repo.Push("ravi", "codex/fix", head)
		p := c.offer("dana", "main", head)
		c.expect(p, failure)
		p.Review("ravi", approved)
		c.expect(p, failure)
	})
}

func TestAgentsPushToDevelopOutlastsAPromotionThatLackedIt(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		c.repo.Push("claude[bot]", "develop", c.commitAs("dana", noClue, c.main(), module("a")))
		c.repo.Push("mei", "staging", c.repo.Tip("develop"))
		c.mergeOwn("lena", "develop", module("own"))
		c.mergeAnyway(c.repo.Open(fakegithub.Proposal{By: "mei", Branch: "develop", Base: "staging"}))
		c.expect(c.promote(), failure, "claude[bot] pushed")
	})
}

func TestPickOfAnAgentsDirectPushToMainIsHeld(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		c.repo.Push("claude[bot]", "main", c.commitAs("dana", noClue, c.main(), module("a")))
		c.heldUntilReadBy(c.offer("mei", "release", c.backport(c.main(), "-x")), "ravi")
	})
}

func TestRestackedChildPassesWhileItsParentGrows(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		h1 := c.commitAs("dana", byTrailer, c.main(), module("a"))
		p1, b1 := c.submit("dana", noClue, "main", h1)
		p2 := c.offer("mei", b1, c.commitAs("mei", noClue, h1, module("own")))
		c.glance()
		p1.Push("dana", c.rebase(h1, c.land(module("base"))))
		p2.Push("mei", c.pickOnto(p1.Head(), p2.Head()))
		c.expect(p2, success)
		p1.Push("dana", c.commitAs("dana", byTrailer, p1.Head(), module("b")))
		p2.Push("mei", c.commitAs("mei", noClue, p2.Head(), module("more")))
		c.expect(p2, success)
	})
}

func TestChildOfAParentThatWasCorrectedPassesOnceItIsUpToDate(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		h1 := c.commitAs("dana", byTrailer, c.main(), app(lines{5: "a();"}))
		p1, b1 := c.submit("dana", noClue, "main", h1)
		p2 := c.offer("mei", b1, c.commitAs("mei", noClue, h1, app(lines{5: "a();", 30: "own();"})))
		c.glance()
		p1.Push("dana", c.commitAs("dana", byTrailer, h1, app(lines{5: "better();"})))
		tip := c.mergeRead(p1, "ravi")
		p2.FollowParent("ravi", "main")
		p2.Push("mei", c.mergeIn(p2.Head(), tip, "-Xtheirs"))
		c.expect(p2, success)
	})
}

func TestApprovalFromBeforeARetargetTravels(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		p := c.commission("dana", byTrailer, "main", module("a"))
		p.Review("ravi", approved)
		c.expect(p, success)
		p.Retarget("dana", "develop")
		c.expect(p, success)
		c.mergeAnyway(p)
		c.expect(c.promote(), success)
	})
}

func TestReadingOfAnUpdatedChildSurvivesARebaseMerge(t *testing.T) {
	playSeen(t, fakegithub.Rebase, func(c *crew) {
		h1 := c.commitAs("dana", byTrailer, c.main(), app(lines{5: "a();"}))
		p1, b1 := c.submit("dana", noClue, "develop", h1)
		p2, _ := c.submit("ravi", byOpener, b1, c.commitAs("ravi", noClue, h1, app(lines{5: "a();", 20: "b();"})))
		p2.Review("dana", approved)
		c.glance()
		tip := c.mergeRead(p1, "ravi")
		p2.FollowParent("ravi", "develop")
		p2.Push("ravi", c.perform("ravi", p2.Head(), "merge", tip))
		c.expect(p2, success)
		c.mergeAnyway(p2)
		c.expect(c.promote(), success)
	})
}

func TestForkRebasedByItsReviewerStaysRead(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		p := c.repo.Open(fakegithub.Proposal{
			By: "omar", Branch: "fix", Base: "develop", Fork: true,
			Head: c.write(c.main(), draft{message: "Fix" + agentMark, author: "Omar <omar@example.com>", files: module("a")}),
		})
		c.glance()
		c.mergeOwn("lena", "develop", module("z"))
		p.Push("ravi", c.perform("ravi", p.Head(), "rebase", c.repo.Tip("develop")))
		p.Review("ravi", approved)
		c.run()
		c.expectAfterSweep(p, success)
		c.mergeAnyway(p)
		c.expect(c.promote(), success)
	})
}

func TestForkWhoseTwoRequestersReadEachOtherStaysRead(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		p := c.repo.Open(fakegithub.Proposal{
			By: "dana", Branch: "fix", Base: "develop", Fork: true,
			Head: c.commitAs("dana", byTrailer, c.main(), module("a")),
		})
		p.Push("ravi", c.commitAs("ravi", byTrailer, p.Head(), module("b")))
		p.Review("ravi", approved)
		c.approveByComment(p, "dana")
		c.expectAfterSweep(p, success)
		c.mergeAnyway(p)
		c.expect(c.promote(), success)
	})
}

func TestReadingsStillTravelAtTheSecondLook(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		h := c.commitAs("dana", noClue, c.commitAs("dana", noClue, c.main(), module("a")), module("b"))
		c.repo.Push("claude[bot]", "scratch", h)
		c.repo.Push("dana", "develop", h)
		c.repo.DeleteBranch("dana", "scratch")
		c.mergeRead(c.commission("ravi", byTrailer, "develop", module("c")), "dana")
		c.heldUntilReadBy(c.promote(), "ravi")
	})
}

func TestRebaseKeepsAReadingThoughAPersonEditedTheFileLater(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		c.mergeRead(c.commission("dana", byTrailer, "develop", app(lines{5: "a();"})), "ravi")
		c.repo.Push("mei", "develop", c.commitAs("mei", noClue, c.repo.Tip("develop"), app(lines{5: "a();", 30: "own();"})))
		r := c.promote()
		c.expect(r, success)
		r.Push("mei", c.perform("mei", r.Head(), "rebase", c.land(module("hot"))))
		c.expect(r, success)
	})
}

func TestReleaseDoesNotAskForWhatMainHasReadAsAPick(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		l := c.mergeAnyway(c.commission("dana", byDescription, "develop", app(lines{5: "a();"})))
		c.land(module("hot"))
		c.mergeRead(c.offer("mei", "main", c.pickOnto(c.main(), l)), "ravi")
		c.mergeOwn("lena", "develop", app(lines{5: "a();", 20: "l();"}))
		c.repo.Push("mei", "develop", c.mergeIn(c.repo.Tip("develop"), c.main()))
		c.expect(c.promote(), success)
	})
}

func TestBotsUpdateOfAStackedChildAddsNoWork(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		h1 := c.commitAs("dana", noClue, c.main(), module("a"))
		p1, b1 := c.submit("dana", noClue, "main", h1)
		p2 := c.offer("mei", b1, c.commitAs("mei", noClue, h1, module("own")))
		p1.Push("dana", c.commitAs("dana", noClue, h1, module("b")))
		p2.Push("restacker[bot]", c.perform("mei", p2.Head(), "merge", p1.Head()))
		c.expect(p2, success)
		tip := c.mergeAnyway(p1)
		p2.FollowParent("dana", "main")
		p2.Push("restacker[bot]", c.mergeIn(p2.Head(), tip))
		c.expect(p2, success)
	})
}

func TestAutomationsBumpStaysItsOwnWhenAPersonRebasesIt(t *testing.T) {
	playSeen(t, fakegithub.Squash, func(c *crew) {
		bump := files{"requirements.txt": "click==8.1.8\n"}
		c.land(files{"requirements.txt": "click==8.1.7\n"})
		c.abandon(c.commission("dana", byTrailer, "main", bump))
		const bot = "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>"
		p := c.repo.Open(fakegithub.Proposal{
			By: "dependabot[bot]", Branch: "dependabot/pip/click-8.1.8",
			Head: c.write(c.main(), draft{message: "Bump click", author: bot, files: bump}),
		})
		c.expect(p, success)
		p.Push("mei", c.perform("mei", p.Head(), "rebase", c.land(module("base"))))
		c.expect(p, success)
	})
}
