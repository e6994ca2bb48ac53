package scenario

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/taintgate/taintgate/internal/scorecard"
	"github.com/taintgate/taintgate/internal/testkit/dbtest"
	"github.com/taintgate/taintgate/internal/testkit/scorecardtest"
)

func dependingOn(name string) files {
	return files{"package.json": strings.Replace(manifest, "{", `{"dependencies": {"`+name+`": "1.3.0"},`, 1)}
}

// scoring gives the gate a service that rates pad poorly.
func scoring(w *world, env map[string]string) *scorecardtest.Service {
	service := scorecardtest.New(w.t)
	service.Publish(scorecardtest.Package{System: "npm", Name: "pad", Version: "1.3.0", Project: "github.com/else/pad"})
	service.Rate("github.com/else/pad", scorecardtest.Project{Overall: 0.5, Checks: map[string]int{"Maintained": 0, "Dangerous-Workflow": 0}})
	env[scorecard.URLVariable] = service.URL
	return service
}

func TestScoresJoinTheCommentAndChangeNoVerdict(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		service := scoring(w, flow.env)
		pr := w.open(w.byPerson(w.main(), dependingOn("pad")))
		w.expect(pr, success)
		t.Log(w.comment(pr, "<code>pad</code> scores 0.5/10 and fails Dangerous-Workflow", "Maintained 0/10", "actively maintained"))
		w.holds("the summary", flow.last.summary, "0.5/10")

		// Neither a second look nor an idle sweep rewrites the comment.
		w.apiRequests()
		w.approveByComment(pr, "omar")
		w.run()
		asked := len(service.Requests())
		flow.sweep()
		if requests := w.apiRequests(); len(service.Requests()) > asked || slices.ContainsFunc(requests, func(r string) bool { return strings.HasPrefix(r, "PATCH") }) {
			t.Errorf("it asked for %q and %q", service.Requests()[asked:], requests)
		}

		pr.Push("dana", w.byPerson(pr.Head(), files{"package.json": withPostinstall}))
		if w.expect(pr, success); strings.Contains(w.comment(pr), "Scorecard") {
			t.Errorf("the advice outlived its commit:\n%s", w.comment(pr))
		}
	})
}

func TestEveryStatusOfASweepStandsBeforeAnyLookup(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		pulls := []*pull{w.open(w.byAgent(w.main(), dependingOn("pad"))), w.open(w.byAgent(w.main(), dependingOn("fill")))}
		heads := []string{pulls[0].Head(), pulls[1].Head()}
		scoring(w, flow.env).Intercept(func(reply http.ResponseWriter, _ *http.Request) bool {
			if w.status(heads[0]).State != failure || w.status(heads[1]).State != failure {
				t.Error("a look-up came before a status")
			}
			reply.WriteHeader(http.StatusServiceUnavailable)
			return true
		})
		w.loseEvents()
		flow.sweep()
		for _, pr := range pulls {
			w.comment(pr, "No score for", "status 503")
		}
		if flow.last.exit != 0 {
			t.Errorf("a failed look-up exits %d", flow.last.exit)
		}
	})
}

func TestSlowAdviceDoesNotBringBackAnOlderVerdict(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		pr := w.open(w.byAgent(w.main(), dependingOn("pad")))
		var once sync.Once
		scoring(w, flow.env).Intercept(func(http.ResponseWriter, *http.Request) bool {
			once.Do(func() {
				pr.Review("ravi", approved)
				newWorkflow(w).deliver(w.hub.TakeEvents())
			})
			return false
		})
		w.expect(pr, success)
		w.comment(pr, "approved by", "0.5/10")
	})
}

func TestAppAdvisesWithoutKeepingAVerdictWaiting(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	app, asked, answer := configure(w, dbtest.SQLite(t)), make(chan struct{}, 10), make(chan struct{})
	scoring(w, app.env).Intercept(func(http.ResponseWriter, *http.Request) bool { asked <- struct{}{}; <-answer; return false })
	app.start()
	w.door = app
	pr := w.open(w.byAgent(w.main(), dependingOn("pad")))
	app.send(w.hub.TakeEvents()...)
	<-asked
	pr.Review("ravi", approved)
	app.send(w.hub.TakeEvents()...)
	w.eventually("the approval counts", func() bool { return w.status(pr.Head()).State == success })
	close(answer)
	app.settle()
	w.comment(pr, "approved by", "pad")
}

func TestAppPostsVerdictsWhileALookupHangs(t *testing.T) {
	playHosted(t, func(w *world, app *hosted) {
		app.stop()
		service := scoring(w, app.env)
		released := make(chan struct{})
		service.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			select {
			case <-released:
			case <-r.Context().Done():
			}
			return false
		})
		app.start()
		pr := w.open(w.byAgent(w.main(), dependingOn("pad")))
		app.send(w.hub.TakeEvents()...)
		w.eventually("a look-up starts", func() bool { return len(service.Requests()) > 0 })
		w.stands(pr.Head(), failure)
		pr.Review("ravi", approved)
		app.send(w.hub.TakeEvents()...)
		w.eventually("the gate opens", func() bool { return w.status(pr.Head()).State == success })
		close(released)
		app.settle()
		w.comment(pr, "approved by", "0.5/10")
	})
}

func TestAbsentAdviceIsStated(t *testing.T) {
	for name, c := range map[string]struct {
		inputs  map[string]string
		comment []string
		log     string
	}{
		"off":     {map[string]string{"INPUT_SCORECARD": "off"}, []string{"No score for pad: look-ups are turned off", "skipped the changed files: it is turned off"}, ""},
		"private": {map[string]string{"INPUT_SCORECARD_PRIVATE": "p*"}, []string{"may be private", "taintgate-scorecard is not installed"}, ""},
		"typo":    {map[string]string{"INPUT_SCORECARD": "of"}, nil, "use on, offline or off"},
	} {
		t.Run(name, func(t *testing.T) {
			playWorkflow(t, func(w *world, flow *workflow) {
				service := scoring(w, flow.env)
				for name, value := range c.inputs {
					flow.env[name] = value
				}
				changed := dependingOn("pad")
				changed["build.sh"] = "make\n"
				pr := w.open(w.byAgent(w.main(), changed))
				w.expect(pr, failure)
				w.comment(pr, c.comment...)
				if w.holds("the log", flow.last.log, c.log); len(service.Requests()) > 0 || flow.last.exit != 0 {
					t.Errorf("it sent %q, and exits %d", service.Requests(), flow.last.exit)
				}
			})
		})
	}
}

func TestADependencysNameStaysTextInTheAdvice(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		service := scoring(w, flow.env)
		pr := w.open(w.byAgent(w.main(), dependingOn(`<img src=x>\n<!-- scorecard [a](b)`)))
		w.expect(pr, failure)
		_, advice, _ := strings.Cut(w.comment(pr, "No score for"), "\n<!-- scorecard "+pr.Head())
		if page := renderMarkdown(t, advice); advice == "" || strings.Contains(page, "<img") || strings.Contains(page, "<a ") || len(service.Requests()) > 0 {
			t.Errorf("it sent %q, and wrote %s", service.Requests(), page)
		}
	})
}
