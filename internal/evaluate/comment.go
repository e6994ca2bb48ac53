package evaluate

import (
	"context"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/report"
)

// comment keeps the pull request's one comment up to date. The status is the
// verdict, so a failure here is only reported.
func (p *pass) comment(ctx context.Context, pull *report.Pull) {
	if p.inquiry.Policy.Mode == policy.ModeReport {
		return
	}
	if err := p.putComment(ctx, pull); err != nil {
		p.log.Warn("the comment is not up to date (the token needs pull-requests: write)", "pull", pull.Number, "error", err)
	}
}

func (p *pass) putComment(ctx context.Context, pull *report.Pull) error {
	comments, err := p.inquiry.Comments(ctx, pull.Case)
	if err != nil {
		return err
	}
	own, found, err := p.ownComment(ctx, comments)
	// A late record of a push clears by itself, and is no reason to notify anyone.
	onlyLate := pull.Lagging && !pull.Verdict.Tainted()
	if err != nil || !found && (onlyLate || !pull.WorthAComment()) {
		return err
	}
	// Earlier advice on this head stays until [Evaluator.Advise] renews it.
	_, pull.Advised = report.CutAdvice(own.Body, pull.PR.Head)
	if body := report.Comment(*pull) + pull.Advised; body != own.Body {
		return p.github.PutComment(ctx, pull.Number, own.ID, body)
	}
	return nil
}

// ownComment finds the gate's one comment among a pull request's.
func (e *Evaluator) ownComment(ctx context.Context, comments []gate.Comment) (gate.Comment, bool, error) {
	for _, comment := range comments {
		if !strings.HasPrefix(comment.Body, gate.CommentMarker) {
			continue
		}
		if own, err := e.github.IsSelf(ctx, comment.By); own || err != nil {
			return comment, err == nil, err
		}
	}
	return gate.Comment{}, false, nil
}
