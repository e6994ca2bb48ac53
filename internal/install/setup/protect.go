package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/policy"
)

const rulesetName = "taintgate"

// ErrNoGate means that nothing in a repository would post the status.
var ErrNoGate = errors.New("no gate is installed")

// noWorkflow is an [ErrNoGate] that names the branch.
type noWorkflow string

func (noWorkflow) Unwrap() error { return ErrNoGate }

func (branch noWorkflow) Error() string {
	return "no workflow on " + string(branch) +
		" runs the gate yet; merge the files that init wrote, then run `taintgate init --protect`"
}

// Protection is a ruleset that requires the status.
type Protection struct {
	Branch, URL string
	// AppID is the App that the status is pinned to, or 0 for GitHub Actions.
	AppID int64
	// Created is false if the ruleset was already there.
	Created bool
}

// RulesetURL returns the page of a ruleset, inherited or not.
func RulesetURL(client *github.Client, id int64) string {
	return fmt.Sprintf("%s/rules/%d", client.WebURL(), id)
}

// Protect makes the default branch require the status, pinned to whoever posts
// it. It changes no existing ruleset, and refuses where nothing would post the
// status: the branch would be locked against the very change that mends that.
func Protect(ctx context.Context, client *github.Client, appID int64, hosted bool) (Protection, error) {
	return ProtectIf(ctx, client, appID, hosted, func(Installed, int64) error { return nil })
}

// ProtectIf is [Protect] with one more condition. Just before a ruleset would be
// created, ready is given the App that it would pin, and may refuse.
func ProtectIf(
	ctx context.Context, client *github.Client, appID int64, hosted bool, ready func(installed Installed, pin int64) error,
) (Protection, error) {
	repository, err := client.Repository(ctx)
	if err != nil {
		return Protection{}, err
	}
	p := Protection{Branch: repository.DefaultBranch}
	installed, err := ReadInstalled(ctx, client)
	if err != nil {
		return p, err
	}
	if p.AppID, err = installed.poster(p.Branch, appID, hosted); err != nil {
		return p, fmt.Errorf("no ruleset was created, as it would block every merge: %w", err)
	}
	pin := p.AppID
	if pin == 0 {
		if pin, err = client.ActionsAppID(ctx); err != nil {
			return p, err
		}
	}
	id, err := existingRuleset(ctx, client, p.Branch, pin)
	if err == nil && id == 0 {
		if err := ready(installed, pin); err != nil {
			return p, fmt.Errorf("no ruleset was created, as it might block every merge: %w", err)
		}
		var ruleset github.Ruleset
		ruleset, err = client.CreateRuleset(ctx, rulesetName, gate.Context, pin)
		id, p.Created = ruleset.ID, err == nil
	}
	p.URL = RulesetURL(client, id)
	return p, err
}

// poster returns the App that will post the status, or 0 for GitHub Actions.
func (i Installed) poster(branch string, appID int64, hosted bool) (int64, error) {
	gates := i.Gates()
	switch {
	case i.BrokenPolicy != nil:
		return 0, fmt.Errorf("on %s, %w", branch, i.BrokenPolicy)
	case i.Policy.Mode == policy.ModeReport:
		return 0, fmt.Errorf("the policy on %s only reports; merge `mode: enforce` first", branch)
	case hosted:
		return appID, nil
	case len(gates) == 0:
		return 0, noWorkflow(branch)
	}
	switch id, asApp := gates[0].App(); {
	case asApp && id == 0 && appID == 0:
		return 0, errors.New("the workflow takes its App's id from an expression; pass that id as --app-id")
	case asApp && id == 0:
		return appID, nil
	case appID != 0 && id != appID:
		return 0, fmt.Errorf("the workflow on %s does not post as App %d; run `taintgate init --app-id %[2]d` and merge that first", branch, appID)
	default:
		return id, nil
	}
}

// existingRuleset returns the ruleset that already does the job, or 0. One that
// stands in the way is an error.
func existingRuleset(ctx context.Context, client *github.Client, branch string, pin int64) (int64, error) {
	required, err := client.RulesetRequirements(ctx, branch)
	if err != nil {
		return 0, err
	}
	required = slices.DeleteFunc(required, func(r github.Requirement) bool {
		return !strings.EqualFold(r.Context, gate.Context) || r.AppID == 0
	})
	for _, r := range required {
		if r.AppID != pin {
			return 0, fmt.Errorf("a ruleset pins the status to App %d, but App %d posts it; change the source or delete the ruleset at %s, then run this again",
				r.AppID, pin, RulesetURL(client, r.Ruleset))
		}
	}
	if len(required) > 0 {
		return required[0].Ruleset, nil
	}
	rulesets, err := client.Rulesets(ctx)
	for _, ruleset := range rulesets {
		if ruleset.Name == rulesetName && ruleset.SourceType == "Repository" {
			return 0, fmt.Errorf("a ruleset named %s exists, but does not require the pinned status on %s; mend or delete it at %s, then run this again",
				rulesetName, branch, RulesetURL(client, ruleset.ID))
		}
	}
	return 0, err
}
