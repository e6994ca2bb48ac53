package scenario

import (
	"net/http"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// These play the required verdicts in other surroundings and orders.

// rewired is the Action under other triggers than the documented ones.
type rewired struct {
	*workflow
	// wire turns an event into the one that starts the run.
	wire func(fakegithub.Event) fakegithub.Event
}

func (r rewired) deliver(events []fakegithub.Event) {
	for _, event := range events {
		if event.Sender != r.login() && event.Name != "status" && event.Name != "push" {
			r.start(r.wire(event))
		}
	}
}

func TestEveryTriggerGivesTheSameVerdicts(t *testing.T) {
	t.Parallel()
	for name, wire := range map[string]func(fakegithub.Event) fakegithub.Event{
		"each event itself": func(e fakegithub.Event) fakegithub.Event { return e },
		"only the signal":   fakegithub.Event.Signalled,
		"only the schedule": func(fakegithub.Event) fakegithub.Event { return fakegithub.Event{Name: "schedule"} },
	} {
		t.Run(name, func(t *testing.T) {
			playWorkflow(t, func(w *world, flow *workflow) {
				w.door = rewired{flow, wire}
				w.repo.Configure(fakegithub.Settings{MergeQueue: true})
				persons, tainted := w.twins(false)
				w.expect(persons, failure, "#2")
				tainted.Close("mei")
				w.expect(persons, success)

				pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byAgent(w.main(), files{"b.js": "b();\n"})})
				pr.Review("ravi", approved)
				w.expect(pr, success)
				pr.Push("dana", w.byPerson(w.main(), files{"b.js": "other();\n"}))
				w.expect(pr, failure)
				review := pr.Review("ravi", approved)
				pr.Enqueue()
				group := persons.Enqueue()
				w.run()
				w.stands(group, success)
				review.Dismiss("mei")
				w.expect(pr, failure)
				w.stands(group, failure, "#3")
			})
		})
	}
}

func TestApprovalIsBoundThoughTheGateNeverSawIt(t *testing.T) {
	type variant struct {
		next  func(w *world, head string) string
		state string
	}
	base := files{"app.js": source(map[int]string{30: "moved(30);"})}
	playAll(t, map[string]variant{
		"a clean rebase":   {func(w *world, head string) string { return w.rebase(head, w.land(base)) }, success},
		"update branch":    {func(w *world, head string) string { return w.updateBranch(head, w.land(base)) }, success},
		"a further commit": {func(w *world, head string) string { return w.byPerson(head, files{"b.js": "b();\n"}) }, failure},
		"other content":    {func(w *world, _ string) string { return w.byAgent(w.main(), files{"app.js": "other();\n"}) }, failure},
		"the same tree on a newer base": {func(w *world, head string) string {
			return w.git.Git("commit-tree", "-m", "Tidy up", "-p", w.land(base), head+"^{tree}")
		}, failure},
	}, func(w *world, v variant) {
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byAgent(w.main(), change)})
		pr.Review("ravi", approved)
		w.loseEvents()
		pr.Push("dana", v.next(w, pr.Head()))
		w.expect(pr, v.state)
	})
}

func TestChangeToAnApprovedBinaryFileVoidsTheApproval(t *testing.T) {
	play(t, func(w *world) {
		pr := w.open(w.byAgent(w.main(), files{"logo.png": "\x89PNG\x00\x01"}))
		pr.Review("ravi", approved)
		w.expect(pr, success)
		pr.Push("dana", w.byAgent(w.main(), files{"logo.png": "\x89PNG\x00\x02"}))
		w.expect(pr, failure)
	})
}

func TestReviewerAppliesHisOwnSuggestionAndApproves(t *testing.T) {
	play(t, func(w *world) {
		pr := w.copilotPull("Dana Okafor <dana@example.com>")
		pr.Push("ravi", w.write(pr.Head(), draft{
			message: "Update app.js", author: askedByRavi, committer: webCommitter, files: files{"app.js": source(map[int]string{5: "better(5);"})},
		}))
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestListedMachineAccountCannotDismissARequestForChanges(t *testing.T) {
	playAll(t, map[string]string{"a listed account": "acme-helper", "Copilot": "Copilot"}, func(w *world, agent string) {
		w.policy("agents:\n  - {name: helper, logins: [acme-helper]}\n")
		pr := w.agentPull()
		pr.Review("ravi", approved)
		pr.Review("mei", changesRequested).Dismiss(agent)
		w.expect(pr, failure, "no person dismissed")
	})
}

func TestFailingListNeverClearsAReturnedChange(t *testing.T) {
	playAll(t, map[string]string{"the survey": "Survey", "its history": "History", "statuses": "GET /repos/acme/meadow/commits/"}, func(w *world, read string) {
		for _, f := range []files{change, {"a": "a\n"}, {"b": "b\n"}} {
			w.open(w.byAgent(w.main(), f)).Close("dana")
		}
		w.loseEvents()
		w.breakRequests(read, fakegithub.Fault{Status: http.StatusNotFound})
		w.expect(w.personPull(), errored)
	})
}

func TestDeletingAnInvalidPolicyMendsIt(t *testing.T) {
	play(t, func(w *world) {
		w.policy("approvals: [\n")
		mend := w.open(w.byPerson(w.main(), files{policyPath: deleted}))
		w.expect(mend, failure)
		mend.Review("ravi", approved)
		w.expect(mend, success)
	})
}

func TestOtherUsualEvaluationsStayWithinFifteenRequests(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		within := func(what string, pr *pull, state string) {
			t.Helper()
			w.apiRequests()
			w.expect(pr, state)
			requests := w.apiRequests()
			if t.Logf("%s: %d requests", what, len(requests)); len(requests) > 15 {
				t.Errorf("%s took %d requests: %q", what, len(requests), requests)
			}
		}
		pr := w.agentPull()
		pr.Review("ravi", approved)
		within("an approval before the first run", pr, success)
		pr.Push("dana", w.rebase(pr.Head(), w.land(files{"b.js": "b();\n"})))
		within("a rebase", pr, success)

		reworded := w.open(w.byAgent(w.main(), files{"c.js": "c();\n"}))
		reworded.Review("ravi", approved)
		w.run()
		reworded.Push("dana", w.byPerson(w.main(), files{"c.js": "c();\n"}))
		within("a rewording that drops the mark", reworded, success)

		commented := w.open(w.byAgent(w.main(), files{"d.js": "d();\n"}))
		w.run()
		w.approveByComment(commented, "ravi")
		within("an approval by comment", commented, success)
	})
}
