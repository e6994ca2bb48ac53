package scenario

import (
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// These find whoever asked the agent, whose approval of that work does not count.

// onlyMeiMayApprove checks that Ravi is refused as a requester, and Mei is not.
func (w *world) onlyMeiMayApprove(pr *pull) {
	w.t.Helper()
	pr.Review("ravi", approved)
	w.refuses(pr)
	w.neverSucceeded(pr.Head())
	pr.Review("mei", approved)
	w.expect(pr, success)
}

// namelessCommit is by an agent's account, and names no person.
func (w *world) namelessCommit(parent string, f files) string {
	return w.write(parent, draft{message: "Handle the empty case", author: claudeAuthor, files: f})
}

func (w *world) openedByClaude(body string, head string) *pull {
	return w.repo.Open(fakegithub.Proposal{By: "claude[bot]", Branch: "fix", Body: body, Head: head})
}

func TestPersonNamedInAnAgentsUnmarkedCommitsAskedForThem(t *testing.T) {
	playAll(t, map[string]draft{
		"as author":    {message: "Tidy up", author: askedByRavi, files: change},
		"as co-author": {message: "Tidy up\n\nCo-authored-by: " + askedByRavi, files: change},
	}, func(w *world, commit draft) {
		w.onlyMeiMayApprove(w.openedByClaude("", w.write(w.main(), commit)))
	})
}

func TestWhoeverPushesAnAgentsCommitAskedForIt(t *testing.T) {
	playViews(t, map[string]func(*crew, *pull){
		"as it stands": func(*crew, *pull) {},
		"under a later commit": func(c *crew, pr *pull) {
			pr.Push("dana", c.byPerson(pr.Head(), module("later")))
		},
		"once the opener rebases it": func(c *crew, pr *pull) {
			pr.Push("dana", c.rebase(pr.Head(), c.land(module("base"))))
		},
		"once the opener squashes it": func(c *crew, pr *pull) {
			pr.Push("dana", c.byPerson(c.main(), together(change, module("extra"))))
		},
	}, func(c *crew, afterwards func(*crew, *pull)) {
		pr := c.personPull()
		pr.Push("ravi", c.namelessCommit(pr.Head(), module("extra")))
		c.glance()
		afterwards(c, pr)
		c.onlyMeiMayApprove(pr)
	})
}

func TestOpenerMayReadWhatAnotherPersonsAgentAdded(t *testing.T) {
	play(t, func(w *world) {
		pr := w.personPull()
		pr.Push("ravi", w.namelessCommit(pr.Head(), module("extra")))
		w.expect(pr, failure)
		w.approveByComment(pr, "dana")
		w.expect(pr, success)
	})
}

func TestOwnCommitBesideAnAgentsMakesNoRequester(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		pr.Push("ravi", w.write(pr.Head(), draft{message: "Add a test", author: askedByRavi, files: module("extra")}))
		w.heldUntilReadBy(pr, "ravi")
	})
}

func TestAgentsFixedLineNamesTheRequester(t *testing.T) {
	type variant struct {
		body      string
		editedOut bool
	}
	const requested = "Fixes the parser.\n\nRequested by: @ravi"
	playAll(t, map[string]variant{
		"requested by":          {body: requested},
		"requested by, in full": {body: "Fixes the parser.\n\nRequested by: Ravi Menon (@ravi)"},
		"started by":            {body: "Fixed.\n\n*PR created automatically for task 4417 started by @ravi*"},
		"since edited out":      {body: requested, editedOut: true},
	}, func(w *world, v variant) {
		pr := w.openedByClaude(v.body, w.namelessCommit(w.main(), change))
		if v.editedOut {
			pr.EditBody("ravi", "Fixes the parser.")
		}
		w.onlyMeiMayApprove(pr)
	})
}

func TestWhoeverMentionsTheAgentBeforeItsPushAskedForIt(t *testing.T) {
	type variant struct{ mention, agent string }
	playViews(t, map[string]variant{
		"Claude":  {"@claude please handle the empty case", "claude[bot]"},
		"Copilot": {"This misses the empty case. @copilot can you add it?", "Copilot"},
		"Cursor":  {"@cursor fix the empty case", "cursor[bot]"},
	}, func(c *crew, v variant) {
		pr := c.personPull()
		pr.Comment(fakegithub.Comment{By: "ravi", Body: v.mention})
		c.glance()
		pr.Push(v.agent, c.write(pr.Head(), draft{
			message: "Handle the empty case", files: module("extra"),
			author: v.agent + " <1+" + v.agent + "@users.noreply.github.com>",
		}))
		// A mention only adds, so the opener is still a requester.
		c.approveByComment(pr, "dana")
		c.onlyMeiMayApprove(pr)
	})
}

