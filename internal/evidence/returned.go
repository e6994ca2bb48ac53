package evidence

import (
	"context"
	"slices"
	"time"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/scan"
)

// The bounds of the search for a change that returns; docs/approvals.md states
// them.
const (
	// ReturnWindow is how long a closed pull request is looked for.
	ReturnWindow = 30 * 24 * time.Hour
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
func (q *Inquiry) findReturned(ctx context.Context, c *Case) error {
	if _, found := c.agent(); found || c.landed || len(c.Scan.Changes) == 0 {
		return nil
	}
	closed, err := q.closed.after(ctx, q.github, c.windowStart())
	if err != nil {
		return err
	}
	candidates := slices.DeleteFunc(slices.Concat(closed, q.open.Pulls), func(other github.Pull) bool { return !c.mayRepeat(other) })
	if found, err := q.findFormerTwin(ctx, c, candidates); found || err != nil {
		return err
	}
	candidates, err = q.narrow(ctx, c, candidates[:min(len(candidates), maxCandidates)])
	if err != nil {
		return err
	}
	for _, candidate := range candidates {
		other, err := q.repeated(ctx, c, candidate)
		if err != nil {
			return err
		}
		if other == nil {
			continue
		}
		if err := q.findTaint(ctx, other); err != nil {
			return err
		}
		c.takeOn(other, gate.TaintReturned)
		if _, found := c.agent(); found {
			break
		}
	}
	return nil
}

// findFormerTwin looks for an earlier pull request that we saw tainted at this
// very commit, and that has moved on since.
func (q *Inquiry) findFormerTwin(ctx context.Context, c *Case, candidates []github.Pull) (found bool, err error) {
	memories, err := q.recall(ctx, c.PR.Head)
	if err != nil {
		return false, err
	}
	for _, m := range memories {
		for _, n := range m.Memos {
			i := slices.IndexFunc(candidates, func(other github.Pull) bool { return other.Number == n.Number && other.Head != c.PR.Head })
			if i < 0 || !n.Tainted || n.Number > c.Number || n.MergeBase != c.Scan.Base.String() {
				continue
			}
			other := &Case{Number: n.Number, PR: candidates[i]}
			other.taint(gate.TaintRemembered, n.Agent, "")
			c.takeOn(other, gate.TaintReturned)
			return true, nil
		}
	}
	return false, nil
}

// mayRepeat reports whether the other pull request had its change first.
// Otherwise a stranger could taint anyone's work by copying it.
func (c *Case) mayRepeat(other github.Pull) bool {
	if other.Number == c.Number || other.Open && other.Head == c.PR.Head || other.Merged() && other.BaseRef == other.DefaultBranch {
		return false
	}
	if other.Number < c.Number {
		return true
	}
	pushes := c.Timeline.Pushes
	if len(pushes) == 0 || !pushes[len(pushes)-1].At.After(other.CreatedAt) {
		return false
	}
	return !slices.ContainsFunc(pushes, func(push gate.Push) bool { return push.After == other.Head && push.At.Before(other.CreatedAt) })
}

// narrow drops the candidates that our statuses show to be clean, or to change
// a file that this pull request does not.
func (q *Inquiry) narrow(ctx context.Context, c *Case, candidates []github.Pull) ([]github.Pull, error) {
	if len(candidates) <= fewCandidates {
		return candidates, nil
	}
	glances, err := q.github.Glances(ctx, candidates, q.Context())
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	for _, change := range c.Scan.Changes {
		changed[digest(change.Path)] = true
	}
	var likely, unjudged []github.Pull
	for i, candidate := range candidates {
		memos, err := q.memosIn(ctx, glances[i].Status)
		if err != nil {
			return nil, err
		}
		if memo, found := memoFor(memos, candidate.Number); !found {
			unjudged = append(unjudged, candidate)
		} else if changed[memo.Sample] || memo.Tainted && memo.Sample == "" {
			likely = append(likely, candidate)
		}
	}
	return append(likely, unjudged[:min(len(unjudged), maxUnjudged)]...), nil
}

// repeated returns the candidate as a subject if c makes each of its changes,
// on whatever base. It returns nil otherwise.
func (q *Inquiry) repeated(ctx context.Context, c *Case, candidate github.Pull) (*Case, error) {
	other, err := q.newCase(ctx, candidate)
	if err != nil {
		return nil, err
	}
	if candidate.Merged() && candidate.MergeCommit != "" {
		if onward, err := q.rewindBase(ctx, other); onward || UnlessUnreadable(err) != nil {
			return nil, err
		}
	}
	span, err := q.repo.Range(ctx, other.base, other.head)
	if err != nil {
		return nil, UnlessUnreadable(err)
	}
	proposed, head := span, other.head
	if len(span.Commits) == 0 && !candidate.Merged() {
		// It was reset to its base, so its change is the one before that.
		history, err := q.github.History(ctx, candidate.Number)
		if err != nil || len(history.ForcePushes) == 0 {
			return nil, err
		}
		if head, _ = gitrepo.ParseHash(history.ForcePushes[len(history.ForcePushes)-1].Before); head.IsZero() {
			return nil, nil
		}
		if proposed, err = q.repo.Range(ctx, other.base, head); err != nil {
			return nil, UnlessUnreadable(err)
		}
	}
	if len(proposed.MergeBases) != 1 {
		return nil, nil
	}
	theirs := gitrepo.Span{Base: proposed.MergeBases[0], Head: head}
	if same, err := q.makesEachChange(ctx, gitrepo.Span{Base: c.Scan.Base, Head: c.head}, c.Scan.Changes, theirs); !same {
		return nil, UnlessUnreadable(err)
	}
	if first, err := q.madeItFirst(ctx, c, candidate, theirs); first || UnlessUnreadable(err) != nil {
		return nil, err
	}
	other.Scan.Commits, err = scan.ClassifyWithNotes(ctx, q.repo, q.accounts, span.Commits)
	return other, UnlessUnreadable(err)
}

// rewindBase gives a merged pull request the base that it had, since today's may
// hold its very commits. onward is set if the merge has gone on to the default
// branch, and so passed the gate.
func (q *Inquiry) rewindBase(ctx context.Context, merged *Case) (onward bool, err error) {
	landed, err := q.FindLanding(ctx, merged.PR)
	if err != nil {
		return false, err
	}
	merged.base = landed.Before
	beyond, err := q.repo.Range(ctx, q.tip, landed.After)
	return err == nil && len(beyond.Commits) == 0, err
}

// madeItFirst reports whether c already made a later pull request's changes when
// that was opened, which makes the other the copy.
func (q *Inquiry) madeItFirst(ctx context.Context, c *Case, other github.Pull, theirs gitrepo.Span) (bool, error) {
	var then gitrepo.Hash
	for _, push := range c.Timeline.Pushes {
		if push.At.Before(other.CreatedAt) {
			then, _ = gitrepo.ParseHash(push.After) // A lost commit proves nothing.
		}
	}
	if other.Number < c.Number || then.IsZero() {
		return false, nil
	}
	span, err := q.repo.Range(ctx, c.base, then)
	if err != nil || len(span.MergeBases) != 1 {
		return false, err
	}
	changes, err := q.repo.Diff(ctx, span.MergeBases[0], then)
	if err != nil {
		return false, err
	}
	return q.makesEachChange(ctx, gitrepo.Span{Base: span.MergeBases[0], Head: then}, changes, theirs)
}

// makesEachChange reports whether own, whose changes are given, makes each change of span.
func (q *Inquiry) makesEachChange(ctx context.Context, own gitrepo.Span, changes []detectors.Change, span gitrepo.Span) (bool, error) {
	theirs, err := q.repo.Diff(ctx, span.Base, span.Head)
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
	differing, err := q.repo.Reapply(ctx, span, own)
	return err == nil && !slices.ContainsFunc(unequal, func(path string) bool { _, found := slices.BinarySearch(differing, path); return found }), err
}

// UnlessUnreadable keeps a stranger's lost or oversized pull request from
// blocking everyone else'c.
func UnlessUnreadable(err error) error {
	if unreadable(err) {
		return nil
	}
	return err
}
