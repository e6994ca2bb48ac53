package queue

import (
	"context"
	"time"

	"github.com/taintgate/taintgate/internal/app/store"
)

const lockPoll = 50 * time.Millisecond

// Lock waits until no other work, on any replica, holds the name. ctx must come
// from a handler: that context ends before a silent replica's locks are freed.
func (q *Queue) Lock(ctx context.Context, name string) (unlock func(), err error) {
	t := ctx.Value(termKey{}).(*term)
	for wait := lockPoll; ; wait = min(2*wait, time.Second) {
		if err := t.ctx.Err(); err != nil {
			return nil, err
		}
		taken, err := q.write(ctx, t, `INSERT INTO taintgate_locks (name, replica) VALUES ($1, $2) ON CONFLICT DO NOTHING`, name)
		if err != nil {
			return nil, err
		}
		if taken {
			return func() { _, _ = q.write(ctx, t, `DELETE FROM taintgate_locks WHERE name = $1 AND replica = $2`, name) }, nil
		}
		// A write can outlast its term, and the burial that would have undone it.
		_, err = q.db.ExecContext(ctx, `DELETE FROM taintgate_locks WHERE name = $1 AND replica NOT IN (SELECT id FROM taintgate_replicas)`, name)
		if err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// write changes a lock. After a fault nobody knows whether it is held, so the
// term ends, which frees it for certain.
func (q *Queue) write(ctx context.Context, t *term, statement, name string) (changed bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), bookkeeping)
	defer cancel()
	if changed, err = store.Changed(q.db.ExecContext(ctx, statement, name, t.id)); err != nil {
		t.end()
	}
	return changed, err
}
