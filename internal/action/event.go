package action

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/evaluate"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/usage"
)

// event is the part of a payload that says where to look. Nothing in it can open
// the gate: a pull request can shape most of it.
type event struct {
	name string
	github.Event
	WorkflowRun github.AtHead `json:"workflow_run"`
}

var (
	pullEvents   = []string{"pull_request_target", "pull_request", "pull_request_review", "pull_request_review_comment"}
	commitEvents = []string{"workflow_run", "merge_group"}
	sweepEvents  = []string{"schedule", "workflow_dispatch", "push"}
)

func readEvent(getenv func(string) string) (event, error) {
	e := event{name: getenv("GITHUB_EVENT_NAME")}
	known := slices.Concat(pullEvents, commitEvents, sweepEvents, []string{"issue_comment"})
	if !slices.Contains(known, e.name) {
		return e, usage.Errorf("GITHUB_EVENT_NAME is %q; start the workflow on one of: %s", e.name, strings.Join(known, ", "))
	}
	if e.scheduled() {
		return e, nil
	}
	data, err := os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	if err != nil {
		return e, usage.Errorf("GITHUB_EVENT_PATH must name the event's JSON file: %w", err)
	}
	if slices.Contains(pullEvents, e.name) && e.PullRequest.Number == 0 {
		return e, usage.Errorf("the %s event in GITHUB_EVENT_PATH names no pull request", e.name)
	}
	return e, nil
}

func (e event) scheduled() bool { return slices.Contains(sweepEvents, e.name) }

func (e event) dispatch(ctx context.Context, evaluator *evaluate.Evaluator, log *slog.Logger) error {
	switch {
	case slices.Contains(pullEvents, e.name):
		evaluator.Hear(e.PullRequest.Number, e.hearsay())
		evaluator.Pull(ctx, e.PullRequest.Number, evaluate.CommitOrNothing(e.PullRequest.Head.SHA))
		return nil
	case e.name == "issue_comment":
		if e.Issue.PullRequest == nil {
			log.Info("the comment is on an issue, so there is nothing to check")
		} else {
			evaluator.Pull(ctx, e.Issue.Number, "")
		}
		return nil
	case !e.scheduled():
		// If the hint leads nowhere, something else may have changed.
		if sha := evaluate.CommitOrNothing(e.WorkflowRun.SHA + e.MergeGroup.SHA); sha != "" && evaluator.Commit(ctx, sha) {
			return nil
		}
	}
	left, err := evaluator.Sweep(ctx, e.scheduled())
	if left > 0 {
		log.Warn("the API quota is low, so some pull requests wait for the next sweep", "left", left)
	}
	return err
}

// hearsay is what only this event may know: GitHub's records can be out of sight.
func (e event) hearsay() (told gate.Witness) {
	if !strings.HasPrefix(e.name, "pull_request_review") {
		told.Bodies = []string{e.Changes.Body.From}
	}
	if after := evaluate.CommitOrNothing(e.After); e.Action == "synchronize" && after != "" {
		told.Pushes = []gate.Push{{After: after, By: e.By()}}
	}
	return told
}
