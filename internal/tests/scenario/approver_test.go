package scenario

import (
	"strings"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// The fake shows every writer as CONTRIBUTOR, as GitHub does a private member.
func TestWritersApprovalOpensTheGate(t *testing.T) {
	playAll(t, map[string]string{"write": "write", "maintain": "maintain", "admin": "admin"}, func(w *world, role string) {
		w.repo.Grant("ravi", role)
		pr, _ := w.approvedPull()
		w.stands(pr.Head(), success, "Approved by ravi")
		w.comment(pr, "approved by ravi")
	})
}

func TestOnlyAPersonApproves(t *testing.T) {
	playAll(t, map[string][2]string{
		"a workflow":       {"github-actions[bot]", "belongs to a bot"},
		"an unknown app":   {"approver[bot]", "belongs to a bot"},
		"known automation": {"dependabot[bot]", "belongs to a bot"},
		"Copilot":          {"Copilot", "belongs to an agent"},
		"an agent's app":   {"claude[bot]", "belongs to an agent"},
	}, func(w *world, v [2]string) {
		login, reason := v[0], v[1]
		w.repo.Grant(login, "admin")
		pr := w.agentPull()
		pr.Review(login, approved)
		w.door.sweep()
		w.stands(pr.Head(), failure)
		w.comment(pr, reason)
	})
}

func TestListedMachineAccountIsAnAgent(t *testing.T) {
	play(t, func(w *world) {
		w.policy("agents:\n  - {name: helper, logins: [acme-helper], emails: [helper@acme.example], branches: [helper/]}\n")
		w.repo.Grant("acme-helper", "write")
		for i, proposal := range []fakegithub.Proposal{
			{By: "acme-helper", Branch: "one"}, {By: "dana", Branch: "helper/two"}, {By: "dana", Branch: "three"},
		} {
			d := draft{message: "Tidy up", files: files{proposal.Branch: "text\n"}}
			if i == 2 {
				d.author = "Helper <helper@acme.example>"
			}
			proposal.Head = w.write(w.main(), d)
			pr := w.repo.Open(proposal)
			pr.Review("acme-helper", approved)
			w.expect(pr, failure, "helper")
			w.comment(pr, "belongs to an agent")
		}
	})
}

// The fake shows readers as MEMBER.
func TestApprovalNeedsWriteAccess(t *testing.T) {
	playAll(t, map[string]string{"read": "read", "triage": "triage", "a stranger": ""}, func(w *world, role string) {
		w.repo.Grant("omar", role)
		pr := w.agentPull()
		pr.Review("omar", approved)
		w.expect(pr, failure, "omar", "no write access")
	})
}

// copilotPull is the coding agent's pull request, which names who asked for it
// as co-author.
func (w *world) copilotPull(requester string) *pull {
	return w.repo.Open(fakegithub.Proposal{By: "Copilot", Branch: "copilot/fix", Head: w.write(w.main(), draft{
		message: "Tidy up\n\nCo-authored-by: " + requester, files: change,
		author: "copilot-swe-agent[bot] <198982749+Copilot@users.noreply.github.com>",
	})})
}

func TestRequesterDoesNotApprove(t *testing.T) {
	playAll(t, map[string]string{
		"by a noreply address":    "Ravi Menon <1234+Ravi@users.noreply.github.com>",
		"by an address he linked": "Ravi Menon <ravi@example.com>",
		"by his login as name":    "ravi <ravi@laptop.example>",
	}, func(w *world, requester string) {
		pr := w.copilotPull(requester)
		pr.Review("ravi", approved)
		w.expect(pr, failure, "ravi", "asked the agent")
		pr.Review("mei", approved)
		w.expect(pr, success, "Approved by mei")
	})
}

func TestRequesterCannotAmendHimselfAway(t *testing.T) {
	play(t, func(w *world) {
		pr := w.copilotPull("Ravi Menon <ravi@example.com>")
		pr.Push("Copilot", w.byAgent(w.main(), change))
		pr.Review("ravi", approved)
		w.expect(pr, failure, "asked the agent")
	})
}

func TestRequesterApprovesUnderSelfApproval(t *testing.T) {
	play(t, func(w *world) {
		w.policy("self_approval: true\n")
		pr := w.copilotPull("Ravi Menon <ravi@example.com>")
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestOpenersCommentCountsOnlyUnderSelfApproval(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		w.approveByComment(pr, "dana")
		w.expect(pr, failure, "opened this pull request")
		w.policy("self_approval: true\n")
		w.door.sweep()
		w.stands(pr.Head(), success, "dana")
	})
}

func TestCommentWithTheFullHashApprovesUntilDeleted(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		comment := pr.Comment(fakegithub.Comment{By: "ravi", Body: "/taintgate approve " + strings.ToUpper(pr.Head()) + "\r\n\r\nRead it all."})
		w.expect(pr, success, "ravi")
		comment.Delete("ravi")
		w.door.sweep()
		w.stands(pr.Head(), failure)
	})
}

