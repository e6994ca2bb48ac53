package scenario

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/dbtest"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// BenchmarkBurst sends 2,000 deliveries for 200 pull requests to a server process
// over 16 connections: at once, and spread over ten seconds so that they meet
// running evaluations. Run it with -benchtime 1x.
func BenchmarkBurst(b *testing.B) {
	for name, database := range dbtest.Kinds() {
		for pace, spread := range map[string]time.Duration{"at once": 0, "spread": 10 * time.Second} {
			b.Run(name+" "+pace, func(b *testing.B) {
				for b.Loop() {
					burst(b, database(b), spread)
				}
			})
		}
	}
}

func burst(b *testing.B, database string, spread time.Duration) {
	const pulls, deliveries, senders = 200, 2000, 16
	w := newWorld(b)
	want := w.crowd(pulls)
	events := w.hub.TakeEvents()
	for len(events) < deliveries {
		for pr := range want {
			pr.EditBody("dana", fmt.Sprint("Take ", len(events)))
		}
		events = append(events, w.hub.TakeEvents()...)
	}
	app, pid := spawn(w, database)

	var mu sync.Mutex
	var acknowledged, settled []time.Duration
	asked, heads := map[string]time.Time{}, map[int]string{}
	for pr := range want {
		heads[pr.Number] = pr.Head()
	}
	w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if _, head, posting := strings.Cut(r.Path, "/statuses/"); posting {
			mu.Lock()
			defer mu.Unlock()
			settled = append(settled, time.Since(asked[head]))
		}
		return nil
	})
	waiting := make(chan fakegithub.Event, deliveries)
	var sending sync.WaitGroup
	began := time.Now()
	sending.Go(func() {
		defer close(waiting)
		for i, event := range events[:deliveries] {
			time.Sleep(time.Until(began.Add(spread * time.Duration(i) / deliveries)))
			waiting <- event
		}
	})
	for range senders {
		sending.Go(func() {
			for event := range waiting {
				sent := time.Now()
				mu.Lock()
				if asked[heads[event.Pull]].IsZero() {
					asked[heads[event.Pull]] = sent
				}
				mu.Unlock()
				if status := app.post(event); status != http.StatusAccepted {
					b.Errorf("a delivery was answered with %d", status)
				}
				took := time.Since(sent)
				mu.Lock()
				acknowledged = append(acknowledged, took)
				mu.Unlock()
			}
		})
	}
	sending.Wait()
	b.ReportMetric(deliveries/time.Since(began).Seconds(), "deliveries/s")
	app.settle()
	w.allStand(want)

	percentile := func(times []time.Duration, p int) time.Duration {
		return slices.Sorted(slices.Values(times))[(len(times)-1)*p/100]
	}
	for _, p := range []int{50, 99} {
		b.ReportMetric(percentile(acknowledged, p).Seconds()*1000, fmt.Sprintf("ack-p%d-ms", p))
		b.ReportMetric(percentile(settled, p).Seconds(), fmt.Sprintf("status-p%d-s", p))
	}
	b.ReportMetric(app.metric("taintgate_verdicts_total"), "evaluations")
	b.ReportMetric(app.metric("process_cpu_seconds_total"), "server-cpu-s")
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)); err == nil {
		kilobytes, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		b.ReportMetric(kilobytes/1000, "peak-MB")
	}
}
