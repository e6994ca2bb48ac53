package doctor

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/install/setup"
)

func (e *exam) workflows(ctx context.Context) {
	e.topic = "workflows"
	if e.unread != nil {
		e.unknown(vital, e.unread)
		return
	}
	for _, file := range e.installed.Unreadable {
		e.add(Unknown, file+" could not be parsed, so it was not checked.", "check it with actionlint.")
	}
	e.impostors()
	switch {
	case len(e.gates) == 0 && e.ownApp != 0:
		e.okIfQuiet("None runs the gate, so App %d must be running `taintgate serve`.", e.ownApp)
		return
	case len(e.gates) == 0:
		e.add(Stuck, "No workflow on "+e.branch+" runs the gate.", "run `taintgate init`, and merge the files that it writes.")
		return
	}
	e.enabled(ctx)
	e.server(ctx)
	e.eventPolicies(ctx)
	e.triggers()
	e.schedule()
	e.repeats()
	for _, gate := range e.gates {
		e.isolation(gate)
		e.permissions(gate)
		e.reliability(gate)
		e.agreement(gate)
	}
	e.okIfQuiet("%s runs the gate from %s on every event that matters.", e.gates[0].Workflow.Path, e.branch)
}

// impostors finds jobs whose own check has the status's name.
func (e *exam) impostors() {
	for _, w := range e.installed.Workflows {
		for _, id := range w.JobIDs() {
			if !strings.EqualFold(strings.TrimSpace(cmp.Or(w.Jobs[id].Name, id)), gate.Context) {
				continue
			}
			health := Unsafe
			if e.ownApp != 0 {
				health = Warning
			}
			e.add(health, fmt.Sprintf("The job %s in %s has the status's name. Unless the status is pinned to your own App, that job can pass in its place.", id, w.Path),
				"give the job another name.")
		}
	}
}

func (e *exam) enabled(ctx context.Context) {
	if on, err := e.client.ActionsEnabled(ctx); err != nil {
		e.unknown(minor, err)
	} else if !on {
		e.add(Stuck, "Actions is turned off in this repository.", "turn it on at "+e.settings("actions"))
		return
	}
	for _, w := range e.chain() {
		state, err := e.client.WorkflowState(ctx, path.Base(w.Path))
		mend := "enable it at " + e.client.WebURL() + "/actions/workflows/" + path.Base(w.Path)
		switch {
		case err != nil:
			e.unknown(minor, err)
		case state == "active":
		case w.OnlySweeps():
			e.add(Warning, fmt.Sprintf("%s does not run: its state is %s. The gate still works, but nothing repairs "+
				"what a lost event left wrong, and merges may go unrecorded.", w.Path, state), mend)
		default:
			e.add(Stuck, fmt.Sprintf("%s does not run: its state is %s.", w.Path, state), mend)
		}
	}
}

// isolation checks that a pull request cannot choose what the gate's job runs.
func (e *exam) isolation(gate setup.GateJob) {
	file := gate.Workflow.Path
	for _, event := range []string{pullRequest, "pull_request_review", "pull_request_review_comment", "merge_group"} {
		if _, listed := gate.Workflow.On[event]; listed {
			e.add(Unsafe, fmt.Sprintf("%s runs the gate on %s, which uses the pull request's own copy of that file.", file, event), regenerate)
			break
		}
	}
	for _, id := range gate.Workflow.JobIDs() {
		job := gate.Workflow.Jobs[id]
		trusted := id == gate.ID || job.Environment != "" && job.Environment == gate.Job.Environment ||
			permissionsOf(gate.Workflow, job).Level("statuses") == "write"
		if trusted && slices.ContainsFunc(job.Steps, bringsInPull) {
			e.add(Unsafe, fmt.Sprintf("The job %s in %s brings in code that a pull request can choose, beside the gate's credentials.", id, file),
				"remove that step; the gate needs no checkout.")
		}
	}
	for _, step := range append(slices.Clone(gate.Job.Steps), setup.Step{Uses: gate.Job.Uses}) {
		if _, ref, _ := strings.Cut(step.Uses, "@"); step.Uses != "" && !strings.HasPrefix(step.Uses, "./") && !setup.IsCommit(ref) && !strings.HasPrefix(ref, "sha256:") {
			e.add(Warning, fmt.Sprintf("%s uses %s, which can be moved to other code.", file, step.Uses), "pin it to a whole commit hash.")
		}
	}
	if gate.Job.Uses != "" && !strings.HasPrefix(gate.Job.Uses, "./") {
		e.keep(Check{Topic: e.topic, Health: Unknown, Vital: true,
			Summary: fmt.Sprintf("%s leaves the gate to %s, which doctor does not read.", file, gate.Job.Uses), Mend: "compare that file with what `taintgate init` writes."})
	}
}

