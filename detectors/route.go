package detectors

import (
	"cmp"
	"slices"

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
	// isOrdinary is set if the route ends in the application's own source.
	isOrdinary bool
}

// then returns r with one more step and no cause. A nil r is the empty route.
func (r *route) then(step Step) *route {
	next := &route{step: step, before: r, length: 1}
	if r != nil {
		next.length, next.start, next.isEdited = r.length+1, r.start, r.isEdited
	}
	if next.length <= endSteps {
		next.start = next
	}
	return next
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
