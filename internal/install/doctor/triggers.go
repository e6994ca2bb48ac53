package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/setup"
)

const (
	pullRequest = "pull_request"
	pullTarget  = "pull_request_target"
	workflowRun = "workflow_run"

	regenerate = "restore the generated workflows with `taintgate init --force`."
	upgrade    = "upgrade the workflows with `taintgate init` (with --force if you edited them), and merge that."
)

// matches applies a filter in which a later pattern, negated or not, overrules
// an earlier one.
func matches(patterns []string, name string) (matched bool) {
	for _, pattern := range patterns {
		if glob, negated := strings.CutPrefix(pattern, "!"); glob == "~ALL" || doublestar.MatchUnvalidated(glob, name) {
			matched = !negated
		}
	}
	return matched
}

// starts reports whether a workflow runs on every event of that type that
// concerns the default branch. A path filter lets some of them by.
func (e *exam) starts(w setup.Workflow, event, kind string) bool {
	trigger, listed := w.On[event]
	types := []string(trigger.Types)
	if types == nil && (event == pullRequest || event == pullTarget) {
		types = []string{"opened", "synchronize", "reopened"}
	}
	switch {
	case !listed, types != nil && !slices.Contains(types, kind), trigger.Paths != nil, trigger.PathsIgnore != nil:
		return false
	case event == pullTarget && slices.Contains(e.blocked, w.Path):
		return false
	case event == pullRequest && standsBy(w) && (!e.repository.Public || e.enterprise):
		return false
	case event == workflowRun:
		// Here a filter is on the pull request's own branch, which can be named anything.
		return trigger.Branches == nil && trigger.BranchesIgnore == nil
	}
	return (trigger.Branches == nil || matches(trigger.Branches, e.branch)) && !matches(trigger.BranchesIgnore, e.branch)
}

// chain returns the workflows that run the gate, and those whose end wakes one.
func (e *exam) chain() []setup.Workflow {
	return slices.DeleteFunc(slices.Clone(e.installed.Workflows), func(w setup.Workflow) bool {
		return !slices.ContainsFunc(e.gates, func(gate setup.GateJob) bool {
			return gate.Workflow.Path == w.Path ||
				e.starts(gate.Workflow, workflowRun, "completed") && matches(gate.Workflow.On[workflowRun].Workflows, cmp.Or(w.Name, w.Path))
		})
	})
}

func (e *exam) wakes(event, kind string) bool {
	return slices.ContainsFunc(e.chain(), func(w setup.Workflow) bool {
		return e.starts(w, event, kind) || event == pullRequest && e.starts(w, pullTarget, kind)
	})
}

func (e *exam) triggers() {
	for _, need := range []struct {
		event, kind string
		health      Health
		otherwise   string
	}{
		{pullRequest, "opened", Stuck, "a new pull request gets no status"},
		{pullRequest, "synchronize", Stuck, "a new commit gets no status"},
		{pullRequest, "edited", Unsafe, "a success outlives a change of base, which can bring in unread commits"},
		{pullRequest, "auto_merge_enabled", Warning, "auto-merge goes unnoticed until the next run"},
		{"pull_request_review", "submitted", Warning, "an approval takes effect only at the next run"},
		{"pull_request_review", "dismissed", Warning, "a success outlives a dismissed approval"},
		{"issue_comment", "created", Warning, "/taintgate comments go unanswered"},
		{"schedule", "", Warning, "nothing repairs what a lost event left wrong"},
	} {
		if e.wakes(need.event, need.kind) {
			continue
		}
		e.add(need.health, fmt.Sprintf("The gate does not run on every %s event, so %s.", strings.TrimSpace(need.event+" "+need.kind), need.otherwise), regenerate)
		if need.kind == "opened" {
			// The rest would only repeat it.
			return
		}
	}
}

// eventPolicies finds the events that GitHub will not let start our workflows.
func (e *exam) eventPolicies(ctx context.Context) {
	policies, err := e.client.EventPolicies(ctx)
	// GitHub Enterprise Server blocks pull_request_target only if a policy says so.
	blockedByDefault := e.repository.Public && !e.enterprise
	for _, w := range e.chain() {
		if err != nil {
			// Not every server has policies, so only the likely block is worth a line.
			if w.Has(pullTarget) && blockedByDefault {
				e.unknown(minor, fmt.Errorf("%w; a public repository may block %s", err, pullTarget))
			}
			continue
		}
		covering := slices.DeleteFunc(slices.Clone(policies), func(p github.EventPolicy) bool {
			return len(p.Include) > 0 && !matches(p.Include, w.Path) || matches(p.Exclude, w.Path)
		})
		for _, event := range slices.Sorted(maps.Keys(w.On)) {
			i := slices.IndexFunc(covering, func(p github.EventPolicy) bool { return !slices.Contains(p.Allowed, event) })
			switch {
			case event == pullTarget && (i >= 0 || len(covering) == 0 && blockedByDefault):
				e.blocked = append(e.blocked, w.Path)
				e.add(Warning, fmt.Sprintf("No Actions policy lets %s start %s, so GitHub may fail each such run.", pullTarget, w.Path),
					"leave that event out with `taintgate init --public`.")
			case i >= 0 && w.OnlySweeps():
				e.add(Warning, fmt.Sprintf("The Actions policy %q keeps %s from starting the sweep in %s.",
					covering[i].Name, event, w.Path), "add the event to that policy.")
			case i >= 0:
				e.add(Stuck, fmt.Sprintf("The Actions policy %q keeps %s from starting %s.", covering[i].Name, event, w.Path), "add the event to that policy.")
			}
		}
	}
}

func (e *exam) mergeQueue(ctx context.Context) {
	e.topic = "merge queue"
	switch queued, err := e.client.HasMergeQueue(ctx, e.branch); {
	case err != nil:
		e.unknown(minor, err)
	case !queued:
		e.ok("%s has no merge queue.", e.branch)
	case e.wakes("merge_group", "checks_requested"):
		e.ok("The gate runs on each of the queue's groups.")
	case e.unread != nil || len(e.gates) == 0 && e.ownApp != 0:
		e.add(Unknown, e.branch+" has a merge queue, and no workflow shows that the gate covers it.", "check that the App receives merge_group events.")
	default:
		e.add(Stuck, e.branch+" has a merge queue, but the gate does not run on merge_group, so every group would time out.", regenerate)
	}
}
