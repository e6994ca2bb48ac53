package scenario

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// reads names every kind of request that an evaluation reads with.
var reads = map[string]string{
	"pull requests": "GET /repos/acme/meadow/pulls", "statuses": "GET /repos/acme/meadow/commits/", "history": "History",
	"activity": "/activity", "permission": "/permission",
	"commits": "Survey", "git": "git-upload-pack",
}

// badReplies fail at once; a 5xx would only add the pauses between retries.
var badReplies = []fakegithub.Fault{
	{Status: http.StatusGone}, {Status: http.StatusOK}, {Status: http.StatusOK, Body: "null"},
	{Status: http.StatusOK, Body: "{}"}, {Status: http.StatusOK, Body: `[{"id": `}, {Status: http.StatusOK, Body: `{"data": {"repository": null}}`},
}

func TestFailingReadNeverOpensTheGate(t *testing.T) {
	playAll(t, reads, func(w *world, read string) {
		// The only approval is the requester's, and only a working read shows that.
		pr := w.copilotPull("Ravi Menon <ravi@example.com>")
		pr.Review("ravi", approved)
		for i, fault := range badReplies {
			mend := w.breakRequests(read, fault)
			pr.EditBody("dana", fmt.Sprint("Take ", i))
			w.expect(pr, errored)
			mend()
		}
		w.neverSucceeded(pr.Head())
		w.door.sweep()
		w.stands(pr.Head(), failure, "asked the agent")
	})
}

func TestFailingReadNeverClearsAHiddenAgent(t *testing.T) {
	playAll(t, map[string]string{"history": "History", "activity": "/activity", "git": "git-upload-pack"}, func(w *world, read string) {
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Head: w.byPerson(w.main(), change)})
		pr.Push("claude[bot]", w.byPerson(pr.Head(), files{"b.js": "b();\n"}))
		for _, fault := range append([]fakegithub.Fault{{Status: http.StatusOK, Body: "[]"}, {Status: http.StatusNotFound}}, badReplies...) {
			mend := w.breakRequests(read, fault)
			pr.EditBody("dana", "Please merge.")
			w.run()
			mend()
		}
		w.neverSucceeded(pr.Head())
	})
}

func TestSuccessDoesNotOutliveAFailingRead(t *testing.T) {
	playAll(t, map[string]string{"reviews": "/reviews", "every list of pull requests": "GET /repos/acme/meadow/pulls", "git": ".git/"}, func(w *world, read string) {
		pr, review := w.approvedPull()
		w.breakRequests(read, fakegithub.Fault{Status: http.StatusInternalServerError})
		review.Dismiss("mei")
		w.expect(pr, errored, "Could not decide")
	})
}

func TestPassingFaultIsWaitedOut(t *testing.T) {
	playAll(t, map[string]fakegithub.Fault{
		"a 502":                   {Status: http.StatusBadGateway},
		"a 502 after it was done": {Status: http.StatusBadGateway, Late: true},
	}, func(w *world, fault fakegithub.Fault) {
		var failed sync.Map
		w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
			if _, again := failed.LoadOrStore(r.String(), true); again {
				return nil
			}
			return &fault
		})
		pr, _ := w.approvedPull()
		w.comment(pr, "approved by ravi")
	})
}

func TestShortRateLimitIsWaitedOut(t *testing.T) {
	playAll(t, map[string]int{"403": http.StatusForbidden, "429": http.StatusTooManyRequests}, func(w *world, status int) {
		pr := w.agentPull()
		pr.Review("ravi", approved)
		var limited atomic.Bool
		w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
			if !strings.HasSuffix(r.Path, "/reviews") || limited.Swap(true) {
				return nil
			}
			return &fakegithub.Fault{Status: status, Header: map[string]string{"Retry-After": "1"}}
		})
		w.expect(pr, success)
	})
}

// during makes something happen just before the nth request that holds the text.
func (w *world) during(text string, n int32, happen func()) {
	var seen atomic.Int32
	w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.Contains(r.String(), text) && seen.Add(1) == n {
			happen()
		}
		return nil
	})
}

func TestChangeDuringTheEvaluationIsNoticed(t *testing.T) {
	type variant struct {
		request string
		happen  func(w *world, pr *pull, review *fakegithub.Review, next string)
	}
	variants := map[string]variant{}
	for when, request := range map[string]string{"while gathering": "/permission", "as the status is posted": "POST /repos/acme/meadow/statuses/"} {
		variants["a dismissal "+when] = variant{request, func(_ *world, _ *pull, review *fakegithub.Review, _ string) { review.Dismiss("mei") }}
		variants["a push "+when] = variant{request, func(_ *world, pr *pull, _ *fakegithub.Review, next string) { pr.Push("dana", next) }}
		variants["auto-merge "+when] = variant{request, func(_ *world, pr *pull, _ *fakegithub.Review, _ string) { pr.ArmAutoMerge("dana") }}
	}
	playAll(t, variants, func(w *world, v variant) {
		pr := w.agentPull()
		w.expect(pr, failure)
		first, next := pr.Head(), w.byAgent(pr.Head(), files{"more.js": "more();\n"})
		review := pr.Review("ravi", approved)
		w.during(v.request, 1, func() { v.happen(w, pr, review, next) })
		w.expect(pr, failure)
		w.stands(first, failure)
		if v.request == "/permission" {
			w.neverSucceeded(first)
		}
	})
}

