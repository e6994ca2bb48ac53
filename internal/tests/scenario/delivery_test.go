package scenario

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/testkit/dbtest"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

func TestPublishedPayloadsAreAcceptedOrIgnored(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(fakegithub.SpecsDir(), "index.json"))
	if err != nil {
		t.Skip("GitHub's example payloads are not installed; run .ci/install-specs")
	}
	var events []struct {
		Name     string
		Examples []json.RawMessage
	}
	if err := json.Unmarshal(data, &events); err != nil {
		t.Fatal(err)
	}
	playHosted(t, func(w *world, app *hosted) {
		answers := map[int]int{}
		for _, event := range events {
			for i, example := range event.Examples {
				status := app.post(fakegithub.Event{Name: event.Name, Payload: example})
				if answers[status]++; status != http.StatusOK && status != http.StatusAccepted {
					w.t.Errorf("example %d of %s was answered with %d", i, event.Name, status)
				}
			}
		}
		if w.t.Logf("%d stored, %d ignored", answers[http.StatusAccepted], answers[http.StatusOK]); answers[http.StatusAccepted] == 0 {
			w.t.Error("none asked for work")
		}
		// The fake knows none of their installations, which must not hold up its own.
		w.approvedPull()
	})
}

func TestUnsoundDeliveryIsRefusedAndStartsNothing(t *testing.T) {
	playHosted(t, func(w *world, app *hosted) {
		pr := w.agentPull()
		body, huge := w.hub.TakeEvents()[0].Payload, bytes.Repeat([]byte(" "), 25<<20+1)
		signed := func(body []byte) string { return sign(fakegithub.WebhookSecret, body) }
		for name, c := range map[string]struct {
			signature string
			body      io.Reader
			want      int
		}{
			"no signature":         {"", bytes.NewReader(body), http.StatusUnauthorized},
			"another secret":       {sign("guess", body), bytes.NewReader(body), http.StatusUnauthorized},
			"half a signature":     {signed(body)[:39], bytes.NewReader(body), http.StatusUnauthorized},
			"another body":         {signed(body), bytes.NewReader(append(slices.Clone(body), ' ')), http.StatusUnauthorized},
			"not JSON":             {signed(body[:50]), bytes.NewReader(body[:50]), http.StatusBadRequest},
			"too large":            {signed(huge), bytes.NewReader(huge), http.StatusRequestEntityTooLarge},
			"too large, in chunks": {signed(huge), io.MultiReader(bytes.NewReader(huge)), http.StatusRequestEntityTooLarge},
		} {
			// The server may hang up on a large body before the client reads why.
			if got := app.postSigned("pull_request", c.signature, c.body); got != c.want && (got != 0 || c.want != http.StatusRequestEntityTooLarge) {
				w.t.Errorf("%s: answered %d, want %d", name, got, c.want)
			}
		}
		app.settle()
		w.stands(pr.Head(), "")
		if refused := app.metric(`taintgate_deliveries_total{code="4`); refused != 7 {
			w.t.Errorf("the metrics count %v refusals", refused)
		}
	})
}

func TestDuplicateAndReorderedDeliveriesChangeNoVerdict(t *testing.T) {
	playHosted(t, func(w *world, app *hosted) {
		kept, voided, unmarked := w.agentPull(), w.open(w.byAgent(w.main(), files{"b.js": "b();\n"})), w.open(w.byPerson(w.main(), files{"c.js": "c();\n"}))
		kept.Review("ravi", approved)
		kept.Push("dana", w.rebase(kept.Head(), w.land(files{"d.js": "d();\n"})))
		voided.Review("mei", approved).Dismiss("ravi")
		voided.Review("ravi", approved)
		voided.Push("dana", w.byAgent(w.main(), files{"b.js": "other();\n"}))
		events := w.hub.TakeEvents()
		for seed := range uint64(3) {
			events := slices.Repeat(events, 2)
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			app.deliver(events)
			w.stands(kept.Head(), success)
			w.stands(unmarked.Head(), success)
			w.stands(voided.Head(), failure)
		}
		w.neverSucceeded(voided.Head())
	})
}

// stall holds the first request that matches until resume is called.
func (w *world) stall(text string) (reached chan struct{}, resume func()) {
	reached, resumed := make(chan struct{}), make(chan struct{})
	w.during(text, 1, func() { close(reached); <-resumed })
	resume = sync.OnceFunc(func() { close(resumed) })
	w.t.Cleanup(resume)
	return reached, resume
}

func TestSlowPullHoldsUpNoOtherAndLosesNoEvent(t *testing.T) {
	playHosted(t, func(w *world, app *hosted) {
		slow := w.agentPull()
		// The check run is the last thing that an evaluation does.
		reached, resume := w.stall("/check-runs")
		app.send(w.hub.TakeEvents()...)
		<-reached
		for range 30 {
			slow.EditBody("dana", "Please look.")
		}
		slow.Review("ravi", approved)
		quick := w.open(w.byPerson(w.main(), files{"b.js": "b();\n"}))
		app.send(w.hub.TakeEvents()...)
		w.eventually("the other pull request passes", func() bool { return w.status(quick.Head()).State == success })

		w.stands(slow.Head(), failure)
		resume()
		app.settle()
		if w.stands(slow.Head(), success); app.metric("taintgate_verdicts_total") != 3 {
			w.t.Errorf("33 events took %v evaluations, want 3", app.metric("taintgate_verdicts_total"))
		}
	})
}

