package gate

import (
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
func (f Facts) notAnApprover(a Account, approvers []string) string {
	names := named(approvers)
	if asksForOwners(approvers) && f.Ownership.Found {
		if len(f.Ownership.Groups) == 0 {
			return ""
		}
		for _, group := range f.Ownership.Groups {
			names = append(names, group.Owners...)
		}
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

// unowned returns the owned files that no approver speaks for. A listed
// approver speaks for every file.
func (f Facts) unowned(approvals []Review) []OwnerGroup {
	var waiting []OwnerGroup
	for _, group := range f.Ownership.Groups {
		unmet := func(approvers []string) bool {
			names := append(named(approvers), group.Owners...)
			return asksForOwners(approvers) && !slices.ContainsFunc(approvals, func(r Review) bool { found, _ := f.among(r.By, names); return found })
		}
		if slices.ContainsFunc(f.Policy.ApproverLists(), unmet) {
			waiting = append(waiting, group)
		}
	}
	return waiting
}

// Ineligible says why the account's approval cannot count whatever it covers,
// or returns "".
func (f Facts) Ineligible(accounts *provenance.Classifier, a Account) string {
	if why := NotAPerson(accounts, a); why != "" {
		return why
	}
	if !f.Access[a.Key()].Write {
		return "they have no write access"
	}
	if !f.Policy.SelfApproval {
		for _, requester := range f.Requesters {
			if strings.EqualFold(requester.Login, a.Login) {
				return "they " + requester.Role + ", and self_approval is off"
			}
		}
	}
	for _, approvers := range f.Policy.ApproverLists() {
		if why := f.notAnApprover(a, approvers); why != "" {
			return why
		}
	}
	return ""
}
