package queue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/taintgate/taintgate/internal/fault"
)

// bookkeeping bounds the writes that must happen even after a cancellation.
const bookkeeping = 10 * time.Second

type job struct {
	Name string `json:"name"`
}

func (job) Kind() string { return "taintgate_work" }

type worker struct {
	river.WorkerDefaults[job]
	queue *Queue
}

// NextRetry waits 2 seconds, and four times as long after each further failure.
func (*worker) NextRetry(j *river.Job[job]) time.Time {
	return time.Now().Add(2 * time.Second << (2 * (min(j.Attempt, maxAttempts) - 1)))
}

func (w *worker) Work(ctx context.Context, j *river.Job[job]) error {
	q := w.queue
	t := q.term.Load()
	if t.ctx.Err() != nil {
		return river.JobSnooze(time.Second)
	}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, termKey{}, t))
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()

	work, err := q.begin(ctx, j, t)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	// A panic becomes a failure, so that the row is still given up.
	outcome := fault.Catch(func() error { return q.config.Handle(ctx, work) })
	if fault.IsPanic(outcome) {
		q.config.Log.Error("work panicked", "work", work.Name, "error", outcome)
	}

	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), bookkeeping)
	defer cancel()
	var verdict error
	err = q.db.Transact(ctx, func(tx *sql.Tx) (err error) {
		verdict, err = q.finish(ctx, tx, j, work, outcome)
		return err
	})
	return cmp.Or(err, verdict)
}

// begin claims the job's row, or returns [sql.ErrNoRows] if another job has it.
// From here on a request shows as a new time in the row.
func (q *Queue) begin(ctx context.Context, j *river.Job[job], t *term) (Work, error) {
	work := Work{Name: j.Args.Name}
	err := q.db.Transact(ctx, func(tx *sql.Tx) error {
		var asked int64
		err := tx.QueryRowContext(ctx, `UPDATE taintgate_work SET replica = $3, resting = FALSE WHERE name = $1 AND job = $2 RETURNING lane, data, asked_at`,
			work.Name, j.ID, t.id).Scan(&work.Lane, &work.Data, &asked)
		if err != nil || asked == 0 {
			return err
		}
		work.Asked = time.UnixMilli(asked)
		_, err = tx.ExecContext(ctx, `UPDATE taintgate_work SET asked_at = 0 WHERE name = $1`, work.Name)
		return err
	})
	return work, err
}

// finish gives up the row, and returns what River should hear of the job.
func (q *Queue) finish(ctx context.Context, tx *sql.Tx, j *river.Job[job], work Work, outcome error) (verdict, err error) {
	var askedAgain bool
	err = tx.QueryRowContext(ctx, `UPDATE taintgate_work SET replica = '', deaths = 0 WHERE name = $1 AND job = $2 RETURNING asked_at <> 0`, work.Name, j.ID).Scan(&askedAgain)
	var later Later
	switch {
	case errors.Is(err, sql.ErrNoRows):
		// Another replica took over, and this run may have had the last word.
		return nil, q.Ask(ctx, tx, work)
	case err != nil:
		return nil, err
	case errors.As(outcome, &later):
		return river.JobSnooze(later.Wait), nil
	case askedAgain:
		return nil, q.handOver(ctx, tx, work, 0)
	case outcome != nil && j.Attempt < j.MaxAttempts:
		_, err = tx.ExecContext(ctx, `UPDATE taintgate_work SET resting = TRUE WHERE name = $1`, work.Name)
	default:
		_, err = tx.ExecContext(ctx, `DELETE FROM taintgate_work WHERE name = $1`, work.Name)
	}
	return outcome, err
}
