package app

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/taintgate/taintgate/internal/app/store"
)

// storeTimeout is for one write. A delivery may wait out two, which is inside the
// ten seconds that GitHub waits for an answer.
const storeTimeout = 4 * time.Second

// intake stores deliveries. All that arrive during one write share the next, so
// that a burst does not wait for the disk once for each.
type intake struct {
	write func([]news) error

	// turn is held during a write, and mu guards next.
	turn, mu sync.Mutex
	next     *batch
}

type batch struct {
	deliveries []news
	done       chan struct{}
	err        error
}

// store returns nil once the delivery is in the database.
func (i *intake) store(delivery news) error {
	i.mu.Lock()
	first := i.next == nil
	if first {
		i.next = &batch{done: make(chan struct{})}
	}
	b := i.next
	b.deliveries = append(b.deliveries, delivery)
	i.mu.Unlock()

	if first {
		i.flush(b)
	}
	if <-b.done; b.err != nil && len(b.deliveries) > 1 {
		// Another delivery may be the one that the database refused.
		return i.write([]news{delivery})
	}
	return b.err
}

func (i *intake) flush(b *batch) {
	i.turn.Lock()
	defer i.turn.Unlock()
	defer close(b.done)
	i.mu.Lock()
	i.next = nil
	i.mu.Unlock()
	b.err = errUnwritten // It stays if the write panics.
	b.err = i.write(b.deliveries)
}

var errUnwritten = errors.New("the write did not finish")

// write does not end with a request: a sender that hangs up does not send again.
func (s *server) write(deliveries []news) error {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	return s.db.Transact(ctx, func(tx *sql.Tx) error {
		latest := map[string]task{}
		for _, n := range deliveries {
			err := store.Witness(ctx, tx, n.pull, n.seen)
			if err == nil && n.rerun.SHA != "" {
				err = store.ForgetCheck(ctx, tx, n.rerun)
			}
			if err != nil {
				return err
			}
			for _, t := range n.tasks {
				latest[t.work().Name] = t
			}
		}
		return s.ask(ctx, tx, slices.Collect(maps.Values(latest)))
	})
}
