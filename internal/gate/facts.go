// Package gate turns the facts about a pull request into a verdict. It does no
// I/O and reads no clock, and the zero value of a fact never opens the gate.
package gate

import (
	"strings"
	"time"

	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/rules"
)

// Facts is everything that a verdict depends on.
type Facts struct {
	Policy policy.Policy
	// Head is the commit being judged, in hexadecimal.
	Head   string
	Taints []Taint
	// Gaps name evidence that does not exist or could not be scanned. Each one
	// could hide an agent or a finding, so a person has to read the change.
	Gaps []string
	// Worst is the highest severity among the findings, or 0.
	Worst rules.Severity

	Requesters []Requester
	// Reviews holds reviews and approval comments, in any order.
	Reviews []Review
	// Access is keyed by [Account.Key].
	Access    map[string]Access
	Ownership Ownership
	// AutoMerge is nil unless auto-merge is armed.
	AutoMerge *AutoMerge
}

// Account is a GitHub account. A deleted one has no login.
type Account struct {
	Login string
	// Bot is set for an app's account.
	Bot bool
}

// Key identifies the account. Logins ignore case.
func (a Account) Key() string { return strings.ToLower(a.Login) }

// Name is what to call the account in a sentence.
func (a Account) Name() string {
	if a.Login == "" {
		return "a deleted account"
	}
	return a.Login
}

// Requester is someone who asked for the change, and so is no second reader.
type Requester struct {
	Login string
	// Role completes a sentence about them, such as "opened this pull request".
	Role string
}

// Access is what one account may do in the repository.
type Access struct {
	Write bool
	// Teams is keyed by lower-case "org/slug".
	Teams map[string]Membership
}

// Membership says whether an account is in a team.
type Membership int

// The answers to a membership question.
const (
	// MembershipUnknown means that the token may not read the team.
	MembershipUnknown Membership = iota
	Member
	NotMember
)

// Ownership is what CODEOWNERS says of the changed files.
type Ownership struct {
	// Found is set if the default branch has a CODEOWNERS file.
	Found bool
	// Groups leaves out the files that have no owner.
	Groups []OwnerGroup
}

// OwnerGroup is the changed files that share one set of owners.
type OwnerGroup struct {
	// Owners are logins, "org/team" names and e-mail addresses.
	Owners []string
	Paths  []string
}

// AutoMerge is an armed auto-merge.
type AutoMerge struct {
	By Account
	At time.Time
	// Queue is set if the base branch merges through a queue, where arming is
	// the only way to merge at all.
	Queue bool
}