func TestRateLimitedInstallationHoldsUpNoOther(t *testing.T) {
	playHosted(t, func(w *world, app *hosted) {
		w.breakRequests("/app/installations/99/", fakegithub.Fault{Status: http.StatusCreated, Body: `{"token": "limited", "expires_at": "2999-01-01T00:00:00Z"}`})
		w.breakRequests("/busy/", fakegithub.Fault{Status: http.StatusForbidden, Header: map[string]string{"Retry-After": "3600"}})
		busy := func(from, to int) {
			for number := from; number < to; number++ {
				app.send(fakegithub.Event{Name: "pull_request", Payload: []byte(`{"action": "opened", "installation": {"id": 99},
					"repository": {"id": 1, "full_name": "busy/app"}, "pull_request": {"number": ` + strconv.Itoa(number) + `}}`)})
			}
		}
		busy(1, 2)
		w.eventually("the limit is met", func() bool { return app.metric(`taintgate_tasks_total{kind="pull",outcome="rate-limited"`) == 1 })
		w.hub.TakeRequests()
		busy(2, 40)

		pr := w.personPull()
		app.send(w.hub.TakeEvents()...)
		w.eventually("only the limited work waits", func() bool { return app.metric("taintgate_tasks_pending") == 39 })
		w.stands(pr.Head(), success)
		if slices.ContainsFunc(w.hub.TakeRequests(), func(r fakegithub.Request) bool { return strings.Contains(r.Path, "/busy/") }) {
			w.t.Error("the server did not stay away for as long as GitHub asked")
		}
	})
}

func TestFaultIsRepairedWithNoFurtherEvent(t *testing.T) {
	playHosted(t, func(w *world, _ *hosted) {
		pr := w.personPull()
		mend := w.breakRequests("History", fakegithub.Fault{Status: http.StatusGone})
		w.expect(pr, errored)
		mend()
		w.eventually("the retry passes it", func() bool { return w.status(pr.Head()).State == success })
	})
}

func TestServerSweepsByItself(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		w := newWorld(t)
		pr, app := w.agentPull(), configure(w, database)
		app.env["TAINTGATE_SWEEP_INTERVAL"] = "2s"
		app.start()
		w.eventually("a sweep holds it", func() bool { return w.status(pr.Head()).State == failure })
		pr.Review("ravi", approved)
		w.eventually("a later sweep passes it", func() bool { return w.status(pr.Head()).State == success })
	})
}

func TestStoppingFinishesTheWorkUnderWayAndLogsNoSecret(t *testing.T) {
	playHosted(t, func(w *world, app *hosted) {
		if status, _ := app.get("/healthz"); status != http.StatusOK {
			w.t.Errorf("/healthz answered %d", status)
		}
		app.postSigned("\u202e\u009b31m", "", nil)
		pr := w.personPull()
		reached, resume := w.stall("History")
		app.send(w.hub.TakeEvents()...)
		<-reached
		go app.stop()
		w.eventually("the server takes no more", func() bool { status, _ := app.get("/healthz"); return status == 0 })
		resume()
		app.stop()
		w.stands(pr.Head(), success)

		for line := range strings.Lines(app.log.String()) {
			if !json.Valid([]byte(line)) || strings.ContainsAny(line, "\u202e\u009b") ||
				strings.Contains(line, fakegithub.WebhookSecret) || strings.Contains(line, "installation-token") {
				w.t.Errorf("the log holds %q", line)
			}
		}
	})
}

func TestServerRefusesToStartOnWrongSettings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, values := range map[string][]string{
		"TAINTGATE_WEBHOOK_SECRET": {""}, "TAINTGATE_APP_ID": {"", "Iv1.abc"}, "TAINTGATE_LISTEN": {"8080"},
		"TAINTGATE_PRIVATE_KEY_FILE": {"", "-----BEGIN hunter2", "doc.go"}, "TAINTGATE_DATABASE": {"mysql://me:hunter2@127.0.0.1/db"},
		"TAINTGATE_WORKERS": {"0"}, "TAINTGATE_SWEEP_INTERVAL": {"hourly", "-1m"}, "GITHUB_API_URL": {"ftp://127.0.0.1"},
	} {
		for _, value := range values {
			env := configure(w, dbtest.SQLite(t)).env
			env[name] = value
			var said bytes.Buffer
			exit := cli.Main(t.Context(), []string{"serve"}, cli.Env{Stdout: &said, Stderr: &said, Getenv: func(name string) string { return env[name] }})
			if text := said.String(); exit != cli.ExitUsage || !strings.Contains(text, name) || strings.Count(text, "\n") != 1 || strings.Contains(text, "hunter2") {
				t.Errorf("%s=%s: exit %d: %s", name, value, exit, text)
			}
		}
	}
}
