package scenario

import (
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// The fake moves an approval's commit on every force-push unless told otherwise.

func TestAnyOtherChangeVoidsTheApproval(t *testing.T) {
	more := files{"more.js": "more();\n"}
	rewrite := func(f files) func(*world, string) string {
		return func(w *world, _ string) string { return w.byAgent(w.main(), f) }
	}
	type variant struct {
		next    func(w *world, head string) string
		changed string
	}
	playAll(t, map[string]variant{
		"a further commit": {func(w *world, head string) string { return w.byPerson(head, more) }, "more.js"},
		"a further commit, backdated": {func(w *world, head string) string {
			return w.write(head, draft{message: "Old", files: more, date: 1_000_000_000})
		}, "more.js"},
		"a force-push of other content": {rewrite(files{"app.js": source(map[int]string{5: "other(5);"})}), "app.js"},
		"only indentation":              {rewrite(files{"app.js": source(map[int]string{5: "  fixed(5);"})}), "app.js"},
		"only a file's mode":            {rewrite(files{"app.js": executable + change["app.js"]}), "app.js"},
		"a binary file":                 {rewrite(files{"app.js": change["app.js"], "logo.png": "\x89PNG\x00\x01"}), "logo.png"},
		"a merge that also edits a file": {func(w *world, head string) string {
			return w.write(head, draft{message: "Merge main", merge: w.land(more), files: files{"more.js": more["more.js"], "README.md": "# Changed\n"}})
		}, "README.md"},
		"a rebase that also edits a file": {func(w *world, _ string) string {
			return w.byAgent(w.land(more), files{"app.js": change["app.js"], "README.md": "# Changed\n"})
		}, "README.md"},
		"a rebase that resolves a conflict": {func(w *world, _ string) string {
			return w.byAgent(w.land(files{"app.js": source(map[int]string{5: "theirs(5);"})}), change)
		}, "app.js"},
		"the approved tree on a newer base": {func(w *world, head string) string {
			return w.git.Git("commit-tree", "-m", "Tidy up", "-p", w.land(more), head+"^{tree}")
		}, "more.js"},
	}, func(w *world, v variant) {
		pr, _ := w.approvedPull()
		read := pr.Head()
		pr.Push("dana", v.next(w, read))
		w.expect(pr, failure, "no longer the one read at "+read[:7])
		comment := w.comment(pr, "New since ravi read it** at "+read[:7]+" (1 file)", "- ["+v.changed+"](")
		// GitHub's comparison of two commits would also show what the base took in.
		moved := w.git.Git("merge-base", w.main(), read) != w.git.Git("merge-base", w.main(), pr.Head())
		w.same("whether it links to a comparison", strings.Contains(comment, "/compare/"+read+".."+pr.Head()), !moved)
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestMovingTheSameAddedLinesVoidsTheApproval(t *testing.T) {
	play(t, func(w *world) {
		block := strings.Repeat("same();\n", 8)
		w.land(files{"auth.js": "guest();\n" + block + "admin();\n" + block})
		half := block[:len(block)/2]
		pr := w.open(w.byAgent(w.main(), files{"auth.js": "guest();\n" + block + "admin();\n" + half + "allow();\n" + half}))
		pr.Review("ravi", approved)
		w.expect(pr, success)
		pr.Push("dana", w.byAgent(w.main(), files{"auth.js": "guest();\n" + half + "allow();\n" + half + "admin();\n" + block}))
		w.expect(pr, failure)
	})
}

func TestApprovalOutlivesTheSameChangeOnANewBase(t *testing.T) {
	elsewhere := files{"app.js": source(map[int]string{30: "moved(30);"}), "new.js": "new();\n"}
	playAll(t, map[string]func(w *world, head string) string{
		"a clean rebase": func(w *world, head string) string { return w.rebase(head, w.land(elsewhere)) },
		"update branch":  func(w *world, head string) string { return w.updateBranch(head, w.land(elsewhere)) },
		"update branch twice, then a rebase": func(w *world, head string) string {
			return w.rebase(w.updateBranch(w.updateBranch(head, w.land(elsewhere)), w.land(files{"a": "a\n"})), w.land(files{"b": "b\n"}))
		},
		"reworded": func(w *world, _ string) string {
			return w.write(w.main(), draft{message: "Say it better", files: change})
		},
		"split in two": func(w *world, _ string) string {
			return w.byAgent(w.byAgent(w.main(), files{"app.js": "halfway();\n"}), change)
		},
	}, func(w *world, next func(*world, string) string) {
		pr, _ := w.approvedPull()
		pr.Push("claude[bot]", next(w, pr.Head()))
		w.expect(pr, success, "Approved by ravi")
	})
}

func TestApprovalOutlivesASquash(t *testing.T) {
	playAll(t, map[string]fakegithub.ReviewMoves{
		"GitHub moves the review": fakegithub.MoveReviewsOfHead, "GitHub leaves it": fakegithub.MoveNoReviews,
	}, func(w *world, moves fakegithub.ReviewMoves) {
		w.repo.Configure(fakegithub.Settings{ReviewMoves: moves})
		pr := w.open(w.write(w.main(), series(3, 1, 2)...))
		pr.Review("ravi", approved)
		// The gate never sees the head that was approved.
		pr.Push("dana", w.git.Git("commit-tree", "-m", "All in one", "-p", w.main(), pr.Head()+"^{tree}"))
		w.expect(pr, success)
		pr.Push("dana", w.byPerson(w.main(), change))
		w.expect(pr, failure)
	})
}

func TestCommentApprovalIsBoundLikeAReview(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		w.approveByComment(pr, "ravi")
		pr.Push("dana", w.rebase(pr.Head(), w.land(files{"b.js": "b();\n"})))
		w.expect(pr, success)
		pr.Push("dana", w.byPerson(pr.Head(), files{"c.js": "c();\n"}))
		w.expect(pr, failure)
	})
}

func TestReviewMovedBackToAnEarlierHeadDoesNotCoverIt(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		unread := pr.Head()
		pr.Push("dana", w.byAgent(w.main(), files{"README.md": "# Harmless\n"}))
		pr.Review("ravi", approved)
		pr.Push("dana", unread)
		w.expect(pr, failure)
	})
}

