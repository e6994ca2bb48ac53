package scenario

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/dbtest"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

var (
	games = flag.Int("games", 0, "random histories to play, in place of the number that suits the size of the run")
	moves = flag.Int("moves", 30, "moves in each random history")
)

// version is one head of the pull request. Its content is the one line of app.js
// that it changes, whatever its base and its commits.
type version struct {
	sha, base string
	content   int
}

// opinion is what a person really did, which the gate has to work out.
type opinion struct {
	review    *fakegithub.Review
	approves  bool
	content   int
	dismissed bool
	// lifted is set if a person did the dismissing.
	lifted bool
	// plain is set while nothing has blurred what the review was given on.
	plain bool
}

// gateRun has the gate deal with an event, and reports whether it claims that its
// verdict stands. late holds some of the earlier events, in any order.
type gateRun func(late []fakegithub.Event, event fakegithub.Event) (stands bool)

// asAction loses every earlier event.
func asAction(w *world) gateRun {
	flow := newWorkflow(w)
	return func(_ []fakegithub.Event, event fakegithub.Event) bool {
		flow.deliver([]fakegithub.Event{event})
		return flow.last.exit == 0
	}
}

// asApp runs the server only meanwhile, so that no retry races the next move.
func asApp(w *world) gateRun {
	app := configure(w, dbtest.SQLite(w.t))
	return func(late []fakegithub.Event, event fakegithub.Event) bool {
		app.start()
		defer app.stop()
		app.deliver(append(late, event))
		return app.metric("taintgate_tasks_retrying") == 0
	}
}

// game plays random moves on an agent's pull request, and keeps the truth.
type game struct {
	*world
	gate     gateRun
	random   *rand.Rand
	pr       *pull
	versions []version
	opinions map[string]*opinion
	trace    []string
}

func pick[T any](g *game, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *game) head() version { return g.versions[len(g.versions)-1] }

func (g *game) note(format string, args ...any) {
	g.trace = append(g.trace, fmt.Sprintf(format, args...))
}

func (g *game) commit(parent string, content int) string {
	return pick(g, g.byAgent, g.byPerson)(parent, files{"app.js": source(map[int]string{5: fmt.Sprintf("take(%d);", content)})})
}

func (g *game) push(how string, v version) {
	if v.sha != g.head().sha {
		g.note("%s: content %d at %.7s", how, v.content, v.sha)
		g.pr.Push(pick(g, "dana", "claude[bot]"), v.sha)
		g.versions = append(g.versions, v)
	}
}

func (g *game) moveHead() {
	head, content := g.head(), g.random.IntN(3)
	switch g.random.IntN(5) {
	case 0:
		g.push("push", version{g.commit(head.sha, content), head.base, content})
	case 1:
		g.push("rewrite", version{g.commit(head.base, content), head.base, content})
	case 2:
		base := g.land(files{fmt.Sprint("base", g.commits): "text\n"})
		g.push("rebase", version{g.commit(base, head.content), base, head.content})
	case 3:
		base := g.land(files{fmt.Sprint("base", g.commits): "text\n"})
		g.push("update branch", version{g.updateBranch(head.sha, base), base, head.content})
	default:
		for _, o := range g.opinions {
			o.plain = false
		}
		g.push("return", pick(g, g.versions...))
	}
}

func (g *game) review() {
	who, read := pick(g, "ravi", "ravi", "mei"), pick(g, g.head(), g.head(), g.head(), pick(g, g.versions...))
	o := &opinion{approves: true, content: read.content, plain: read == g.head()}
	switch g.random.IntN(6) {
	case 0:
		o.approves, o.review = false, g.pr.Review(who, changesRequested)
	case 1:
		g.pr.Comment(fakegithub.Comment{By: who, Body: "/taintgate approve " + read.sha})
	case 2:
		who = pick(g, "dana", "omar", "claude[bot]", "github-actions[bot]")
		g.pr.Review(who, approved)
		g.approveByComment(g.pr, who)
		g.note("%s approves in vain", who)
		return
	default:
		o.review = g.pr.ReviewCommit(who, approved, read.sha)
	}
	g.note("%s: approves %v, by review %v, content %d at %.7s", who, o.approves, o.review != nil, read.content, read.sha)
	g.opinions[who] = o
}

