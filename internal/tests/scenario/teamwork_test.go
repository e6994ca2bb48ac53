package scenario

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// These are ordinary ways of working, which the gate must not get in the way of.

func TestPullStackedOnAnAgentsIsClearOnceRebasedPastItsSquash(t *testing.T) {
	playAll(t, map[string][2]string{"the parent merged": {"main", success}, "the parent only reached a side branch": {"side", failure}}, func(w *world, v [2]string) {
		w.repo.Push("dana", "side", w.main())
		parent := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "parent", Base: v[0], Head: w.write(w.main(), series(2, 1, 1)...)})
		child := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "child", Base: "parent", Head: w.byPerson(parent.Head(), change)})
		w.expect(child, success)
		squashed := parent.Merge("ravi", fakegithub.Squash)
		child.FollowParent("ravi", v[0])
		w.expect(child, failure)
		child.Push("dana", w.byPerson(squashed, change))
		w.expect(child, v[1])

		child.Push("dana", w.byAgent(child.Head(), files{"own.js": "own();\n"}))
		child.Push("dana", w.byPerson(squashed, change))
		w.expect(child, failure, "force-pushed away")
	})
}

func TestAgentsMergedBranchPassesToAReleaseBranch(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Push("mei", "release", w.main())
		w.copilotPull(askedByRavi).Merge("mei", fakegithub.MergeCommit)
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "copilot/fix", Base: "release"})
		w.expect(pr, success)
		pr.Push("dana", w.byPerson(pr.Head(), files{"new.js": "new();\n"}))
		w.expect(pr, failure, "copilot/fix")
	})
}

func TestWorkThatCameThroughASideBranchPassesToAReleaseBranch(t *testing.T) {
	playAll(t, map[string]fakegithub.MergeMethod{"squashed": fakegithub.Squash, "merged": fakegithub.MergeCommit}, func(w *world, method fakegithub.MergeMethod) {
		w.repo.Push("mei", "develop", w.main())
		w.repo.Push("mei", "release", w.byPerson(w.main(), files{"VERSION": "1\n"}))
		w.repo.Open(fakegithub.Proposal{By: "Copilot", Branch: "fix", Base: "develop", Head: w.byAgent(w.main(), change)}).Merge("mei", method)
		w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "develop"}).Merge("mei", fakegithub.MergeCommit)
		w.expect(w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "promote", Base: "release", Head: w.updateBranch(w.repo.Tip("release"), w.main())}), success)
	})
}

func TestRevertOfAnAgentsMergePasses(t *testing.T) {
	play(t, func(w *world) {
		w.copilotPull(askedByRavi).Merge("mei", fakegithub.Squash)
		w.expect(w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "revert-1-copilot/fix", Head: w.byPerson(w.main(), files{"app.js": source(nil)})}), success)
	})
}

func TestListedBotsFormatAndRebaseAPersonsPull(t *testing.T) {
	play(t, func(w *world) {
		pr := w.personPull()
		for _, bot := range []string{"pre-commit-ci[bot]", "autofix-ci[bot]", "github-actions[bot]"} {
			pr.Push(bot, w.write(pr.Head(), draft{message: "Format", author: bot + " <1+" + bot + "@users.noreply.github.com>", files: files{"style.txt": bot}}))
		}
		for _, bot := range []string{"mergify[bot]", "renovate[bot]", "dependabot[bot]"} {
			pr.Push(bot, w.rebase(pr.Head(), w.land(files{"base.txt": bot})))
		}
		w.expect(pr, success)
	})
}

func TestBlockingTwinFreesTheHeadHoweverItLeaves(t *testing.T) {
	playAll(t, map[string]func(w *world, persons, tainted *pull){
		"it moves on": func(w *world, _, tainted *pull) {
			tainted.Push("omar", w.byPerson(tainted.Head(), files{"more.js": "more();\n"}))
		},
		"GitHub removes it as spam": func(_ *world, persons, tainted *pull) {
			tainted.Remove()
			persons.Comment(fakegithub.Comment{By: "dana", Body: "/taintgate"})
		},
	}, func(w *world, leave func(*world, *pull, *pull)) {
		persons, tainted := w.twins(false)
		w.expect(persons, failure)
		leave(w, persons, tainted)
		w.expect(persons, success)
	})
}

