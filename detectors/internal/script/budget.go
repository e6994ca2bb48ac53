package script

import "github.com/taintgate/taintgate/detectors/internal/trigger"

// Variables, lists, functions and nested scripts can multiply a script. No list is cut short for that. They all
// draw on one budget, and a session that passes it, or another of these bounds, has an error.
const (
	// maxSpent is the budget, in bytes that are parsed again or filled in.
	maxSpent = 4 << 20
	// callCost is what a recorded call takes beyond its names, and setUp what starting the parser does.
	callCost = 64
	setUp    = 12
	// copiesPerByte is how many bytes can be copied in the time that it takes to read one.
	copiesPerByte = 64

	maxNesting   = 32
	maxArguments = 10_000
)

var errTooFar error = trigger.Limit("its commands nest or expand too far")

// Err returns a [trigger.Limit] if any script of the session was not followed to its end.
func (s *Session) Err() error {
	if s.stopped {
		return errTooFar
	}
	return nil
}

// within returns ok, which says that a bound holds. If it does not, the session has an error.
func (s *Session) within(ok bool) bool {
	s.stopped = s.stopped || !ok
	return ok
}

// afford takes so many bytes from the budget, and reports whether it had them.
func (s *Session) afford(size int) bool {
	s.spent += size
	return s.within(s.spent <= maxSpent)
}

// affordScript is afford for text that is followed as a script within the current one.
func (sh *shell) affordScript(size int) bool {
	return sh.within(sh.nesting < maxNesting) && sh.afford(max(size, setUp))
}