func TestUnsoundCommentDoesNotApprove(t *testing.T) {
	type variant struct {
		post   func(*pull)
		reason string
	}
	says := func(body func(sha string) string) func(*pull) {
		return func(pr *pull) { pr.Comment(fakegithub.Comment{By: "ravi", Body: body(pr.Head())}) }
	}
	editedAfter := func(pause time.Duration) func(*pull) {
		return func(pr *pull) {
			pr.Comment(fakegithub.Comment{By: "ravi", Body: "Looking."}).Edit("claude[bot]", "/taintgate approve "+pr.Head(), pause)
		}
	}
	playAll(t, map[string]variant{
		"edited":                   {editedAfter(time.Minute), "was edited"},
		"edited within the second": {editedAfter(0), "was edited"},
		"through an app": {func(pr *pull) {
			pr.Comment(fakegithub.Comment{By: "ravi", Body: "/taintgate approve " + pr.Head(), ViaApp: true})
		}, "through an app"},
		"no hash":         {says(func(string) string { return "/taintgate approve" }), "all 40 digits"},
		"a short hash":    {says(func(sha string) string { return "/taintgate approve " + sha[:12] }), "all 40 digits"},
		"an unknown hash": {says(func(string) string { return "/taintgate approve " + strings.Repeat("1", 40) }), "cannot tell"},
		"quoted":          {says(func(sha string) string { return "> /taintgate approve " + sha + "\n\nNot yet." }), ""},
		"a thumbs-up":     {says(func(string) string { return "👍" }), ""},
		"LGTM":            {says(func(string) string { return "LGTM" }), ""},
	}, func(w *world, v variant) {
		pr := w.agentPull()
		v.post(pr)
		w.door.sweep()
		w.stands(pr.Head(), failure, v.reason)
	})
}

func TestLaterCommentLeavesTheApprovalStanding(t *testing.T) {
	play(t, func(w *world) {
		pr, _ := w.approvedPull()
		pr.Review("ravi", fakegithub.Commented)
		w.expect(pr, success)
	})
}

func TestApproversRequestForChangesEndsHisApproval(t *testing.T) {
	play(t, func(w *world) {
		pr, _ := w.approvedPull()
		request := pr.Review("ravi", changesRequested)
		w.expect(pr, failure, "Changes requested by ravi")
		request.Dismiss("mei")
		w.expect(pr, failure, "requested changes afterwards")
	})
}

func TestRequestForChangesBlocksUntilAPersonLiftsIt(t *testing.T) {
	playAll(t, map[string]func(*pull, *fakegithub.Review){
		"she approves":          func(pr *pull, _ *fakegithub.Review) { pr.Review("mei", approved) },
		"a person dismisses it": func(_ *pull, request *fakegithub.Review) { request.Dismiss("ravi") },
	}, func(w *world, lift func(*pull, *fakegithub.Review)) {
		pr, _ := w.approvedPull()
		request := pr.Review("mei", changesRequested)
		w.expect(pr, failure, "Changes requested by mei")
		lift(pr, request)
		w.expect(pr, success)
	})
}

