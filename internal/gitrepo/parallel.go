package gitrepo

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// parallel calls do for each index below n, and returns the first error. Each
// core gets a run of neighbours, which tend to be deltas of one another.
func parallel(ctx context.Context, n int, do func(i int) error) error {
	const maxWorkers, minShare = 4, 8
	workers := max(1, min(runtime.GOMAXPROCS(0), maxWorkers, n/minShare))
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			for i := n * worker / workers; i < n*(worker+1)/workers; i++ {
				if err := do(i); err != nil {
					return err
				}
				if err := ctx.Err(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
