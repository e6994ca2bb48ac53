package detectors

import (
	"cmp"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/rules"
)

// endSteps is how many steps a finding shows from each end of a chain. Every file
// of a chain may have a finding, so whole chains would take quadratic memory.
const endSteps = 16

// route is a chain of calls, from its last step back.
type route struct {
	step   Step
	before *route
	length int
	// start is the route's first endSteps steps, or all of a shorter one.
	start *route
	// cause is the trigger at the start. It is nil while the chain holds only
	// includes, whose triggers each stand for themselves.
	cause *trigger.Trigger
	// isImport is set if the last step imports a module, and isEdited if any step is in a changed script.
	isImport, isEdited bool
	// held, if set, is the privilege of the cause that reaches the route's end, where others do not.
	held string
	// isOrdinary is set if the route ends in the application's own source, or in an unlikely guess.
	isOrdinary bool
}

// then returns r with one more step and no cause. A nil r is the empty route.
func (r *route) then(step Step) *route {
	next := &route{step: step, before: r, length: 1}
	if r != nil {
		next.length, next.start, next.isEdited, next.held = r.length+1, r.start, r.isEdited, r.held
	}
	if next.length <= endSteps {
		next.start = next
	}
	return next
}

// privilege returns the privilege that the route's end runs with, or "".
func (r *route) privilege() string {
	_, named, _ := strings.Cut(r.cause.Effect, "runs in CI with ")
	return cmp.Or(r.held, named)
}

// into returns the route as it enters t, whose job may lack some of its caller's privileges.
func (r *route) into(t *trigger.Trigger) *route {
	if len(t.Spurns) == 0 || r.severity() == 0 || r.privilege() == "" || !t.IsSpurning(r.privilege()) {
		return r
	}
	narrowed := *r
	for _, privilege := range r.cause.Place {
		if !t.IsSpurning(privilege) {
			narrowed.held = privilege
		}
	}
	return &narrowed
}

// steps returns the chain from its start, without the middle of a long one.
func (r *route) steps() []Step {
	var steps []Step
	for r != nil {
		steps = append(steps, r.step)
		if r = r.before; len(steps) == endSteps && r != nil {
			r = r.start
		}
	}
	slices.Reverse(steps)
	return slices.Compact(steps)
}

// withStep returns a copy of a chain with one more step, shortened as a route's is.
func withStep(chain []Step, step Step) []Step {
	if len(chain) < 2*endSteps {
		return append(slices.Clip(chain), step)
	}
	return slices.Concat(chain[:endSteps], chain[len(chain)-endSteps+1:], []Step{step})
}

// omitted counts the steps that [route.steps] leaves out.
func (r *route) omitted() int { return max(0, r.length-2*endSteps) }

func (r *route) severity() rules.Severity {
	if r == nil || r.cause == nil {
		return 0
	}
	if r.isOrdinary {
		return min(r.cause.Severity, rules.Medium)
	}
	return cmp.Or(r.cause.Lends, r.cause.Severity)
}

// isAutomatic reports whether the route starts with nobody deciding to run code.
func (r *route) isAutomatic() bool { return r.severity() != 0 && trigger.Automatic(r.cause.Runs) }
