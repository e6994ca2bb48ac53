package gitrepo

import (
	"context"
	"runtime"

	"github.com/taintgate/taintgate/internal/fault"
)

// parallel calls do for each index below n, and stops at the first error or
// panic. Each core gets a run of neighbours, which tend to be deltas of one another.
func parallel(ctx context.Context, n int, do func(i int) error) error {
	const maxWorkers, minShare = 4, 8
	workers := max(1, min(runtime.GOMAXPROCS(0), maxWorkers, n/minShare))
	var group fault.Group
	for worker := range workers {
		group.Go(func() error {
			for i := n * worker / workers; i < n*(worker+1)/workers && group.Err() == nil; i++ {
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
