package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	case len(v.Needs) == 1:
		step = fmt.Sprintf("%s. Approve by review, or with the comment `/taintgate approve %s`.", inert.Markdown(whoApproves(v.Needs[0])), f.Head)
	default:
		step = fmt.Sprintf("approve by review, or with the comment `/taintgate approve %s`.", f.Head)
	}
	if !v.Open() && v.Outcome != gate.AutoMergeArmed && v.Tainted() && f.Policy.AutoMerge == policy.AutoMergeBlock {
		step += " It will not auto-merge."
	}
	if len(v.Needs) > 1 && p.BlockedBy == 0 && v.Outcome != gate.ChangesRequested {
		needs, left := head(v.Needs, visibleNeeds)
		step += "\n" + bullets(needs, func(need gate.Need) string {
			return "For " + filesOf(need, inert.Code) + ": " + inert.Markdown(whoApproves(need)) + "."
		})
		if left > 0 {
			step += fmt.Sprintf("\n- … and %d more, which `taintgate status %d` lists.", left, p.Number)
		}
	}
	return "**Next:** " + step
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

// whoApproves says, unescaped, how many approvals a need takes, and from whom.
func whoApproves(need gate.Need) string {
	barred := slices.Concat(need.Requesters, need.Readers)
	isBarred := func(name string) bool {
		return slices.ContainsFunc(barred, func(login string) bool { return strings.EqualFold(login, name) })
	}
	lists := need.Approvers
	if need.Missing == 0 {
		lists = [][]string{{"codeowners"}}
	}
	var groups []string
	byName := len(lists) > 0
	for _, list := range lists {
		if i := slices.Index(list, "codeowners"); i >= 0 && len(need.Owners) > 0 && need.Missing <= 1 {
			list = slices.Replace(slices.Clone(list), i, i+1, need.Owners...)
		}
		list = slices.DeleteFunc(slices.Clone(list), isBarred)
		if len(list) == 0 {
			return "nobody is left who may approve, since all the approvers asked for the work or have approved; the policy needs another"
		}
		byName = byName && !slices.ContainsFunc(list, func(name string) bool { return name == "codeowners" || strings.Contains(name, "/") })
		groups = append(groups, strings.Replace(alternatives(list), "codeowners", "a code owner", 1))
	}
	who := cmp.Or(strings.Join(groups, ", who must also be "), "anyone with write access")
	if need.Missing > 1 && len(groups) == 0 {
		who = "people with write access"
	}
	if len(barred) > 0 && !byName {
		who += " other than " + alternatives(barred)
	}
	if need.SelfApproval {
		who += ", including whoever asked for it"
	}
	return counted(max(need.Missing, 1), "approval") + " from " + who
}

// alternatives joins names as "a, b or c".
func alternatives(names []string) string {
	shown, left := head(slices.Clone(names), 8)
	if left > 0 {
		shown = append(shown, fmt.Sprintf("%d others", left))
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " or " + shown[last]
	}
	return strings.Join(shown, "")
}
