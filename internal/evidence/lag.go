package evidence

import (
	"context"
	"time"

	"github.com/taintgate/taintgate/internal/github"
)

// lagPatience is how long one of GitHub's records is given to catch up.
const lagPatience = 20 * time.Second

// await asks again, at growing intervals, until caughtUp says yes or the server's
// clock has run past [lagPatience].
func (s *Source) await(ctx context.Context, caughtUp func() (bool, error)) error {
	done, err := caughtUp()
	deadline := s.github.Now().Add(lagPatience)
	for _, seconds := range []time.Duration{1, 2, 4, 6, 7} {
		if done || err != nil || !s.github.Now().Before(deadline) {
			break
		}
		if err = github.Sleep(ctx, seconds*time.Second); err == nil {
			done, err = caughtUp()
		}
	}
	return err
}
