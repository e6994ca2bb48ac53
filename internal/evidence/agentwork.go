package evidence

import (
	"context"
	"slices"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/record"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
)

// maxTracedPushes bounds the pushes of an agent whose commits are looked up.
const maxTracedPushes = 50

// agentWork returns the commits of the pull request that count as an agent's:
// those that are marked, and those that an agent pushed. If that is none and the
// pull request is tainted all the same, nothing says which, and so all count.
func (q *Inquiry) agentWork(ctx context.Context, c *Case) ([]scan.Commit, error) {
	if len(c.Facts.Taints) == 0 {
		return nil, nil
	}
	fresh, err := q.notLanded(ctx, c, c.head, c.Scan.Commits)
	if err != nil {
		return nil, err
	}
	pushed, err := q.pushedByAgents(ctx, c)
	if err != nil {
		return nil, err
	}
	var work []scan.Commit
	for _, commit := range fresh {
		if commit.Result = record.Add(commit.Result, pushed[commit.ID]); commit.Origin == provenance.OriginAgent {
			work = append(work, commit)
		}
	}
	if len(work) > 0 {
		return work, nil
	}
	if c.Unscanned && len(fresh) == 0 {
		fresh = []scan.Commit{{Commit: gitrepo.Commit{ID: c.head}}}
	}
	for _, commit := range fresh {
		commit.Result = shownBy(c.Facts.Taints...)
		work = append(work, commit)
	}
	return work, nil
}

// pushedByAgents maps commits to the evidence that an agent's account pushed
// them. It is empty if there are too many pushes to trace.
func (q *Inquiry) pushedByAgents(ctx context.Context, c *Case) (map[gitrepo.Hash]provenance.Result, error) {
	pushed, traced := map[gitrepo.Hash]provenance.Result{}, 0
	for _, push := range c.Timeline.Pushes {
		taint, _ := gate.AccountTaint(q.accounts, push.By, gate.TaintPusher)
		if !slices.Contains(c.Facts.Taints, taint) || push.After == "" {
			continue
		}
		if traced++; traced > maxTracedPushes {
			return nil, nil
		}
		before, err := gitrepo.ParseHash(push.Before)
		if err != nil {
			before = c.base
		}
		after, _ := gitrepo.ParseHash(push.After) // The zero hash is a missing commit.
		span, err := q.repo.Range(ctx, before, after)
		if err != nil {
			return nil, UnlessUnreadable(err)
		}
		for _, commit := range span.Commits {
			pushed[commit.ID] = shownBy(taint)
		}
	}
	return pushed, nil
}

// shownBy turns what tainted a pull request into evidence about a commit.
func shownBy(taints ...gate.Taint) (result provenance.Result) {
	for _, taint := range taints {
		result = record.Add(result, provenance.Result{
			Origin: provenance.OriginAgent, Agent: taint.Agent, Evidence: []provenance.Evidence{TaintForRecord(taint)},
		})
	}
	return result
}

// maxEvidenceText keeps a record small.
const maxEvidenceText = 300

// TaintForRecord words a taint for the record.
func TaintForRecord(taint gate.Taint) provenance.Evidence {
	return provenance.Evidence{Kind: "pull-request", Text: inert.Clip(taint.String(), maxEvidenceText)}
}
