package evaluate

import (
	"context"
	"slices"
	"time"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/scan"
)

// The bounds of the search for a change that returns; docs/approvals.md states
// them.
const (
	returnWindow = 30 * 24 * time.Hour
	// maxClosed is how many of the latest closed pull requests are listed.
	maxClosed = 300
	// maxCandidates is how many of those, and of the open ones, are considered.
	maxCandidates = 100
	// maxUnjudged is how many are fetched of which we remember nothing.
	maxUnjudged = 10
	// fewCandidates are cheaper to fetch than to ask our statuses about.
	fewCandidates = 2
)

// findReturned taints a pull request that holds all the changes of an earlier
// tainted one, whether that was closed, merged into a side branch, or is open.
func (p *pass) findReturned(ctx context.Context, s *subject) error {
	if _, found := s.agent(); found || s.landed || len(s.Scan.Changes) == 0 {
		return nil
	}
	closed, err := p.closed.after(ctx, p.github, s.windowStart())
	if err != nil {
		return err
	}
	candidates := slices.DeleteFunc(slices.Concat(closed, p.open.pulls), func(other github.Pull) bool { return !s.mayRepeat(other) })
	if found, err := p.findFormerTwin(ctx, s, candidates); found || err != nil {
		return err
	}
	candidates, err = p.narrow(ctx, s, candidates[:min(len(candidates), maxCandidates)])
	if err != nil {
		return err
	}
	for _, candidate := range candidates {
		other, err := p.repeated(ctx, s, candidate)
		if err != nil {
			return err
		}
		if other == nil {
			continue
		}
		if err := p.findTaint(ctx, other); err != nil {
			return err
		}
		s.takeOn(other, gate.TaintReturned)
		if _, found := s.agent(); found {
			break
		}
	}
	return nil
}

// findFormerTwin looks for an earlier pull request that we saw tainted at this
// very commit, and that has moved on since.
func (p *pass) findFormerTwin(ctx context.Context, s *subject, candidates []github.Pull) (found bool, err error) {
	memories, err := p.recall(ctx, s.pull.Head)
	if err != nil {
		return false, err
	}
	for _, m := range memories {
		for _, n := range m.Notes {
			i := slices.IndexFunc(candidates, func(other github.Pull) bool { return other.Number == n.Number && other.Head != s.pull.Head })
			if i < 0 || !n.Tainted || n.Number > s.Number || n.MergeBase != s.Scan.Base.String() {
				continue
			}
			other := &subject{pull: candidates[i], Pull: report.Pull{Number: n.Number}}
			other.taint(gate.TaintRemembered, n.Agent, "")
			s.takeOn(other, gate.TaintReturned)
			return true, nil
		}
	}
	return false, nil
}

// mayRepeat reports whether the other pull request had its change first.
// Otherwise a stranger could taint anyone's work by copying it.
func (s *subject) mayRepeat(other github.Pull) bool {
	if other.Number == s.Number || other.Open && other.Head == s.pull.Head || other.Merged() && other.BaseRef == other.DefaultBranch {
		return false
	}
	if other.Number < s.Number {
		return true
	}
	pushes := s.timeline.Pushes
	if len(pushes) == 0 || !pushes[len(pushes)-1].At.After(other.CreatedAt) {
		return false
	}
	return !slices.ContainsFunc(pushes, func(push gate.Push) bool { return push.After == other.Head && push.At.Before(other.CreatedAt) })
}

// narrow drops the candidates that our statuses show to be clean, or to change
// a file that this pull request does not.
func (p *pass) narrow(ctx context.Context, s *subject, candidates []github.Pull) ([]github.Pull, error) {
	if len(candidates) <= fewCandidates {
		return candidates, nil
	}
	glances, err := p.github.Glances(ctx, candidates, p.context())
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	for _, change := range s.Scan.Changes {
		changed[digest(change.Path)] = true
	}
	var likely, unjudged []github.Pull
	for i, candidate := range candidates {
		notes, err := p.notesIn(ctx, glances[i].Status)
		if err != nil {
			return nil, err
		}
		if note, found := noteFor(notes, candidate.Number); !found {
			unjudged = append(unjudged, candidate)
		} else if changed[note.Sample] || note.Tainted && note.Sample == "" {
			likely = append(likely, candidate)
		}
	}
	return append(likely, unjudged[:min(len(unjudged), maxUnjudged)]...), nil
}

