package evaluate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

// coverage works out what an approver read, and whether the head is still that.
// Where the record allows several readings, each of them must be.
func (p *pass) coverage(ctx context.Context, s *subject, review gate.Review) (gate.Coverage, error) {
	heads, err := p.headsRead(ctx, s, review)
	if err != nil {
		return gate.Coverage{}, err
	}
	var coverage gate.Coverage
	for _, head := range heads {
		for _, epoch := range s.timeline.Epochs(review.At) {
			if coverage, err = p.replay(ctx, s, head, epoch, review.At); !coverage.Covers {
				return coverage, unlessUnreadable(err)
			}
		}
	}
	return coverage, nil
}

func (p *pass) headsRead(ctx context.Context, s *subject, review gate.Review) ([]string, error) {
	if named, seen := s.witness.Reviews[review.ID]; seen && !review.Comment {
		// GitHub may have moved the review even before it told the server.
		if review.Commit = named; !s.timeline.ForcedTo(named, review.At) {
			s.pins[review.ID] = named
			return []string{named}, nil
		}
	}
	var failure error
	heads := s.timeline.HeadsRead(review, func(commit string, from, until time.Time) bool {
		var notes []datedNote
		notes, failure = p.notesOn(ctx, s, commit)
		return slices.ContainsFunc(notes, func(n datedNote) bool { return !n.at.Before(from) && n.at.Before(until) })
	})
	switch {
	case failure != nil || review.Comment:
		return heads, failure
	case len(heads) == 0 || slices.Contains(heads, ""):
		return nil, nil
	case len(heads) == 1 && heads[0] == review.Commit && !s.timeline.ForcedSince(review.At):
		s.pins[review.ID] = review.Commit
		return heads, nil
	}
	// What we saw before GitHub could move the review beats any inference.
	notes, err := p.notesOn(ctx, s, heads[0])
	for _, n := range notes {
		if pinned, found := n.Pins[review.ID]; found {
			return []string{cmp.Or(pinned, heads[0])}, nil
		}
	}
	return heads, err
}

// replay compares the head with the change that commit was at the given time.
func (p *pass) replay(ctx context.Context, s *subject, commit string, epoch int, at time.Time) (gate.Coverage, error) {
	read, err := gitrepo.ParseHash(commit)
	if err != nil {
		return gate.Coverage{}, err
	}
	base, known, err := p.mergeBaseThen(ctx, s, read, epoch, at)
	if err != nil || !known {
		return gate.Coverage{}, err
	}
	then, now := gitrepo.Span{Base: base, Head: read}, gitrepo.Span{Base: s.Scan.Base, Head: s.head}
	coverage := gate.Coverage{Read: commit}
	if then.Base.IsZero() || now.Base.IsZero() {
		// With no single merge base there is nothing to replay.
		coverage.Covers = then == now && epoch == len(s.timeline.BaseMoves)
		return coverage, nil
	}
	if then != now {
		coverage.Changed, err = p.repo.Reapply(ctx, then, now)
	}
	coverage.Covers = err == nil && len(coverage.Changed) == 0
	return coverage, err
}

// mergeBaseThen returns the merge base against which a commit was shown at the
// given time, or the zero hash if it had none or several. Our own note is the
// best witness: the base may since have taken in some of the very commits.
func (p *pass) mergeBaseThen(ctx context.Context, s *subject, commit gitrepo.Hash, epoch int, at time.Time) (base gitrepo.Hash, known bool, err error) {
	// A comment can name a commit that does not exist, and has no statuses to ask for.
	if _, err := p.repo.Commit(ctx, commit); err != nil {
		return base, false, err
	}
	notes, err := p.notesOn(ctx, s, commit.String())
	if err != nil {
		return base, false, err
	}
	sightings := make([]gate.Sighting, len(notes))
	for i, n := range notes {
		sightings[i] = gate.Sighting{At: n.at, MergeBase: n.MergeBase, Epoch: n.Epoch}
	}
	if seen, found := gate.SightingAt(sightings, epoch, at); found {
		if seen.MergeBase != "" {
			base, err = gitrepo.ParseHash(seen.MergeBase)
		}
		return base, true, err
	}

	tip, known, err := p.baseThen(ctx, s, epoch, at)
	if err != nil || !known {
		return base, false, err
	}
	if tip == s.base && commit == s.head {
		return s.Scan.Base, true, nil
	}
	span, err := p.repo.Range(ctx, tip, commit)
	if len(span.MergeBases) == 1 {
		base = span.MergeBases[0]
	}
	return base, true, err
}

// baseThen returns a commit of the base branch of an epoch. A former base can
// have been moved since, unless it was itself merged, as in a stack.
func (p *pass) baseThen(ctx context.Context, s *subject, epoch int, at time.Time) (tip gitrepo.Hash, known bool, err error) {
	if epoch == len(s.timeline.BaseMoves) {
		return s.base, true, nil
	}
	move := s.timeline.BaseMoves[epoch]
	if move.From == "" {
		return tip, false, nil
	}
	parents, err := p.github.MergedFrom(ctx, p.github.Owner+"/"+p.github.Name, move.From)
	for _, parent := range parents {
		if parent.MergedAt.After(at) && !parent.MergedAt.After(move.At) {
			tip, err = gitrepo.ParseHash(parent.Head)
			return tip, true, err
		}
	}
	return tip, false, err
}