func TestEventsThatChangeNothingPostNothing(t *testing.T) {
	playAll(t, map[string]func(*world) *pull{
		"clear": (*world).personPull, "held": (*world).agentPull,
		"approved":       func(w *world) *pull { pr, _ := w.approvedPull(); return pr },
		"invalid policy": func(w *world) *pull { w.policy("nonsense: 1\n"); return w.agentPull() },
	}, func(w *world, open func(*world) *pull) {
		pr := open(w)
		w.run()
		w.hub.TakeRequests()
		for i := range 5 {
			pr.EditBody("dana", fmt.Sprint("Take ", i))
			w.run()
			pr.Review("mei", fakegithub.Commented)
			w.run()
			pr.Comment(fakegithub.Comment{By: "omar", Body: "/taintgate"})
			w.run()
			w.door.sweep()
		}
		for _, request := range w.hub.TakeRequests() {
			if request.Method != http.MethodGet && !request.Git && request.Operation == "" && !strings.HasSuffix(request.Path, "/access_tokens") {
				w.t.Errorf("the gate wrote: %s", request)
			}
		}
	})
}

func TestCommitNearTheStatusCapCannotGoGreen(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		for range 990 {
			w.repo.PostStatus(pr.Head(), fakegithub.Status{Context: "taintgate", State: failure, By: "dana"})
		}
		w.loseEvents()
		pr.Review("ravi", approved)
		w.expect(pr, failure, "Push a new commit")
	})
}

func TestStatusIsRightThoughTheCommentFails(t *testing.T) {
	play(t, func(w *world) {
		w.breakRequests("POST /repos/acme/meadow/issues/", fakegithub.Fault{Status: http.StatusForbidden})
		w.approvedPull()
	})
}

func TestSweepRepairsLostEvents(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		lost := func(state string) {
			w.t.Helper()
			w.loseEvents()
			w.door.sweep()
			w.stands(pr.Head(), state)
		}
		lost(failure)
		review := pr.Review("ravi", approved)
		lost(success)
		review.Dismiss("mei")
		lost(failure)
		w.approveByComment(pr, "ravi")
		lost(success)
		w.repo.Grant("ravi", "read")
		lost(failure)
	})
}

func TestForgedSuccessIsOverwritten(t *testing.T) {
	playAll(t, map[string]string{"by a person's token": "dana", "by another workflow": "github-actions[bot]"}, func(w *world, by string) {
		pr := w.agentPull()
		w.expect(pr, failure)
		forged := w.status(pr.Head())
		forged.Context, forged.State, forged.By = "TaintGate", success, by
		w.repo.PostStatus(pr.Head(), forged)
		w.door.sweep()
		w.stands(pr.Head(), failure)
	})
}

func TestOthersStatusesAreNoMemory(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Push("dana", "side", w.byPerson(w.main(), files{"unseen.js": "unseen();\n"}))
		head := w.byAgent(w.repo.Tip("side"), change)
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Base: "side", Head: head})
		// A note that claims Ravi saw the change against the default branch.
		w.repo.PostStatus(head, fakegithub.Status{Context: "taintgate", State: failure, By: "dana",
			TargetURL: w.hub.URL + "#taintgate-v1:" + encodeNote(fmt.Sprintf(`[{"n":1,"b":%q}]`, w.main()))})
		pr.Review("ravi", approved)
		pr.Retarget("dana", "main")
		w.expect(pr, failure)
	})
}

func TestUnscannableChangeNeedsAnApproval(t *testing.T) {
	type variant struct {
		head   func(*world) string
		reason string
	}
	playAll(t, map[string]variant{
		"no merge base": {func(w *world) string { return w.byPerson("", change) }, "no merge base"},
		"several merge bases": {func(w *world) string {
			left, right := w.byPerson(w.main(), files{"left": "left\n"}), w.byPerson(w.main(), files{"right": "right\n"})
			w.repo.Push("mei", "main", w.updateBranch(left, right))
			return w.updateBranch(right, left)
		}, "several merge bases"},
		"a tree that unfolds to a billion files": {func(w *world) string {
			entry := "100644 blob " + w.git.Rev(w.main()+":README.md")
			var tree string
			for range 9 {
				var lines strings.Builder
				for i := range 10 {
					fmt.Fprintf(&lines, "%s\t%d\n", entry, i)
				}
				tree = w.git.Pipe(lines.String(), "mktree")
				entry = "040000 tree " + tree
			}
			return w.git.Git("commit-tree", "-m", "Tidy up", "-p", w.main(), tree)
		}, "size limit"},
	}, func(w *world, v variant) {
		pr := w.open(v.head(w))
		w.expect(pr, failure, v.reason)
		pr.Review("ravi", approved)
		w.expect(pr, success)
		pr.Push("dana", w.byPerson(pr.Head(), files{"more.js": "more();\n"}))
		w.expect(pr, failure)
	})
}
