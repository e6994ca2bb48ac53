// Package queue runs named pieces of work on River, with three guarantees that
// River alone does not give:
//
//   - Requests for one name collapse into one run, and a request that arrives
//     during a run causes another.
//   - One name never runs twice at once on replicas that are alive.
//   - The work of a replica that dies resumes within seconds.
//
// Each name has a row that names the one River job allowed to run it. To move
// work is to insert a job and name it there; the old job then does nothing.
package queue

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/taintgate/taintgate/internal/app/store"
)

const (
	maxAttempts = 7
	// Timeout is the longest that any work may run.
	Timeout = 30 * time.Minute
	// overdue is when a waiting row's job is presumed lost.
	overdue = 10 * time.Minute
	// grace is how long running work may take to finish once the queue stops.
	grace = 20 * time.Second
)

// Work is something to do. It must be safe to do twice.
type Work struct {
	Name string
	// Lane picks the workers that may do it.
	Lane string
	// Data is the latest that was given with this name.
	Data string
	// Asked is the time of the oldest request that a run answers. It is zero for
	// a retry, and ignored by [Queue.Ask].
	Asked time.Time
}

// Later is a handler's error that puts work off, and is no failure.
type Later struct{ Wait time.Duration }

func (l Later) Error() string { return "put off for " + l.Wait.String() }

// Config describes one replica's queue.
type Config struct {
	// Lanes gives each lane's number of workers.
	Lanes  map[string]int
	Handle func(context.Context, Work) error
	// Periodic is asked for as a replica takes the lead, and then at each
	// Interval, unless that is 0.
	Periodic Work
	Interval time.Duration
	// Lease is how long a replica may be silent before others take its work.
	Lease time.Duration
	Log   *slog.Logger
}

// Queue is one replica's end of the queue.
type Queue struct {
	config Config
	db     *store.DB
	river  *river.Client[*sql.Tx]
	term   atomic.Pointer[term]
	stop   func()
}

// New returns a queue that stores work, and runs none until it is started.
func New(db *store.DB, config Config) (*Queue, error) {
	q := &Queue{config: config, db: db}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{queue: q})
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[tick]) error {
		return db.Transact(ctx, func(tx *sql.Tx) error { return q.Ask(ctx, tx, config.Periodic) })
	}))
	settings := &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{}, Logger: config.Log,
		MaxAttempts: maxAttempts, JobTimeout: Timeout, SoftStopTimeout: grace,
		FetchCooldown: 10 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond,
		CompletedJobRetentionPeriod: time.Hour,
	}
	for lane, size := range config.Lanes {
		settings.Queues[lane] = river.QueueConfig{MaxWorkers: size}
	}
	if config.Interval > 0 {
		settings.PeriodicJobs = append(settings.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(config.Interval),
			func() (river.JobArgs, *river.InsertOpts) {
				return tick{}, &river.InsertOpts{Queue: config.Periodic.Lane}
			},
			&river.PeriodicJobOpts{RunOnStart: true}))
	}
	var err error
	q.river, err = river.NewClient(db.River, settings)
	return q, err
}

type tick struct{}

func (tick) Kind() string { return "taintgate_tick" }

// Start begins to run work, until [Queue.Stop].
func (q *Queue) Start(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	leave, err := q.join(ctx)
	if err != nil {
		return err
	}
	if err := q.river.Start(ctx); err != nil {
		leave()
		return err
	}
	q.stop = func() {
		if err := q.river.Stop(ctx); err != nil {
			q.config.Log.Error("the queue did not stop cleanly", "error", err)
		}
		leave()
	}
	return nil
}

// Stop lets running work finish, or cancels it after a grace period. Whatever is
// left waits in the database.
func (q *Queue) Stop() { q.stop() }

// Ask stores requests for work, which runs once the transaction commits.
func (q *Queue) Ask(ctx context.Context, tx *sql.Tx, works ...Work) error {
	now := time.Now()
	// Taking rows in one order keeps two transactions from deadlocking.
	for _, work := range slices.SortedFunc(slices.Values(works), func(a, b Work) int { return cmp.Compare(a.Name, b.Name) }) {
		var needsJob bool
		err := tx.QueryRowContext(ctx, `
			INSERT INTO taintgate_work AS w (name, lane, data, job, asked_at) VALUES ($1, $2, $3, 0, $4)
			ON CONFLICT (name) DO UPDATE SET data = excluded.data, asked_at = COALESCE(NULLIF(w.asked_at, 0), excluded.asked_at)
			RETURNING job = 0 OR resting OR (replica = '' AND asked_at < $5)`,
			work.Name, work.Lane, work.Data, now.UnixMilli(), now.Add(-overdue).UnixMilli()).Scan(&needsJob)
		if err == nil && needsJob {
			err = q.handOver(ctx, tx, work, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// handOver gives a row, which the transaction holds, to a new job.
func (q *Queue) handOver(ctx context.Context, tx *sql.Tx, work Work, wait time.Duration) error {
	options := &river.InsertOpts{Queue: work.Lane}
	if wait > 0 {
		options.ScheduledAt = time.Now().Add(wait)
	}
	inserted, err := q.river.InsertTx(ctx, tx, job{work.Name}, options)
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE taintgate_work SET job = $2, replica = '', resting = $3 WHERE name = $1`, work.Name, inserted.Job.ID, wait > 0)
	}
	return err
}

// Probe makes and commits the writes that [Queue.Ask] makes, and leaves no work:
// the job finds its row gone, and does nothing.
func (q *Queue) Probe(ctx context.Context, lane string) error {
	work := Work{Name: "taintgate_probe", Lane: lane}
	return q.db.Transact(ctx, func(tx *sql.Tx) error {
		if err := q.Ask(ctx, tx, work); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM taintgate_work WHERE name = $1`, work.Name)
		return err
	})
}

// Backlog counts the work of all replicas: what is running or due, and what
// failed and waits for a retry.
func (q *Queue) Backlog(ctx context.Context) (pending, resting int, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT COUNT(*) FILTER (WHERE NOT resting), COUNT(*) FILTER (WHERE resting) FROM taintgate_work`).Scan(&pending, &resting)
	return pending, resting, err
}
