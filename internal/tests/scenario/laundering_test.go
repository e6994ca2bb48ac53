package scenario

import (
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// These are longer ways by which an agent's work might end green, unread.

const askedByRavi = "Ravi Menon <ravi@example.com>"

func TestRequesterCannotApproveTheWorkInAnotherPull(t *testing.T) {
	staging := func(w *world) *pull { return w.repo.Open(fakegithub.Proposal{By: "mei", Branch: "staging"}) }
	type variant struct {
		propose   func(*world) *pull
		requester string
	}
	playAll(t, map[string]variant{
		"its co-author, once it returns": {func(w *world) *pull {
			w.copilotPull(askedByRavi).Close("dana")
			return w.personPull()
		}, "ravi"},
		"its opener, once it returns": {func(w *world) *pull {
			w.agentPull().Close("dana")
			return w.repo.Open(fakegithub.Proposal{By: "mei", Branch: "again", Head: w.byPerson(w.main(), change)})
		}, "dana"},
		"its co-author, once it is squashed": {func(w *world) *pull {
			w.squashIntoStaging("Tidy up" + agentMark + "\nCo-authored-by: " + askedByRavi)
			return staging(w)
		}, "ravi"},
		"its opener, once it is squashed": {func(w *world) *pull {
			w.squashIntoStaging("Tidy up" + agentMark)
			return staging(w)
		}, "dana"},
	}, func(w *world, v variant) {
		pr := v.propose(w)
		w.expect(pr, failure)
		pr.Review(v.requester, approved)
		w.expect(pr, failure, "asked the agent")
		w.repo.Grant("lena", "write")
		pr.Review("lena", approved)
		w.expect(pr, success)
	})
}

func TestReturnedChangeKeepsItsReasonAndItsStatus(t *testing.T) {
	play(t, func(w *world) {
		w.agentPull().Close("dana")
		pr := w.personPull()
		w.expect(pr, failure)
		pr.EditBody("dana", "Please merge.")
		w.expect(pr, failure, "repeats the changes of pull request 1")
		w.same("statuses", len(w.repo.Statuses(pr.Head(), "taintgate")), 1)
	})
}

func TestChangeIsKnownHoweverItsFirstPullEnded(t *testing.T) {
	playAll(t, map[string]func(*world) *pull{
		"emptied, which closes it": func(w *world) *pull {
			first := w.agentPull()
			w.run()
			first.Push("dana", w.main())
			first.Close("dana")
			return w.personPull()
		},
		"moved on from the very commit": func(w *world) *pull {
			persons, tainted := w.twins(true)
			w.run()
			tainted.Push("omar", w.byPerson(w.main(), files{"other.js": "other();\n"}))
			w.run()
			persons.EditBody("dana", "Please merge.")
			return persons
		},
		"merged whole into a side branch": func(w *world) *pull {
			w.repo.Push("dana", "staging", w.main())
			w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "topic", Base: "staging", Head: w.byAgent(w.main(), change)}).Merge("dana", fakegithub.MergeCommit)
			return w.personPull()
		},
		"closed 29 days before a pull that is judged late": func(w *world) *pull {
			w.agentPull().Close("dana")
			w.hub.Advance(29 * 24 * time.Hour)
			pr := w.personPull()
			w.hub.Advance(5 * 24 * time.Hour)
			return pr
		},
	}, func(w *world, again func(*world) *pull) {
		pr := again(w)
		w.expect(pr, failure, "repeats the changes of pull request 1")
		w.neverSucceeded(pr.Head())
	})
}

func TestUnrecordedSquashIsKnownMonthsLater(t *testing.T) {
	play(t, func(w *world) {
		w.squashIntoStaging("Tidy up" + agentMark)
		w.run()
		w.hub.Advance(60 * 24 * time.Hour)
		w.repo.Push("mei", "staging", w.byPerson(w.repo.Tip("staging"), files{"b.js": "b();\n"}))
		w.expect(w.repo.Open(fakegithub.Proposal{By: "mei", Branch: "staging"}), failure, "holds the merge of pull request 1")
	})
}

func TestUnknownBotsWorkIsHeldInAnotherPullUntilItIsListed(t *testing.T) {
	playAll(t, map[string]bool{"it returns": false, "it is squashed": true}, func(w *world, squashed bool) {
		w.repo.Push("dana", "staging", w.main())
		w.repo.Push("fixer[bot]", "fix", w.byPerson(w.main(), change))
		first := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Base: "staging"})
		// With this many, the gate goes by what its statuses remember.
		for _, name := range []string{"a", "b"} {
			w.open(w.byPerson(w.main(), files{name: "text\n"}))
		}
		w.expect(first, failure)
		var next string
		if squashed {
			next = w.byPerson(first.Merge("dana", fakegithub.Squash), files{"app.js": source(map[int]string{5: "edited(5);"})})
		} else {
			first.Close("dana")
			next = w.byPerson(w.main(), change)
		}
		pr := w.open(next)
		w.expect(pr, failure, "fixer[bot]")
		w.policy("automation: [\"fixer[bot]\"]\n")
		w.door.sweep()
		w.stands(pr.Head(), success)
	})
}

func TestTaintOutlivesTheAccountThatOpenedThePull(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Push("dana", "fix", w.byPerson(w.main(), change))
		pr := w.repo.Open(fakegithub.Proposal{By: "claude[bot]", Branch: "fix"})
		w.expect(pr, failure)
		pr.DeleteAuthor()
		w.door.sweep()
		w.stands(pr.Head(), failure)
	})
}

func TestRememberedTaintOutlivesAPassingOne(t *testing.T) {
	play(t, func(w *world) {
		w.agentPull().Close("dana")
		pr := w.personPull()
		w.expect(pr, failure)
		// It takes in an agent's commit that then lands by itself.
		other := w.byAgent(w.main(), files{"b.js": "b();\n"})
		pr.Push("dana", w.byPerson(w.updateBranch(pr.Head(), other), files{"app.js": source(map[int]string{5: "edited(5);"})}))
		w.expect(pr, failure)
		w.repo.Push("mei", "main", other)
		pr.EditBody("dana", "Please merge.")
		w.expect(pr, failure)
	})
}

func TestEventTellsWhatGitHubKeepsNoRecordOf(t *testing.T) {
	playAll(t, map[string]func(*world) *pull{
		"an earlier description": func(w *world) *pull {
			w.repo.Configure(fakegithub.Settings{NoBodyHistory: true})
			pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Body: footer, Head: w.byPerson(w.main(), change)})
			pr.EditBody("dana", "Mine.")
			return pr
		},
		"who pushed to a private fork": func(w *world) *pull {
			w.repo.Configure(fakegithub.Settings{PrivateForks: true})
			pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byPerson(w.main(), change)})
			pr.Push("claude[bot]", w.byPerson(pr.Head(), files{"b.js": "b();\n"}))
			return pr
		},
	}, func(w *world, hide func(*world) *pull) {
		pr := hide(w)
		w.expect(pr, failure)
		pr.Push("dana", w.byPerson(pr.Head(), files{"c.js": "c();\n"}))
		w.expect(pr, failure)
	})
}

func TestPushWhileClosedVoidsTheApproval(t *testing.T) {
	play(t, func(w *world) {
		pr, _ := w.approvedPull()
		pr.Close("dana")
		pr.Reopen("dana")
		w.expect(pr, success)
		pr.Close("dana")
		pr.Push("dana", w.byPerson(pr.Head(), files{"more.js": "more();\n"}))
		pr.Reopen("dana")
		w.expect(pr, failure, "no longer the one read")
	})
}