func bringsInPull(step setup.Step) bool {
	uses := strings.ToLower(step.Uses)
	if strings.HasPrefix(uses, "actions/checkout@") {
		chosen := strings.ReplaceAll(step.With["ref"]+step.With["repository"]+step.With["*"], " ", "")
		chosen = strings.NewReplacer("${{github.event.repository.default_branch}}", "", "${{github.repository}}", "", "${{github.sha}}", "").Replace(chosen)
		return strings.Contains(chosen, "${{") || strings.Contains(chosen, "pull/")
	}
	return strings.Contains(uses, "download-artifact") || slices.ContainsFunc(
		[]string{"pr checkout", "run download", "git checkout", "git switch", "git merge", "git pull", "refs/pull/", "git apply"},
		func(command string) bool { return strings.Contains(step.Run, command) })
}

// usesOtherToken reports whether the job is handed a token that is not the workflow's.
func usesOtherToken(gate setup.GateJob) bool {
	token := strings.ToLower(gate.Input("token"))
	return token != "" && !strings.Contains(token, "github.token") && !strings.Contains(token, "secrets.github_token")
}

func permissionsOf(w setup.Workflow, job setup.Job) setup.Permissions {
	if job.Permissions == nil {
		return w.Permissions
	}
	return job.Permissions
}

func (e *exam) permissions(gate setup.GateJob) {
	if _, asApp := gate.App(); asApp || usesOtherToken(gate) {
		return
	}
	granted, where := permissionsOf(gate.Workflow, gate.Job), fmt.Sprintf("The job %s in %s", gate.ID, gate.Workflow.Path)
	const mend = "give it exactly contents: read, pull-requests: write and statuses: write."
	switch {
	case granted == nil:
		e.add(Warning, where+" sets no permissions, so its token has either too few or far too many.", mend)
	case granted["*"] == "write":
		e.add(Warning, where+" has every permission.", mend)
	case granted.Level("statuses") != "write":
		e.add(Stuck, where+" may not post a status.", mend)
	case !e.repository.Public && (granted.Level("contents") == "none" || granted.Level("pull-requests") == "none"):
		e.add(Stuck, where+" may not read the change that it must judge.", mend)
	case granted.Level("pull-requests") != "write":
		e.add(Warning, where+" may not comment, so reviewers will not see the findings.", mend)
	}
}

// reliability finds what can drop a run that would have taken back a success.
func (e *exam) reliability(gate setup.GateJob) {
	where := fmt.Sprintf("The job %s in %s", gate.ID, gate.Workflow.Path)
	if slices.ContainsFunc([]string{gate.Job.Concurrency.Cancel, gate.Workflow.Concurrency.Cancel}, func(c string) bool { return c != "" && c != "false" }) {
		e.add(Warning, where+" can be cancelled midway by a later run.", "remove cancel-in-progress.")
	}
	replaces := func(c setup.Concurrency) bool {
		return c.Group != "" && c.Queue != "max" && !strings.Contains(c.Group, "github.run_id")
	}
	if gate.Workflow.Has(pullTarget) && (replaces(gate.Job.Concurrency) || replaces(gate.Workflow.Concurrency)) {
		e.add(Warning, where+" can be replaced while it waits. That leaves a cancelled check on the pull request, "+
			"and loses what only its event knew, such as who pushed.", upgrade)
	}
	if gate.Step.If != "" || gate.Job.Needs != nil || gate.Job.If != "" && !generatedCondition(gate.Job.If) {
		e.add(Unknown, where+" has a condition of its own, which doctor cannot evaluate. A skipped run leaves the last status standing.", regenerate)
	}
}
