package scenario

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

// These follow work that a person has read, which nobody should have to read again.

var ages = map[string]time.Duration{"at once": 0, "months later": halfAYear}

func TestReleaseOfReadWorkNeedsNoNewApproval(t *testing.T) {
	playCrews(t, ages, func(c *crew, age time.Duration) {
		danas := c.commission("dana", byTrailer, "develop", module("parser"), change)
		ravis := c.commission("ravi", byBranchName, "develop", module("lexer"))
		c.mergeRead(danas, "ravi")
		c.mergeRead(ravis, "dana")
		danas.DeleteBranch("dana")
		ravis.DeleteBranch("ravi")
		c.mergeRead(c.commission("mei", byOpener, "develop", reworked("parser")), "ravi")
		c.mergeAnyway(c.commission("lena", noClue, "develop", module("printer")))
		c.hub.Advance(age)
		c.land(module("hotfix"))
		pr := c.promote()
		pr.ArmAutoMerge("mei")
		c.expect(pr, success)
		c.expectArmed(pr, true)
	})
}

func TestReleaseAsksOnlyForItsUnreadPart(t *testing.T) {
	playCrews(t, ages, func(c *crew, age time.Duration) {
		c.mergeRead(c.commission("dana", byTrailer, "develop", module("parser")), "ravi")
		c.mergeAnyway(c.commission("ravi", byTrailer, "develop", module("lexer")))
		c.hub.Advance(age)
		pr := c.promote()
		c.expect(pr, failure)
		asked, _, _ := strings.Cut(c.comment(pr, "Already read"), "Already read")
		asked = strings.ReplaceAll(asked, `\`, "")
		if !strings.Contains(asked, "lexer.js") || strings.Contains(asked, "parser.js") {
			c.t.Errorf("the comment should ask for lexer.js and not for parser.js:\n%s", asked)
		}
		// Dana asked only for the part that was read.
		pr.Review("dana", approved)
		c.expect(pr, success)
	})
}

func TestOnlyASoundApprovalOfTheMergedChangeTravels(t *testing.T) {
	playCrews(t, map[string]func(*crew, *pull){
		"the requester gave it": func(c *crew, pr *pull) { c.approveByComment(pr, "dana") },
		"a bot gave it":         func(_ *crew, pr *pull) { pr.Review("claude[bot]", approved) },
		"a stranger gave it":    func(_ *crew, pr *pull) { pr.Review("omar", approved) },
		"it was dismissed": func(c *crew, pr *pull) {
			review := pr.Review("ravi", approved)
			c.glance()
			review.Dismiss("mei")
		},
		"a push followed it": func(c *crew, pr *pull) {
			pr.Review("ravi", approved)
			c.glance()
			pr.Push("dana", c.byAgent(pr.Head(), reworked("parser")))
		},
	}, func(c *crew, approve func(*crew, *pull)) {
		pr := c.commission("dana", byTrailer, "develop", module("parser"))
		approve(c, pr)
		c.mergeAnyway(pr)
		c.heldUntilReadBy(c.promote(), "lena")
	})
}

func TestApprovalOfAnUnmergedPullDoesNotTravel(t *testing.T) {
	playViews(t, map[string]bool{"it is open": false, "it was closed": true}, func(c *crew, closed bool) {
		first := c.commission("dana", byBranchName, "main", module("parser"))
		first.Review("ravi", approved)
		if c.glance(); closed {
			c.abandon(first)
		}
		c.heldUntilReadBy(c.offer("mei", "release", c.backport(first.Head())), "ravi")
	})
}

func TestUnchangedBackportOfReadWorkPasses(t *testing.T) {
	type variant struct {
		from, by string
		clue     clue
		// original picks the pull request's own commit, and not what its merge left.
		original bool
		flags    []string
	}
	playCrews(t, map[string]variant{
		"by a person":         {from: "main", by: "mei", clue: byTrailer},
		"with -x":             {from: "main", by: "mei", clue: byOpener, flags: []string{"-x"}},
		"by the requester":    {from: "main", by: "dana", clue: byTrailer, original: true},
		"by a workflow":       {from: "main", by: "github-actions[bot]", clue: byTrailer, flags: []string{"-x"}},
		"from develop":        {from: "develop", by: "mei", clue: byTrailer},
		"of the first commit": {from: "develop", by: "mei", clue: byBranchName, original: true},
	}, func(c *crew, v variant) {
		first := c.commission("dana", v.clue, v.from, together(change, module("parser")))
		commit := c.mergeRead(first, "ravi")
		if v.original {
			commit = first.Head()
		}
		pr := c.offer(v.by, "release", c.backport(commit, v.flags...))
		// A workflow's own pull request starts no run, but this event does.
		pr.ArmAutoMerge("mei")
		c.expect(pr, success)
		c.expectArmed(pr, true)
	})
}

func TestBackportThatIsNotTheReadChangeIsHeld(t *testing.T) {
	altered := func(f files, flags ...string) func(*crew, string) *pull {
		return func(c *crew, commit string) *pull {
			return c.offer("mei", "release", c.amendWith("mei", c.backport(commit, flags...), f))
		}
	}
	playCrews(t, map[string]func(*crew, string) *pull{
		"one file is altered":   altered(reworked("parser")),
		"every file is altered": altered(together(reworked("parser"), reworked("lexer"))),
		"altered, with -x":      altered(together(reworked("parser"), reworked("lexer")), "-x"),
		"an agent's account opened it": func(c *crew, commit string) *pull {
			c.repo.Push("mei", "backport", c.backport(commit))
			return c.repo.Open(fakegithub.Proposal{By: "Copilot", Branch: "backport", Base: "release"})
		},
		"an agent's account pushed it": func(c *crew, commit string) *pull {
			pr, _ := c.submit("mei", byPusher, "release", c.backport(commit, "-x"))
			return pr
		},
	}, func(c *crew, propose func(*crew, string) *pull) {
		first := c.commission("dana", byTrailer, "main", together(module("parser"), module("lexer")))
		c.heldUntilReadBy(propose(c, c.mergeRead(first, "ravi")), "lena")
	})
}

func TestReadingMustMeetThePolicyOfTheNewBase(t *testing.T) {
	playCrews(t, map[string]string{
		"more readers":  "approvals: 2",
		"other readers": "approvers: [lena]",
	}, func(c *crew, setting string) {
		c.policy("review:\n  - branches: [release]\n    " + setting + "\n")
		commit := c.mergeRead(c.commission("dana", byTrailer, "develop", module("parser")), "ravi")
		pr := c.offer("mei", "release", c.backport(commit, "-x"))
		c.expect(pr, failure)
		pr.Review("ravi", approved)
		c.heldUntilReadBy(pr, "lena")
	})
}

func TestChildOfAReadParentPassesOnceItIsUpToDate(t *testing.T) {
	type variant struct {
		base string
		verb string
		age  time.Duration
	}
	playCrews(t, map[string]variant{
		"Update branch":               {"main", "merge", 0},
		"Update branch, on develop":   {"develop", "merge", 0},
		"Update branch, months later": {"main", "merge", halfAYear},
		"a rebase, on develop":        {"develop", "rebase", 0},
	}, func(c *crew, v variant) {
		head := c.commitAs("dana", byTrailer, c.commitAs("dana", byTrailer, c.main(), module("parser")), change)
		parent, branch := c.submit("dana", byTrailer, v.base, head)
		child := c.offer("mei", branch, c.commitAs("mei", noClue, head, module("printer")))
		tip := c.mergeRead(parent, "ravi")
		child.FollowParent("ravi", v.base)
		c.glance()
		c.hub.Advance(v.age)
		child.Push("mei", c.perform("mei", child.Head(), v.verb, tip))
		c.expect(child, success)

		child.Push("mei", c.commitAs("mei", byTrailer, child.Head(), module("own")))
		c.heldUntilReadBy(child, "dana")
	})
}

func TestBranchIsAPersonsAgainOnceItsAgentsWorkWasRead(t *testing.T) {
	type variant struct {
		pusher string
		// reset starts again from the base. Otherwise the old commits stay.
		reset bool
		age   time.Duration
	}
	playCrews(t, map[string]variant{
		"carried on":                       {"dana", false, 0},
		"carried on months later":          {"dana", false, halfAYear},
		"reset":                            {"dana", true, 0},
		"carried on after an agent's push": {"claude[bot]", false, 0},
		"deleted after an agent's push":    {"claude[bot]", true, 0},
	}, func(c *crew, v variant) {
		c.repo.Push(v.pusher, "work", c.byAgent(c.main(), module("parser")))
		first := c.repo.Open(fakegithub.Proposal{By: "dana", Branch: "work"})
		start := c.mergeRead(first, "ravi")
		if !v.reset {
			start = first.Head()
		} else if v.pusher != "dana" {
			first.DeleteBranch("ravi")
		}
		c.hub.Advance(v.age)
		c.expect(c.repo.Open(fakegithub.Proposal{By: "dana", Branch: "work", Head: c.byPerson(start, change)}), success)
	})
}

func TestReadWorkReturnsByARevertOfItsRevert(t *testing.T) {
	playCrew(t, func(c *crew) {
		merged := c.mergeRead(c.commission("dana", byTrailer, "main", module("parser")), "ravi")
		reverted := c.mergeAnyway(c.offer("mei", "main", c.undo(merged)))
		c.expect(c.offer("mei", "main", c.undo(reverted)), success)
	})
}

func TestReleaseOfAHundredReadPullsTakesAtMostSixtyRequests(t *testing.T) {
	suite.SkipIfShort(t)
	t.Parallel()
	for name, v := range map[string]view{"with the gate's statuses": viewSeen, "with none": viewLost} {
		t.Run(name, func(t *testing.T) {
			if v == viewSeen && !suite.Full() {
				t.Skip("a hundred evaluations take too long for any but the full run")
			}
			playWorkflow(t, func(w *world, _ *workflow) {
				c, people := newCrew(w, fakegithub.Squash, v), []string{"dana", "ravi", "mei", "lena"}
				drafts := make([]draft, 100)
				for i := range drafts {
					drafts[i] = draft{
						message: fmt.Sprint("Write part ", i, agentMark),
						author:  signatures[people[i%4]], files: module(fmt.Sprint("part", i, "x")),
					}
				}
				for i, head := range w.siblings(w.main(), drafts) {
					pr, reader := c.offer(people[i%4], "develop", head), people[(i+1+i/4%3)%4]
					pr.Review(reader, approved)
					c.glance()
					pr.Merge(reader, mergeButtons[i%3])
					w.loseEvents()
				}
				w.apiRequests()
				w.expect(c.promote(), success)
				all := w.hub.TakeRequests()
				requests := slices.DeleteFunc(slices.Clone(all), func(r fakegithub.Request) bool { return r.Git })
				if t.Logf("%d requests, and %d to git", len(requests), len(all)-len(requests)); len(requests) > 60 {
					t.Errorf("the release took %d requests: %v", len(requests), requests)
				}
			})
		})
	}
}
