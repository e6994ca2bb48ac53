package queue

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"maps"
	mathrand "math/rand/v2"
	"sync"
	"time"

	"github.com/taintgate/taintgate/internal/app/store"
)

// term is a stretch of time in which other replicas are sure to take this one
// for alive. Work and locks belong to a term, and its end cancels the work.
type term struct {
	id  string
	ctx context.Context
	end func()
	// lapse ends the term a third of a lease before anyone may take it for dead.
	lapse *time.Timer
}

type termKey struct{}

const suspectDeaths = 3

func (q *Queue) patience() time.Duration { return q.config.Lease * 2 / 3 }

func (q *Queue) startTerm(ctx context.Context) error {
	t := &term{id: rand.Text()}
	t.ctx, t.end = context.WithCancel(context.Background())
	t.lapse = time.AfterFunc(q.patience(), t.end)
	if _, err := q.db.ExecContext(ctx, `INSERT INTO taintgate_replicas (id, beats) VALUES ($1, 0)`, t.id); err != nil {
		return err
	}
	q.term.Store(t)
	return nil
}

// join makes this replica known, and keeps watch over the others until leave.
func (q *Queue) join(ctx context.Context) (leave func(), err error) {
	watch := watch{}
	if !q.db.Shared {
		// Whoever used this file before is gone, so there is no lease to wait out.
		if err := q.buryDead(ctx, watch, 0); err != nil {
			return nil, err
		}
	}
	if err := q.startTerm(ctx); err != nil {
		return nil, err
	}
	living, stop := context.WithCancel(ctx)
	var loops sync.WaitGroup
	loops.Go(func() { q.repeat(living, "the heartbeat failed", q.beat) })
	loops.Go(func() {
		q.repeat(living, "looking for dead replicas failed", func(ctx context.Context) error { return q.buryDead(ctx, watch, q.config.Lease) })
	})
	return func() {
		stop()
		loops.Wait()
		t := q.term.Load()
		t.end()
		ctx, cancel := context.WithTimeout(ctx, bookkeeping)
		defer cancel()
		if err := q.bury(ctx, t.id); err != nil {
			q.config.Log.Warn("others will take this replica's work once its lease ends", "error", err)
		}
	}, nil
}

func (q *Queue) repeat(ctx context.Context, complaint string, f func(context.Context) error) {
	ticker := time.NewTicker(q.config.Lease / 10)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		bounded, cancel := context.WithTimeout(ctx, q.config.Lease)
		if err := f(bounded); err != nil && ctx.Err() == nil {
			q.config.Log.Warn(complaint, "error", err)
		}
		cancel()
	}
}

func (q *Queue) beat(ctx context.Context) error {
	t, began := q.term.Load(), time.Now()
	if t.ctx.Err() == nil {
		alive, err := store.Changed(q.db.ExecContext(ctx, `UPDATE taintgate_replicas SET beats = beats + 1 WHERE id = $1`, t.id))
		if alive {
			t.lapse.Reset(q.patience() - time.Since(began))
		}
		if alive || err != nil {
			return err
		}
		t.end()
	}
	q.config.Log.Warn("this replica lost touch with the database; its running work starts over")
	return q.startTerm(ctx)
}

// watch holds each replica's count of beats, and since when it has stood. Only
// the watcher's own clock is read, so replicas need not agree on the time.
type watch map[string]pulse

type pulse struct {
	id    string
	beats int64
	since time.Time
}

func (q *Queue) buryDead(ctx context.Context, w watch, lease time.Duration) error {
	pulses, err := store.Select(ctx, q.db, func(p *pulse) []any { return []any{&p.id, &p.beats} }, `SELECT id, beats FROM taintgate_replicas`)
	if err != nil {
		return err
	}
	now, before := time.Now(), maps.Clone(w)
	clear(w)
	var faults []error
	for _, p := range pulses {
		if p.since = now; before[p.id].id != "" && before[p.id].beats == p.beats {
			p.since = before[p.id].since
		}
		if w[p.id] = p; now.Sub(p.since) >= lease {
			q.config.Log.Warn("taking over the work of a replica that stopped", "replica", p.id)
			faults = append(faults, q.bury(ctx, p.id))
		}
	}
	return errors.Join(faults...)
}

// bury frees what a term held. River may have handed it jobs that it never
// began, and those look like any that wait, so all waiting work gets a new job.
func (q *Queue) bury(ctx context.Context, id string) error {
	if _, err := q.db.ExecContext(ctx, `DELETE FROM taintgate_locks WHERE replica = $1`, id); err != nil {
		return err
	}
	works, err := store.Select(ctx, q.db, func(w *Work) []any { return []any{&w.Name, &w.Lane} },
		`SELECT name, lane FROM taintgate_work WHERE replica IN ('', $1) ORDER BY asked_at`, id)
	if err != nil {
		return err
	}
	for _, work := range works {
		if err := q.db.Transact(ctx, func(tx *sql.Tx) error { return q.adopt(ctx, tx, work, id) }); err != nil {
			return err
		}
	}
	_, err = q.db.ExecContext(ctx, `DELETE FROM taintgate_replicas WHERE id = $1`, id)
	return err
}

// adopt finds a job for work that the dead term may have had. Work that was
// running at several deaths in a row may be their cause, so it waits, for a time
// that sets it apart from the rest, and in the end is dropped.
func (q *Queue) adopt(ctx context.Context, tx *sql.Tx, work Work, dead string) error {
	var deaths int
	err := tx.QueryRowContext(ctx, `UPDATE taintgate_work SET deaths = deaths + CASE WHEN replica = $2 THEN 1 ELSE 0 END
		WHERE name = $1 AND replica IN ('', $2) RETURNING deaths`, work.Name, dead).Scan(&deaths)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case deaths < suspectDeaths:
		return q.handOver(ctx, tx, work, 0)
	case deaths < maxAttempts:
		return q.handOver(ctx, tx, work, time.Second+mathrand.N(time.Minute<<(deaths-suspectDeaths)))
	}
	q.config.Log.Error("dropping work during which the server keeps dying", "work", work.Name)
	_, err = tx.ExecContext(ctx, `DELETE FROM taintgate_work WHERE name = $1`, work.Name)
	return err
}
