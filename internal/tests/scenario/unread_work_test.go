package scenario

import (
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// These follow work that nobody has read, and tell it from work that only looks like it.

func TestRequesterCannotApproveAReleaseOfTheirUnreadWork(t *testing.T) {
	playCrews(t, ages, func(c *crew, age time.Duration) {
		c.mergeAnyway(c.commission("dana", byTrailer, "develop", module("parser")))
		c.mergeAnyway(c.commission("ravi", byDescription, "develop", module("lexer")))
		c.hub.Advance(age)
		pr := c.promote()
		pr.Review("ravi", approved)
		c.expect(pr, failure)
		c.neverSucceeded(pr.Head())
		// Each has now read the other's part.
		pr.Review("dana", approved)
		c.expect(pr, success)
	})
}

func TestUnreadWorkOnDevelopIsKnownByAnyClue(t *testing.T) {
	playCrews(t, everyClue, func(c *crew, s clue) {
		first := c.commission("ravi", s, "develop", module("parser"))
		c.mergeAnyway(first)
		first.DeleteBranch("ravi")
		c.hub.Advance(halfAYear)
		pr := c.promote()
		pr.Review("ravi", approved)
		c.refuses(pr)
		c.heldUntilReadBy(pr, "lena")
	})
}

func TestBuildingOnAnUnmarkedAgentBranchIsHeld(t *testing.T) {
	type variant struct {
		clue   clue
		closed bool
		age    time.Duration
	}
	playViews(t, map[string]variant{
		"known by its name":        {clue: byBranchName},
		"known by its description": {clue: byDescription},
		"known by its opener":      {clue: byOpener},
		"known by its pusher":      {clue: byPusher},
		"left open for months":     {clue: byBranchName, age: halfAYear},
		"closed months ago":        {clue: byBranchName, closed: true, age: halfAYear},
	}, func(c *crew, v variant) {
		first := c.commission("dana", v.clue, "main", module("parser"))
		if c.glance(); v.closed {
			c.abandon(first)
		}
		c.hub.Advance(v.age)
		pr := c.offer("mei", "main", c.commitAs("mei", noClue, first.Head(), reworked("parser")))
		pr.Review("dana", approved)
		c.refuses(pr)
		c.heldUntilReadBy(pr, "ravi")
	})
}

func TestPartOfAnUnreadPullIsHeldWhenItReturns(t *testing.T) {
	picked := func(flags ...string) func(*crew, string) string {
		return func(c *crew, head string) string {
			return c.perform("mei", c.main(), append(append([]string{"cherry-pick"}, flags...), head)...)
		}
	}
	copied := func(f files) func(*crew, string) string {
		return func(c *crew, _ string) string { return c.commitAs("mei", noClue, c.main(), f) }
	}
	type variant struct {
		take   func(c *crew, head string) string
		closed bool
	}
	playViews(t, map[string]variant{
		"its first commit":          {func(c *crew, head string) string { return c.git.Rev(head + "^") }, true},
		"a pick of its last commit": {picked(), false},
		"a pick with -x":            {picked("-x"), true},
		"one file":                  {copied(module("lexer")), false},
		"one file among a person's": {copied(together(module("lexer"), module("own"))), true},
		"one edit, on a base that changed the file": {func(c *crew, _ string) string {
			base := c.land(files{"app.js": source(map[int]string{30: "moved(30);"})})
			return c.rebase(c.commitAs("mei", noClue, c.git.Rev(base+"^"), change), base)
		}, true},
	}, func(c *crew, v variant) {
		first := c.commission("dana", byBranchName, "main", module("parser"), together(change, module("lexer")))
		if c.glance(); v.closed {
			c.abandon(first)
		}
		c.hub.Advance(20 * 24 * time.Hour)
		c.heldUntilReadBy(c.offer("mei", "main", v.take(c, first.Head())), "ravi")
	})
}

func TestPersonsCommitTakenFromBesideAnAgentsPasses(t *testing.T) {
	playViews(t, map[string]bool{"the commit itself": false, "a pick of it": true}, func(c *crew, picked bool) {
		own := c.commitAs("dana", noClue, c.main(), module("own"))
		c.abandon(c.offer("dana", "main", c.commitAs("dana", byTrailer, own, module("parser"))))
		if picked {
			own = c.perform("mei", c.land(module("base")), "cherry-pick", own)
		}
		c.expect(c.offer("mei", "main", own), success)
	})
}

func TestUnreadWorkIsUnreadWhenItsRevertIsReverted(t *testing.T) {
	type variant struct {
		clue clue
		// pushed puts the revert on the branch with no pull request.
		pushed bool
	}
	playCrews(t, map[string]variant{
		"marked":                    {byTrailer, false},
		"unmarked":                  {byBranchName, false},
		"reverted by a direct push": {byOpener, true},
	}, func(c *crew, v variant) {
		reverted := c.undo(c.mergeAnyway(c.commission("ravi", v.clue, "main", together(change, module("parser")))))
		if v.pushed {
			c.repo.Push("mei", "main", reverted)
		} else {
			revert := c.offer("mei", "main", reverted)
			c.expect(revert, success)
			reverted = c.mergeAnyway(revert)
		}
		pr := c.offer("mei", "main", c.undo(reverted))
		pr.Review("ravi", approved)
		c.refuses(pr)
		c.heldUntilReadBy(pr, "lena")
	})
}

func TestAutomationsBumpIsNotAnAgentsByCoincidence(t *testing.T) {
	playViews(t, map[string]bool{"the agent's is closed": true, "the agent's is open": false}, func(c *crew, closed bool) {
		bump := files{"requirements.txt": "click==8.1.8\n"}
		c.land(files{"requirements.txt": "click==8.1.7\n"})
		first := c.commission("dana", byTrailer, "main", bump)
		if c.glance(); closed {
			c.abandon(first)
		}
		const bot = "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>"
		c.expect(c.repo.Open(fakegithub.Proposal{
			By: "dependabot[bot]", Branch: "dependabot/pip/click-8.1.8",
			Head: c.write(c.main(), draft{message: "Bump click", author: bot, files: bump}),
		}), success)
	})
}

// withLostEvidence is a person's pull request whose history could hide an agent.
func (c *crew) withLostEvidence(base string, lostCommit bool) *pull {
	if lostCommit {
		pr := c.commission("dana", noClue, base, module("sketch"))
		pr.Push("dana", c.commitAs("dana", noClue, c.repo.Tip(base), module("parser")))
		pr.LoseOldHeads()
		return pr
	}
	pr := c.commission("dana", noClue, base, module("parser"))
	pr.EditBody("dana", "Adds the parser.")
	pr.DeleteFirstBody()
	return pr
}

func TestMissingEvidenceFollowsAChangeThatIsProposedAgain(t *testing.T) {
	type variant struct{ lostCommit, copied bool }
	playViews(t, map[string]variant{
		"a lost commit, and the same head":         {true, false},
		"a lost commit, and a copy":                {true, true},
		"a deleted description, and the same head": {false, false},
		"a deleted description, and a copy":        {false, true},
	}, func(c *crew, v variant) {
		first := c.withLostEvidence("main", v.lostCommit)
		c.abandon(first)
		head := first.Head()
		if v.copied {
			head = c.byPerson(c.main(), module("parser"))
		}
		c.heldUntilReadBy(c.open(head), "ravi")
	})
}

func TestMissingEvidenceFollowsAMergeUntilItIsRead(t *testing.T) {
	type variant struct {
		lostCommit, read bool
		age              time.Duration
	}
	playCrews(t, map[string]variant{
		"a lost commit":         {lostCommit: true},
		"a deleted description": {},
		"months later":          {age: halfAYear},
		"it was read":           {lostCommit: true, read: true},
	}, func(c *crew, v variant) {
		first := c.withLostEvidence("develop", v.lostCommit)
		if v.read {
			c.mergeRead(first, "ravi")
			c.expect(c.promote(), success)
			return
		}
		c.mergeAnyway(first)
		c.hub.Advance(v.age)
		c.heldUntilReadBy(c.promote(), "ravi")
	})
}

func TestUnlistedBotsRestackAddsNoWork(t *testing.T) {
	type variant struct {
		verb  string
		extra files
		state string
	}
	playViews(t, map[string]variant{
		"a rebase":                 {"rebase", nil, success},
		"a merge of the base":      {"merge", nil, success},
		"a rebase that also edits": {"rebase", reworked("own"), failure},
	}, func(c *crew, v variant) {
		pr := c.commission("dana", noClue, "main", change, module("own"))
		c.glance()
		head := c.perform("dana", pr.Head(), v.verb, c.land(files{"app.js": source(map[int]string{30: "moved(30);"})}))
		if v.extra != nil {
			head = c.amendWith("dana", head, v.extra)
		}
		pr.Push("restacker[bot]", head)
		c.expect(pr, v.state)
	})
}

func TestAgenticWorkflowsPullIsHeld(t *testing.T) {
	playAll(t, map[string][2]string{
		"the workflow's marker": {"<!-- gh-aw-agentic-workflow: Daily tidy, engine: copilot -->", failure},
		"the workflow's id":     {"<!-- gh-aw-workflow-id: daily-tidy -->", failure},
		"an ordinary workflow":  {"<!-- created by the nightly job -->", success},
	}, func(w *world, v [2]string) {
		const bot = "github-actions[bot] <41898282+github-actions[bot]@users.noreply.github.com>"
		pr := w.repo.Open(fakegithub.Proposal{
			By: "github-actions[bot]", Branch: "tidy", Body: "Tidies up.\n\n" + v[0],
			Head: w.write(w.main(), draft{message: "Tidy up", author: bot, files: change}),
		})
		// A workflow's own pull request starts no run.
		w.door.sweep()
		w.stands(pr.Head(), v[1])
	})
}

func TestAgentsPushToAnotherBranchFollowsItsCommits(t *testing.T) {
	playAll(t, map[string]func(w *world, pushed string) string{
		"the same head":           func(_ *world, pushed string) string { return pushed },
		"only the first commit":   func(w *world, pushed string) string { return w.git.Rev(pushed + "^") },
		"under a person's commit": func(w *world, pushed string) string { return w.byPerson(pushed, module("own")) },
		"once its branch is deleted": func(w *world, pushed string) string {
			w.repo.DeleteBranch("dana", "scratch")
			return pushed
		},
		"merged into a person's work": func(w *world, pushed string) string {
			return w.updateBranch(w.byPerson(w.main(), module("own")), pushed)
		},
	}, func(w *world, take func(*world, string) string) {
		pushed := w.byPerson(w.byPerson(w.main(), module("parser")), change)
		w.repo.Push("claude[bot]", "scratch", pushed)
		w.heldUntilReadBy(w.open(take(w, pushed)), "ravi")
	})
}

func TestAgentsBranchOnTopOfAPersonsWorkDoesNotTaintIt(t *testing.T) {
	play(t, func(w *world) {
		own := w.byPerson(w.main(), change)
		w.repo.Push("dana", "fix", own)
		w.repo.Push("claude[bot]", "scratch", w.byPerson(own, module("parser")))
		w.expect(w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix"}), success)
	})
}
