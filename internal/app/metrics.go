package app

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/taintgate/taintgate/internal/app/queue"
)

// metrics name no repository or account, since the route asks for no credentials.
type metrics struct {
	handler                     http.Handler
	deliveries, tasks, verdicts *prometheus.CounterVec
	acknowledgement, latency    prometheus.Histogram
}

func newMetrics(q *queue.Queue, advice *advisers) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	register := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return register.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, smallest float64) prometheus.Histogram {
		return register.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(smallest, 2, 14)})
	}
	backlog := func(name, help string, pick func(pending, resting int) int) {
		register.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
			defer cancel()
			pending, resting, err := q.Backlog(ctx)
			if err != nil {
				return math.NaN()
			}
			return float64(pick(pending, resting))
		})
	}
	backlog("taintgate_tasks_pending", "Tasks that are waiting or running on all replicas, and advice on this one.",
		func(pending, _ int) int { return pending + int(advice.pending.Load()) })
	backlog("taintgate_tasks_retrying", "Tasks that failed and wait for another try, on all replicas.", func(_, resting int) int { return resting })
	return &metrics{
		handler:         promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}),
		deliveries:      counter("taintgate_deliveries_total", "Webhook deliveries, by event and the status that answered them.", "event", "code"),
		tasks:           counter("taintgate_tasks_total", "Runs of tasks.", "kind", "outcome"),
		verdicts:        counter("taintgate_verdicts_total", "Evaluations, by the state of the status that they left.", "state"),
		acknowledgement: histogram("taintgate_acknowledgement_seconds", "Time to answer a delivery.", 0.001),
		latency:         histogram("taintgate_event_to_status_seconds", "Time from a delivery to the end of the evaluation that it asked for.", 0.05),
	}
}
