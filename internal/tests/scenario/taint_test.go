package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

func TestUnmarkedPullPassesWithoutAComment(t *testing.T) {
	play(t, func(w *world) {
		pr := w.personPull()
		w.expect(pr, success, "No agent's mark")
		if comments := pr.CommentsBy(w.door.login()); len(comments) > 0 {
			w.t.Errorf("the gate commented: %q", comments)
		}
	})
}

func TestPersonsPostinstallPassesAndIsShown(t *testing.T) {
	play(t, func(w *world) {
		pr := w.open(w.byPerson(w.main(), files{"package.json": withPostinstall}))
		w.expect(pr, success, "1 high")
		w.comment(pr, "node scripts/setup.js", "/blob/"+pr.Head()+"/package.json?plain=1#L4")
	})
}

func TestGateOnFindingsHoldsAPersonsPostinstall(t *testing.T) {
	play(t, func(w *world) {
		w.policy("gate: findings\n")
		w.expect(w.personPull(), success)
		pr := w.open(w.byPerson(w.main(), files{"package.json": withPostinstall}))
		w.expect(pr, failure, "high or critical finding")
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

// series is n commits that each add files, with an agent's mark on one at most.
func series(n, filesEach, marked int) []draft {
	drafts := make([]draft, n)
	for i := range drafts {
		drafts[i] = draft{message: fmt.Sprint("Step ", i+1), files: files{}}
		for j := range filesEach {
			drafts[i].files[fmt.Sprintf("src/part%d/file%d.txt", i%20, i*filesEach+j)] = fmt.Sprintln(i, j)
		}
		if i+1 == marked {
			drafts[i].message += agentMark
		}
	}
	return drafts
}

func TestOneAgentCommitHoldsThePull(t *testing.T) {
	playAll(t, map[string][2]int{"third of five": {5, 3}, "number 280 of 300": {300, 280}}, func(w *world, size [2]int) {
		w.expect(w.open(w.write(w.main(), series(size[0], 1, size[1])...)), failure, fmt.Sprintf("claude-code wrote 1 of its %d commits", size[0]))
	})
}

func TestHugeUnmarkedPullPasses(t *testing.T) {
	play(t, func(w *world) { w.expect(w.open(w.write(w.main(), series(300, 12, 0)...)), success) })
}

func TestMarksOutsideTheCommitsHoldThePull(t *testing.T) {
	type variant struct {
		proposal fakegithub.Proposal
		reason   string
	}
	playAll(t, map[string]variant{
		"an agent's account opened it": {fakegithub.Proposal{By: "Copilot", Branch: "fix"}, "Copilot opened"},
		"the branch's name":            {fakegithub.Proposal{By: "dana", Branch: "codex/fix"}, "codex/fix"},
		"the description's footer":     {fakegithub.Proposal{By: "dana", Branch: "fix", Body: footer}, "description"},
	}, func(w *world, v variant) {
		w.repo.Push("dana", v.proposal.Branch, w.byPerson(w.main(), change))
		w.expect(w.repo.Open(v.proposal), failure, v.reason)
	})
}

func TestAgentsPushOfAPersonsCommitHoldsThePull(t *testing.T) {
	playAll(t, map[string]bool{"same repository": false, "fork": true}, func(w *world, fork bool) {
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Head: w.byPerson(w.main(), change), Fork: fork})
		w.expect(pr, success)
		pr.Push("claude[bot]", w.byPerson(pr.Head(), files{"more.js": "more();\n"}))
		pr.Push("dana", w.byPerson(pr.Head(), files{"last.js": "last();\n"}))
		w.expect(pr, failure, "claude[bot] pushed")
	})
}

func TestAgentThatOnlyCutTheBranchLeavesNoTaint(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Push("claude[bot]", "fix", w.main())
		w.expect(w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Head: w.byPerson(w.main(), change)}), success)
	})
}

func TestNamesakesAndMentionsPass(t *testing.T) {
	play(t, func(w *world) {
		w.expect(w.repo.Open(fakegithub.Proposal{By: "devin-marsh", Branch: "fix", Body: "Copilot spotted this one.", Head: w.write(w.main(),
			draft{message: "Describe the Claude Code setup", author: "Claude Moreau <claude@example.com>", files: change},
			draft{message: "Answer a cursor[bot] remark", author: "Devin <devin.marsh@example.com>", files: files{"a.txt": "a\n"}},
		)}), success)
	})
}

