package evaluate

import (
	"context"
	"slices"
	"strconv"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/record"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
)

// closedPulls lists the pull requests that were closed or merged lately, once
// for each pass.
func (p *pass) closedPulls(ctx context.Context) (_ []github.Pull, err error) {
	if p.closed == nil {
		p.closed, err = p.github.ClosedPulls(ctx, returnWindow, maxClosed)
	}
	return p.closed, err
}

// mergedInto returns the pull requests whose merges made some of the commits.
func (p *pass) mergedInto(ctx context.Context, number int, commits []scan.Commit) ([]github.Pull, error) {
	closed, err := p.closedPulls(ctx)
	held := map[string]bool{}
	for _, commit := range commits {
		held[commit.ID.String()] = true
	}
	return slices.DeleteFunc(slices.Clone(closed), func(other github.Pull) bool {
		return !other.Merged() || other.Number == number || other.BaseRef == other.DefaultBranch || !held[other.MergeCommit]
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
	merged, err := p.mergedInto(ctx, s.Number, fresh)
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
		if _, suspect := p.accountTaint(pull.Author, gate.TaintOpener); judged && !seen.Tainted && !suspect {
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
	if taint, found := other.agent(); found || seen.Tainted {
		s.taint(gate.TaintMerged, taint.Agent, strconv.Itoa(pull.Number))
		s.agentCommits = append(s.agentCommits, other.agentCommits...)
		return nil
	}
	for _, taint := range other.Facts.Taints {
		s.taint(taint.Kind, taint.Agent, taint.Subject)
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
