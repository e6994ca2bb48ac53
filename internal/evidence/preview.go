package evidence

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
)

// Preview is a verdict that was reached and not posted.
type Preview struct {
	*Case
	// Posted is the gate's latest status on the head, or nil.
	Posted *github.Status
}

// Preview gives the verdict that the gate would post now, with anyone's token.
// A merged pull request is judged against its base just before the merge.
func (s *Source) Preview(ctx context.Context, pull github.Pull) (Preview, error) {
	statuses, err := s.findGate(ctx, pull)
	if err != nil {
		return Preview{}, err
	}
	open, err := s.RecentPulls(ctx)
	if err != nil {
		return Preview{}, err
	}
	trunk, err := s.ReadTrunk(ctx)
	if err != nil {
		return Preview{}, err
	}
	var preview Preview
	if posted := github.InContext(statuses, trunk.Context()); len(posted) > 0 {
		preview.Posted = &posted[0]
	}
	switch q := s.Inquire(trunk, open); {
	case pull.Merged():
		preview.Case, err = q.previewMerged(ctx, pull)
	case pull.Open:
		preview.Case, err = q.previewOpen(ctx, pull)
	default:
		preview.Case, err = q.Judge(ctx, pull)
	}
	return preview, err
}

// previewOpen also judges the pull requests that share the head.
func (q *Inquiry) previewOpen(ctx context.Context, pull github.Pull) (*Case, error) {
	if _, err := q.open.Ensure(ctx, q.github, pull.Number); err != nil {
		return nil, err
	}
	pulls, err := q.PullsAtStake(ctx, pull.Head)
	if err != nil {
		return nil, err
	}
	cases := make([]*Case, len(pulls))
	for i, sharing := range pulls {
		if cases[i], err = q.Judge(ctx, sharing); err != nil {
			return nil, err
		}
	}
	Rank(cases)
	if i := slices.IndexFunc(cases, func(c *Case) bool { return c.Number == pull.Number }); i >= 0 {
		return cases[i], nil
	}
	return nil, errors.New("the pull request changed while it was being read; try again")
}

// PreviewMerged judges one of many merged pull requests under the inquiry's policy.
func (q *Inquiry) PreviewMerged(ctx context.Context, pull github.Pull) (*Case, error) {
	q.ForgetObjects()
	if _, err := q.findGate(ctx, pull); err != nil {
		return nil, err
	}
	return q.previewMerged(ctx, pull)
}

func (q *Inquiry) previewMerged(ctx context.Context, pull github.Pull) (*Case, error) {
	if q.broken != nil {
		return nil, q.broken
	}
	return q.Judge(ctx, pull)
}

// findGate finds the account that the gate posts as, whose statuses hold its
// memos, and returns the statuses of the head.
func (s *Source) findGate(ctx context.Context, pull github.Pull) ([]github.Status, error) {
	statuses, err := s.github.Statuses(ctx, pull.Head)
	if err != nil {
		return nil, err
	}
	// A person's token can post a status with memos too, but only a bot's count.
	for _, status := range statuses {
		if status.By.Bot && decodeMemos(status.TargetURL) != nil {
			s.gateLogin = status.By.Login
			return statuses, nil
		}
	}
	s.gateLogin = github.ActionsLogin
	if !pull.Open {
		return statuses, nil
	}
	// The head may be newer than the gate's last look.
	comments, err := s.github.Comments(ctx, pull.Number)
	for _, comment := range comments {
		if comment.By.Bot && strings.HasPrefix(comment.Body, gate.CommentMarker) {
			s.gateLogin = comment.By.Login
			break
		}
	}
	return statuses, err
}
