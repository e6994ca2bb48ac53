package fakegithub

import (
	"slices"
	"strings"
)

// requiredChecks are the statuses that the pull request's merge waits for.
func (p *Pull) requiredChecks() []Check {
	admin := p.repo.admin
	if p.base != DefaultBranch || admin.FreePlan && !admin.Public {
		return nil
	}
	var checks []Check
	for _, set := range admin.Rulesets {
		if set.enforcement() == "active" {
			checks = append(checks, set.Checks...)
		}
	}
	if admin.Classic != nil {
		checks = append(checks, admin.Classic.Checks...)
	}
	return checks
}

// counts reports whether a status has the check's name and source.
func (c Check) counts(s Status) bool {
	source := map[string]int64{"github-actions[bot]": ActionsAppID, AppLogin: AppID}[s.By]
	return strings.EqualFold(c.Context, s.Context) && (c.AppID == 0 || c.AppID == source)
}

// isRequired answers the field of that name on a status.
func (r *Repo) isRequired(s Status) resolver {
	return func(args object) (any, error) {
		pull := r.pull(args.integer("pullRequestNumber"))
		if pull == nil {
			return nil, errNoSuchPull
		}
		return slices.ContainsFunc(pull.requiredChecks(), func(c Check) bool { return c.counts(s) }), nil
	}
}

// mergeState is UNKNOWN at the first asking for each head, since GitHub works it
// out only on demand.
func (p *Pull) mergeState(object) (any, error) {
	if p.mergeStateOf != p.head {
		p.mergeStateOf = p.head
		return "UNKNOWN", nil
	}
	if p.repo.settings.MergeState != "" {
		return p.repo.settings.MergeState, nil
	}
	latest := map[string]Status{}
	for _, status := range p.repo.statuses[p.head] {
		latest[strings.ToLower(status.Context)] = status
	}
	for _, check := range p.requiredChecks() {
		if status := latest[strings.ToLower(check.Context)]; status.State != "success" || !check.counts(status) {
			return "BLOCKED", nil
		}
	}
	for _, status := range latest {
		if status.State != "success" {
			return "UNSTABLE", nil
		}
	}
	return "CLEAN", nil
}

// adminMayMerge takes the viewer for an administrator.
func (r *Repo) adminMayMerge() bool { return r.admin.Classic != nil && !r.admin.Classic.EnforceAdmins }
