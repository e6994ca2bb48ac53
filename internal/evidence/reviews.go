package evidence

import (
	"context"
	"slices"

	"github.com/taintgate/taintgate/internal/gate"
)

// gatherReviews fills in the facts about approvals, if the verdict needs them.
func (q *Inquiry) gatherReviews(ctx context.Context, c *Case) error {
	if c.Facts.Hold() == gate.NotHeld {
		return nil
	}
	reviews, err := q.github.Reviews(ctx, c.Number)
	if err != nil {
		return err
	}
	c.reviewStates = reviewStates(reviews)
	for i, review := range reviews {
		if dismissal, found := c.history.Dismissals[review.ID]; found {
			reviews[i].Dismissed, reviews[i].DismissedBy, reviews[i].Stance = true, dismissal.By, dismissal.Was
		}
	}
	approvals, err := q.approvalComments(ctx, c)
	if err != nil {
		return err
	}
	c.Facts.Reviews = append(reviews, approvals...)
	if c.PR.Merged() {
		// The record is of who had read the change when it merged.
		c.Facts.Reviews = slices.DeleteFunc(c.Facts.Reviews, func(r gate.Review) bool { return r.At.After(c.PR.MergedAt) })
	}

	if err := q.findOwners(ctx, c); err != nil {
		return err
	}
	c.Facts.Access = map[string]gate.Access{}
	var live []*gate.Review
	for _, review := range gate.LatestReviews(c.Facts.Reviews) {
		if gate.NotAPerson(q.accounts, review.By) != "" || review.Dismissed && review.Stance == gate.Approve {
			continue
		}
		if err := q.findAccess(ctx, c, review); err != nil {
			return err
		}
		if review.Stance == gate.Approve && c.Facts.Access[review.By.Key()].Write {
			live = append(live, review)
		}
	}
	if err := q.findRequesters(ctx, c, len(live) > 0); err != nil {
		return err
	}
	for _, review := range live {
		if c.Facts.Ineligible(q.accounts, review.By) != "" {
			continue
		}
		if review.Coverage, err = q.coverage(ctx, c, *review); err != nil {
			return err
		}
	}
	return nil
}

func (q *Inquiry) approvalComments(ctx context.Context, c *Case) ([]gate.Review, error) {
	if _, err := q.Comments(ctx, c); err != nil {
		return nil, err
	}
	var sound []string
	for _, comment := range c.comments {
		if review, ok := comment.Approval(); ok && review.Flaw == "" {
			sound = append(sound, comment.NodeID)
		}
	}
	edited, err := q.github.EditedComments(ctx, sound)
	if err != nil {
		return nil, err
	}
	var approvals []gate.Review
	for _, comment := range c.comments {
		comment.Edited = comment.Edited || edited[comment.NodeID]
		if review, ok := comment.Approval(); ok {
			approvals = append(approvals, review)
		}
	}
	return approvals, nil
}

func (q *Inquiry) findAccess(ctx context.Context, c *Case, review *gate.Review) (err error) {
	access := gate.Access{Teams: map[string]gate.Membership{}}
	if access.Write, err = q.github.CanWrite(ctx, review.By.Login); err != nil {
		return err
	}
	if access.Write && review.Stance == gate.Approve {
		for _, team := range c.Facts.Teams() {
			if access.Teams[team], err = q.github.Membership(ctx, team, review.By.Login); err != nil {
				return err
			}
		}
	}
	c.Facts.Access[review.By.Key()] = access
	return nil
}
