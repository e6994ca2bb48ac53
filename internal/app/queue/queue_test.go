package queue

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/app/store"
	"github.com/taintgate/taintgate/internal/testkit/dbtest"
)

// hang is longer than any step takes. It only ends a test that is stuck.
const hang = 2 * time.Minute

func replica(t *testing.T, address string, lease time.Duration, handle func(context.Context, Work) error) *Queue {
	t.Helper()
	db, err := store.Open(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	q, err := New(db, Config{Lanes: map[string]int{"lane": 4}, Handle: handle, Lease: lease, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func start(t *testing.T, q *Queue) *Queue {
	t.Helper()
	if err := q.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(q.Stop)
	return q
}

func ask(t *testing.T, q *Queue, name, data string) {
	t.Helper()
	if err := q.db.Transact(t.Context(), func(tx *sql.Tx) error { return q.Ask(t.Context(), tx, Work{Name: name, Lane: "lane", Data: data}) }); err != nil {
		t.Fatal(err)
	}
}

// awaitIdle waits until all that is left is that much failed work.
func awaitIdle(t *testing.T, q *Queue, wantResting int) {
	t.Helper()
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		pending, resting, err := q.Backlog(t.Context())
		if pending == 0 && resting == wantResting && err == nil {
			return
		}
		if time.Since(began) > hang {
			t.Fatalf("%d pending and %d resting, %v", pending, resting, err)
		}
	}
}

func expect(t *testing.T, runs chan string, want string) {
	t.Helper()
	select {
	case got := <-runs:
		if got != want {
			t.Fatalf("ran %q, want %q", got, want)
		}
	case <-time.After(hang):
		t.Fatalf("%q never ran", want)
	}
}

func TestBurstRunsOnceAndARequestDuringTheRunAgain(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address string) {
		runs, proceed := make(chan string, 100), make(chan struct{})
		q := replica(t, address, time.Minute, func(_ context.Context, w Work) error { runs <- w.Data; <-proceed; return nil })
		for _, data := range []string{"1", "2", "3"} {
			ask(t, q, "pull", data)
		}
		start(t, q)
		expect(t, runs, "3")
		for _, data := range []string{"4", "5", "6"} {
			ask(t, q, "pull", data)
		}
		// Other work passes the one that is running, and its own next run does not.
		ask(t, q, "other", "other")
		expect(t, runs, "other")
		close(proceed)
		expect(t, runs, "6")
		if awaitIdle(t, q, 0); len(runs) > 0 {
			t.Errorf("%q ran too", <-runs)
		}
	})
}

func TestFailedWorkIsTriedAgain(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address string) {
		runs := make(chan string, 100)
		var tries atomic.Int32
		q := start(t, replica(t, address, time.Minute, func(_ context.Context, w Work) error {
			switch runs <- w.Data; tries.Add(1) {
			case 1:
				return Later{time.Millisecond}
			case 2:
				panic("a fault of ours")
			}
			return nil
		}))
		ask(t, q, "pull", "work")
		for range 3 {
			expect(t, runs, "work")
		}
		awaitIdle(t, q, 0)
	})
}

func TestRequestDoesNotWaitOutAnEarlierFailure(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address string) {
		q := start(t, replica(t, address, time.Minute, func(_ context.Context, w Work) error {
			if w.Data == "doomed" {
				return errors.New("refused")
			}
			return nil
		}))
		ask(t, q, "pull", "doomed")
		awaitIdle(t, q, 1)
		// With its retry gone, only a new job can do the work.
		if _, err := q.db.Exec(`DELETE FROM river_job`); err != nil {
			t.Fatal(err)
		}
		ask(t, q, "pull", "sound")
		awaitIdle(t, q, 0)
	})
}

func TestLockAdmitsOneWorkerOfAllReplicas(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address string) {
		var inside, overlaps, passed atomic.Int32
		var q *Queue
		join := func() {
			var own *Queue
			own = replica(t, address, time.Minute, func(ctx context.Context, _ Work) error {
				unlock, err := own.Lock(ctx, "commit")
				if err != nil {
					return err
				}
				defer unlock()
				overlaps.Add(inside.Add(1) - 1)
				time.Sleep(5 * time.Millisecond)
				inside.Add(-1)
				passed.Add(1)
				return nil
			})
			q = start(t, own)
		}
		if join(); q.db.Shared {
			join()
		}
		if _, err := q.db.Exec(`INSERT INTO taintgate_locks (name, replica) VALUES ('commit', 'long gone')`); err != nil {
			t.Fatal(err)
		}
		for _, name := range "abcdefghijkl" {
			ask(t, q, string(name), "")
		}
		if awaitIdle(t, q, 0); overlaps.Load() != 0 || passed.Load() != 12 {
			t.Errorf("%d passed, with %d overlaps", passed.Load(), overlaps.Load())
		}
	})
}

func TestReplicaThatLosesTouchCancelsItsWorkAndResumesIt(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address string) {
		runs := make(chan string, 100)
		var q *Queue
		var tries atomic.Int32
		q = replica(t, address, 3*time.Second, func(ctx context.Context, _ Work) error {
			if _, err := q.Lock(ctx, "commit"); err != nil {
				return err
			}
			if runs <- "locked"; tries.Add(1) == 1 {
				<-ctx.Done()
				runs <- "cancelled"
			}
			return ctx.Err()
		})
		start(t, q)
		ask(t, q, "pull", "")
		expect(t, runs, "locked")
		q.term.Load().end()
		expect(t, runs, "cancelled")
		expect(t, runs, "locked")
	})
}

func TestWorkThatKeepsKillingTheServerIsSetAside(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, address string) {
		q := replica(t, address, time.Minute, nil)
		ask(t, q, "poison", "")
		ask(t, q, "waiting", "")
		// After each death: how much is due at once, and how much rests.
		for death, want := range [][2]int{{2, 0}, {2, 0}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, {1, 0}} {
			if _, err := q.db.Exec(`UPDATE taintgate_work SET replica = 'dead' WHERE name = 'poison'`); err != nil {
				t.Fatal(err)
			}
			buried := q.bury(t.Context(), "dead")
			if pending, resting, err := q.Backlog(t.Context()); [2]int{pending, resting} != want || errors.Join(buried, err) != nil {
				t.Fatalf("death %d: %d pending and %d resting, want %v; %v", death+1, pending, resting, want, errors.Join(buried, err))
			}
		}
	})
}
