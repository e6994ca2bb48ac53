package evidence

import (
	"context"
	"slices"

	"github.com/taintgate/taintgate/internal/gate"
)

// taintByWitness adds what events told and GitHub no longer shows, or never did.
func (q *Inquiry) taintByWitness(ctx context.Context, c *Case, recorded []gate.Push) error {
	unrecorded := slices.DeleteFunc(slices.Clone(c.witness.Pushes), func(seen gate.Push) bool {
		return slices.ContainsFunc(recorded, func(push gate.Push) bool { return push.After == seen.After })
	})
	if err := q.taintByPushers(ctx, c, unrecorded); err != nil {
		return err
	}
	for _, taint := range c.witness.Taints {
		if taint.Inherited() {
			continue // [Inquiry.recallTaint] adds these.
		}
		if taint.Lasting() {
			if !slices.ContainsFunc(c.Facts.Taints, func(t gate.Taint) bool { return t.Kind == gate.TaintBody && taint.Kind == gate.TaintFormerBody }) {
				c.taint(taint.Kind, taint.Agent, taint.Source)
			}
			continue
		}
		if slices.ContainsFunc(c.Facts.Taints, func(t gate.Taint) bool { return t.Source == taint.Source }) {
			continue
		}
		// A commit is judged afresh while it can be read: the base may hold it by now.
		commits, known, err := q.commitsAt(ctx, c, taint.Source)
		if err != nil {
			return err
		}
		if q.taintByCommits(c, commits, gate.TaintRewritten); !known {
			c.taint(gate.TaintRewritten, taint.Agent, taint.Source)
		}
	}
	return nil
}

// Unwitnessed returns the taints that a server should now remember.
func (c *Case) Unwitnessed() []gate.Taint { return c.witness.Lacks(c.Facts.Taints) }
