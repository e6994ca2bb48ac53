package evidence

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/tree"
)

// absorbed returns, sorted, the files in which this pull request's base has taken
// in the shared commits as a copy, as a stacked one's base does once its parent is
// squashed. Those commits then add nothing to them.
func (q *Inquiry) absorbed(ctx context.Context, c, other *Case, shared []*commit) ([]string, error) {
	if !other.PR.Merged() || c.Unscanned || other.Unscanned {
		return nil, nil
	}
	files, nothing := slices.Sorted(maps.Keys(other.Facts.Files)), gitrepo.Span{Base: c.Scan.Base, Head: c.Scan.Base}
	if c.has(other.landing.After) {
		// Read work passes anyway. Unread work may have reached the base as a hotfix.
		if other.onward(c).Read() || c.Scan.Base == other.landing.Before {
			return nil, nil
		}
		added, err := q.repo.Reapply(ctx, gitrepo.Span{Base: other.landing.Before, Head: other.landing.After}, nothing)
		landed, diffErr := q.repo.Diff(ctx, other.landing.Before, other.landing.After)
		if err := errors.Join(err, diffErr); err != nil {
			return nil, UnlessUnreadable(err)
		}
		return only(files, func(path string) bool { return len(at(landed, []string{path})) > 0 && !among(added, path) }), nil
	}
	if len(shared) == 0 {
		return nil, nil
	}
	if held, err := q.reaches(ctx, c.Scan.Base, other.landing.After); !held {
		return nil, err
	}
	last := shared[len(shared)-1].ID
	fork, err := q.repo.Range(ctx, other.base, last)
	if err != nil || len(fork.MergeBases) != 1 {
		return nil, UnlessUnreadable(err)
	}
	added, err := q.repo.Reapply(ctx, gitrepo.Span{Base: fork.MergeBases[0], Head: last}, nothing)
	if err != nil {
		return nil, UnlessUnreadable(err)
	}
	// Where the parent went on to correct its lines, that conflicts. The file is
	// absorbed all the same if it is just the base's with the child's own edits.
	child := last
	for _, m := range c.present() {
		if len(m.Parents) == 1 && m.Parents[0] == child {
			child = m.ID
		}
	}
	beyond, err := q.repo.Reapply(ctx, gitrepo.Span{Base: last, Head: child}, c.span())
	if err != nil {
		return nil, UnlessUnreadable(err)
	}
	return only(files, func(path string) bool { return !among(added, path) || !among(beyond, path) }), nil
}

// stillChanged returns the files of this change to which an inherited piece still
// contributes: not those in which it was reverted, and also those to which it may
// have been moved.
func (q *Inquiry) stillChanged(ctx context.Context, c, other *Case, piece gate.Piece, shared []*commit) ([]string, error) {
	paths := with(nil, piece.Paths...)
	if err := q.diffCommits(ctx, c); err != nil {
		return nil, err
	}
	present := c.present()
	since := present[slices.Index(present, shared[0]):]
	later := only(since, func(m *commit) bool { return !m.merges() && !slices.Contains(shared, m) })
	// A revert undoes a squash, but not the same commits once they are merged as well.
	landedTwice := slices.ContainsFunc(shared, func(m *commit) bool { return other.byID[m.ID] != nil }) &&
		!other.landing.kept && c.has(other.landing.After)
	// Where another pull request brought the work back, its own pieces answer for that.
	unexplained := only(later, func(m *commit) bool { return !slices.ContainsFunc(c.Facts.Pieces, holds(m)) })
	reverted, err := q.revertedPaths(ctx, other, only(paths, func(string) bool { return len(piece.Readings) == 0 && !landedTwice }), unexplained)
	if err != nil {
		return nil, err
	}
	// A plain revert touches only what it undoes, and a move also the new name.
	spread := func(commits ...*commit) {
		paths = with(paths, only(pathsOf(commits...), func(path string) bool { return !other.changes(path) })...)
	}
	for _, m := range later {
		gone := func(change tree.Change) bool {
			return slices.Contains(paths, change.Path) && (!change.Head.Exists() || !c.changes(change.Path))
		}
		if slices.ContainsFunc(m.changes, gone) {
			spread(m)
		}
	}
	// If no commit undid it, a merge has followed a rename with it.
	vanished := func(path string) bool {
		return other.changes(path) && !c.changes(path) && !slices.Contains(reverted, path)
	}
	if len(piece.Readings) == 0 && slices.ContainsFunc(piece.Paths, vanished) {
		spread(only(since, func(m *commit) bool { return m.merges() || other.landing.made(m.ID) })...)
	}
	return only(paths, func(path string) bool { return c.changes(path) && !slices.Contains(reverted, path) }), nil
}