func TestRetargetingThatBringsInCommitsVoidsTheApproval(t *testing.T) {
	playAll(t, map[string]bool{"seen by the gate": true, "before the gate first ran": false}, func(w *world, seen bool) {
		w.repo.Push("dana", "side", w.byPerson(w.main(), files{"unseen.js": "unseen();\n"}))
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Base: "side", Head: w.byAgent(w.repo.Tip("side"), change)})
		pr.Review("ravi", approved)
		if seen {
			w.expect(pr, success)
		}
		pr.Retarget("dana", "main")
		w.expect(pr, failure)
		if seen {
			w.comment(pr, "the base changed since", "unseen.js")
		}
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestApprovalGivenDuringAnUnseenRetargetDoesNotCount(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Push("dana", "side", w.byPerson(w.main(), files{"unseen.js": "unseen();\n"}))
		pr := w.open(w.byAgent(w.repo.Tip("side"), change))
		w.expect(pr, failure)
		pr.Retarget("dana", "side")
		pr.Review("ravi", approved)
		pr.Retarget("dana", "main")
		w.expect(pr, failure, "cannot tell")
	})
}

func TestRewindingTheBaseVoidsTheApproval(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Push("dana", "side", w.byPerson(w.main(), files{"unseen.js": "unseen();\n"}))
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Base: "side", Head: w.byAgent(w.repo.Tip("side"), change)})
		pr.Review("ravi", approved)
		w.repo.Push("dana", "side", w.main())
		w.expect(pr, failure)
	})
}

func TestBaseThatTakesInPartOfTheChangeVoidsWhatItUncovers(t *testing.T) {
	play(t, func(w *world) {
		// The two commits cancel out, so Ravi sees no trace of the guard.
		guard := w.byPerson(w.main(), files{"guard.js": "check();\n"})
		pr := w.open(w.byAgent(guard, files{"guard.js": deleted, "app.js": change["app.js"]}))
		w.expect(pr, failure)
		pr.Review("ravi", approved)
		w.expect(pr, success)
		w.repo.Push("mei", "main", guard)
		w.door.sweep()
		w.stands(pr.Head(), failure)
		w.comment(pr, "guard.js")
	})
}

func TestApprovalOfAnOlderCommitDoesNotCoverThePush(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Configure(fakegithub.Settings{ReviewMoves: fakegithub.MoveAllReviews})
		pr := w.agentPull()
		read := pr.Head()
		pr.Push("dana", w.byAgent(read, files{"more.js": "more();\n"}))
		pr.ReviewCommit("ravi", approved, read)
		w.expect(pr, failure, read[:7])
		// Not even once GitHub has moved that review to a copy of the head.
		pr.Push("dana", w.git.Git("commit-tree", "-m", "All in one", "-p", w.main(), pr.Head()+"^{tree}"))
		w.expect(pr, failure, read[:7])
	})
}

func TestStackedPullKeepsItsApprovalWhenItsParentMerges(t *testing.T) {
	playAll(t, map[string]bool{"seen by the gate": true, "before the gate first ran": false}, func(w *world, seen bool) {
		parent := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "parent", Head: w.byPerson(w.main(), files{"parent.js": "parent();\n"})})
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "child", Base: "parent", Head: w.byAgent(parent.Head(), change)})
		pr.Review("ravi", approved)
		if seen {
			w.expect(pr, success)
		}
		parent.Merge("ravi", fakegithub.MergeCommit)
		pr.Retarget("ravi", "main")
		w.expect(pr, success)
	})
}

func TestApprovalThatHistoryCannotPlaceMustBeRepeated(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		w.repo.Configure(fakegithub.Settings{PrivateForks: true})
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byAgent(w.main(), change)})
		pr.Review("ravi", approved)
		w.expect(pr, failure, "approve again")
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestApprovalReturnsWithTheContentItCovered(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		unread, read := pr.Head(), w.byAgent(w.main(), files{"README.md": "# Harmless\n"})
		pr.Push("dana", read)
		pr.Review("ravi", approved)
		w.expect(pr, success)
		pr.Push("dana", unread)
		w.expect(pr, failure)
		pr.Push("dana", read)
		w.expect(pr, success)
	})
}

func TestUnseenReviewOfAnOlderHeadIsNotWalkedForward(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		pr := w.agentPull()
		read, unread := pr.Head(), w.byAgent(pr.Head(), files{"more.js": "more();\n"})
		pr.Push("dana", unread)
		pr.ReviewCommit("ravi", approved, read)
		pr.Push("dana", read)
		pr.Push("dana", w.git.Git("commit-tree", "-m", "All in one", "-p", w.main(), unread+"^{tree}"))
		w.expect(pr, failure)
	})
}
