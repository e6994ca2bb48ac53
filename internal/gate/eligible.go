package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/provenance"
)

const codeownersEntry = "codeowners"

// NotAPerson says why an account is no person, or returns "" if it may be one.
func NotAPerson(accounts *provenance.Classifier, a Account) string {
	if a.Login == "" {
		return "the account was deleted"
	}
	switch origin := accounts.Account(a.Login).Origin; {
	case origin == provenance.OriginAgent:
		return "the account belongs to an agent"
	case origin == provenance.OriginBot, a.Bot, strings.HasSuffix(a.Key(), "[bot]"):
		return "the account belongs to a bot"
	}
	return ""
}

// UsesCodeowners reports whether the verdict depends on [Facts.Ownership].
func UsesCodeowners(p policy.Policy) bool {
	return slices.ContainsFunc(p.ApproverLists(), asksForOwners)
}

func asksForOwners(approvers []string) bool { return slices.Contains(approvers, codeownersEntry) }

// Teams lists the teams whose membership the verdict may depend on, as keys of
// [Access.Teams].
func (f Facts) Teams() []string {
	names := slices.Concat(f.Policy.ApproverLists()...)
	for _, group := range f.Ownership.Groups {
		names = append(names, group.Owners...)
	}
	var teams []string
	for _, name := range names {
		if key := nameKey(name); strings.Contains(key, "/") && !slices.Contains(teams, key) {
			teams = append(teams, key)
		}
	}
	return teams
}

// named returns the logins and teams in a list of approvers.
func named(approvers []string) []string {
	return slices.DeleteFunc(slices.Clone(approvers), func(name string) bool { return name == codeownersEntry })
}

func nameKey(name string) string { return strings.ToLower(strings.TrimPrefix(name, "@")) }

// among reports whether the account is one of the logins or in one of the
// teams. If not, doubt names an entry that could not be checked.
func (f Facts) among(a Account, names []string) (found bool, doubt string) {
	for _, name := range names {
		switch key := nameKey(name); {
		case strings.Contains(key, "/"):
			switch f.Access[a.Key()].Teams[key] {
			case Member:
				return true, ""
			case MembershipUnknown:
				doubt = fmt.Sprintf("the gate's token cannot read the team %s; use an App that may read members", key)
			}
		case strings.HasPrefix(key, "("):
			doubt = "the owner is " + name
		case strings.Contains(key, "@"):
			doubt = fmt.Sprintf("CODEOWNERS names %s by e-mail, which the gate cannot match to an account", key)
		case key == a.Key():
			return true, ""
		}
	}
	return false, doubt
}

// notAnApprover says why a list of approvers leaves the account out, or
// returns "". As on GitHub, files without an owner are anyone's to approve.
func (f Facts) notAnApprover(a Account, approvers, owners []string) string {
	names := named(approvers)
	if asksForOwners(approvers) && f.Ownership.Found {
		if len(owners) == 0 {
			return ""
		}
		names = append(names, owners...)
	}
	found, doubt := f.among(a, names)
	switch {
	case found:
		return ""
	case doubt != "":
		return doubt
	case !asksForOwners(approvers):
		return "the policy does not list them under approvers"
	case !f.Ownership.Found:
		return "the policy asks for code owners, and the default branch has no CODEOWNERS file"
	default:
		return "they own none of the changed files"
	}
}

// absentOwners returns the owners of a duty's files if none of them is among the
// readers. An approver whom the policy lists by name speaks for every file.
func (f Facts) absentOwners(d duty, readers []Account) []string {
	for _, approvers := range d.Approvers {
		for _, owners := range d.owners {
			speaks := func(reader Account) bool {
				found, _ := f.among(reader, append(named(approvers), owners...))
				return found
			}
			if asksForOwners(approvers) && !slices.ContainsFunc(readers, speaks) {
				return owners
			}
		}
	}
	return nil
}

// barred says why a person with write access is no reader for a duty, or returns "".
func (f Facts) barred(d duty, a Account) string {
	if requester, found := d.piece.requester(a.Login); found && !d.SelfApproval {
		if f.Policy.SelfApproval || len(f.Policy.Review) > 0 {
			return "they " + string(requester.Role) + ", and self_approval does not cover " + cmp.Or(d.paths[0], "it")
		}
		return "they " + string(requester.Role) + ", and self_approval is off"
	}
	for _, approvers := range d.Approvers {
		if why := f.notAnApprover(a, approvers, d.coOwners); why != "" {
			return why
		}
	}
	return ""
}
