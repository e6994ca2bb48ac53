package evidence

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/provenance"
)

// The bounds of the search among branches; docs/approvals.md states them.
const (
	// recentPages is how far back the pushes to all branches are read.
	recentPages = 3
	// maxOtherPushes bounds the agents' pushes whose commits are fetched.
	maxOtherPushes = 20
	// maxOtherBranches bounds the branches that end in one of a pull request's commits.
	maxOtherBranches = 5
)

// branchesWithin returns the other branches whose tip is one of the pull
// request's own commits.
func (q *Inquiry) branchesWithin(ctx context.Context, c *Case) ([]string, error) {
	branches, err := q.readBranches(ctx)
	names := only(slices.Sorted(maps.Keys(branches)), func(name string) bool {
		tip := c.byID[branches[name]]
		return tip != nil && !tip.foreign && c.isOther(name)
	})
	return names[:min(len(names), maxOtherBranches)], err
}

// isOther reports whether a branch of the repository has no part in the pull request.
func (c *Case) isOther(branch string) bool {
	return (branch != c.PR.HeadRef || c.PR.Fork) && branch != c.PR.BaseRef && branch != c.PR.DefaultBranch
}

// markPushedElsewhere finds the commits that an agent pushed to another branch
// before they came here, where no pull request says so.
func (q *Inquiry) markPushedElsewhere(ctx context.Context, c *Case) error {
	unplaced := map[string][]*commit{}
	for _, m := range c.own() {
		unplaced[authorship(m.Commit.Commit)] = append(unplaced[authorship(m.Commit.Commit)], m)
	}
	for _, source := range c.sources {
		for _, m := range source.commits {
			delete(unplaced, authorship(m.Commit.Commit))
		}
	}
	if len(unplaced) == 0 {
		return nil
	}
	pushes, err := q.otherPushes(ctx, c)
	if err != nil {
		return err
	}
	for _, push := range pushes {
		brought, err := q.commitsOf(ctx, c, push)
		if err != nil {
			return err
		}
		taint, suspect := q.pushTaint(push)
		for _, found := range brought {
			for _, m := range unplaced[authorship(found)] {
				if suspect && push.At.Before(cmp.Or(m.pushed, c.PR.UpdatedAt)) {
					m.elsewhere = append(m.elsewhere, taint)
				}
			}
			// Only the first push of a commit says who wrote it.
			delete(unplaced, authorship(found))
		}
	}
	return nil
}

func (q *Inquiry) pushTaint(push gate.Push) (gate.Taint, bool) {
	taint, found := gate.AccountTaint(q.accounts, push.By, gate.TaintElsewhere)
	if named := q.accounts.Branch(push.Branch); !found && named.Origin == provenance.OriginAgent {
		taint, found = gate.Taint{Kind: gate.TaintElsewhere, Agent: named.Agent}, true
	}
	if taint.Kind == gate.TaintElsewhere {
		taint.Source = push.Branch
	}
	return taint, found
}

// otherPushes returns, oldest first, the pushes to other branches that end in one
// of the commits, and the latest of those by agents that may hold one.
func (q *Inquiry) otherPushes(ctx context.Context, c *Case) ([]gate.Push, error) {
	never := func() bool { return false }
	if err := q.pushes.read(ctx, q.github, recentPages, never); err != nil {
		return nil, err
	}
	all := slices.Clone(q.pushes.pushes)
	if !q.pushes.ended() {
		branches, err := q.branchesWithin(ctx, c)
		for _, name := range branches {
			branch := &feed{repository: q.github.FullName(), branch: name}
			err = errors.Join(err, branch.read(ctx, q.github, 1, never))
			all = append(all, branch.pushes...)
		}
		if err != nil {
			return nil, err
		}
	}
	proposed := map[string]bool{}
	for _, other := range q.neighbours {
		proposed[other.HeadRef] = proposed[other.HeadRef] || other.Number < c.Number && !other.Fork && other.ClosedAt.IsZero()
	}
	latest, room := c.lastArrival(), maxOtherPushes
	all = only(all, func(push gate.Push) bool {
		if push.Merge || !c.isOther(push.Branch) || push.At.After(latest) {
			return false
		}
		if c.byID[hashOf(push.After)] != nil {
			return true
		}
		// An earlier open pull request is compared with this one anyway.
		if _, suspect := q.pushTaint(push); !suspect || proposed[push.Branch] {
			return false
		}
		room--
		return room >= 0
	})
	slices.SortStableFunc(all, func(a, b gate.Push) int { return a.At.Compare(b.At) })
	return all, nil
}

// commitsOf returns the commits that a push to another branch brought to it.
func (q *Inquiry) commitsOf(ctx context.Context, c *Case, push gate.Push) (commits []gitrepo.Commit, err error) {
	if c.byID[hashOf(push.After)] != nil && (push.Before == "" || c.byID[hashOf(push.Before)] != nil) {
		for _, m := range c.broughtBy(push) {
			commits = append(commits, m.Commit.Commit)
		}
		return commits, nil
	}
	span, err := q.repo.Range(ctx, cmp.Or(hashOf(push.Before), q.tip), hashOf(push.After))
	return span.Commits, UnlessUnreadable(err)
}

// lastArrival is the latest time at which the pull request may have taken in a commit.
func (c *Case) lastArrival() time.Time {
	latest := c.PR.CreatedAt
	for _, push := range c.Timeline.Pushes {
		if push.At.After(latest) {
			latest = push.At
		}
	}
	return latest
}
