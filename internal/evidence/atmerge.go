package evidence

import (
	"context"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/scan"
)

// JudgeAtMerge decides on a merged pull request as it stood just before its
// merge, under the policy of that time. carried is first called with the merged
// pull requests that it holds.
func (s *Source) JudgeAtMerge(ctx context.Context, pull github.Pull, landed Landing, carried func([]github.Pull) error) (*Case, []scan.Commit, error) {
	trunk, err := s.trunkBefore(ctx, pull, landed)
	if err != nil {
		return nil, nil, err
	}
	open, err := s.RecentPulls(ctx)
	if err != nil {
		return nil, nil, err
	}
	q := s.Inquire(trunk, open)
	c, err := q.newCase(ctx, pull)
	if err != nil {
		return nil, nil, err
	}
	c.base = landed.Before
	if q.broken != nil {
		c.gap("the policy file was invalid")
		q.broken = nil
	}

	commits, _, err := q.commitsAt(ctx, c, pull.Head)
	if err != nil {
		return nil, nil, err
	}
	held, err := q.mergedInto(ctx, c, commits)
	if err == nil {
		err = carried(held)
	}
	if err == nil {
		err = q.judge(ctx, c)
	}
	if err == nil && len(c.Facts.Taints) > 0 && len(c.Verdict.Approvals) == 0 {
		err = q.findRequesters(ctx, c, true)
	}
	if err != nil {
		return nil, nil, err
	}
	work, err := q.agentWork(ctx, c)
	return c, work, err
}

// trunkBefore returns the default branch without the pull request, which must
// not choose its own policy, nor pass for having landed already.
func (s *Source) trunkBefore(ctx context.Context, pull github.Pull, landed Landing) (*Trunk, error) {
	t, err := s.ReadTrunk(ctx)
	if err != nil {
		return nil, err
	}
	if pull.BaseRef == pull.DefaultBranch {
		t = &Trunk{tip: landed.Before, parse: t.parse}
		return t, t.readPolicy(ctx, s.repo)
	}
	beyond, err := s.repo.Range(ctx, t.tip, landed.After)
	if len(beyond.Commits) == 0 {
		t.tip = landed.Before
	}
	return t, UnlessUnreadable(err)
}