func TestMergingInABaseWithAgentCommitsPasses(t *testing.T) {
	play(t, func(w *world) {
		pr := w.personPull()
		w.repo.Push("mei", "main", w.byAgent(w.main(), files{"package.json": withPostinstall}))
		pr.Push("dana", w.updateBranch(pr.Head(), w.main()))
		w.expect(pr, success, "nothing new runs later")
	})
}

func TestTaintOutlivesAnAmendedMark(t *testing.T) {
	playAll(t, map[string]bool{"seen by the gate": true, "before the gate first ran": false}, func(w *world, seen bool) {
		pr := w.agentPull()
		if seen {
			w.expect(pr, failure)
		}
		pr.Push("dana", w.byPerson(w.main(), change))
		w.expect(pr, failure, "force-pushed away")
		pr.Push("dana", w.byPerson(w.main(), files{"other.js": "other();\n"}))
		w.expect(pr, failure, "force-pushed away")
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestTaintOutlivesAnAmendBeforeThePullWasOpened(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Push("dana", "fix", w.byAgent(w.main(), change))
		w.expect(w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Head: w.byPerson(w.main(), change)}), failure, "force-pushed away")
	})
}

func TestReusedBranchStartsCleanAfterItsMerge(t *testing.T) {
	play(t, func(w *world) {
		first := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "work", Head: w.byAgent(w.main(), change)})
		first.Merge("ravi", fakegithub.Squash)
		w.expect(w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "work", Head: w.byPerson(w.main(), files{"b.js": "b();\n"})}), success)
	})
}

func TestLostEvidenceNeedsAnApproval(t *testing.T) {
	type variant struct {
		lose   func(*world, *pull)
		reason string
	}
	playAll(t, map[string]variant{
		"a force-pushed commit is gone": {func(w *world, pr *pull) {
			pr.Push("dana", w.byPerson(w.main(), change))
			pr.LoseOldHeads()
		}, "can no longer be read"},
		"a description is deleted from the history": {func(_ *world, pr *pull) {
			pr.EditBody("dana", "Tidies up.")
			pr.DeleteFirstBody()
		}, "deleted from its history"},
		"the record of pushes lags": {func(w *world, pr *pull) {
			w.repo.Configure(fakegithub.Settings{ActivityLag: 1})
			pr.Push("claude[bot]", w.byPerson(pr.Head(), files{"b.js": "b();\n"}))
		}, "no record of who pushed"},
	}, func(w *world, v variant) {
		pr := w.personPull()
		v.lose(w, pr)
		w.expect(pr, failure, v.reason)
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

func TestDependabotPasses(t *testing.T) {
	play(t, func(w *world) {
		const bot = "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>"
		w.land(files{"requirements.txt": "click==8.1.7\n"})
		pr := w.repo.Open(fakegithub.Proposal{
			By: "dependabot[bot]", Branch: "dependabot/pip/click-8.1.8",
			Body: "Bumps click.\n<details>\n<summary>Release notes</summary>\n<blockquote>\n" + footer + "\n</blockquote>\n</details>",
			Head: w.write(w.main(), draft{message: "Bump click", author: bot, files: files{"requirements.txt": "click==8.1.8\n"}}),
		})
		w.expect(pr, success)
		if comments := pr.CommentsBy(w.door.login()); len(comments) > 0 {
			w.t.Errorf("the gate commented on a version bump: %q", comments)
		}
	})
}

func TestAgentsReadmeEditIsHeld(t *testing.T) {
	play(t, func(w *world) {
		pr := w.open(w.byAgent(w.main(), files{"README.md": "# Meadow\n\nNow with docs.\n"}))
		w.expect(pr, failure, "Needs 1 approval", "claude-code")
		w.comment(pr, "/taintgate approve "+pr.Head(), "other than dana")
	})
}

func TestPullCannotLoosenItsOwnPolicy(t *testing.T) {
	playAll(t, map[string]string{"loosened": "mode: report\nself_approval: true\n", "deleted": deleted}, func(w *world, text string) {
		w.policy("approvals: 2\n")
		pr := w.open(w.byAgent(w.main(), files{policyPath: text}))
		pr.Review("ravi", approved)
		w.approveByComment(pr, "dana")
		w.expect(pr, failure, "1 more approval")
		w.comment(pr, "- ["+policyPath+"](", "**high** [line")
	})
}

func TestPolicyComesFromTheDefaultBranchNotTheBase(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Push("dana", "lax", w.byPerson(w.main(), files{policyPath: "self_approval: true\n"}))
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Base: "lax", Head: w.byAgent(w.repo.Tip("lax"), change)})
		w.approveByComment(pr, "dana")
		w.expect(pr, failure, "self_approval is off")
	})
}

