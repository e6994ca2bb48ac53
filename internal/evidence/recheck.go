package evidence

import (
	"context"
	"slices"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/provenance"
)

// Changed reports whether the facts of a case are no longer those that were
// judged. Approval comments were the last thing read, so only the final check
// reads them again, and the reviews of a success that rests on comments alone.
func (q *Inquiry) Changed(ctx context.Context, c *Case, final bool) (bool, error) {
	was := c.PR
	now, err := q.github.Pull(ctx, c.Number)
	if err != nil || now.Merged() && now.Head == was.Head {
		return false, err
	}
	// Bots edit descriptions and arm auto-merge all the time, mostly to no effect.
	signed := now.Body != was.Body && q.accounts.Body(now.Body).Origin == provenance.OriginAgent
	rearmed := now.AutoMerge != was.AutoMerge && c.Verdict.Tainted()
	if now.Head != was.Head || now.BaseRef != was.BaseRef || !now.Open || signed || rearmed {
		return true, nil
	}

	byComment := slices.DeleteFunc(slices.Clone(c.Verdict.Approvals), func(r gate.Review) bool { return !r.Comment })
	if !c.Verdict.Held() || !final && len(byComment) == len(c.Verdict.Approvals) {
		return false, nil
	}
	reviews, err := q.github.Reviews(ctx, c.Number)
	if err != nil {
		return false, err
	}
	if !slices.Equal(reviewStates(reviews), reviewStates(c.dossier.Reviews)) {
		return true, nil
	}
	if !final || len(byComment) == 0 {
		return false, nil
	}
	comments, err := q.github.Comments(ctx, c.Number)
	gone := func(r gate.Review) bool {
		now, approves := stillApproves(comments, r)
		return !approves || now.Flaw != ""
	}
	return slices.ContainsFunc(byComment, gone), err
}
