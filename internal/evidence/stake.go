package evidence

import (
	"context"
	"fmt"
	"slices"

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
	for _, member := range members {
		pull, err := q.open.Ensure(ctx, q.github, member.Number)
		if err == nil && pull.Head != member.Head {
			err = Undecidable(fmt.Sprintf("#%d has changed since it was queued", pull.Number))
		}
		if err != nil {
			return nil, err
		}
		if pull.Open {
			pulls = append(pulls, pull)
		}
	}
	q.queuedFor = q.Queues[commit].Branch
	if pulls, err = q.withParents(ctx, pulls, q.queuedFor); err != nil {
		return nil, err
	}
	pulls = with(pulls, only(q.open.Pulls, func(pull github.Pull) bool { return pull.Head == commit })...)
	slices.SortFunc(pulls, func(a, b github.Pull) int { return a.Number - b.Number })
	return pulls, nil
}

// groupMembers returns the pull requests that merge with the commit, if it is a
// merge-queue group. Its ref names only the last of them, and a queue may check
// nothing but its last group, so every entry ahead counts.
func (q *Inquiry) groupMembers(ctx context.Context, commit string) ([]github.QueueEntry, error) {
	group, grouped := q.Queues[commit]
	if !grouped {
		return nil, nil
	}
	var members []github.QueueEntry
	err := q.await(ctx, func() (bool, error) {
		queue, err := q.github.Queue(ctx, group.Branch)
		// An entry may learn its commit only after the group's event was sent.
		last := slices.IndexFunc(queue, func(entry github.QueueEntry) bool {
			return entry.Commit == commit || entry.Commit == "" && entry.Number == group.Last
		})
		members = queue[:last+1]
		return last >= 0, err
	})
	if err == nil && len(members) == 0 {
		err = Undecidable("The merge queue does not list this commit")
	}
	return members, err
}

// withParents adds the pull requests below those of a stack. One in the middle
// targets its parent's branch, and yet merges into the queue's with its parent's work.
func (q *Inquiry) withParents(ctx context.Context, pulls []github.Pull, branch string) ([]github.Pull, error) {
	for i := 0; i < len(pulls); i++ {
		child := pulls[i]
		isParent := func(pull github.Pull) bool { return pull.Open && !pull.Fork && pull.HeadRef == child.BaseRef }
		if child.BaseRef == branch || slices.ContainsFunc(pulls, isParent) {
			continue
		}
		parents, err := q.pullsFrom(ctx, q.github.FullName(), child.BaseRef)
		if parents = only(parents, isParent); err == nil && len(parents) == 0 {
			err = Undecidable(fmt.Sprintf("#%d is queued for a branch that it does not target, and has no parent", child.Number))
		}
		if err != nil {
			return nil, err
		}
		pulls = append(pulls, parents...)
	}
	return pulls, nil
}
