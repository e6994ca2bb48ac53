package evaluate

import (
	"context"
	"slices"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
)

// gatherReviews fills in the facts about approvals, if the verdict needs them.
func (p *pass) gatherReviews(ctx context.Context, s *subject) error {
	if s.Facts.Hold() == gate.NotHeld {
		return nil
	}
	reviews, err := p.github.Reviews(ctx, s.Number)
	if err != nil {
		return err
	}
	s.reviewStates = reviewStates(reviews)
	for i, review := range reviews {
		if dismissal, found := s.history.Dismissals[review.ID]; found {
			reviews[i].Dismissed, reviews[i].DismissedBy, reviews[i].Stance = true, dismissal.By, dismissal.Was
		}
	}
	approvals, err := p.approvalComments(ctx, s)
	if err != nil {
		return err
	}
	s.Facts.Reviews = append(reviews, approvals...)
	if s.pull.Merged() {
		// The record is of who had read the change when it merged.
		s.Facts.Reviews = slices.DeleteFunc(s.Facts.Reviews, func(r gate.Review) bool { return r.At.After(s.pull.MergedAt) })
	}

	if err := p.findOwners(ctx, s); err != nil {
		return err
	}
	s.Facts.Access = map[string]gate.Access{}
	var live []*gate.Review
	for _, review := range gate.Standing(s.Facts.Reviews) {
		if gate.NotAPerson(p.accounts, review.By) != "" || review.Dismissed && review.Stance == gate.Approve {
			continue
		}
		if err := p.findAccess(ctx, s, review); err != nil {
			return err
		}
		if review.Stance == gate.Approve && s.Facts.Access[review.By.Key()].Write {
			live = append(live, review)
		}
	}
	if err := p.findRequesters(ctx, s, len(live) > 0); err != nil {
		return err
	}
	for _, review := range live {
		if s.Facts.Ineligible(p.accounts, review.By) != "" {
			continue
		}
		if review.Coverage, err = p.coverage(ctx, s, *review); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) approvalComments(ctx context.Context, s *subject) ([]gate.Review, error) {
	if err := p.readComments(ctx, s); err != nil {
		return nil, err
	}
	var sound []string
	for _, comment := range s.comments {
		if review, ok := comment.Approval(); ok && review.Flaw == "" {
			sound = append(sound, comment.NodeID)
		}
	}
	edited, err := p.github.EditedComments(ctx, sound)
	if err != nil {
		return nil, err
	}
	var approvals []gate.Review
	for _, comment := range s.comments {
		comment.Edited = comment.Edited || edited[comment.NodeID]
		if review, ok := comment.Approval(); ok {
			approvals = append(approvals, review)
		}
	}
	return approvals, nil
}

func (p *pass) findAccess(ctx context.Context, s *subject, review *gate.Review) (err error) {
	access := gate.Access{Teams: map[string]gate.Membership{}}
	if access.Write, err = p.github.CanWrite(ctx, review.By.Login); err != nil {
		return err
	}
	if access.Write && review.Stance == gate.Approve {
		for _, team := range s.Facts.Teams() {
			if access.Teams[team], err = p.github.Membership(ctx, team, review.By.Login); err != nil {
				return err
			}
		}
	}
	s.Facts.Access[review.By.Key()] = access
	return nil
}

func (p *pass) commentsMoved(ctx context.Context, s *subject) (bool, error) {
	comments, err := p.github.Comments(ctx, s.Number)
	return slices.ContainsFunc(s.Verdict.Approvals, func(r gate.Review) bool {
		return r.Comment && !slices.ContainsFunc(comments, func(c github.Comment) bool { return c.ID == r.ID && !c.Edited })
	}), err
}
