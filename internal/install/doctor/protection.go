package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/setup"
)

// requirement is one rule that requires the status. Every one must be met, so
// the gate is as strong as the best of them, and any can leave it stuck.
type requirement struct {
	github.Requirement
	name, url string
	// bypassers are those whom it is known not to bind.
	bypassers []string
	// hidden is why there may be more, if there may.
	hidden error
}

func (e *exam) protection(ctx context.Context) {
	e.topic = "required status"
	byRuleset, rulesetErr := e.client.RulesetRequirements(ctx, e.branch)
	classic, classicErr := e.client.ClassicRequirements(ctx, e.branch)
	unseen := errors.Join(rulesetErr, classicErr)
	var required []requirement
	var names []string
	for _, r := range slices.Concat(byRuleset, classic) {
		if strings.EqualFold(r.Context, gate.Context) {
			required = append(required, e.describe(ctx, r))
			names = append(names, required[len(required)-1].name)
		}
	}
	switch {
	case len(required) > 0:
		e.ok("%s waits for the status %q, by %s.", e.branch, gate.Context, strings.Join(slices.Compact(names), " and "))
		pinned := slices.DeleteFunc(slices.Clone(required), func(r requirement) bool { return r.AppID == 0 })
		e.pin(ctx, pinned, required[0].url)
		// Whoever bypasses the pinned rules can post the status that meets the rest.
		if len(pinned) > 0 {
			required = pinned
		}
		e.bypass(required)
	case errors.Is(unseen, github.ErrNeedsPlan):
		e.add(Unsafe, github.ErrNeedsPlan.Error()+", so a red status stops no merge.", "make the repository public, or move to a paid plan.")
	case unseen != nil:
		e.unknown(vital, fmt.Errorf("%w, and nothing that it can read requires the status", unseen))
	default:
		e.add(Unsafe, fmt.Sprintf("Nothing makes %s wait for the status %q, so a red one stops no merge.%s", e.branch, gate.Context, e.nearMiss(ctx)),
			"run `taintgate init --protect`.")
	}
}

// nearMiss names a ruleset that its author may believe to be in force.
func (e *exam) nearMiss(ctx context.Context) string {
	// This is only a hint, so a list that cannot be read gives none.
	rulesets, _ := e.client.Rulesets(ctx)
	for _, ruleset := range rulesets {
		if ruleset.Enforcement != "active" && strings.Contains(strings.ToLower(ruleset.Name), gate.Context) {
			return fmt.Sprintf(" The ruleset %q is not active.", ruleset.Name)
		}
	}
	return ""
}

func (e *exam) describe(ctx context.Context, r github.Requirement) requirement {
	if r.Ruleset == 0 {
		classic := requirement{Requirement: r, name: "classic branch protection", url: e.settings("branches")}
		if r.AdminsExempt {
			classic.bypassers = []string{"administrators"}
		}
		return classic
	}
	ruleset, err := e.client.Ruleset(ctx, r.Ruleset)
	described := requirement{Requirement: r, name: fmt.Sprintf("ruleset %d", r.Ruleset), url: setup.RulesetURL(e.client, r.Ruleset), hidden: err}
	if err != nil {
		return described
	}
	described.name = fmt.Sprintf("the ruleset %q", ruleset.Name)
	for _, actor := range ruleset.Bypass {
		described.bypassers = append(described.bypassers, actorName(actor))
	}
	if ruleset.Bypass == nil {
		described.hidden = fmt.Errorf("the bypass list of %s: %w", described.name, github.ErrHidden)
		if ruleset.CallerBypass != "" && ruleset.CallerBypass != "never" {
			described.bypassers = []string{"this token's account"}
		}
	}
	return described
}

func actorName(actor github.BypassActor) string {
	switch actor.Type {
	case "OrganizationAdmin":
		return "the organisation's administrators"
	case "DeployKey":
		return "deploy keys"
	case "RepositoryRole":
		return fmt.Sprintf("everyone with repository role %d", actor.ID)
	case "Integration":
		return fmt.Sprintf("App %d", actor.ID)
	}
	return fmt.Sprintf("%s %d", strings.ToLower(actor.Type), actor.ID)
}

func (e *exam) pin(ctx context.Context, pinned []requirement, page string) {
	e.topic = "pinned source"
	if len(pinned) == 0 {
		e.add(Unsafe, "The status counts whoever posts it, so any token with write access can post a success.",
			"choose the gate's App, or GitHub Actions, as the status's source at "+page)
		return
	}
	actions, err := e.client.ActionsAppID(ctx)
	if err != nil {
		e.unknown(vital, err)
		return
	}
	for _, r := range pinned {
		if r.AppID != actions {
			e.ownApp = r.AppID
		}
		if !e.postsAs(r.AppID, actions) {
			e.add(Stuck, fmt.Sprintf("By %s the status must come from %s, which the workflow does not post as.", r.name, source(r.AppID, actions)),
				"change the source at "+r.url+" or the workflow's App with `taintgate init --app-id`.")
			return
		}
		if r.AppID != pinned[0].AppID {
			e.add(Stuck, fmt.Sprintf("The status must come from both %s and %s.", source(pinned[0].AppID, actions), source(r.AppID, actions)), "change the source at "+r.url)
			return
		}
	}
	if e.ownApp != 0 {
		e.ok("Only App %d can post it.", e.ownApp)
		return
	}
	e.add(Warning, "Any workflow can post it, since all share one identity. That stops accidents, but not an agent that can push a workflow file.",
		"post as an App of your own, with `taintgate init --app-id ID`.")
}

func source(app, actions int64) string {
	if app == actions {
		return "GitHub Actions"
	}
	return fmt.Sprint("App ", app)
}

// postsAs reports whether the workflows may post as an App. Where there is none,
// or its identity is hidden in an expression or another file, it may.
func (e *exam) postsAs(app, actions int64) bool {
	return len(e.gates) == 0 || slices.ContainsFunc(e.gates, func(gate setup.GateJob) bool {
		id, asApp := gate.App()
		switch {
		case gate.Job.Uses != "" || !asApp && usesOtherToken(gate):
			return true
		case asApp:
			return app != actions && cmp.Or(id, app) == app
		}
		return app == actions
	})
}

func (e *exam) bypass(required []requirement) {
	e.topic = "bypass"
	var hidden error
	for _, r := range required {
		if len(r.bypassers) == 0 && r.hidden == nil {
			e.ok("Nobody may bypass %s.", r.name)
			return
		}
		if len(r.bypassers) == 0 {
			hidden = r.hidden
		}
	}
	if hidden != nil {
		e.unknown(vital, hidden)
		return
	}
	for _, r := range required {
		mend := "empty the bypass list at "
		if r.Ruleset == 0 {
			mend = "turn on \"Do not allow bypassing the above settings\" at "
		}
		e.add(Unsafe, fmt.Sprintf("These may bypass %s, and so may an agent with their token: %s.", r.name, strings.Join(r.bypassers, ", ")), mend+r.url)
	}
}
