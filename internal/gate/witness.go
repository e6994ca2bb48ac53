package gate

import "slices"

// Witness is what a server saw of one pull request as it happened. No later
// rewrite changes it. It may have holes, so it only ever adds to other evidence.
type Witness struct {
	// Reviews maps each review to the commit that it named when it arrived.
	Reviews map[int64]string
	// Pushes have only After and By set.
	Pushes []Push
	// Bodies are earlier versions of the description.
	Bodies []string
	Taints []Taint
}

// maxWitnessedCommits is enough, since any one marked commit taints.
const maxWitnessedCommits = 20

// Lacks returns those of the taints that a rewrite could hide and that the
// witness does not have yet, in the form that they would have after it.
func (w Witness) Lacks(taints []Taint) []Taint {
	room := maxWitnessedCommits
	for _, taint := range w.Taints {
		if !taint.Lasting() {
			room--
		}
	}
	var fresh []Taint
	for _, taint := range taints {
		switch taint.Kind {
		case TaintBody:
			taint.Kind = TaintFormerBody
		case TaintCommit:
			taint.Kind = TaintRewritten
		}
		switch {
		case slices.Contains(w.Taints, taint):
		case taint.Lasting():
			fresh = append(fresh, taint)
		case taint.Kind == TaintRewritten && room > 0:
			fresh, room = append(fresh, taint), room-1
		}
	}
	return fresh
}
