package evidence

import (
	"context"
	"slices"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

// idlePushes finds the places in [Case.pushes] of those that left the change as it
// was. It compares only where the answer could matter.
func (q *Inquiry) idlePushes(ctx context.Context, c *Case) (map[int]bool, error) {
	idle := map[int]bool{}
	alone := !slices.ContainsFunc(c.pushes, func(push gate.Push) bool { return push.By != c.pushes[0].By })
	for i, push := range c.pushes {
		_, suspect := gate.AccountTaint(q.accounts, push.By, gate.TaintPusher)
		if push.Merge || !suspect && !push.Force || alone && i > c.reused || c.byID[hashOf(push.After)] == nil {
			continue
		}
		var err error
		if idle[i], err = q.changesNothing(ctx, c, push); err != nil {
			return nil, err
		}
	}
	return idle, nil
}

// maxRestacked bounds the commits of one push that are compared one by one.
const maxRestacked = 100

// changesNothing reports whether a push left the change as it was.
func (q *Inquiry) changesNothing(ctx context.Context, c *Case, push gate.Push) (bool, error) {
	before, after := hashOf(push.Before), hashOf(push.After)
	if !c.Timeline.Complete || before.IsZero() || after.IsZero() {
		return false, nil
	}
	var spans [2]gitrepo.Span
	for i, head := range []gitrepo.Hash{before, after} {
		found, err := q.repo.Range(ctx, c.base, head)
		if err != nil || len(found.MergeBases) != 1 {
			return false, UnlessUnreadable(err)
		}
		spans[i] = gitrepo.Span{Base: found.MergeBases[0], Head: head}
	}
	if same, err := q.sameChange(ctx, spans[0], spans[1]); same || err != nil || len(c.Timeline.BaseMoves) == 0 {
		return same, err
	}
	// Today's base says nothing of a push that caught up with an earlier one.
	if push.Force {
		return q.onlyRestacks(ctx, c, push)
	}
	merge := c.byID[after]
	ownWork := slices.ContainsFunc(c.broughtBy(push), func(m *commit) bool { return m != merge && !m.foreign })
	if ownWork || !merge.merges() || merge.Parents[0] != before {
		return false, nil
	}
	return q.mergesCleanly(ctx, merge, pathsOf(merge))
}

// onlyRestacks reports whether a force-push made each commit again as it was. The
// former head may hold more below them: the commits of its former base.
func (q *Inquiry) onlyRestacks(ctx context.Context, c *Case, push gate.Push) (bool, error) {
	former := map[string]*commit{}
	for _, m := range c.broughtBy(gate.Push{Before: push.After, After: push.Before}) {
		former[authorship(m.Commit.Commit)] = m
	}
	brought, kept := c.broughtBy(push), map[gitrepo.Hash]bool{}
	for _, m := range brought {
		was := former[authorship(m.Commit.Commit)]
		if was == nil || len(m.Parents) != 1 || len(was.Parents) != 1 || len(brought) > maxRestacked {
			return false, nil
		}
		same, err := q.sameChange(ctx, gitrepo.Span{Base: was.Parents[0], Head: was.ID}, gitrepo.Span{Base: m.Parents[0], Head: m.ID})
		if !same {
			return false, err
		}
		delete(former, authorship(m.Commit.Commit))
		kept[was.ID] = true
	}
	for _, dropped := range former {
		if len(dropped.Parents) == 1 && kept[dropped.Parents[0]] {
			return false, nil
		}
	}
	return len(brought) > 0, nil
}

func (q *Inquiry) sameChange(ctx context.Context, from, onto gitrepo.Span) (bool, error) {
	differing, err := q.repo.Reapply(ctx, from, onto)
	return err == nil && len(differing) == 0, UnlessUnreadable(err)
}
