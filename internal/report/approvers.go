package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
)

// codeowners is the entry that stands for code owners in a list of approvers.
const codeowners = "codeowners"

// commonNeed returns who could meet all the needs at once. found is false if they
// differ in more than who is left out.
func commonNeed(needs []gate.Need) (common gate.Need, found bool) {
	common = gate.Need{Missing: needs[0].Missing, Approvers: needs[0].Approvers, Owners: needs[0].Owners, SelfApproval: true}
	for _, need := range needs {
		sameLists := slices.EqualFunc(need.Approvers, common.Approvers, slices.Equal)
		if need.Missing != common.Missing || !sameLists || !slices.Equal(need.Owners, common.Owners) {
			return gate.Need{}, false
		}
		common.SelfApproval = common.SelfApproval && need.SelfApproval
		for _, login := range barredFrom(need) {
			if !holdsName(common.Requesters, login) {
				common.Requesters = append(common.Requesters, login)
			}
		}
	}
	return common, true
}

// barredFrom lists the people who can add no approval to a need.
func barredFrom(need gate.Need) []string { return slices.Concat(need.Requesters, need.Readers) }

func holdsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool {
		return strings.EqualFold(strings.TrimPrefix(other, "@"), strings.TrimPrefix(name, "@"))
	})
}

// onlyLogins reports whether a list of approvers names everyone on it.
func onlyLogins(list []string) bool {
	return !slices.ContainsFunc(list, func(name string) bool { return name == codeowners || strings.Contains(name, "/") })
}

// candidates returns the lists that a need's next approver must be on, without the
// barred. The lists that hold only logins become one.
func candidates(need gate.Need, owned gate.Ownership) [][]string {
	hasOwners := len(need.Owners) > 0 || len(owned.Groups) > 0
	var lists [][]string
	for _, list := range need.Approvers {
		list = slices.Clone(list)
		switch i := slices.Index(list, codeowners); {
		case i < 0:
		case len(need.Owners) > 0 && need.Missing <= 1:
			others := slices.DeleteFunc(slices.Clone(need.Owners), func(owner string) bool { return holdsName(list, owner) })
			list = slices.Replace(list, i, i+1, others...)
		case owned.Found && !hasOwners:
			// Files without an owner are anyone's to approve.
			continue
		}
		list = slices.DeleteFunc(list, func(name string) bool { return holdsName(barredFrom(need), name) })
		if i := slices.IndexFunc(lists, onlyLogins); i >= 0 && onlyLogins(list) {
			lists[i] = slices.DeleteFunc(lists[i], func(name string) bool { return !holdsName(list, name) })
		} else {
			lists = append(lists, list)
		}
	}
	return lists
}

// tooFew reports whether the policy leaves too few people to meet a need.
func tooFew(need gate.Need, owned gate.Ownership) bool {
	return slices.ContainsFunc(candidates(need, owned), func(list []string) bool {
		return onlyLogins(list) && len(list) < max(need.Missing, 1)
	})
}

// whoApproves says, unescaped, how many approvals a need takes, and from whom.
func whoApproves(need gate.Need, owned gate.Ownership) string {
	count, lists := counted(max(need.Missing, 1), "approval"), candidates(need, owned)
	if tooFew(need, owned) {
		return count + ", but the policy names too few people who have neither asked for the work nor approved it; add an approver"
	}
	groups := make([]string, len(lists))
	for i, list := range lists {
		groups[i] = alternatives(each(list, approverName))
	}
	anyone := "anyone with write access"
	if need.Missing > 1 {
		anyone = "people with write access"
	}
	who := cmp.Or(strings.Join(groups, ", who must also be "), anyone)
	if barred := barredFrom(need); len(barred) > 0 && !slices.ContainsFunc(lists, onlyLogins) {
		who += " other than " + alternatives(barred)
	}
	if need.Missing > 1 && len(need.Owners) > 0 {
		who += ", one of them " + alternatives(each(ownersLeft(need), approverName))
	}
	if need.SelfApproval && len(lists) == 0 {
		who += ", including whoever asked for it"
	}
	return count + " from " + who
}

// ownersLeft returns a need's code owners without the barred, unless that leaves none.
func ownersLeft(need gate.Need) []string {
	left := slices.DeleteFunc(slices.Clone(need.Owners), func(owner string) bool { return holdsName(barredFrom(need), owner) })
	if len(left) == 0 {
		return []string{"another code owner"}
	}
	return left
}

func approverName(entry string) string {
	switch {
	case entry == codeowners:
		return "a code owner of any changed file"
	case strings.Contains(entry, "/") && !strings.HasPrefix(entry, "("):
		return "a member of " + strings.TrimPrefix(entry, "@")
	}
	return strings.TrimPrefix(entry, "@")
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
