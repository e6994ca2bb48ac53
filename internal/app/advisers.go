package app

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taintgate/taintgate/internal/evaluate"
	"github.com/taintgate/taintgate/internal/fault"
	"github.com/taintgate/taintgate/internal/scorecard"
)

const (
	adviserCount  = 2
	adviceWaiting = 256
	adviceTimeout = 2 * time.Minute
)

// advisers add Scorecard's advice to comments, apart from the workers so that no
// verdict waits for it. Their work is not stored: the next event brings it again.
type advisers struct {
	advisor *scorecard.Advisor
	waiting chan func(stopping context.Context)
	pending atomic.Int32
}

func newAdvisers(advisor *scorecard.Advisor) *advisers {
	return &advisers{advisor: advisor, waiting: make(chan func(context.Context), adviceWaiting)}
}

func (a *advisers) start() (stop func()) {
	stopping, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for range adviserCount {
		running.Go(func() {
			for {
				select {
				case advise := <-a.waiting:
					advise(stopping)
					a.pending.Add(-1)
				case <-stopping.Done():
					return
				}
			}
		})
	}
	return func() { cancel(); running.Wait() }
}

// offer takes over an evaluator whose statuses stand, and reports whether there
// was room. ctx is the task's, whose values the evaluator's locks need.
func (a *advisers) offer(ctx context.Context, evaluator *evaluate.Evaluator, sweep bool, log *slog.Logger) bool {
	evaluator.Shrink()
	advise := func(stopping context.Context) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), adviceTimeout)
		defer cancel()
		defer context.AfterFunc(stopping, cancel)()
		if err := fault.Catch(func() error { evaluator.Advise(ctx, a.advisor, sweep); return nil }); err != nil {
			log.Error("the advice panicked", "error", err)
		}
	}
	a.pending.Add(1)
	select {
	case a.waiting <- advise:
		return true
	default:
		a.pending.Add(-1)
		return false
	}
}
