package scenario

import (
	"fmt"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

func (w *world) expectArmed(pr *pull, armed bool) {
	w.t.Helper()
	if pr.Armed() != armed {
		w.t.Errorf("auto-merge is armed: %v, want %v", pr.Armed(), armed)
	}
}

func TestArmedAutoMergeKeepsAnApprovedPullFailed(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		pr.ArmAutoMerge("dana")
		pr.Review("ravi", approved)
		w.expect(pr, failure, "turn auto-merge off")
		w.neverSucceeded(pr.Head())
		pr.DisarmAutoMerge("dana")
		w.expect(pr, success)
	})
}

func TestGateDisarmsAutoMergeBeforeItOpens(t *testing.T) {
	play(t, func(w *world) {
		w.door.allow(fakegithub.Grant{WriteContents: true})
		pr := w.agentPull()
		pr.ArmAutoMerge("dana")
		w.expect(pr, failure)
		w.expectArmed(pr, false)

		pr.ArmAutoMerge("dana")
		pr.Review("ravi", approved)
		w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
			if r.String() == "POST /repos/acme/meadow/statuses/"+pr.Head() {
				w.expectArmed(pr, false)
			}
			return nil
		})
		w.expect(pr, success)
	})
}

func TestAutoMergeIsLeftAloneWhereAllowed(t *testing.T) {
	playAll(t, map[string]func(*world) *pull{
		"after approval, by policy": func(w *world) *pull { w.policy("auto_merge: after-approval\n"); return w.agentPull() },
		"a person's pull request":   (*world).personPull,
		"a person's, though held":   func(w *world) *pull { w.policy("gate: all\n"); return w.personPull() },
	}, func(w *world, open func(*world) *pull) {
		w.door.allow(fakegithub.Grant{WriteContents: true})
		pr := open(w)
		pr.ArmAutoMerge("dana")
		w.run()
		pr.Review("ravi", approved)
		w.expect(pr, success)
		w.expectArmed(pr, true)
	})
}

// twins are a person's pull request and an agent's with the same head.
func (w *world) twins(agentFirst bool) (unmarked, tainted *pull) {
	head := w.byPerson(w.main(), change)
	openTainted := func() {
		tainted = w.repo.Open(fakegithub.Proposal{By: "omar", Branch: "codex/copy", Head: head, Fork: true})
	}
	if agentFirst {
		openTainted()
	}
	unmarked = w.open(head)
	if !agentFirst {
		openTainted()
	}
	return unmarked, tainted
}

func TestPullsThatShareAHeadGetTheWorstVerdict(t *testing.T) {
	playAll(t, map[string]bool{"the agent's came first": true, "the person's came first": false}, func(w *world, agentFirst bool) {
		unmarked, tainted := w.twins(agentFirst)
		w.expect(unmarked, failure, fmt.Sprintf("#%d", tainted.Number))
		w.neverSucceeded(unmarked.Head())
		w.comment(unmarked, fmt.Sprintf("held by #%d", tainted.Number))
		tainted.Review("ravi", approved)
		w.expect(unmarked, success)
	})
}

func TestTwinIsFoundAmongManyOpenPulls(t *testing.T) {
	play(t, func(w *world) {
		unmarked, tainted := w.twins(false)
		w.expect(unmarked, failure)
		filler := w.byPerson(w.main(), files{"filler": "filler\n"})
		for range 110 {
			w.open(filler)
		}
		w.loseEvents()
		unmarked.EditBody("dana", "Please merge.")
		w.expect(unmarked, failure, fmt.Sprintf("#%d", tainted.Number))
	})
}

func TestClosingTheBlockingTwinFreesOnlyAnEarlierPull(t *testing.T) {
	playAll(t, map[string]bool{"the agent's came first": true, "the person's came first": false}, func(w *world, agentFirst bool) {
		unmarked, tainted := w.twins(agentFirst)
		w.expect(unmarked, failure)
		tainted.Close("mei")
		if agentFirst {
			w.expect(unmarked, failure, "repeats the changes")
			return
		}
		w.expect(unmarked, success)
		unmarked.Push("dana", w.rebase(unmarked.Head(), w.land(files{"b.js": "b();\n"})))
		w.expect(unmarked, success)
	})
}

func TestEarlierPullCannotTakeOverALaterAgentsChange(t *testing.T) {
	play(t, func(w *world) {
		waiting := w.open(w.byPerson(w.main(), files{"a.txt": "a\n"}))
		w.agentPull().Close("dana")
		waiting.Push("dana", w.byPerson(w.main(), change))
		w.expect(waiting, failure, "repeats the changes")
	})
}

func TestQueueGroupIsJudgedPullByPull(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Configure(fakegithub.Settings{MergeQueue: true})
		first := w.open(w.byPerson(w.main(), files{"first.js": "first();\n"}))
		agent, review := w.approvedPull()
		last := w.open(w.byPerson(w.main(), files{"last.js": "last();\n"}))
		groups := []string{first.Enqueue(), agent.Enqueue(), last.Enqueue()}
		w.run()
		for _, group := range groups {
			w.stands(group, success)
		}

		review.Dismiss("mei")
		w.run()
		w.stands(groups[0], success)
		w.stands(groups[1], failure, fmt.Sprintf("#%d", agent.Number))
		w.stands(groups[2], failure, fmt.Sprintf("#%d", agent.Number))

		// A clear pull request on the group's commit cannot speak for it.
		w.repo.Push("dana", "decoy-base", groups[1])
		decoy := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "decoy", Base: "decoy-base", Head: groups[2]})
		w.expect(decoy, failure, fmt.Sprintf("#%d", agent.Number))
	})
}

func TestMergeWhenReadyCountsOnlyFromAPersonAfterTheApproval(t *testing.T) {
	type variant struct {
		by            string
		afterApproval bool
		state         string
	}
	playAll(t, map[string]variant{
		"a person, after": {"dana", true, success}, "a person, before": {"dana", false, failure}, "an agent, after": {"claude[bot]", true, failure},
	}, func(w *world, v variant) {
		w.repo.Configure(fakegithub.Settings{MergeQueue: true})
		pr := w.agentPull()
		if !v.afterApproval {
			pr.ArmAutoMerge(v.by)
		}
		pr.Review("ravi", approved)
		if v.afterApproval {
			pr.ArmAutoMerge(v.by)
		}
		w.expect(pr, v.state)
		group := pr.Enqueue()
		w.run()
		w.stands(group, v.state)
	})
}
