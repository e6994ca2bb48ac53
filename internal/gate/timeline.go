package gate

import (
	"slices"
	"time"
)

// Timeline is the server's record of how a pull request's head and base moved.
// Every time in it is the server's, in whole seconds: commit dates are the
// author's to choose. Lists are oldest first.
type Timeline struct {
	// Pushes holds every move of the head up to the current one if Complete is
	// set, and otherwise just the force-pushes.
	Pushes   []Push
	Complete bool
	// BaseMoves are retargetings, and force-pushes to the base.
	BaseMoves []BaseMove
}

// Push is one move of the head. Before is empty for the branch's creation, and
// either commit is empty if the server has lost it.
type Push struct {
	Before, After string
	Branch        string
	By            Account
	At            time.Time
	Force         bool
	// Merge is set where GitHub merged another pull request into the branch.
	Merge bool
}

// BaseMove is a change to what a pull request is compared with.
type BaseMove struct {
	At time.Time
	// From is the former base branch, or empty for a force-push to the base.
	From string
}

// Sighting is the gate's own memory that a commit was the head at some time.
type Sighting struct {
	At time.Time
	// MergeBase is empty if there was none, or several.
	MergeBase string
	// Epoch counts the base moves before the sighting.
	Epoch int
}

// HeadsRead returns the commits that a review may have been given on. It counts
// only if it covers the head from each of them, and not at all if there are
// none.
//
// GitHub is reported to move a review's commit forward on a force-push, so the
// named commit is believed only if it became the head before the review and
// never since. Otherwise the head at the time comes first. sighted reports
// whether the gate saw a commit as the head within [from, until); it is asked
// only where the record of pushes is incomplete.
func (t Timeline) HeadsRead(r Review, sighted func(commit string, from, until time.Time) bool) []string {
	if r.Comment {
		return []string{r.Commit}
	}
	if r.Commit == "" || r.At.IsZero() {
		return nil
	}
	split := slices.IndexFunc(t.Pushes, func(p Push) bool { return !p.At.Before(r.At) })
	if split < 0 {
		split = len(t.Pushes)
	}
	earlier, later := t.Pushes[:split], t.Pushes[split:]
	if !t.Complete {
		return headsSighted(r, earlier, later, sighted)
	}

	arrives := func(p Push) bool { return p.After == r.Commit }
	if !slices.ContainsFunc(later, arrives) {
		if slices.ContainsFunc(earlier, arrives) {
			return []string{r.Commit}
		}
		// The named commit was never the head, so GitHub did not move it there.
		if len(earlier) == 0 {
			return nil
		}
		return []string{earlier[len(earlier)-1].After, r.Commit}
	}
	var heads []string
	if len(earlier) > 0 {
		heads = append(heads, earlier[len(earlier)-1].After)
	}
	for _, push := range later {
		// A push in the review's own second may have come before it.
		if push.At.Equal(r.At) {
			heads = append(heads, push.After)
		}
		// A review of an older head is moved too, if that head returns and is replaced.
		if push.Force && slices.ContainsFunc(earlier, func(p Push) bool { return p.After == push.Before }) {
			heads = append(heads, push.Before)
		}
	}
	return slices.Compact(heads)
}

// HoldsLatestForce reports whether a branch's record of pushes has the latest of
// a pull request's force-pushes. If not, the record lags, even if it happens to
// end on the right commit.
func HoldsLatestForce(pushes, forced []Push) bool {
	if len(forced) == 0 {
		return true
	}
	last := forced[len(forced)-1]
	// The two records stamp one push a few seconds apart.
	return slices.ContainsFunc(pushes, func(p Push) bool { return p.Force && p.At.Sub(last.At).Abs() < 30*time.Second })
}

// ForcedSince reports whether the head was force-pushed at or after a time.
func (t Timeline) ForcedSince(at time.Time) bool {
	return slices.ContainsFunc(t.Pushes, func(p Push) bool { return p.Force && !p.At.Before(at) })
}

// ForcedTo reports whether a force-push at or after a time may have made a
// commit the head.
func (t Timeline) ForcedTo(commit string, at time.Time) bool {
	return slices.ContainsFunc(t.Pushes, func(p Push) bool { return p.Force && !p.At.Before(at) && (p.After == commit || p.After == "") })
}

// headsSighted works from force-pushes alone. Between two of them the head only
// moves forward, so a commit seen as the head before the review, and again at
// the next force-push or in the review itself, was the head in between.
func headsSighted(r Review, earlier, later []Push, sighted func(string, time.Time, time.Time) bool) []string {
	head := r.Commit
	if len(later) > 0 {
		if later[0].At.Equal(r.At) {
			return nil
		}
		head = later[0].Before
	}
	var last Push
	if len(earlier) > 0 {
		last = earlier[len(earlier)-1]
	}
	if head == "" || head != last.After && !sighted(head, last.At, r.At) {
		return nil
	}
	if head == r.Commit || slices.ContainsFunc(later, func(p Push) bool { return p.After == r.Commit }) {
		return []string{head}
	}
	return []string{head, r.Commit}
}

// Epochs returns how many base moves may have come before the given time: one
// number, or several if the base moved in that very second.
func (t Timeline) Epochs(at time.Time) []int {
	epochs := []int{0}
	for i, move := range t.BaseMoves {
		if move.At.Before(at) {
			epochs[0] = i + 1
		} else if move.At.Equal(at) {
			epochs = append(epochs, i+1)
		}
	}
	return epochs
}

// SightingAt picks, from the sightings of one commit, the one that shows what a
// reviewer saw at the given time: the last before it in that epoch, else the
// first after. There is none if the gate never looked in that epoch.
func SightingAt(sightings []Sighting, epoch int, at time.Time) (seen Sighting, found bool) {
	for _, s := range sightings {
		if s.Epoch == epoch && (!found || s.At.Before(at)) {
			seen, found = s, true
		}
	}
	return seen, found
}
