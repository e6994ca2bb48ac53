package action

import (
	"context"
	"log/slog"

	"github.com/sethvargo/go-githubactions"

	"github.com/taintgate/taintgate/internal/evaluate"
	"github.com/taintgate/taintgate/internal/scorecard"
)

// advise follows the verdicts, so that not even a mistyped input can keep one
// from being posted.
func advise(ctx context.Context, runner *githubactions.Action, evaluator *evaluate.Evaluator, sweep bool, log *slog.Logger) {
	private := runner.GetInput("scorecard-private") + " " + runner.GetInput("scorecard_private")
	advisor, err := scorecard.New(runner.GetInput("scorecard"), private, runner.Getenv)
	if err != nil {
		log.Warn("there is no advice from Scorecard", "error", err)
		return
	}
	evaluator.Advise(ctx, advisor, sweep)
}
