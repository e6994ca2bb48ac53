package action

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/evaluate"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
)

// clockSlack allows for GitHub's times, which are in whole seconds.
const clockSlack = 2 * time.Second

// settleOverlaps looks again at each success that may have covered the failure of
// another run. Runs on one commit can overlap, and the other's event may have told
// it of an agent. Its status remembers that, so a second look finds it.
func (e event) settleOverlaps(
	ctx context.Context, client *github.Client, evaluator *evaluate.Evaluator, started time.Time, log *slog.Logger,
) {
	for _, result := range slices.Clone(evaluator.Results()) {
		if !e.mayCover(result) {
			continue
		}
		statuses, err := client.Statuses(ctx, result.Commit)
		since := client.Now().Add(-time.Since(started) - clockSlack)
		covered := slices.ContainsFunc(github.InContext(statuses, result.Status.Context), func(s github.Status) bool {
			return s.State != github.Success && !s.At.Before(since)
		})
		if err != nil || covered {
			log.Info("another run may have posted meanwhile; looking again", "commit", gate.Short(result.Commit))
			evaluator.Commit(ctx, result.Commit)
		}
	}
}

// mayCover reports whether a result is worth the request. A sweep has too many
// results. A run that heard of the push itself, and found that a person had
// approved the change, has the least to learn.
func (e event) mayCover(result evaluate.Result) bool {
	approved := len(result.Pulls) == 1 && result.Pulls[0].Verdict.Outcome == gate.Approved
	informed := approved && e.After == result.Commit
	return result.OnCommit && result.Status.State == github.Success && !e.scheduled() && !informed
}