func TestStrangersAndBotsCannotBlock(t *testing.T) {
	play(t, func(w *world) {
		pr, _ := w.approvedPull()
		pr.Review("omar", changesRequested)
		pr.Review("coderabbitai[bot]", changesRequested)
		w.expect(pr, success)
	})
}

func TestAgentCannotDismissARequestForChanges(t *testing.T) {
	play(t, func(w *world) {
		pr, _ := w.approvedPull()
		pr.Review("mei", changesRequested).Dismiss("claude[bot]")
		w.expect(pr, failure, "mei", "no person dismissed")
		pr.Review("mei", approved)
		w.expect(pr, success)
	})
}

func TestDismissedApprovalClosesTheGate(t *testing.T) {
	play(t, func(w *world) {
		pr, review := w.approvedPull()
		review.Dismiss("mei")
		w.expect(pr, failure, "dismissed")
		pr.Review("mei", approved)
		w.expect(pr, success)
	})
}

func TestApprovalIsFoundOnALaterPage(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		for range 149 {
			pr.Review("mei", fakegithub.Commented)
		}
		w.loseEvents()
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestTwoApprovalsTakeTwoPeople(t *testing.T) {
	play(t, func(w *world) {
		w.policy("approvals: 2\n")
		pr := w.agentPull()
		pr.Review("ravi", approved)
		pr.Review("ravi", approved)
		w.approveByComment(pr, "Ravi")
		w.expect(pr, failure, "1 more approval")
		pr.Review("mei", approved)
		w.expect(pr, success, "mei")
	})
}

func TestDeletedAccountsApprovalIsVoid(t *testing.T) {
	play(t, func(w *world) {
		pr, review := w.approvedPull()
		review.DeleteAccount()
		w.door.sweep()
		w.stands(pr.Head(), failure)
		w.comment(pr, "account was deleted")
	})
}

const webCommitter = "GitHub <noreply@github.com>"

func TestReviewerWhoseSuggestionWasAppliedApproves(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		pr.Push("dana", w.write(pr.Head(), draft{
			message: "Update app.js\n\nCo-authored-by: Ravi Menon <ravi@example.com>", committer: webCommitter,
			files: files{"app.js": source(map[int]string{5: "better(5);"})},
		}))
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestForkIsApprovedLikeABranch(t *testing.T) {
	playAll(t, map[string]bool{"public": false, "private": true}, func(w *world, private bool) {
		w.repo.Configure(fakegithub.Settings{PrivateForks: private})
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "main", Fork: true, Head: w.byAgent(w.main(), change)})
		w.expect(pr, failure)
		pr.Review("ravi", approved)
		w.expect(pr, success)
		pr.Push("dana", w.rebase(pr.Head(), w.land(files{"b.js": "b();\n"})))
		w.expect(pr, success)
		pr.Push("dana", w.byAgent(w.main(), files{"app.js": "other();\n"}))
		w.expect(pr, failure)
	})
}

func TestApplyingAnAIReviewersSuggestionMakesNoRequester(t *testing.T) {
	playAll(t, map[string][2]string{"he pushed it": {"ravi", success}, "someone else forged it": {"dana", failure}}, func(w *world, v [2]string) {
		pr := w.personPull()
		pr.Push(v[0], w.write(pr.Head(), draft{
			message: "Update app.js\n\nCo-authored-by: Copilot <175728472+Copilot@users.noreply.github.com>",
			author:  "Ravi Menon <ravi@example.com>", committer: webCommitter,
			files: files{"app.js": source(map[int]string{5: "better(5);"})},
		}))
		w.expect(pr, failure)
		pr.Review("ravi", approved)
		w.expect(pr, v[1])
		pr.Push("dana", w.rebase(pr.Head(), w.land(files{"b.js": "b();\n"})))
		w.expect(pr, v[1])
	})
}