// repeated returns the candidate as a subject if s makes each of its changes,
// on whatever base. It returns nil otherwise.
func (p *pass) repeated(ctx context.Context, s *subject, candidate github.Pull) (*subject, error) {
	other, err := p.newSubject(ctx, candidate)
	if err != nil {
		return nil, err
	}
	if candidate.Merged() && candidate.MergeCommit != "" {
		if onward, err := p.rewindBase(ctx, other); onward || unlessUnreadable(err) != nil {
			return nil, err
		}
	}
	span, err := p.repo.Range(ctx, other.base, other.head)
	if err != nil {
		return nil, unlessUnreadable(err)
	}
	proposed, head := span, other.head
	if len(span.Commits) == 0 && !candidate.Merged() {
		// It was reset to its base, so its change is the one before that.
		history, err := p.github.History(ctx, candidate.Number)
		if err != nil || len(history.ForcePushes) == 0 {
			return nil, err
		}
		if head, _ = gitrepo.ParseHash(history.ForcePushes[len(history.ForcePushes)-1].Before); head.IsZero() {
			return nil, nil
		}
		if proposed, err = p.repo.Range(ctx, other.base, head); err != nil {
			return nil, unlessUnreadable(err)
		}
	}
	if len(proposed.MergeBases) != 1 {
		return nil, nil
	}
	theirs := gitrepo.Span{Base: proposed.MergeBases[0], Head: head}
	if same, err := p.makesEachChange(ctx, gitrepo.Span{Base: s.Scan.Base, Head: s.head}, s.Scan.Changes, theirs); !same {
		return nil, unlessUnreadable(err)
	}
	if first, err := p.madeItFirst(ctx, s, candidate, theirs); first || unlessUnreadable(err) != nil {
		return nil, err
	}
	other.Scan.Commits, err = scan.ClassifyWithNotes(ctx, p.repo, p.accounts, span.Commits)
	return other, unlessUnreadable(err)
}

// rewindBase gives a merged pull request the base that it had, since today's may
// hold its very commits. onward is set if the merge has gone on to the default
// branch, and so passed the gate.
func (p *pass) rewindBase(ctx context.Context, merged *subject) (onward bool, err error) {
	landed, err := p.findLanding(ctx, merged.pull)
	if err != nil {
		return false, err
	}
	merged.base = landed.before
	beyond, err := p.repo.Range(ctx, p.tip, landed.after)
	return err == nil && len(beyond.Commits) == 0, err
}

// madeItFirst reports whether s already made a later pull request's changes when
// that was opened, which makes the other the copy.
func (p *pass) madeItFirst(ctx context.Context, s *subject, other github.Pull, theirs gitrepo.Span) (bool, error) {
	var then gitrepo.Hash
	for _, push := range s.timeline.Pushes {
		if push.At.Before(other.CreatedAt) {
			then, _ = gitrepo.ParseHash(push.After) // A lost commit proves nothing.
		}
	}
	if other.Number < s.Number || then.IsZero() {
		return false, nil
	}
	span, err := p.repo.Range(ctx, s.base, then)
	if err != nil || len(span.MergeBases) != 1 {
		return false, err
	}
	changes, err := p.repo.Diff(ctx, span.MergeBases[0], then)
	if err != nil {
		return false, err
	}
	return p.makesEachChange(ctx, gitrepo.Span{Base: span.MergeBases[0], Head: then}, changes, theirs)
}

// makesEachChange reports whether own, whose changes are given, makes each change of span.
func (p *pass) makesEachChange(ctx context.Context, own gitrepo.Span, changes []detectors.Change, span gitrepo.Span) (bool, error) {
	theirs, err := p.repo.Diff(ctx, span.Base, span.Head)
	if err != nil || len(theirs) == 0 {
		return false, err
	}
	ours := map[string]detectors.Entry{}
	for _, change := range changes {
		ours[change.Path] = change.Head
	}
	var unequal []string
	for _, change := range theirs {
		entry, changed := ours[change.Path]
		if !changed {
			return false, nil
		}
		if entry != change.Head {
			unequal = append(unequal, change.Path)
		}
	}
	if len(unequal) == 0 {
		return true, nil
	}
	differing, err := p.repo.Reapply(ctx, span, own)
	return err == nil && !slices.ContainsFunc(unequal, func(path string) bool { _, found := slices.BinarySearch(differing, path); return found }), err
}

// unlessUnreadable keeps a stranger's lost or oversized pull request from
// blocking everyone else's.
func unlessUnreadable(err error) error {
	if unreadable(err) {
		return nil
	}
	return err
}
