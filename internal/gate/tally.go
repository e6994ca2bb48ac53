package gate

import (
	"cmp"
	"slices"

	"github.com/taintgate/taintgate/provenance"
)

// tally sorts the reviews into approvals, ignored approvals and objections.
func (f Facts) tally(accounts *provenance.Classifier, duties []duty, v *Verdict) {
	for _, review := range LatestReviews(f.Reviews) {
		if review.Stance != Approve {
			if f.objects(accounts, *review) {
				v.Objections = append(v.Objections, *review)
			}
			continue
		}
		ineligible := cmp.Or(f.unsound(accounts, *review), f.barredFromAll(duties, review.By))
		if why := cmp.Or(ineligible, f.stale(*review)); why != "" {
			v.Ignored = append(v.Ignored, Ignored{Review: *review, Reason: why, Outdated: ineligible == ""})
		} else {
			v.Approvals = append(v.Approvals, *review)
		}
	}
	// Of the approvals that are not an account's last word, show its latest.
	for _, review := range slices.Backward(chronological(f.Reviews)) {
		counted := func(other Review) bool { return other.By.Key() == review.By.Key() }
		shown := func(other Ignored) bool {
			return counted(other.Review) && (review.Flaw == "" || !other.At.Before(review.At))
		}
		if review.Stance == Approve && !slices.ContainsFunc(v.Approvals, counted) && !slices.ContainsFunc(v.Ignored, shown) {
			v.Ignored = append(v.Ignored, Ignored{Review: *review, Reason: cmp.Or(review.Flaw, "they requested changes afterwards")})
		}
	}
}

// objects reports whether a request for changes stands. Only a person can lift
// one: otherwise an agent with write access could dismiss its own critics.
func (f Facts) objects(accounts *provenance.Classifier, r Review) bool {
	if NotAPerson(accounts, r.By) != "" || !f.Access[r.By.Key()].Write {
		return false
	}
	return !r.Dismissed || NotAPerson(accounts, r.DismissedBy) != ""
}

// unsound says why an approval counts under no policy, or returns "".
func (f Facts) unsound(accounts *provenance.Classifier, r Review) string {
	switch why := NotAPerson(accounts, r.By); {
	case r.Dismissed:
		return "it was dismissed"
	case why != "":
		return why
	case !f.Access[r.By.Key()].Write:
		return "they have no write access"
	}
	return ""
}

// barredFromAll says why a person is a reader for none of the duties, or returns "".
func (f Facts) barredFromAll(duties []duty, a Account) string {
	if slices.ContainsFunc(duties, func(d duty) bool { return f.barred(d, a) == "" }) {
		return ""
	}
	return f.barred(duties[0], a)
}

// stale says why an approval does not cover the head, or returns "".
func (f Facts) stale(r Review) string {
	switch {
	case r.Coverage.Covers:
		return ""
	case r.Coverage.Read == "":
		return "history cannot tell what was read; approve again"
	case r.Coverage.Read == f.Head:
		return "the base changed since, and with it what this pull request brings in"
	default:
		return "the change is no longer the one read at " + Short(r.Coverage.Read)
	}
}
