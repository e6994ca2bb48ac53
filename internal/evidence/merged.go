package evidence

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

func (l *closedList) read(ctx context.Context, client GitHub, since func() time.Time) error {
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
func (l *closedList) after(ctx context.Context, client GitHub, since time.Time) ([]github.Pull, error) {
	if l.pulls == nil || since.Before(l.since) {
		// The margin lets one list serve questions about nearly the same time.
		if err := l.read(ctx, client, func() time.Time { return since.Add(-24 * time.Hour) }); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(l.pulls), func(pull github.Pull) bool { return pull.ClosedAt.Before(since) }), nil
}

// windowStart is the earliest closing of another pull request that bears on this
// one. It counts back from the head's arrival, so that a verdict does not depend
// on when the gate looks.
func (c *Case) windowStart() time.Time {
	arrived := c.PR.CreatedAt
	if n := len(c.Timeline.Pushes); n > 0 && c.Timeline.Pushes[n-1].At.After(arrived) {
		arrived = c.Timeline.Pushes[n-1].At
	}
	return arrived.Add(-ReturnWindow)
}

// mergedInto returns the pull requests whose merges made some of the commits.
func (q *Inquiry) mergedInto(ctx context.Context, c *Case, commits []scan.Commit) ([]github.Pull, error) {
	since := c.windowStart()
	// The branch's own record shows how far back its merges go.
	if i := slices.IndexFunc(c.Timeline.Pushes, func(push gate.Push) bool { return push.Merge }); i >= 0 {
		if first := c.Timeline.Pushes[i].At.Add(-time.Hour); first.Before(since) {
			since = first
		}
	}
	closed, err := q.closed.after(ctx, q.github, since)
	held := map[string]bool{}
	for _, commit := range commits {
		held[commit.ID.String()] = true
	}
	return slices.DeleteFunc(closed, func(other github.Pull) bool {
		return !other.Merged() || other.Number == c.Number || other.BaseRef == other.DefaultBranch || !held[other.MergeCommit]
	}), err
}

// findMerged taints a pull request that carries a tainted one, which was merged
// with no mark left into a branch that the gate may not guard. The record says
// so for good; this covers the time until it is written, and a gate that may
// not write it.
func (q *Inquiry) findMerged(ctx context.Context, c *Case) error {
	if _, found := c.agent(); found || c.landed {
		return nil
	}
	fresh, err := q.notLanded(ctx, c, c.head, c.Scan.Commits)
	if err != nil {
		return err
	}
	merged, err := q.mergedInto(ctx, c, fresh)
	if err != nil || len(merged) == 0 {
		return err
	}
	glances, err := q.github.Glances(ctx, merged, q.Context())
	if err != nil {
		return err
	}
	looks := 0
	for i, pull := range merged {
		memos, err := q.memosIn(ctx, glances[i].Status)
		if err != nil {
			return err
		}
		seen, judged := memoFor(memos, pull.Number)
		if _, suspect := gate.AccountTaint(q.accounts, pull.Author, gate.TaintOpener); judged && !seen.Tainted && seen.Sample == "" && !suspect {
			continue
		}
		if looks++; looks > maxUnjudged && !seen.Tainted {
			c.gap("it holds more pull requests that the gate never saw than it reads")
			continue
		}
		if err := q.inherit(ctx, c, pull, seen); err != nil {
			return err
		}
		if _, found := c.agent(); found {
			break
		}
	}
	return nil
}

// inherit gives c the taint of a merged pull request, of which our last status
// remembers seen.
func (q *Inquiry) inherit(ctx context.Context, c *Case, pull github.Pull, seen memo) error {
	other, err := q.newCase(ctx, pull)
	if err != nil {
		return err
	}
	landed, err := q.FindLanding(ctx, pull)
	if err == nil {
		other.base = landed.Before
		other.Scan.Commits, _, err = q.commitsAt(ctx, other, pull.Head)
	}
	if err == nil {
		err = q.findTaint(ctx, other)
	}
	if unreadable(err) {
		c.gap("it holds pull request %d, which can no longer be read", pull.Number)
	} else if err != nil {
		return err
	}
	if _, found := other.agent(); !found && seen.Tainted {
		other.taint(gate.TaintRemembered, seen.Agent, "")
	}
	c.takeOn(other, gate.TaintMerged)
	return nil
}

// takeOn gives c the taint and the requesters of a pull request whose work it
// holds. An unknown bot stays just that, so that listing it frees both.
func (c *Case) takeOn(other *Case, kind gate.TaintKind) {
	if taint, found := other.agent(); found {
		c.taint(kind, taint.Agent, strconv.Itoa(other.Number))
		c.agentCommits = append(c.agentCommits, other.agentCommits...)
		c.earlierOpeners = append(c.earlierOpeners, other.PR.Author)
		return
	}
	for _, taint := range other.Facts.Taints {
		c.taint(taint.Kind, taint.Agent, taint.Source)
	}
}

// findSquashed marks which of the commits that a force-push removed belong to a
// pull request that was squashed or rebased into the default branch. They passed
// the gate there, and dropping them is how a stack moves on.
func (q *Inquiry) findSquashed(ctx context.Context, c *Case, removed []scan.Commit, at time.Time) error {
	marked := func(commit scan.Commit) bool {
		return commit.Origin == provenance.OriginAgent && !c.squashed[commit.ID]
	}
	// Only a move to a newer base can take a squash in.
	if _, found := c.agent(); found || !slices.ContainsFunc(removed, marked) || slices.Contains(removed[0].Parents, c.Scan.Base) {
		return nil
	}
	closed, err := q.closed.after(ctx, q.github, at.Add(-ReturnWindow))
	if err != nil {
		return err
	}
	for _, other := range closed {
		if !other.Merged() || other.BaseRef != other.DefaultBranch || other.Number == c.Number || other.MergedAt.After(at) ||
			!slices.ContainsFunc(removed, func(c scan.Commit) bool { return c.ID.String() == other.Head }) {
			continue
		}
		commits, _, err := q.commitsAt(ctx, c, other.Head)
		if err != nil {
			return err
		}
		for _, commit := range commits {
			c.squashed[commit.ID] = true
		}
	}
	return nil
}

// recordedRequesters returns who asked for the agent's work in commits, by the
// records of the pull requests that first brought it in. A squash drops the
// co-authors that would tell.
func (q *Inquiry) recordedRequesters(ctx context.Context, commits []scan.Commit) (logins []string, err error) {
	var noted []gitrepo.Hash
	for _, commit := range commits {
		if slices.ContainsFunc(commit.Evidence, func(e provenance.Evidence) bool { return e.Kind == "note" }) {
			noted = append(noted, commit.ID)
		}
	}
	if len(noted) == 0 {
		return nil, nil
	}
	notes, err := record.Read(ctx, q.repo, q.accounts, noted)
	for _, id := range noted {
		if merges := notes.Of[id].Merges; len(merges) > 0 {
			logins = append(logins, merges[0].Requesters...)
		}
	}
	return logins, err
}
