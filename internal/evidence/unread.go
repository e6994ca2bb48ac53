package evidence

import (
	"context"
	"fmt"
	"slices"

	"github.com/taintgate/taintgate/internal/gitrepo"
)

// maxDiffSize is the largest file whose lines are shown.
const maxDiffSize = 4 << 20

// ToRead returns the files that a reviewer has to read now, sorted: those that
// have changed since the last reading, or else all that wait for a reader.
func (c *Case) ToRead() []string {
	last, found := c.Verdict.LastReading()
	if !found {
		return c.Verdict.Unread()
	}
	// The approval covers the whole change, so every file that differs counts.
	return slices.Clone(last.Coverage.Changed)
}

// Difference is one file as a reviewer knows it, and as it is now.
type Difference struct {
	Path          string
	Before, After gitrepo.Version
}

// Unread returns the differences that a reviewer has to read. What was last read
// is first put on today's base, so the base's own movement does not show.
func (s *Source) Unread(ctx context.Context, c *Case) ([]Difference, error) {
	if c.Unscanned && len(c.Verdict.Needs) > 0 {
		return nil, fmt.Errorf("%s, so there is no difference to show; read it on GitHub", c.Verdict.Pending.Gaps()[0])
	}
	paths, read := c.ToRead(), gitrepo.Span{Base: c.Scan.Base, Head: c.Scan.Base}
	if last, found := c.Verdict.LastReading(); found {
		read = spanRead(last)
	}
	before, err := s.repo.Reapplied(ctx, read, c.Scan.Base, paths, maxDiffSize)
	if err != nil {
		return nil, err
	}
	after, err := s.repo.Reapplied(ctx, c.span(), c.Scan.Base, paths, maxDiffSize)
	if err != nil {
		return nil, err
	}
	differences := make([]Difference, len(paths))
	for i, path := range paths {
		differences[i] = Difference{path, before[i], after[i]}
	}
	return differences, nil
}