func TestLaterCopyOfAPersonsChangeDoesNotTaintItsRebase(t *testing.T) {
	playAll(t, map[string]string{"by an agent": "claude[bot]", "by an unknown bot": "backporter[bot]"}, func(w *world, by string) {
		pr := w.personPull()
		w.repo.Open(fakegithub.Proposal{By: by, Branch: "copy", Head: w.byPerson(w.main(), change)})
		pr.Push("dana", w.rebase(pr.Head(), w.land(files{"b.js": "b();\n"})))
		w.expect(pr, success)
	})
}

func TestHarmlessChangeDuringTheEvaluationTakesNoSuccessBack(t *testing.T) {
	playAll(t, map[string]func(*pull, int32){
		"auto-merge is armed":              func(pr *pull, _ int32) { pr.ArmAutoMerge("github-actions[bot]") },
		"a bot keeps editing its own text": func(pr *pull, n int32) { pr.EditBody("github-actions[bot]", fmt.Sprint("Preview ", n)) },
	}, func(w *world, happen func(*pull, int32)) {
		pr := w.personPull()
		var posts atomic.Int32
		w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
			if strings.HasPrefix(r.String(), "POST /repos/acme/meadow/statuses/") {
				happen(pr, posts.Add(1))
			}
			return nil
		})
		w.expect(pr, success)
		w.same("statuses", len(w.repo.Statuses(pr.Head(), "taintgate")), 1)
	})
}

func TestFooterAddedDuringTheEvaluationIsNoticed(t *testing.T) {
	play(t, func(w *world) {
		pr := w.personPull()
		w.during("/activity", 1, func() { pr.EditBody("dana", footer) })
		w.expect(pr, failure)
		w.neverSucceeded(pr.Head())
	})
}

// heldByLag is a person's pull request that was judged before GitHub recorded
// its push, which it has done since.
func (w *world) heldByLag() *pull {
	w.t.Helper()
	w.repo.Configure(fakegithub.Settings{ActivityLag: 1})
	pr := w.personPull()
	w.expect(pr, failure, "no record of who pushed")
	w.repo.Configure(fakegithub.Settings{})
	return pr
}

func TestQuickestSweepFreesAPullThatALateRecordHeld(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		pr := w.heldByLag()
		flow.start(fakegithub.Event{Name: "pull_request", Head: w.main()}.Signalled())
		w.stands(pr.Head(), success)
	})
}

func TestAppLooksAgainAtAPullThatALateRecordHeld(t *testing.T) {
	playHosted(t, func(w *world, _ *hosted) {
		pr := w.heldByLag()
		w.eventually("the retry passes it", func() bool { return w.status(pr.Head()).State == success })
	})
}

func TestAmendBeforeOpeningThatCannotBeFetched(t *testing.T) {
	playAll(t, map[string]bool{"passes from a fork": true, "is held in the repository": false}, func(w *world, fork bool) {
		proposal := fakegithub.Proposal{By: "dana", Branch: "fix", Fork: fork, Head: w.byPerson(w.main(), files{"draft.js": "draft();\n"})}
		w.repo.Open(proposal).Close("dana")
		w.loseEvents()
		proposal.Head = w.byPerson(w.main(), change)
		pr := w.repo.Open(proposal)
		pr.LoseHeadsBeforeOpening()
		w.expect(pr, map[bool]string{true: success, false: failure}[fork])
	})
}

func TestPullOutlivesItsFork(t *testing.T) {
	play(t, func(w *world) {
		persons := w.repo.Open(fakegithub.Proposal{By: "omar", Branch: "fix", Fork: true, Head: w.byPerson(w.main(), files{"b.js": "b();\n"})})
		held := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byPerson(w.main(), change)})
		held.Push("claude[bot]", w.byPerson(held.Head(), files{"c.js": "c();\n"}))
		w.run()
		persons.DeleteFork()
		held.DeleteFork()
		w.door.sweep()
		w.stands(persons.Head(), success)
		w.stands(held.Head(), failure)
		held.Review("ravi", approved)
		w.expect(held, success)
	})
}

func TestUnseenApprovalOutlivesGitHubsOwnRetargeting(t *testing.T) {
	play(t, func(w *world) {
		parent := w.repo.Open(fakegithub.Proposal{By: "mei", Branch: "lower", Head: w.byPerson(w.main(), files{"b.js": "b();\n"})})
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "upper", Base: "lower", Head: w.byAgent(parent.Head(), change)})
		pr.Review("ravi", approved)
		parent.Merge("ravi", fakegithub.MergeCommit)
		pr.FollowParent("ravi", "main")
		w.expect(pr, success)
	})
}
