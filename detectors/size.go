package detectors

import (
	"context"
	"errors"
	"fmt"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/deps"
)

// ErrTooLarge is the refusal of a change that cannot be inspected whole. It is
// no finding, since a policy could silence that and so hide all the others.
var ErrTooLarge = errors.New("the change is too large to inspect")

const (
	// maxChanges bounds memory, of which each changed file takes a kilobyte.
	maxChanges = 110_000
	// maxWatchedChanges bounds the changed files that may each bring findings.
	maxWatchedChanges = 10_000
)

func (c *comparison) checkSize(context.Context) error {
	if len(c.Changes) > maxChanges {
		return fmt.Errorf("%w: it touches more than %d files", ErrTooLarge, maxChanges)
	}
	if len(c.Changes) <= maxWatchedChanges {
		return nil
	}
	watched := 0
	for _, change := range c.Changes {
		head := change.Head
		if head.Exists() && !isFile(head) || isShellScript(head) || deps.Reads(change.Path) || len(catalog.For(change.Path)) > 0 {
			if watched++; watched > maxWatchedChanges {
				return fmt.Errorf("%w: it touches more than %d scripts, links and watched files", ErrTooLarge, maxWatchedChanges)
			}
		}
	}
	return nil
}
