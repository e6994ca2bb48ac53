package evidence

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/github"
)

// PullsAtStake returns the open pull requests that a success on the commit
// would let merge, by number.
func (q *Inquiry) PullsAtStake(ctx context.Context, commit string) ([]github.Pull, error) {
	// The list may be partial or stale, so add whichever we judged here last.
	memos, err := q.recall(ctx, commit, true)
	if err != nil {
		return nil, err
	}
	var numbers []int
	for _, seen := range memos {
		if seen.at.Equal(memos[len(memos)-1].at) {
			numbers = append(numbers, seen.Number)
		}
	}
	if q.open.partial {
		linked, err := q.github.PullsWithCommit(ctx, commit)
		if err != nil {
			return nil, err
		}
		for _, pull := range linked {
			if pull.Open && pull.Head == commit {
				numbers = append(numbers, pull.Number)
			}
		}
	}
	members, err := q.groupMembers(ctx, commit)
	if err != nil {
		return nil, err
	}
	for _, member := range members {
		numbers = append(numbers, member.Number)
	}
	for _, number := range numbers {
		_, err := q.open.Ensure(ctx, q.github, number)
		// GitHub removes spam, which must not stop the pull request that it copied.
		removed := github.IsNotFound(err) && !q.open.partial && len(members) == 0 &&
			slices.ContainsFunc(q.open.Pulls, func(pull github.Pull) bool { return pull.Head == commit })
		if err != nil && !removed {
			return nil, err
		}
	}

	var pulls []github.Pull
	for _, pull := range q.open.Pulls {
		queued := slices.IndexFunc(members, func(m github.QueueEntry) bool { return m.Number == pull.Number })
		if queued >= 0 && members[queued].Head != pull.Head {
			return nil, Undecidable(fmt.Sprintf("#%d has changed since it was queued", pull.Number))
		}
		if queued >= 0 || pull.Head == commit {
			pulls = append(pulls, pull)
		}
	}
	slices.SortFunc(pulls, func(a, b github.Pull) int { return a.Number - b.Number })
	return pulls, nil
}

// lagPause is how long to wait for one of GitHub's records to catch up.
const lagPause = time.Second

// groupMembers returns the pull requests that merge with the commit, if it is a
// merge-queue group. Its ref names only the last of them, and a queue may check
// nothing but its last group, so every entry ahead counts.
func (q *Inquiry) groupMembers(ctx context.Context, commit string) ([]github.QueueEntry, error) {
	branch, grouped := q.Queues[commit]
	if !grouped {
		return nil, nil
	}
	for retried := false; ; retried = true {
		queue, err := q.github.Queue(ctx, branch)
		if err != nil {
			return nil, err
		}
		if last := slices.IndexFunc(queue, func(entry github.QueueEntry) bool { return entry.Commit == commit }); last >= 0 {
			return queue[:last+1], nil
		}
		if retried {
			return nil, Undecidable("The merge queue does not list this commit")
		}
		if err := github.Sleep(ctx, lagPause); err != nil {
			return nil, err
		}
	}
}
