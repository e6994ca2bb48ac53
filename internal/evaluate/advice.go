package evaluate

import (
	"context"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/scorecard"
)

// adviceBudget is how long a run goes on to advise on further pull requests.
const adviceBudget = 30 * time.Second

// Advise adds Scorecard's advice to the results so far, and to the comments that
// they have. Call it once every status stands: it posts none, and its faults are
// only logged. After a sweep it skips the commits whose status did not change.
func (e *Evaluator) Advise(ctx context.Context, advisor *scorecard.Advisor, sweep bool) {
	deadline := time.Now().Add(adviceBudget)
	for _, result := range e.results {
		for i := range result.Pulls {
			pull := &result.Pulls[i]
			if pull.Facts.Head != result.Commit || pull.Unscanned || sweep && !result.posted {
				continue
			}
			if ctx.Err() != nil || time.Now().After(deadline) {
				pull.Caveats = append(pull.Caveats, "There was no time left for Scorecard's advice.")
				continue
			}
			if len(e.results) > 1 {
				e.source.ForgetObjects()
			}
			if err := e.advise(ctx, advisor, pull, result.Status.Context == gate.Context); err != nil {
				e.log.Warn("Scorecard's advice is not in the comment", "pull", pull.Number, "error", err)
			}
		}
	}
}

func (e *Evaluator) advise(ctx context.Context, advisor *scorecard.Advisor, pull *report.Pull, comment bool) (err error) {
	change := scorecard.Change{Files: pull.Scan.Changes, Dependencies: pull.Scan.Dependencies, Owner: e.github.Owner}
	if change.Base, err = e.source.Repo().Tree(ctx, pull.Scan.Base); err != nil {
		return err
	}
	if change.Head, err = e.source.Repo().Tree(ctx, pull.Scan.Head); err != nil {
		return err
	}
	pull.Advice = new(advisor.Advise(ctx, change))
	if advice := report.CommentAdvice(*pull); comment && advice != pull.Advised {
		return e.putAdvice(ctx, pull, advice)
	}
	return nil
}

// putAdvice replaces only the end of the comment as it now stands, because
// another run may have written a newer verdict meanwhile. Advice alone is no
// reason to start a comment.
func (e *Evaluator) putAdvice(ctx context.Context, pull *report.Pull, advice string) error {
	unlock, err := e.lock(ctx, pull.Facts.Head)
	if err != nil {
		return err
	}
	defer unlock()
	if now, err := e.github.Pull(ctx, pull.Number); err != nil || now.Head != pull.Facts.Head {
		return err
	}
	comments, err := e.github.Comments(ctx, pull.Number)
	if err != nil {
		return err
	}
	own, found, err := e.ownComment(ctx, comments)
	if verdict, _ := report.CutAdvice(own.Body, ""); found && verdict+advice != own.Body {
		return e.github.PutComment(ctx, pull.Number, own.ID, verdict+advice)
	}
	return err
}