func TestClosedAgentChangeIsKnownWhenItReturns(t *testing.T) {
	type variant struct {
		comeBack func(*world) string
		state    string
	}
	same := func(w *world) string { return w.byPerson(w.main(), change) }
	playAll(t, map[string]variant{
		"as one unmarked commit": {same, failure},
		"after 29 days":          {func(w *world) string { w.hub.Advance(29 * 24 * time.Hour); return same(w) }, failure},
		"after 31 days":          {func(w *world) string { w.hub.Advance(31 * 24 * time.Hour); return same(w) }, success},
		"with a file more":       {func(w *world) string { return w.byPerson(same(w), files{"extra.txt": "extra\n"}) }, failure},
		"on a base that changed the file": {func(w *world) string {
			return w.rebase(same(w), w.land(files{"app.js": source(map[int]string{30: "moved(30);"})}))
		}, failure},
		"among many other closed pull requests": {func(w *world) string {
			for i := range 4 {
				other := w.open(w.byAgent(w.main(), files{fmt.Sprint("other", i): "other\n"}))
				w.run()
				other.Close("dana")
			}
			return same(w)
		}, failure},
		"not another change to the file": {func(w *world) string {
			return w.byPerson(w.main(), files{"app.js": source(map[int]string{5: "otherwise(5);"})})
		}, success},
	}, func(w *world, v variant) {
		first := w.agentPull()
		w.expect(first, failure)
		first.Close("dana")
		w.expect(w.open(v.comeBack(w)), v.state)
	})
}

func TestReturnedChangeIsKnownWithoutAnEarlierRun(t *testing.T) {
	playAll(t, map[string]bool{"the first is closed": true, "the first is still open": false}, func(w *world, closed bool) {
		first := w.agentPull()
		if closed {
			first.Close("dana")
		}
		w.loseEvents()
		w.expect(w.personPull(), failure, "repeats the changes of pull request 1")
	})
}

func TestReturnedChangeStaysTaintedThroughLaterEdits(t *testing.T) {
	play(t, func(w *world) {
		w.agentPull().Close("dana")
		pr := w.personPull()
		w.expect(pr, failure)
		for _, line := range []string{"edited(5);", "again(5);"} {
			pr.Push("dana", w.byPerson(w.main(), files{"app.js": source(map[int]string{5: line})}))
			w.expect(pr, failure, "claude-code")
		}
	})
}

func TestTaintOutlivesAnEditedDescription(t *testing.T) {
	playAll(t, map[string]bool{"seen by the gate": true, "before the gate first ran": false}, func(w *world, seen bool) {
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Body: footer, Head: w.byPerson(w.main(), change)})
		if seen {
			w.expect(pr, failure)
		}
		// The first description ends up on the second page of edits.
		for i := range 120 {
			pr.EditBody("dana", fmt.Sprint("Tidies up, take ", i))
		}
		w.expect(pr, failure, "earlier description")
	})
}

func TestUnknownBotIsHeldUntilListed(t *testing.T) {
	playAll(t, map[string][2]string{"it opened": {"fixer[bot]", "dana"}, "it pushed": {"dana", "fixer[bot]"}}, func(w *world, who [2]string) {
		w.repo.Push(who[1], "fix", w.byPerson(w.main(), change))
		pr := w.repo.Open(fakegithub.Proposal{By: who[0], Branch: "fix"})
		w.expect(pr, failure, "fixer[bot]", "automation in .github/taintgate.yml")
		w.policy("automation: [\"fixer[bot]\"]\n")
		w.door.sweep()
		w.stands(pr.Head(), success)
	})
}

func TestLandedAgentCommitsPassToAReleaseBranch(t *testing.T) {
	playAll(t, map[string]string{"from the default branch": "main", "from a branch of it": "promote"}, func(w *world, branch string) {
		w.repo.Push("mei", "release", w.main())
		w.repo.Push("claude[bot]", "main", w.byAgent(w.main(), change))
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: branch, Base: "release", Head: w.main()})
		w.expect(pr, success)
		if branch != "main" {
			pr.Push("dana", w.byAgent(pr.Head(), files{"new.js": "new();\n"}))
			w.expect(pr, failure)
		}
	})
}

func TestPersonsPullFromAPrivateForkPasses(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Configure(fakegithub.Settings{PrivateForks: true})
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "main", Fork: true, Head: w.byPerson(w.main(), change)})
		w.expect(pr, success)
		pr.Push("claude[bot]", w.byPerson(w.main(), change))
		w.expect(pr, failure, "claude[bot] pushed")
	})
}
