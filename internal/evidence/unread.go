package evidence

import (
	"context"
	"errors"
	"slices"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

// maxDiffSize is the largest file whose lines are shown.
const maxDiffSize = 4 << 20

// ToRead returns the files that a reviewer has to read now, each list sorted.
// changed are those that differ from the last reading, if there was one. whole are
// those whose whole change waits for a reader. No file is in both.
func (c *Case) ToRead() (changed, whole []string) {
	last, found := c.Verdict.LastReading()
	if !found {
		return nil, c.Verdict.Unread()
	}
	// The earlier readers may have asked for some files, or be no approvers of them.
	// Those are the files that would still wait if they all approved again.
	renewed := c.Facts
	renewed.Reviews = slices.Clone(renewed.Reviews)
	for i, review := range renewed.Reviews {
		if len(review.Coverage.Changed) > 0 && !review.At.Before(last.At) {
			renewed.Reviews[i].Coverage.Covers = true
		}
	}
	whole = gate.Decide(renewed).Unread()
	// An approval covers the whole change, so every file that differs counts.
	changed = only(last.Coverage.Changed, func(path string) bool {
		_, isWhole := slices.BinarySearch(whole, path)
		return !isWhole
	})
	return changed, whole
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
		return nil, errors.New("the change could not be scanned whole, so no difference can be shown; read it on GitHub")
	}
	changed, whole := c.ToRead()
	last, _ := c.Verdict.LastReading()
	since, err := s.differences(ctx, c, spanRead(last), changed)
	if err != nil {
		return nil, err
	}
	unread, err := s.differences(ctx, c, gitrepo.Span{Base: c.Scan.Base, Head: c.Scan.Base}, whole)
	return append(since, unread...), err
}

// differences compares some files of the head with what the change read makes of them.
func (s *Source) differences(ctx context.Context, c *Case, read gitrepo.Span, paths []string) ([]Difference, error) {
	if len(paths) == 0 {
		return nil, nil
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
