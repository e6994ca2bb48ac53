package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

func TestAppOverwritesAForgedStatusAtOnce(t *testing.T) {
	playHosted(t, func(w *world, _ *hosted) {
		pr := w.agentPull()
		w.expect(pr, failure)
		w.repo.PostStatus(pr.Head(), fakegithub.Status{Context: "TaintGate", State: success, By: "github-actions[bot]"})
		w.expect(pr, failure)

		w.repo.PostStatus(pr.Head(), fakegithub.Status{Context: "build", State: success, By: "github-actions[bot]"})
		w.apiRequests()
		if w.run(); len(w.apiRequests()) > 0 {
			w.t.Error("its own status, or another check's, started an evaluation")
		}
	})
}

func TestAppKeepsTheHeadThatAReviewNamed(t *testing.T) {
	playHosted(t, func(w *world, app *hosted) {
		w.repo.Configure(fakegithub.Settings{ReviewMoves: fakegithub.MoveAllReviews})
		pr := w.agentPull()
		read, unread := pr.Head(), files{"app.js": source(map[int]string{5: "unread(5);"})}
		pr.Push("dana", w.byAgent(read, unread))
		// No evaluation runs before GitHub moves the review, so only its webhook tells.
		pr.ReviewCommit("ravi", approved, read)
		pr.Push("dana", w.byAgent(w.main(), unread))
		w.expect(pr, failure, "read at "+read[:7])

		app.stop()
		app.start()
		pr.Push("dana", w.byAgent(w.main(), change))
		w.expect(pr, success)
	})
}

func TestAppKeepsTheTaintThatItSaw(t *testing.T) {
	for name, hide := range map[string]func(*world) (*pull, string){
		"a description, erased before any evaluation": func(w *world) (*pull, string) {
			pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Body: footer, Head: w.byPerson(w.main(), change)})
			pr.EditBody("dana", "Mine.")
			pr.DeleteFirstBody()
			return pr, "earlier description"
		},
		"a push to a fork that no token can see": func(w *world) (*pull, string) {
			w.repo.Configure(fakegithub.Settings{PrivateForks: true})
			pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byPerson(w.main(), change)})
			pr.Push("claude[bot]", w.byPerson(pr.Head(), files{"b.js": "b();\n"}))
			return pr, "claude[bot] pushed"
		},
		"a commit that GitHub has since lost": func(w *world) (*pull, string) {
			w.repo.Configure(fakegithub.Settings{PrivateForks: true})
			pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byAgent(w.main(), change)})
			marked := pr.Head()
			w.run()
			pr.Push("dana", w.byPerson(w.main(), change))
			pr.LoseOldHeads()
			return pr, "wrote commit " + marked[:7]
		},
	} {
		t.Run(name, func(t *testing.T) {
			playHosted(t, func(w *world, _ *hosted) {
				pr, reason := hide(w)
				w.expect(pr, failure)
				w.comment(pr, reason)
			})
		})
	}
}

func TestAppClearsAStackedPullOnceTheAgentsCommitHasLanded(t *testing.T) {
	play(t, func(w *world) {
		parent := w.agentPull()
		child := w.open(w.byPerson(parent.Head(), files{"b.js": "b();\n"}))
		w.expect(child, failure)
		parent.Merge("mei", fakegithub.MergeCommit)
		child.Comment(fakegithub.Comment{By: "dana", Body: "/taintgate"})
		w.expect(child, success)
	})
}

