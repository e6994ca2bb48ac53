package scenario

import (
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// In these, work passes through a second pull request before it goes further.

func TestUnreadWorkIsKnownAfterAnotherPullTookItsCommitsIn(t *testing.T) {
	playAll(t, map[string]bool{"the first was closed": true, "the first is still open": false}, func(w *world, closed bool) {
		c := newCrew(w, fakegithub.MergeCommit, viewLost)
		first := c.commission("dana", byDescription, "develop", module("parser"))
		if closed {
			c.abandon(first)
		}
		c.mergeAnyway(c.offer("mei", "develop", c.commitAs("mei", noClue, first.Head(), module("lexer"))))
		release := c.promote()
		release.Review("dana", approved)
		c.refuses(release)
		c.heldUntilReadBy(release, "ravi")
	})
}

func TestUnreadWorkThatWasRevertedAndThenReadPasses(t *testing.T) {
	playCrew(t, func(c *crew) {
		landed := c.mergeAnyway(c.commission("dana", byTrailer, "develop", module("parser")))
		undo := func(commit string) string { return c.perform("mei", commit, "revert", "--no-edit", "-m1", commit) }
		reverted := c.mergeAnyway(c.offer("mei", "develop", undo(landed)))
		c.mergeRead(c.offer("mei", "develop", undo(reverted)), "ravi")
		c.expect(c.promote(), success)
	})
}

func TestAgentsBranchCutFromDevelopDoesNotTaintWhatWasThere(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.MergeCommit, viewLost)
		own := c.commitAs("dana", noClue, c.main(), module("parser"))
		c.repo.Push("dana", "develop", own)
		c.repo.Push("claude[bot]", "codex/more", c.commitAs("ravi", noClue, own, module("lexer")))
		c.expect(c.offer("mei", "release", c.backport(own)), success)
	})
}

func TestOpenerAskedForWorkThatIsTiedToNobodyElse(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.MergeCommit, viewLost)
		head := c.write(c.main(), draft{message: "Write it", author: claudeAuthor, files: module("parser")})
		c.abandon(c.repo.Open(fakegithub.Proposal{By: "claude[bot]", Branch: "first", Head: head}))
		again := c.offer("dana", "main", head)
		c.approveByComment(again, "dana")
		c.refuses(again)
	})
}

func TestMentionInAReviewMakesARequester(t *testing.T) {
	playAll(t, map[string][]string{"in its text": {"@claude tidy this"}, "on a line": {"", "@claude tidy this"}}, func(w *world, said []string) {
		pr := w.personPull()
		pr.ReviewSaying("ravi", fakegithub.Commented, said[0], said[1:]...)
		pr.Push("claude[bot]", w.write(pr.Head(), draft{message: "Tidy", author: claudeAuthor, files: module("tidy")}))
		pr.Review("ravi", approved)
		w.refuses(pr)
	})
}

func TestRequesterCannotDeleteTheirMention(t *testing.T) {
	play(t, func(w *world) {
		pr := w.personPull()
		mention := pr.Comment(fakegithub.Comment{By: "ravi", Body: "@claude tidy this"})
		pr.Push("claude[bot]", w.write(pr.Head(), draft{message: "Tidy", author: claudeAuthor, files: module("tidy")}))
		w.expect(pr, failure)
		mention.Delete("ravi")
		pr.Push("dana", w.rebase(pr.Head(), w.land(files{"b.js": "b();\n"})))
		pr.Review("ravi", approved)
		w.refuses(pr)
	})
}

func TestSeveralBackportsToOneFileEachBringTheirReading(t *testing.T) {
	playCrew(t, func(c *crew) {
		first := c.mergeRead(c.commission("dana", byTrailer, "main", files{"app.js": source(map[int]string{5: "a();"})}), "ravi")
		second := c.mergeRead(c.commission("ravi", byTrailer, "main", files{"app.js": source(map[int]string{5: "a();", 20: "b();"})}), "dana")
		head := c.perform("mei", c.backport(first, "-x"), "cherry-pick", "-m1", "-x", second)
		c.expect(c.offer("mei", "release", head), success, "#1 by ravi", "#2 by dana")
	})
}

func TestMovedFileOfUnreadWorkIsStillUnread(t *testing.T) {
	playCrew(t, func(c *crew) {
		landed := c.mergeAnyway(c.commission("dana", byDescription, "develop", module("parser")))
		c.repo.Push("mei", "develop", c.commitAs("mei", noClue, landed, files{"parser.js": deleted, "lib/parse.js": module("parser")["parser.js"]}))
		release := c.promote()
		c.expect(release, failure)
		c.comment(release, "lib/parse.js")
	})
}

func TestRequesterOfAnUnscannedPullIsNoReaderOfItsRelease(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.Squash, viewLost)
		// Merging each into the other leaves two merge bases.
		left, right := c.byPerson(c.main(), module("left")), c.byPerson(c.main(), module("right"))
		c.repo.Push("mei", "develop", c.updateBranch(left, right))
		pr := c.offer("dana", "develop", c.write(c.updateBranch(right, left), draft{
			message: "Write it" + agentMark + "\nCo-authored-by: " + askedByRavi, files: module("parser"),
		}))
		pr.Review("ravi", approved)
		c.mergeAnyway(pr)
		c.heldUntilReadBy(c.promote(), "lena")
	})
}
