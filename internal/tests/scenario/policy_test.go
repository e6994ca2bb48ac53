package scenario

import (
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

func TestReportModeTouchesNothingElse(t *testing.T) {
	play(t, func(w *world) {
		w.policy("mode: report\n")
		w.door.allow(fakegithub.Grant{WriteContents: true})
		pr := w.agentPull()
		pr.ArmAutoMerge("dana")
		w.expect(pr, "")
		mend := w.breakRequests("History", fakegithub.Fault{Status: 404})
		w.door.sweep()
		mend()
		w.stands(pr.Head(), "")
		if statuses := w.repo.Statuses(pr.Head(), "taintgate/report"); len(statuses) != 2 || statuses[0].State != failure || statuses[1].State != errored {
			w.t.Errorf("the reports are %+v, want a failure and an error", statuses)
		}
		w.expectArmed(pr, true)
		if comments := pr.CommentsBy(w.door.login()); len(comments) > 0 {
			w.t.Errorf("the gate commented: %q", comments)
		}
	})
}

func TestGateOnAllHoldsAPersonsPull(t *testing.T) {
	play(t, func(w *world) {
		w.policy("gate: all\n")
		pr := w.personPull()
		w.expect(pr, failure, "holds every pull request")
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestHighFindingTakesMoreApprovalsUnlessIgnored(t *testing.T) {
	play(t, func(w *world) {
		w.policy("approvals_when_high: 2\n")
		w.approvedPull()
		pr := w.open(w.byAgent(w.main(), files{"package.json": withPostinstall}))
		w.expect(pr, failure, "Needs 2 approvals")

		w.policy("approvals_when_high: 2\nignore:\n  - {rule: npm-lifecycle-script, paths: [package.json], reason: reviewed elsewhere}\n")
		w.door.sweep()
		w.stands(pr.Head(), failure, "Needs 1 approval")
		w.comment(pr, "The policy ignores 1 finding")
	})
}

func TestOnlyListedApproversCount(t *testing.T) {
	playAll(t, map[string]string{"by login": "[Mei]", "by team": `["@acme/security"]`}, func(w *world, approvers string) {
		w.policy("approvers: " + approvers + "\n")
		w.hub.SetTeam("acme/security", "mei", "omar")
		w.door.allow(fakegithub.Grant{ReadTeams: true})
		pr := w.agentPull()
		pr.Review("omar", approved)
		pr.Review("ravi", approved)
		w.expect(pr, failure, "does not list them")
		w.comment(pr, "no write access")
		pr.Review("mei", approved)
		w.expect(pr, success, "Approved by mei")
	})
}

func TestUnreadableTeamIsSaidNotGuessed(t *testing.T) {
	play(t, func(w *world) {
		w.policy("approvers: [\"@acme/security\"]\n")
		w.hub.SetTeam("acme/security", "mei")
		pr := w.agentPull()
		pr.Review("mei", approved)
		w.expect(pr, failure, "cannot read the team acme/security")
	})
}

func TestEveryOwnedFileNeedsOneOfItsOwners(t *testing.T) {
	play(t, func(w *world) {
		w.land(files{
			policyPath:           "approvers: [codeowners]\n",
			"CODEOWNERS":         "* @lena\n",
			".github/CODEOWNERS": "* @ravi\nnot an owner line\n/deploy/ @acme/ops # inline comment\n/docs/\n",
		})
		w.hub.SetTeam("acme/ops", "mei")
		w.repo.Grant("lena", "write")
		w.door.allow(fakegithub.Grant{ReadTeams: true})

		pr := w.open(w.byAgent(w.main(), files{"app.js": "a();\n", "deploy/notes.txt": "notes\n", ".github/CODEOWNERS": "* @lena\n"}))
		pr.Review("lena", approved)
		w.expect(pr, failure, "own none of the changed files")
		pr.Review("ravi", approved)
		w.expect(pr, failure, "acme/ops", "deploy/notes.txt")
		pr.Review("mei", approved)
		w.expect(pr, success)

		unowned := w.open(w.byAgent(w.main(), files{"docs/guide.md": "Guide\n"}))
		unowned.Review("lena", approved)
		w.expect(unowned, success)
	})
}

func TestMissingCodeownersFileApprovesNobody(t *testing.T) {
	play(t, func(w *world) {
		w.policy("approvers: [codeowners]\n")
		pr := w.agentPull()
		pr.Review("ravi", approved)
		w.expect(pr, failure, "no CODEOWNERS file")
	})
}

func TestInvalidPolicyStopsAllButItsMend(t *testing.T) {
	play(t, func(w *world) {
		w.policy("mode: enforce\naprovals: 1\n")
		pr := w.personPull()
		pr.Review("ravi", approved)
		w.expect(pr, errored, "line 2", "approvals")
		w.expect(w.open(w.byPerson(w.main(), files{policyPath: "approvals: none\n"})), errored)

		mend := w.open(w.byPerson(w.main(), files{policyPath: "approvals: 1\n"}))
		w.expect(mend, failure, "policy file")
		mend.Review("ravi", approved)
		w.expect(mend, success)
		mend.Merge("ravi", fakegithub.Squash)
		w.door.sweep()
		w.stands(pr.Head(), success)
	})
}
