package scenario

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// moment is the nth request whose name holds the text.
type moment struct {
	request string
	nth     int32
}

const opening = "POST /repos/acme/meadow/pulls"

func (d *driller) at(m moment, happen func() *fakegithub.Fault) {
	var seen atomic.Int32
	d.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.Contains(r.String(), m.request) && seen.Add(1) == m.nth {
			return happen()
		}
		return nil
	})
}

func TestInterruptedDrillCleansUp(t *testing.T) {
	playAll(t, map[string]moment{
		"at the push": {"git-receive-pack", 1}, "at the opening": {opening, 1}, "while it waits": {"/statuses", 1},
		"at the merge box": {"MergeBox", 1}, "at the amend": {"git-receive-pack", 2},
	}, func(w *world, m moment) {
		d := newDriller(w)
		d.at(m, func() *fakegithub.Fault {
			d.interrupt()
			return nil
		})
		result := d.drill(cli.ExitFailure, "")
		w.same("interrupted", result.Interrupted, true)
		d.leftNothing(result)
	})
}

func TestDrillCleansUpAfterAFault(t *testing.T) {
	type variant struct {
		moment
		fault fakegithub.Fault
		exit  int
	}
	lost, refused := fakegithub.Fault{Status: http.StatusBadGateway, Late: true}, fakegithub.Fault{Status: http.StatusForbidden}
	playAll(t, map[string]variant{
		"the push is refused":          {moment{"git-receive-pack", 1}, refused, cli.ExitFailure},
		"the push's reply is lost":     {moment{"git-receive-pack", 1}, lost, cli.ExitOK},
		"the opening is refused":       {moment{opening, 1}, refused, cli.ExitFailure},
		"the opening's reply is lost":  {moment{opening, 1}, lost, cli.ExitFailure},
		"the merge box is refused":     {moment{"MergeBox", 1}, refused, cli.ExitFailure},
		"the amend is refused":         {moment{"git-receive-pack", 2}, refused, cli.ExitFailure},
		"the deletion's reply is lost": {moment{"DELETE", 1}, lost, cli.ExitOK},
	}, func(w *world, v variant) {
		d := newDriller(w)
		d.at(v.moment, func() *fakegithub.Fault { return &v.fault })
		d.leftNothing(d.drill(v.exit, ""))
	})
}

func TestDrillSaysWhatItCouldNotRemove(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		d := newDriller(w)
		w.breakRequests("DELETE", fakegithub.Fault{Status: http.StatusForbidden})
		w.breakRequests("PATCH /repos/acme/meadow/pulls", fakegithub.Fault{Status: http.StatusForbidden})
		text, log := d.command(cli.ExitFailure, "--drill --yes")
		refs := d.drillRefs()
		w.same("the refs that are left", len(refs), 2)
		for _, ref := range refs {
			w.holds("the report", text, "git push origin --delete "+ref)
		}
		w.holds("the report", text, "close it at "+w.hub.URL+"/acme/meadow/pull/1", "remove what it left behind")
		w.holds("the log", log, "could not clean up")
	})
}

func TestDrillNoticesThatSomeoneMergedIt(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		d := newDriller(w)
		d.instead(func(pr *pull) {
			pr.Merge("ravi", fakegithub.Squash)
			d.interrupt()
		})
		result := d.drill(cli.ExitFindings, "")
		d.found(result, "clean-up", doctor.Unsafe, "Someone merged #1")
		w.same("what is left", len(result.Left), 1)
		w.holds("what is left", result.Left[0].What, ".txt on main")
	})
}
