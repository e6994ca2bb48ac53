package gate

import (
	"cmp"
	"time"
)

// Arrival is how a pull request came to hold some work, by the server's clock.
type Arrival struct {
	Pull   int
	Opened time.Time
	// Pushed is when the work was first pushed to its branch, or zero if that is not known.
	Pushed time.Time
	// Seen is a time by which it had the work, where Pushed is not known.
	Seen   time.Time
	Merged bool
}

// Time is the earliest at which the pull request may have shown the work.
func (a Arrival) Time() time.Time {
	if a.Pushed.After(a.Opened) {
		return a.Pushed
	}
	return a.Opened
}

// Latest is the latest at which it may first have shown the work.
func (a Arrival) Latest() time.Time {
	if a.Pushed.IsZero() && a.Seen.After(a.Opened) {
		return a.Seen
	}
	return a.Time()
}

// Precedes reports whether a had the work before b, which makes b's the copy.
// Otherwise anyone could taint a person's work by proposing it again.
//
// A branch that was pushed first keeps its work even if it is proposed later, as a
// long-lived branch does. But a merged pull request keeps its place: the parent of
// a stack may be pushed after its child.
func (a Arrival) Precedes(b Arrival) bool {
	shownFirst := cmp.Or(a.Time().Compare(b.Latest()), a.Pull-b.Pull) < 0
	pushedLater := !b.Pushed.IsZero() && b.Pushed.Before(a.Pushed)
	return shownFirst && (a.Merged || !pushedLater)
}
