package evaluate

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/record"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
)

// closedList is the pull requests that were closed or merged since some time.
type closedList struct {
	// pulls is nil until they are listed.
	pulls []github.Pull
	since time.Time
}

func (l *closedList) read(ctx context.Context, client *github.Client, since func() time.Time) error {
	pulls, err := client.ClosedPulls(ctx, since, maxClosed)
	if err != nil {
		return err
	}
	// A full list cannot reach further back.
	if l.pulls, l.since = pulls, since(); len(pulls) >= maxClosed {
		l.since = time.Time{}
	}
	return nil
}

// after returns those closed since a time. It asks GitHub again only to look
// further back than before.
func (l *closedList) after(ctx context.Context, client *github.Client, since time.Time) ([]github.Pull, error) {
	if l.pulls == nil || since.Before(l.since) {
		// The margin lets one list serve questions about nearly the same time.
		if err := l.read(ctx, client, func() time.Time { return since.Add(-24 * time.Hour) }); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(l.pulls), func(p github.Pull) bool { return p.ClosedAt.Before(since) }), nil
}

// windowStart is the earliest closing of another pull request that bears on this
// one. It counts back from the head's arrival, so that a verdict does not depend
// on when the gate looks.
func (s *subject) windowStart() time.Time {
	arrived := s.pull.CreatedAt
	if n := len(s.timeline.Pushes); n > 0 && s.timeline.Pushes[n-1].At.After(arrived) {
		arrived = s.timeline.Pushes[n-1].At
	}
	return arrived.Add(-returnWindow)
}

// mergedInto returns the pull requests whose merges made some of the commits.
func (p *pass) mergedInto(ctx context.Context, s *subject, commits []scan.Commit) ([]github.Pull, error) {
	since := s.windowStart()
	// The branch's own record shows how far back its merges go.
	if i := slices.IndexFunc(s.timeline.Pushes, func(push gate.Push) bool { return push.Merge }); i >= 0 {
		if first := s.timeline.Pushes[i].At.Add(-time.Hour); first.Before(since) {
			since = first
		}
	}
	closed, err := p.closed.after(ctx, p.github, since)
	held := map[string]bool{}
	for _, commit := range commits {
		held[commit.ID.String()] = true
	}
	return slices.DeleteFunc(closed, func(other github.Pull) bool {
		return !other.Merged() || other.Number == s.Number || other.BaseRef == other.DefaultBranch || !held[other.MergeCommit]
	}), err
}

// findMerged taints a pull request that carries a tainted one, which was merged
// with no mark left into a branch that the gate may not guard. The record says
// so for good; this covers the time until it is written, and a gate that may
// not write it.
func (p *pass) findMerged(ctx context.Context, s *subject) error {
	if _, found := s.agent(); found || s.landed {
		return nil
	}
	fresh, err := p.notLanded(ctx, s, s.head, s.Scan.Commits)
	if err != nil {
		return err
	}
	merged, err := p.mergedInto(ctx, s, fresh)
	if err != nil || len(merged) == 0 {
		return err
	}
	glances, err := p.github.Glances(ctx, merged, p.context())
	if err != nil {
		return err
	}
	looks := 0
	for i, pull := range merged {
		notes, err := p.notesIn(ctx, glances[i].Status)
		if err != nil {
			return err
		}
		seen, judged := noteFor(notes, pull.Number)
		if _, suspect := p.accountTaint(pull.Author, gate.TaintOpener); judged && !seen.Tainted && seen.Sample == "" && !suspect {
			continue
		}
		if looks++; looks > maxUnjudged && !seen.Tainted {
			s.gap("it holds more pull requests that the gate never saw than it reads")
			continue
		}
		if err := p.inherit(ctx, s, pull, seen); err != nil {
			return err
		}
		if _, found := s.agent(); found {
			break
		}
	}
	return nil
}

// inherit gives s the taint of a merged pull request, of which our last status
// remembers seen.
func (p *pass) inherit(ctx context.Context, s *subject, pull github.Pull, seen note) error {
	other, err := p.newSubject(ctx, pull)
	if err != nil {
		return err
	}
	landed, err := p.findLanding(ctx, pull)
	if err == nil {
		other.base = landed.before
		other.Scan.Commits, _, err = p.commitsAt(ctx, other, pull.Head)
	}
	if err == nil {
		err = p.findTaint(ctx, other)
	}
	if unreadable(err) {
		s.gap("it holds pull request %d, which can no longer be read", pull.Number)
	} else if err != nil {
		return err
	}
	if _, found := other.agent(); !found && seen.Tainted {
		other.taint(gate.TaintRemembered, seen.Agent, "")
	}
	s.takeOn(other, gate.TaintMerged)
	return nil
}

// takeOn gives s the taint and the requesters of a pull request whose work it
// holds. An unknown bot stays just that, so that listing it frees both.
func (s *subject) takeOn(other *subject, kind gate.TaintKind) {
	if taint, found := other.agent(); found {
		s.taint(kind, taint.Agent, strconv.Itoa(other.Number))
		s.agentCommits = append(s.agentCommits, other.agentCommits...)
		s.earlierOpeners = append(s.earlierOpeners, other.pull.Author)
		return
	}
	for _, taint := range other.Facts.Taints {
		s.taint(taint.Kind, taint.Agent, taint.Subject)
	}
}

// findSquashed notes which of the commits that a force-push removed belong to a
// pull request that was squashed or rebased into the default branch. They passed
// the gate there, and dropping them is how a stack moves on.
func (p *pass) findSquashed(ctx context.Context, s *subject, removed []scan.Commit, at time.Time) error {
	marked := func(c scan.Commit) bool { return c.Origin == provenance.OriginAgent && !s.squashed[c.ID] }
	// Only a move to a newer base can take a squash in.
	if _, found := s.agent(); found || !slices.ContainsFunc(removed, marked) || slices.Contains(removed[0].Parents, s.Scan.Base) {
		return nil
	}
	closed, err := p.closed.after(ctx, p.github, at.Add(-returnWindow))
	if err != nil {
		return err
	}
	for _, other := range closed {
		if !other.Merged() || other.BaseRef != other.DefaultBranch || other.Number == s.Number || other.MergedAt.After(at) ||
			!slices.ContainsFunc(removed, func(c scan.Commit) bool { return c.ID.String() == other.Head }) {
			continue
		}
		commits, _, err := p.commitsAt(ctx, s, other.Head)
		if err != nil {
			return err
		}
		for _, commit := range commits {
			s.squashed[commit.ID] = true
		}
	}
	return nil
}

// recordedRequesters returns who asked for the agent's work in commits, by the
// records of the pull requests that first brought it in. A squash drops the
// co-authors that would tell.
func (p *pass) recordedRequesters(ctx context.Context, commits []scan.Commit) (logins []string, err error) {
	var noted []gitrepo.Hash
	for _, commit := range commits {
		if slices.ContainsFunc(commit.Evidence, func(e provenance.Evidence) bool { return e.Kind == "note" }) {
			noted = append(noted, commit.ID)
		}
	}
	if len(noted) == 0 {
		return nil, nil
	}
	notes, err := record.Read(ctx, p.repo, p.accounts, noted)
	for _, id := range noted {
		if merges := notes.Of[id].Merges; len(merges) > 0 {
			logins = append(logins, merges[0].Requesters...)
		}
	}
	return logins, err
}
