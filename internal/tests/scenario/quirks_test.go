package scenario

import (
	"net/http"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// These play what GitHub is reported to do, and each "no" to a question that only
// a run on GitHub can settle.

func TestCommentThatOnlySeemsUpdatedApproves(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Configure(fakegithub.Settings{LateStamps: true})
		pr := w.agentPull()
		w.approveByComment(pr, "ravi")
		w.expect(pr, success)
	})
}

func TestGroupOfAStackAnswersForEveryPullBelow(t *testing.T) {
	playAll(t, map[string]bool{"both are entries": true, "only the child is": false}, func(w *world, both bool) {
		w.repo.Configure(fakegithub.Settings{MergeQueue: true})
		parent := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "parent", Head: w.byAgent(w.main(), change)})
		child := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "child", Base: "parent", Head: w.byAgent(parent.Head(), module("more"))})
		below, above := parent.Review("ravi", approved), child.Review("ravi", approved)
		if both {
			parent.Enqueue()
		}
		group := child.EnqueueFor("main")
		w.run()
		w.stands(group, success)

		above.Dismiss("mei")
		w.run()
		w.stands(group, failure, "#2")
		below.Dismiss("mei")
		child.Review("mei", approved)
		w.run()
		w.stands(group, failure, "#1")
	})
}

func TestGroupIsJudgedBeforeTheQueueNamesItsCommit(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Configure(fakegithub.Settings{MergeQueue: true, NoQueueCommits: true})
		first, second := w.open(w.byPerson(w.main(), module("a"))).Enqueue(), w.agentPull().Enqueue()
		third := w.open(w.byPerson(w.main(), module("b"))).Enqueue()
		w.run()
		w.stands(first, success)
		w.stands(second, failure)
		w.stands(third, failure, "#2")
	})
}

func TestLateRecordOfAPushIsWaitedFor(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Configure(fakegithub.Settings{ActivityLag: 1})
		pr := w.personPull()
		w.during("/activity", 3, func() { w.repo.Configure(fakegithub.Settings{}) })
		w.expect(pr, success)
		w.same("the statuses", len(w.repo.Statuses(pr.Head(), "taintgate")), 1)
	})
}

func TestLateRecordOfAPushCausesNoComment(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		w.same("the comments", w.heldByLag().CommentsBy(w.door.login()), "[]")
	})
}

func TestWhoeverStartsCopilotAskedForItsWork(t *testing.T) {
	playAll(t, map[string][2]string{
		"its coding agent": {"copilot-swe-agent", failure}, "only its review": {"copilot-pull-request-reviewer", success},
	}, func(w *world, v [2]string) {
		pr := w.repo.Open(fakegithub.Proposal{By: "Copilot", Branch: "copilot/fix", Head: w.write(w.main(), draft{
			message: "Tidy up", files: change, author: "copilot-swe-agent[bot] <198982749+Copilot@users.noreply.github.com>",
		})})
		pr.StartCopilot("ravi", v[0])
		pr.Review("ravi", approved)
		w.expect(pr, v[1])
	})
}

func TestStatusThatLosesItsMemoryHoldsThePull(t *testing.T) {
	playAll(t, map[string]int{"no fragment": -1, "a short link": 70}, func(w *world, length int) {
		w.repo.Configure(fakegithub.Settings{LinkLength: length})
		pr := w.personPull()
		w.expect(pr, failure, "keeps its memory")
		pr.Review("ravi", approved)
		w.expect(pr, success)
		posted := len(w.repo.Statuses(pr.Head(), "taintgate"))
		w.door.sweep()
		w.same("the statuses after a sweep", len(w.repo.Statuses(pr.Head(), "taintgate")), posted)
	})
}

func TestWhatTheTokenMayNotReadHoldsThePull(t *testing.T) {
	type variant struct {
		hide   func(*world, *pull)
		reason string
	}
	playAll(t, map[string]variant{
		"a public fork's pushes": {func(w *world, _ *pull) {
			w.breakRequests("dana/meadow/activity", fakegithub.Fault{Status: http.StatusForbidden})
		}, "who pushed"},
		"earlier descriptions": {func(w *world, pr *pull) {
			w.repo.Configure(fakegithub.Settings{NoBodyHistory: true})
			pr.EditBody("dana", "Mine.")
		}, "description is hidden"},
	}, func(w *world, v variant) {
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byPerson(w.main(), change)})
		v.hide(w, pr)
		w.expect(pr, failure, v.reason)
		w.neverSucceeded(pr.Head())
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestQueryThatTheServerRefusesIsNamed(t *testing.T) {
	playAll(t, map[string]string{"the history": "History", "the survey": "Survey"}, func(w *world, query string) {
		w.breakRequests(query, fakegithub.Fault{Status: http.StatusOK, Body: `{"errors": [{"message": "Field 'x' doesn't exist"}]}`})
		w.expect(w.personPull(), errored, "refused a GraphQL query")
	})
}
