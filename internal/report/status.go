package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scorecard"
)

// Pull is a judged pull request, as it is shown.
type Pull struct {
	*evidence.Case
	// Advice is nil until Scorecard has been asked, and Advised is what the
	// comment held of it before.
	Advice  *scorecard.Advice
	Advised string
}

// StatusText fits a text to a commit status, which takes 140 characters and
// none outside the basic plane.
func StatusText(text string) string {
	return inert.Clip(strings.Map(func(r rune) rune {
		if r > 0xFFFF {
			return '?'
		}
		return r
	}, inert.Line(text)), 140)
}

// Description is the verdict in one line, unescaped: what is needed comes first,
// since the end may be cut off.
func (p Pull) Description() string {
	v := p.Verdict
	switch v.Outcome {
	case gate.Clear:
		if len(p.Scan.Findings) == 0 {
			return "No agent's mark, and nothing new runs later"
		}
		return "No agent's mark. " + Scan{Result: p.Scan}.tally()
	case gate.ReadBefore:
		return "Read before, in " + some(p.earlierPulls(), 3, earlierPull.String)
	case gate.Approved:
		if p.unclaimed() {
			return "Approved by " + names(v.Approvals) + ". " + unclaimedRemark
		}
		return "Approved by " + names(v.Approvals)
	case gate.AutoMergeArmed:
		return "Approved, but an agent's work may not auto-merge: turn auto-merge off"
	case gate.ChangesRequested:
		return "Changes requested by " + names(v.Objections) + p.dismissedObjection()
	case gate.NeedsOwner:
		return fmt.Sprintf("Needs an approval from %s, for %s", alternatives(ownersLeft(v.Needs[0])), cmp.Or(v.Needs[0].Paths[0], "this change"))
	}
	needs := "Needs " + p.missing()
	if p.Lagging && !v.Tainted() {
		return "Waiting: GitHub has no record of who pushed the head yet. Comment /taintgate to look again"
	}
	// The latest attempt to approve is what its author is waiting to hear about.
	if len(v.Ignored) > 0 {
		last := slices.MaxFunc(v.Ignored, func(a, b gate.Ignored) int { return a.At.Compare(b.At) })
		if gate.NotAPerson(p.Facts.Policy.Classifier(), last.By) == "" {
			return fmt.Sprintf("%s. Not counted, %s: %s", needs, last.By.Name(), last.Reason)
		}
	}
	for _, approval := range slices.Backward(v.Approvals) {
		asked := func(login string) bool { return strings.EqualFold(login, approval.By.Login) }
		if slices.ContainsFunc(v.Needs, func(need gate.Need) bool { return slices.ContainsFunc(need.Requesters, asked) }) {
			return fmt.Sprintf("%s: %s asked the agent for part of it, so someone else must read that part", needs, approval.By.Name())
		}
	}
	return needs + ": " + p.reasons()[0]
}

func (p Pull) missing() string {
	v := p.Verdict
	if len(v.Approvals) == 0 {
		return counted(v.Needs[0].Missing, "approval")
	}
	return counted(v.Needs[0].Missing, "more approval")
}

func (p Pull) dismissedObjection() string {
	if slices.ContainsFunc(p.Verdict.Objections, func(r gate.Review) bool { return r.Dismissed }) {
		return "; no person dismissed that request"
	}
	return ""
}

// reasons says why the pull request is held, in unescaped clauses, the most
// telling first. There is at least one.
func (p Pull) reasons() []string {
	var reasons, agents []string
	byCommit, taints := 0, p.Verdict.Pending.Taints()
	for _, taint := range taints {
		if taint.Kind == gate.TaintCommit {
			byCommit++
			if name := agentName(taint.Agent); !slices.Contains(agents, name) {
				agents = append(agents, name)
			}
		}
	}
	if byCommit > 0 {
		share := fmt.Sprintf("%d of its %d commits", byCommit, len(p.Scan.Commits))
		if byCommit == len(p.Scan.Commits) {
			share = "it"
		}
		reasons = append(reasons, strings.Join(agents, " and ")+" wrote "+share)
	}
	told := map[gate.TaintKind]bool{gate.TaintCommit: true, gate.TaintRewritten: byCommit > 0}
	for _, taint := range taints {
		if told[taint.Kind] {
			continue
		}
		reason := taint.String()
		others := slices.DeleteFunc(slices.Clone(taints), func(t gate.Taint) bool { return t.Kind != taint.Kind || t.Source == taint.Source })
		if taint.Kind == gate.TaintMerged && len(others) > 0 {
			reason += fmt.Sprintf(", and %d more", len(others))
		}
		reasons, told[taint.Kind] = append(reasons, reason), true
	}
	// A gap is rarer than an agent, and so what a reviewer most needs to hear.
	reasons = slices.Concat(p.Verdict.Pending.Gaps(), reasons)
	switch {
	case len(reasons) > 0:
		return reasons
	case p.Facts.Policy.Gate == policy.GateFindings:
		return []string{"the policy holds any high or critical finding"}
	}
	return []string{"the policy holds every pull request"}
}

func names(reviews []gate.Review) string {
	var logins []string
	for _, review := range reviews {
		logins = append(logins, review.By.Name())
	}
	return cmp.Or(strings.Join(logins, ", "), "nobody")
}