func TestCommentThatStartedNoPushMakesNoRequester(t *testing.T) {
	playAll(t, map[string][2]string{
		"it mentions no agent":    {"Does this handle the empty case?", "Thanks."},
		"it comes after the push": {"Looking now.", "@claude why is this needed?"},
	}, func(w *world, comments [2]string) {
		pr := w.personPull()
		pr.Comment(fakegithub.Comment{By: "ravi", Body: comments[0]})
		pr.Push("claude[bot]", w.namelessCommit(pr.Head(), module("extra")))
		pr.Comment(fakegithub.Comment{By: "ravi", Body: comments[1]})
		w.heldUntilReadBy(pr, "ravi")
	})
}

func TestTwoRequestersReadEachOthersParts(t *testing.T) {
	playViews(t, map[string][2]string{
		"the pusher first": {"ravi", "dana"},
		"the opener first": {"dana", "ravi"},
	}, func(c *crew, order [2]string) {
		pr := c.agentPull()
		c.glance()
		pr.Push("ravi", c.commitAs("ravi", byTrailer, pr.Head(), module("extra")))
		for i, state := range []string{failure, success} {
			if order[i] == "dana" {
				c.approveByComment(pr, "dana")
			} else {
				pr.Review("ravi", approved)
			}
			c.expect(pr, state)
		}
	})
}

func TestNamingAnotherAuthorDoesNotFreeTheOpener(t *testing.T) {
	play(t, func(w *world) {
		pr := w.open(w.write(w.main(), draft{message: "Tidy up" + agentMark, author: askedByRavi, files: change}))
		w.approveByComment(pr, "dana")
		w.onlyMeiMayApprove(pr)
	})
}

func TestCommentSaysWhenNobodyCanBeNamedAsRequester(t *testing.T) {
	play(t, func(w *world) {
		pr := w.openedByClaude("Fixes the parser.", w.namelessCommit(w.main(), change))
		w.heldUntilReadBy(pr, "ravi")
		w.comment(pr, "Nobody could be named")
	})
}

func TestRequesterOfAClosedPullStaysOneWhenItReturnsWithMore(t *testing.T) {
	type variant struct {
		clue   clue
		copied bool
	}
	playViews(t, map[string]variant{
		"the same marked commit":   {byTrailer, false},
		"the same unmarked commit": {byOpener, false},
		"a copy of marked work":    {byTrailer, true},
		"a copy of unmarked work":  {byBranchName, true},
	}, func(c *crew, v variant) {
		first := c.commission("ravi", v.clue, "main", module("parser"))
		c.abandon(first)
		head := first.Head()
		if v.copied {
			head = c.byPerson(c.main(), module("parser"))
		}
		c.onlyMeiMayApprove(c.open(c.byAgent(head, module("extra"))))
	})
}

func TestUnusualOwnersLineStillKeepsOthersOut(t *testing.T) {
	type variant struct{ owners, path string }
	playAll(t, map[string]variant{
		"a dollar sign":                {"/routes/$id.js @mei\n", "routes/$id.js"},
		"an accent":                    {"/café/ @mei\n", "café/menu.js"},
		"a long ending":                {"/billing/ mei@acme.engineering\n", "billing/tax.js"},
		"a dollar sign, after a *":     {"* @ravi\n/routes/$id.js @mei\n", "routes/$id.js"},
		"an accent, after a *":         {"* @ravi\n/café/ @mei\n", "café/menu.js"},
		"a long ending, after a *":     {"* @ravi\n/billing/ mei@acme.engineering\n", "billing/tax.js"},
		"a long ending beside a login": {"* @ravi\n/billing/ @mei tax@acme.engineering\n", "billing/tax.js"},
	}, func(w *world, v variant) {
		w.land(files{policyPath: "approvers: [codeowners]\n", ".github/CODEOWNERS": v.owners})
		pr := w.open(w.byAgent(w.main(), files{v.path: "run();\n"}))
		pr.Review("ravi", approved)
		w.expect(pr, failure)
	})
}

func TestReviewEntryLetsTheRequesterApproveOnlyItsFiles(t *testing.T) {
	const guide = "# Guide\n\nStart here.\n"
	type variant struct {
		files files
		state string
	}
	playAll(t, map[string]variant{
		"docs alone":           {files{"docs/guide.md": guide}, success},
		"docs and code":        {together(change, files{"docs/guide.md": guide}), failure},
		"code moved to docs":   {files{"app.js": deleted, "docs/app.js": source(nil)}, failure},
		"a finding among docs": {files{"docs/package.json": withPostinstall}, failure},
	}, func(w *world, v variant) {
		w.policy("review:\n  - paths: [\"docs/**\"]\n    self_approval: true\n")
		pr := w.open(w.byAgent(w.main(), v.files))
		w.expect(pr, failure)
		w.approveByComment(pr, "dana")
		w.expect(pr, v.state)
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}
