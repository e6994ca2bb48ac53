package drill

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/doctor"
)

// checkBlock asks GitHub whether the failed status stops the merge. Being blocked
// is not enough, since a missing review or another check blocks a merge too.
func (d *drill) checkBlock(ctx context.Context) (bool, error) {
	d.Progress("asking GitHub whether the merge is blocked")
	limit := min(d.Wait, catchUp)
	settled, err := poll(ctx, limit, func() (done bool, err error) {
		d.box, err = d.client.MergeBox(ctx, d.pull.Number, d.marked.ID.String(), gate.Context)
		return d.box.State != "UNKNOWN" && d.box.Status.State != "", err
	})
	state := d.box.State
	switch {
	case err != nil:
	case !settled:
		d.add(doctor.Unknown,
			fmt.Sprintf("In %s GitHub did not work out whether the pull request could merge.", limit), "run the drill again.")
	case !d.box.Required:
		d.explainNotRequired(ctx)
	case slices.Contains([]string{"CLEAN", "UNSTABLE", "HAS_HOOKS"}, state):
		d.add(doctor.Unsafe,
			fmt.Sprintf("The status is required and has failed, yet GitHub would let this account merge (%s).", state),
			"run `taintgate doctor` to see who may bypass the rule.")
	case state != "BLOCKED":
		d.add(doctor.Unknown,
			fmt.Sprintf("The status is required, but GitHub reports the merge as %s, which hides whether it is blocked.", state),
			"run the drill again while nothing merges into "+d.repository.DefaultBranch+".")
	case d.mayBypass(ctx):
		d.add(doctor.Unsafe,
			"GitHub reports the merge as blocked, but this account may bypass the block, and so may an agent with its token.",
			"run `taintgate doctor` to see which rule allows that.")
	default:
		d.ok("GitHub reports the merge as blocked, and the status %q as required.", gate.Context)
	}
	return true, err
}

// rules returns the rules that require the status, as far as the token may read
// them. They only add to what GitHub says of the pull request itself.
func (d *drill) rules(ctx context.Context) []github.Requirement {
	byRuleset, _ := d.client.RulesetRequirements(ctx, d.repository.DefaultBranch)
	classic, _ := d.client.ClassicRequirements(ctx, d.repository.DefaultBranch)
	return slices.DeleteFunc(slices.Concat(byRuleset, classic), func(r github.Requirement) bool {
		return !strings.EqualFold(r.Context, gate.Context)
	})
}

// mayBypass reports whether the token's account is known to be free of every rule.
func (d *drill) mayBypass(ctx context.Context) bool {
	free := d.box.MayBypass
	for _, rule := range d.rules(ctx) {
		if rule.Ruleset == 0 {
			if !rule.AdminsExempt {
				return false
			}
			continue
		}
		// A ruleset that cannot be read says nothing either way.
		ruleset, _ := d.client.Ruleset(ctx, rule.Ruleset)
		if ruleset.CallerBypass == "never" {
			return false
		}
		free = free || ruleset.CallerBypass != ""
	}
	return free
}

// explainNotRequired tells a missing rule from one that wants another account's status.
func (d *drill) explainNotRequired(ctx context.Context) {
	branch := d.repository.DefaultBranch
	pinned := func(r github.Requirement) bool { return r.AppID != 0 }
	rules := d.rules(ctx)
	if i := slices.IndexFunc(rules, pinned); i >= 0 && d.box.State == "BLOCKED" {
		d.add(doctor.Stuck,
			fmt.Sprintf("%s waits for the status %q from App %d, and GitHub does not count the one that %s posted.",
				branch, gate.Context, rules[i].AppID, d.held.By.Name()),
			"make the gate's account the status's source at "+d.client.WebURL()+"/settings/rules")
		return
	}
	effect := fmt.Sprintf("GitHub reports the merge as %s, so a red status stops nothing.", d.box.State)
	if d.box.State == "BLOCKED" {
		effect = "Only some other rule blocks this merge."
	}
	d.add(doctor.Unsafe,
		fmt.Sprintf("The status %q is not required on %s. %s", gate.Context, branch, effect), "run `taintgate init --protect`.")
}
