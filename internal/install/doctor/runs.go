package doctor

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/setup"
)

// server checks what GitHub Enterprise Server lacks: hosted runners and attestations.
func (e *exam) server(ctx context.Context) {
	var err error
	if e.enterprise, err = e.client.IsEnterpriseServer(ctx); err != nil {
		e.unknown(minor, err)
	}
	if !e.enterprise {
		return
	}
	for _, w := range e.chain() {
		hosted := func(id string) bool { return slices.Contains(w.Jobs[id].RunsOn, setup.HostedRunner) }
		if slices.ContainsFunc(w.JobIDs(), hosted) {
			e.keep(Check{
				Topic: e.topic, Health: Warning, MayStick: true, Mend: "run `taintgate init --runs-on LABELS`.",
				Summary: fmt.Sprintf("%s asks for %s, and GitHub Enterprise Server has no hosted runners. Unless one of "+
					"yours has that label, its jobs never start.", w.Path, setup.HostedRunner),
			})
		}
	}
	if gate := e.gates[0]; strings.Contains(gate.Step.Uses, "@") && gate.Input("release") == "" {
		e.add(Warning, "GitHub Enterprise Server has no attestations, so each run builds the Action from source.",
			"publish a release, and pin it with `taintgate init --release TAG@sha256:HASH`.")
	}
}

// ownToken finds workflows that can outdate a success unheard: what a workflow
// does with its own token starts no run. It knows only the usual spellings.
func (e *exam) ownToken(context.Context) {
	if len(e.gates) == 0 {
		return
	}
	e.topic = "workflows' own token"
	sweep := path.Base(setup.SweepPath)
	outdates := regexp.MustCompile(`(?i)pr edit\b.*\s(--base|-B)\b|` +
		`/dismissals|dismiss(PullRequest)?Review|dismiss-.*(review|approval)`)
	for _, w := range e.installed.Workflows {
		for _, id := range w.JobIDs() {
			text := ""
			for _, step := range w.Jobs[id].Steps {
				commands := strings.ReplaceAll(step.Run, "\\\n", " ")
				text += step.Uses + "\n" + commands + "\n" + step.With["script"] + "\n"
			}
			if outdates.MatchString(text) && !strings.Contains(text, strings.TrimSuffix(sweep, ".yml")) {
				e.add(Warning, fmt.Sprintf("The job %s in %s seems to change a base or dismiss a review. If it "+
					"uses its own token, no run starts, and a success stands until the next sweep.", id, w.Path),
					"end that job with `gh workflow run "+sweep+"`, which needs actions: write.")
			}
		}
	}
	e.okIfQuiet("No workflow was seen to change a base or dismiss a review. With its own token, that would start no run " +
		"and leave a success standing until the next sweep.")
}

// heldRuns finds open pull requests whose runs of the gate wait for a person.
func (e *exam) heldRuns(ctx context.Context) {
	if len(e.gates) == 0 {
		return
	}
	e.topic = "held runs"
	runs, err := e.client.HeldRuns(ctx)
	runs = slices.DeleteFunc(runs, func(run github.HeldRun) bool {
		return !slices.ContainsFunc(e.chain(), func(w setup.Workflow) bool { return w.Path == run.Workflow })
	})
	var pulls []github.Pull
	if len(runs) > 0 {
		pulls, _, err = e.client.RecentPulls(ctx)
	}
	if err != nil {
		e.unknown(minor, err)
		return
	}
	var waiting []string
	for _, pull := range pulls {
		if slices.ContainsFunc(runs, func(run github.HeldRun) bool { return run.Head == pull.Head }) {
			waiting = append(waiting, fmt.Sprint("#", pull.Number))
		}
	}
	if len(waiting) > 0 {
		e.add(Warning, fmt.Sprintf("The gate's runs on %s wait for \"Approve and run workflows\", as those of "+
			"Copilot's agent do. The status may be missing or out of date.", strings.Join(waiting, ", ")),
			"comment /taintgate there. That runs the gate, and none of the pull request's own workflows.")
	}
	e.okIfQuiet("No open pull request has a run of the gate that waits for approval. Those that Copilot's agent causes " +
		"may; a /taintgate comment or the sweep then posts the status.")
}
