package report

import (
	"fmt"
	"slices"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/policy"
)

// visibleNeeds is how many groups of files the comment names readers for.
const visibleNeeds = 3

const unclaimedRemark = "Nobody could be named as the requester"

// unclaimed reports whether some of the agent's work has no known requester, where
// a requester's approval would not count.
func (p Pull) unclaimed() bool {
	anonymous := func(piece gate.Piece) bool { return len(piece.Taints) > 0 && len(piece.Requesters) == 0 }
	return slices.ContainsFunc(p.Verdict.Pending, anonymous) &&
		slices.ContainsFunc(p.Verdict.Asked, func(need gate.Need) bool { return !need.SelfApproval })
}

func (p Pull) nextStep() string {
	v, f := p.Verdict, p.Facts
	step := ""
	switch {
	case p.BlockedBy != 0:
		step = fmt.Sprintf("a status belongs to a commit, so approve or close #%d, or push another commit here.", p.BlockedBy)
	case !v.Held():
		return ""
	case v.Outcome == gate.Approved:
		step = "merge it. The approval outlives a clean rebase, and no other change."
	case v.Outcome == gate.AutoMergeArmed:
		step = "turn auto-merge off, and merge by hand."
	case v.Outcome == gate.ChangesRequested && p.dismissedObjection() != "":
		step = inert.Markdown(names(v.Objections)) + " approves. No person dismissed the request, so it stands."
	case v.Outcome == gate.ChangesRequested:
		step = inert.Markdown(names(v.Objections)) + " approves, or a person dismisses the request."
	default:
		step = p.whoIsNext()
	}
	if !v.Open() && v.Outcome != gate.AutoMergeArmed && v.Tainted() && f.Policy.AutoMerge == policy.AutoMergeBlock {
		step += " It will not auto-merge."
	}
	if len(v.Needs) > 1 && p.BlockedBy == 0 && v.Outcome != gate.ChangesRequested {
		needs, left := head(v.Needs, visibleNeeds)
		step += "\n" + bullets(needs, func(need gate.Need) string {
			return "For " + filesOf(need, inert.Code) + ": " + inert.Markdown(whoApproves(need, f.Ownership)) + "."
		})
		if left > 0 {
			step += fmt.Sprintf("\n- … and %d more, which `taintgate status %d` lists.", left, p.Number)
		}
	}
	return "**Next:** " + step
}

// whoIsNext says who can approve, and how. If there are several needs, a list of them follows.
func (p Pull) whoIsNext() string {
	needs, owned := p.Verdict.Needs, p.Facts.Ownership
	how := fmt.Sprintf(" Approve by review, or with the comment `/taintgate approve %s`.", p.Facts.Head)
	common, one := commonNeed(needs)
	who := inert.Markdown(whoApproves(common, owned))
	switch {
	case len(needs) == 1 && tooFew(common, owned):
		return who + "."
	case len(needs) == 1:
		return who + "." + how
	case one && !tooFew(common, owned):
		return who + ", or separate approvals as listed below." + how
	}
	return "each line below needs its approval, and one approval can serve several." + how
}

// filesOf names the first files of a need. quote makes a path safe to show.
func filesOf(need gate.Need, quote func(string) string) string {
	return some(need.Paths, 2, func(path string) string {
		if path == "" {
			return "the whole change"
		}
		return quote(inert.Clip(path, 80))
	})
}