func TestCheckRunMarksTheLinesAndRunsAgain(t *testing.T) {
	playHosted(t, func(w *world, _ *hosted) {
		pr := w.open(w.byAgent(w.main(), files{"package.json": withPostinstall}))
		latest := func(count int, conclusion string) fakegithub.CheckRun {
			w.t.Helper()
			w.run()
			runs := w.repo.CheckRuns(pr.Head())
			if len(runs) != count || runs[count-1].Conclusion != conclusion || strings.EqualFold(runs[count-1].Name, "taintgate") {
				w.t.Fatalf("want %d check runs, the last %s; got %+v", count, conclusion, runs)
			}
			return runs[count-1]
		}
		run := latest(1, "action_required")
		if marks := run.Output.Annotations; len(marks) != 1 || marks[0].Path != "package.json" || marks[0].Line != 4 || marks[0].Level != "failure" {
			w.t.Fatalf("the annotations are %+v", marks)
		}
		w.holds("the annotation", run.Output.Annotations[0].Message, "node scripts/setup.js")

		w.repo.PressButton("mei", run, "")
		latest(2, "action_required")
		pr.Review("ravi", approved)
		w.loseEvents()
		w.repo.PressButton("mei", run, run.Actions[0].Identifier)
		latest(3, "success")
		w.stands(pr.Head(), success)
	})
}

func TestCheckRunOfAHugeChangeFitsAndItsFailureIsHarmless(t *testing.T) {
	playHosted(t, func(w *world, _ *hosted) {
		many := files{}
		for i := range 120 {
			many[fmt.Sprintf("p%d/package.json", i)] = fmt.Sprintf(`{"scripts": {"postinstall": "tool%d"}}`, i)
		}
		pr := w.open(w.byAgent(w.main(), many))
		if w.expect(pr, failure); len(w.repo.CheckRuns(pr.Head())[0].Output.Annotations) != 50 {
			w.t.Error("want as many annotations as one request takes")
		}
		w.breakRequests("/check-runs", fakegithub.Fault{Status: 403})
		pr.Review("ravi", approved)
		w.expect(pr, success)
	})
}

// organisation returns a way to set the policy of acme/.github.
func (w *world) organisation() (setPolicy func(string)) {
	git := gittest.Init(w.t)
	git.CommitWith(gittest.Commit{Message: "Start", Files: files{"README.md": "# Acme\n"}})
	repo := w.hub.NewRepo("acme/.github", git)
	return func(text string) {
		git.CommitWith(gittest.Commit{Message: "Set the policy", Files: files{policyPath: text}})
		repo.Push("mei", fakegithub.DefaultBranch, git.Rev("HEAD"))
	}
}

func TestRepositoryCannotGoBelowTheOrganisationsFloor(t *testing.T) {
	playHosted(t, func(w *world, _ *hosted) {
		setFloor := w.organisation()
		w.policy("self_approval: true\napprovers: [dana, ravi, mei]\n")
		pr := w.agentPull()
		w.approveByComment(pr, "dana")
		w.expect(pr, success)

		// The push to the floor is the only event.
		setFloor("approvers: [dana, mei, omar]\n")
		w.expect(pr, failure, "self_approval is off")
		w.repo.Grant("omar", "write")
		pr.Review("ravi", approved)
		pr.Review("omar", approved)
		w.expect(pr, failure)
		pr.Review("mei", approved)
		w.expect(pr, success, "mei")

		w.policy("mode: report\napprovals: 3\n")
		w.expect(pr, failure, "1 more approval")
	})
}

func TestFloorThatCannotBeReadStopsEveryVerdict(t *testing.T) {
	playHosted(t, func(w *world, app *hosted) {
		setFloor := w.organisation()
		earlier := w.open(w.byPerson(w.main(), files{"b.js": "b();\n"}))
		w.expect(earlier, success)
		setFloor("gate: all\naprovals: 2\n")
		w.expect(earlier, errored)
		pr := w.personPull()
		w.expect(pr, errored, "acme/.github", "line 2")
		setFloor("gate: all\n")
		w.expect(pr, failure)
		for _, fault := range badReplies {
			mend := w.breakRequests("/contents/", fault)
			app.sweep()
			pr.Comment(fakegithub.Comment{By: "dana", Body: "/taintgate"})
			w.expect(pr, errored)
			mend()
		}
		w.neverSucceeded(pr.Head())
	})
}
