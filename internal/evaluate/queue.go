package evaluate

import (
	"context"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/github"
)

// lagPause is how long to wait for one of GitHub's records to catch up.
const lagPause = time.Second

// groupMembers returns the pull requests that merge with the commit, if it is a
// merge-queue group. Its ref names only the last of them, and a queue may check
// nothing but its last group, so every entry ahead counts.
func (p *pass) groupMembers(ctx context.Context) ([]github.QueueEntry, error) {
	branch, grouped := p.queues[p.commit]
	if !grouped {
		return nil, nil
	}
	for retried := false; ; retried = true {
		queue, err := p.github.Queue(ctx, branch)
		if err != nil {
			return nil, err
		}
		if last := slices.IndexFunc(queue, func(entry github.QueueEntry) bool { return entry.Commit == p.commit }); last >= 0 {
			return queue[:last+1], nil
		}
		if retried {
			return nil, undecidable("The merge queue does not list this commit")
		}
		if err := github.Sleep(ctx, lagPause); err != nil {
			return nil, err
		}
	}
}

// settleGroups carries a queued pull request's verdict to the groups of its
// queue: their commits, not its head, are what merges.
func (p *pass) settleGroups(ctx context.Context) {
	if p.trunk == nil || p.queues[p.commit] != "" {
		return
	}
	for commit, branch := range p.queues {
		if slices.ContainsFunc(p.subjects, func(s *subject) bool { return s.history.Queued && s.pull.BaseRef == branch }) {
			p.settle(ctx, commit, p.open, maxAttempts)
		}
	}
}
