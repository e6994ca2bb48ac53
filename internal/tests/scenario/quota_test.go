package scenario

import (
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/suite"
)

// sweepBacklog sweeps several pages of pull requests, 500 in the full run, once
// with each quota. The one that is wrongly green must be put right by the first.
func sweepBacklog(w *world, quotas []int, swept func()) {
	green, review := w.approvedPull()
	drafts := series(suite.Size(149, 149, 499), 0, 0)
	for i := range drafts {
		drafts[i].message += agentMark
	}
	// Sibling commits, made in one go: each is a pull request of its own.
	var pulls []*pull
	for _, head := range w.siblings(w.main(), drafts) {
		pulls = append(pulls, w.open(head))
	}
	review.Dismiss("mei")
	w.loseEvents()

	waiting := len(pulls)
	for sweep, quota := range quotas {
		w.hub.SetQuota(quota)
		w.door.sweep()
		w.stands(green.Head(), failure)
		swept()
		left := 0
		for _, pr := range pulls {
			if w.status(pr.Head()).State != failure {
				left++
			}
		}
		// No quota goes to those already settled.
		if reached := waiting - left; reached < (quota-40)/13 {
			w.t.Fatalf("sweep %d reached %d more pull requests with %d requests", sweep, reached, quota)
		}
		waiting = left
	}
}

func TestSweepsOfManyPullsPutGreenOnesFirstAndReachTheRest(t *testing.T) {
	suite.SkipIfShort(t)
	t.Parallel()
	const deferred = "wait for the next sweep"
	t.Run("action", func(t *testing.T) {
		playWorkflow(t, func(w *world, flow *workflow) {
			sweepBacklog(w, []int{40, 150, 150}, func() {
				if flow.last.exit != 0 || !strings.Contains(flow.last.log, deferred) {
					t.Fatalf("exit %d, log %s", flow.last.exit, flow.last.log)
				}
			})
		})
	})
	t.Run("app", func(t *testing.T) {
		playHosted(t, func(w *world, app *hosted) {
			// The server would wait an hour on a quota that is used up.
			sweepBacklog(w, []int{250, 250}, func() { w.holds("the log", app.log.String(), deferred) })
		})
	})
}
