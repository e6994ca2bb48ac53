package gate

import (
	"cmp"
	"slices"

	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/provenance"
	"github.com/taintgate/taintgate/rules"
)

// Outcome is the state of the gate. The zero Outcome is closed.
type Outcome int

// The outcomes, worst first.
const (
	NeedsApproval Outcome = iota
	// NeedsOwner means enough approvals, but none for some owned files.
	NeedsOwner
	ChangesRequested
	// AutoMergeArmed means approved, and held only so that nothing merges alone.
	AutoMergeArmed
	Approved
	// Clear means that the change needs no approval.
	Clear
)

// Hold is the reason that a change needs an approval.
type Hold int

// The reasons, strongest first after NotHeld.
const (
	NotHeld Hold = iota
	HeldByTaint
	HeldByGap
	HeldByFinding
	HeldByPolicy
)

// Verdict is the gate's decision, with what explains it.
type Verdict struct {
	Outcome Outcome
	Hold    Hold
	// Required is the number of people who must approve.
	Required int
	// Approvals are those that count, oldest first.
	Approvals []Review
	Ignored   []Ignored
	// Objections are the requests for changes that stand.
	Objections []Review
	// Unowned are the files that still wait for one of their code owners.
	Unowned []OwnerGroup
}

// Ignored is an approval that does not count.
type Ignored struct {
	Review
	Reason string
}

// Open reports whether the change may merge.
func (v Verdict) Open() bool { return v.Outcome == Approved || v.Outcome == Clear }

// Held reports whether the change needs an approval, even if it has one.
func (v Verdict) Held() bool { return v.Hold != NotHeld }

// WorstFirst orders verdicts. A status belongs to a commit, so of the pull
// requests that share one, the first in this order decides.
func WorstFirst(a, b Verdict) int { return cmp.Compare(a.Outcome, b.Outcome) }

// Hold says why the change needs an approval. It looks at no review, so a
// caller that gets [NotHeld] need not gather any.
func (f Facts) Hold() Hold {
	switch {
	case len(f.Taints) > 0:
		return HeldByTaint
	case len(f.Gaps) > 0:
		return HeldByGap
	case f.Policy.Gate == policy.GateAgents:
		return NotHeld
	case f.Policy.Gate != policy.GateFindings:
		return HeldByPolicy
	case f.Worst >= rules.High:
		return HeldByFinding
	}
	return NotHeld
}

// Decide gives the verdict on one pull request.
func Decide(f Facts) Verdict {
	v := Verdict{Hold: f.Hold()}
	if v.Hold == NotHeld {
		v.Outcome = Clear
		return v
	}
	v.Required = max(1, f.Policy.Approvals)
	// What was not scanned may hold a high finding.
	if f.Worst >= rules.High || len(f.Gaps) > 0 {
		v.Required = max(v.Required, f.Policy.ApprovalsWhenHigh)
	}
	f.tally(&v)
	v.Unowned = f.unowned(v.Approvals)

	switch {
	case len(v.Objections) > 0:
		v.Outcome = ChangesRequested
	case len(v.Approvals) < v.Required:
		v.Outcome = NeedsApproval
	case len(v.Unowned) > 0:
		v.Outcome = NeedsOwner
	case f.AutoMergeForbidden(v):
		v.Outcome = AutoMergeArmed
	default:
		v.Outcome = Approved
	}
	return v
}

// tally sorts the reviews into approvals, ignored approvals and objections.
func (f Facts) tally(v *Verdict) {
	accounts := f.Policy.Classifier()
	for _, review := range LatestReviews(f.Reviews) {
		if review.Stance != Approve {
			if f.objects(accounts, *review) {
				v.Objections = append(v.Objections, *review)
			}
		} else if why := f.discounted(accounts, *review); why != "" {
			v.Ignored = append(v.Ignored, Ignored{*review, why})
		} else {
			v.Approvals = append(v.Approvals, *review)
		}
	}
	// Of the approvals that no longer stand, show each account's latest.
	for _, review := range slices.Backward(chronological(f.Reviews)) {
		same := func(other Review) bool { return other.By.Key() == review.By.Key() }
		if review.Stance != Approve || slices.ContainsFunc(v.Approvals, same) || slices.ContainsFunc(v.Ignored, func(i Ignored) bool {
			return same(i.Review) && (review.Flaw == "" || !i.At.Before(review.At))
		}) {
			continue
		}
		why := review.Flaw
		if why == "" {
			why = "they requested changes afterwards"
		}
		v.Ignored = append(v.Ignored, Ignored{*review, why})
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

// discounted says why a standing approval does not count, or returns "".
func (f Facts) discounted(accounts *provenance.Classifier, r Review) string {
	if r.Dismissed {
		return "it was dismissed"
	}
	if why := f.Ineligible(accounts, r.By); why != "" {
		return why
	}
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

// AutoMergeForbidden reports whether an armed auto-merge must be turned off,
// given the approvals that v counted. A merge queue has no other merge button,
// so there a person may arm it once those approvals are in.
func (f Facts) AutoMergeForbidden(v Verdict) bool {
	armed := f.AutoMerge
	if armed == nil || len(f.Taints) == 0 || f.Policy.AutoMerge == policy.AutoMergeAfterApproval {
		return false
	}
	if !armed.Queue || NotAPerson(f.Policy.Classifier(), armed.By) != "" {
		return true
	}
	earlier := slices.DeleteFunc(slices.Clone(v.Approvals), func(r Review) bool { return !r.At.Before(armed.At) })
	return len(earlier) < v.Required || len(f.unowned(earlier)) > 0
}