func (g *game) dismiss() {
	who, by := pick(g, "ravi", "mei"), pick(g, "mei", "claude[bot]")
	if o := g.opinions[who]; o != nil && o.review != nil && !o.dismissed {
		g.note("%s dismisses the review of %s", by, who)
		o.review.Dismiss(by)
		o.dismissed, o.lifted = true, by == "mei"
	}
}

// truth says whether the gate may open, and whether the record is so plain that it must.
func (g *game) truth() (mayOpen, mustOpen bool) {
	for _, o := range g.opinions {
		if !o.approves && !o.lifted || g.pr.Armed() {
			return false, false
		}
		if o.approves && !o.dismissed && o.content == g.head().content {
			mayOpen, mustOpen = true, mustOpen || o.plain
		}
	}
	return mayOpen, mustOpen
}

// evaluate runs the gate, perhaps through a fault or a race, and judges it.
func (g *game) evaluate() (opened bool) {
	trouble, from := g.random.IntN(6), int32(g.random.IntN(18))
	fault := pick(g, badReplies...)
	late := slices.DeleteFunc(g.hub.TakeEvents(), func(fakegithub.Event) bool { return g.random.IntN(3) == 0 })
	g.random.Shuffle(len(late), func(i, j int) { late[i], late[j] = late[j], late[i] })
	var seen atomic.Int32
	stop := g.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		n := seen.Add(1)
		posting := r.Method == http.MethodPost && strings.Contains(r.Path, "/statuses/")
		switch {
		case r.Path == "/app":
		case trouble == 0 && n == from, trouble == 1 && n >= from && !posting:
			// A write that is swallowed with "200 OK" is past any client's knowing.
			if posting {
				return &fakegithub.Fault{Status: http.StatusGone, Late: from%2 == 0}
			}
			return &fault
		case trouble == 2 && posting && seen.Swap(-1000) > 0:
			g.dismiss()
		}
		return nil
	})
	g.note("evaluate: trouble %d from request %d", trouble, from)
	g.pr.EditBody("dana", "Please look.")
	stands := g.gate(late, g.hub.TakeEvents()[0])
	stop()

	mayOpen, mustOpen := g.truth()
	status := g.status(g.head().sha)
	opened = status.State == success
	if opened && !mayOpen && stands || !opened && mustOpen && trouble > 2 {
		g.t.Fatalf("the status is %s (%s) after:\n%s", status.State, status.Description, strings.Join(g.trace, "\n"))
	}
	return opened
}

// The seeds are fixed. For a longer search, pass -games and -moves.
func TestNoHistoryOpensTheGateWithoutALiveApproval(t *testing.T) {
	t.Parallel()
	var evaluations, opened atomic.Int32
	t.Cleanup(func() {
		if t.Logf("%d evaluations, %d ended in success", evaluations.Load(), opened.Load()); opened.Load() == 0 && !t.Failed() {
			t.Error("the gate never opened, so the histories prove nothing")
		}
	})
	for seed := range uint64(cmp.Or(*games, suite.Size(3, 12, 36))) {
		name, door := "action", asAction
		if seed%3 == 2 {
			name, door = "app", asApp
		}
		t.Run(fmt.Sprint(name, " seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			g := &game{world: w, gate: door(w), random: rand.New(rand.NewPCG(seed, 0)), opinions: map[string]*opinion{}}
			w.repo.Configure(fakegithub.Settings{ReviewMoves: pick(g, fakegithub.MoveReviewsOfHead, fakegithub.MoveNoReviews)})
			w.repo.Grant("claude[bot]", "write")
			g.pr = w.open(w.byAgent(w.main(), files{"app.js": source(map[int]string{5: "take(0);"})}))
			g.versions = []version{{g.pr.Head(), w.main(), 0}}
			evaluate := func() {
				if evaluations.Add(1); g.evaluate() {
					opened.Add(1)
				}
			}
			autoMerge := func() {
				if g.note("auto-merge is switched"); g.pr.Armed() || g.random.IntN(2) == 0 {
					g.pr.DisarmAutoMerge("dana")
				} else {
					g.pr.ArmAutoMerge("dana")
				}
			}
			// Every move that is not followed by an evaluation is a lost event.
			deck := slices.Concat(slices.Repeat([]func(){g.moveHead, g.review, evaluate}, 4), []func(){g.dismiss, g.dismiss, autoMerge})
			for range *moves {
				pick(g, deck...)()
			}
		})
	}
}
