package scenario

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/testkit/dbtest"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

const serverRole = "TAINTGATE_TEST_SERVE"

// TestMain lets the test binary be the server, as a process that can be killed.
func TestMain(m *testing.M) {
	if os.Getenv(serverRole) != "" {
		os.Exit(cli.Main(context.Background(), []string{"serve"}, cli.Env{Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv}))
	}
	suite.Tune()
	m.Run()
}

// spawn runs a server in a process of its own. Its stop is kill -9.
func spawn(w *world, database string) (app *hosted, pid int) {
	app = configure(w, database)
	self, err := os.Executable()
	if err != nil {
		w.t.Fatal(err)
	}
	log, process := new(transcript), exec.Command(self)
	process.Env, process.Stderr = []string{serverRole + "=1"}, log
	for name, value := range app.env {
		process.Env = append(process.Env, name+"="+value)
	}
	if err := process.Start(); err != nil {
		w.t.Fatal(err)
	}
	app.started(log, func() { _, _ = process.Process.Kill(), process.Wait() })
	return app, process.Process.Pid
}

// crowd opens pull requests of four kinds in turn, and returns the state that
// each must end in.
func (w *world) crowd(size int) map[*pull]string {
	drafts := make([]draft, size)
	for i := range drafts {
		drafts[i] = draft{message: "Tidy up", files: files{fmt.Sprintf("p%d/package.json", i): withPostinstall}}
		if i%4 > 0 {
			drafts[i].message += agentMark
		}
	}
	want := map[*pull]string{}
	for i, head := range w.siblings(w.main(), drafts) {
		pr := w.open(head)
		want[pr] = []string{success, failure, success, failure}[i%4]
		if i%4 >= 2 {
			if review := pr.Review("ravi", approved); i%4 == 3 {
				review.Dismiss("mei")
			}
		}
	}
	return want
}

func (w *world) allStand(want map[*pull]string) {
	w.t.Helper()
	for pr, state := range want {
		if w.stands(pr.Head(), state); state != success {
			w.neverSucceeded(pr.Head())
		}
	}
}

// burstAndKill kills the victim part of the way through a burst, when all the
// workers there are hold a lock and are about to post. The rest of the burst goes
// to the survivor; no event is sent twice, and no sweep runs.
func burstAndKill(w *world, victim *hosted, workers int32, survivor func() *hosted) {
	var held atomic.Int32
	killed := make(chan struct{})
	stop := w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if r.Method == http.MethodPost && strings.Contains(r.Path, "/statuses/") {
			held.Add(1)
			<-killed
			return &fakegithub.Fault{Status: http.StatusBadGateway}
		}
		return nil
	})
	events := w.hub.TakeEvents()
	sent := len(events) * 3 / 4
	victim.send(events[:sent]...)
	w.eventually("every worker is about to post", func() bool { return held.Load() == workers })
	victim.stop()
	stop()
	close(killed)

	survivor().deliver(events[sent:])
}

func TestKilledServerResumesEveryAcknowledgedEvent(t *testing.T) {
	suite.SkipIfShort(t)
	dbtest.Each(t, func(t *testing.T, database string) {
		w := newWorld(t)
		want := w.crowd(24)
		victim, _ := spawn(w, database)
		burstAndKill(w, victim, 8, func() *hosted { return newHosted(w, database) })
		w.allStand(want)
	})
}

func TestReplicaTakesOverFromOneThatWasKilled(t *testing.T) {
	t.Parallel()
	database, w := dbtest.Postgres(t), newWorld(t)
	want := w.crowd(32)
	survivor := newHosted(w, database)
	victim, _ := spawn(w, database)
	burstAndKill(w, victim, 16, func() *hosted { return survivor })
	w.allStand(want)
	w.holds("the log", survivor.log.String(), "taking over")
}
