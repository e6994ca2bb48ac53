package evaluate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/record"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
)

// These keep a note well under the size that is read back.
const (
	maxRecordedCommits  = 500
	maxRecordedFindings = 200
	maxRecordedEvidence = 20
	marksOfEachCommit   = 3
	maxRecordedText     = 300
	// maxTracedPushes bounds the pushes of an agent whose commits are looked up.
	maxTracedPushes = 50
)

// records returns the notes for a merged pull request. The last commit's tells
// of all of it, and that of each other commit with an agent's work of its share.
func (p *pass) records(ctx context.Context, s *subject, landed landing) (map[gitrepo.Hash]provenance.Record, error) {
	work, err := p.agentWork(ctx, s)
	if err != nil {
		return nil, err
	}
	shares := map[gitrepo.Hash][]scan.Commit{landed.after: nil}
	for _, commit := range work {
		shares[landed.place(commit.ID)] = append(shares[landed.place(commit.ID)], commit)
	}
	findings := map[gitrepo.Hash][]scan.Finding{}
	for _, f := range s.Scan.Findings {
		for _, commit := range f.Commits {
			findings[landed.place(commit)] = append(findings[landed.place(commit)], f)
		}
	}
	merge := p.mergeOf(s)
	records := map[gitrepo.Hash]provenance.Record{}
	for id, share := range shares {
		r := provenance.Record{Commit: id.String(), Result: provenance.Result{Origin: provenance.OriginUnmarked}}
		for _, commit := range share {
			r.Result = record.Add(r.Result, commit.Result)
		}
		if id == landed.after {
			r.Merges = []provenance.Merge{withWork(merge, work, s.Scan.Findings)}
		} else {
			r.Merges = []provenance.Merge{withWork(merge, share, findings[id])}
		}
		records[id] = r
	}
	return records, nil
}

// agentWork returns the commits of the pull request that count as an agent's:
// those that are marked, and those that an agent pushed. If that is none and the
// pull request is tainted all the same, nothing says which, and so all count.
func (p *pass) agentWork(ctx context.Context, s *subject) ([]scan.Commit, error) {
	if len(s.Facts.Taints) == 0 {
		return nil, nil
	}
	fresh, err := p.notLanded(ctx, s, s.head, s.Scan.Commits)
	if err != nil {
		return nil, err
	}
	pushed, err := p.pushedByAgents(ctx, s)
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
	if s.Unscanned && len(fresh) == 0 {
		fresh = []scan.Commit{{Commit: gitrepo.Commit{ID: s.head}}}
	}
	for _, commit := range fresh {
		commit.Result = shownBy(s.Facts.Taints...)
		work = append(work, commit)
	}
	return work, nil
}

// pushedByAgents maps commits to the evidence that an agent's account pushed
// them. It is empty if there are too many pushes to trace.
func (p *pass) pushedByAgents(ctx context.Context, s *subject) (map[gitrepo.Hash]provenance.Result, error) {
	pushed, traced := map[gitrepo.Hash]provenance.Result{}, 0
	for _, push := range s.timeline.Pushes {
		taint, _ := p.accountTaint(push.By, gate.TaintPusher)
		if !slices.Contains(s.Facts.Taints, taint) || push.After == "" {
			continue
		}
		if traced++; traced > maxTracedPushes {
			return nil, nil
		}
		before, err := gitrepo.ParseHash(push.Before)
		if err != nil {
			before = s.base
		}
		after, _ := gitrepo.ParseHash(push.After) // The zero hash is a missing commit.
		span, err := p.repo.Range(ctx, before, after)
		if err != nil {
			return nil, unlessUnreadable(err)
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
			Origin: provenance.OriginAgent, Agent: taint.Agent, Evidence: []provenance.Evidence{evidenceOf(taint)},
		})
	}
	return result
}

func evidenceOf(taint gate.Taint) provenance.Evidence {
	return provenance.Evidence{Kind: "pull-request", Text: inert.Clip(taint.String(), maxRecordedText)}
}

// mergeOf returns what the notes of a pull request's commits have in common.
func (p *pass) mergeOf(s *subject) provenance.Merge {
	m := provenance.Merge{
		Pull: s.Number, URL: fmt.Sprintf("%s/pull/%d", p.github.WebURL(), s.Number), Author: s.pull.Author.Login,
		Base: s.pull.BaseRef, Head: s.pull.Head, MergeCommit: s.pull.MergeCommit, MergedAt: s.pull.MergedAt.UTC(),
		Verdict: provenance.Unapproved, Gaps: s.Facts.Gaps,
	}
	switch s.Verdict.Outcome {
	case gate.Approved:
		m.Verdict = provenance.Approved
	case gate.Clear:
		m.Verdict = provenance.Clear
	}
	for _, requester := range s.Facts.Requesters {
		m.Requesters = append(m.Requesters, inert.Clip(requester.Login, maxRecordedText))
	}
	for _, review := range s.Verdict.Approvals {
		m.Approvals = append(m.Approvals, provenance.Approval{Login: review.By.Login, Head: review.Coverage.Read, At: review.At.UTC()})
	}
	for _, taint := range s.Facts.Taints {
		if taint.Kind != gate.TaintCommit && len(m.Evidence) < maxRecordedEvidence {
			m.Evidence = append(m.Evidence, evidenceOf(taint))
		}
	}
	return m
}

func withWork(m provenance.Merge, commits []scan.Commit, findings []scan.Finding) provenance.Merge {
	m.Gaps = slices.Clone(m.Gaps)
	if left := len(commits) - maxRecordedCommits; left > 0 {
		commits, m.Gaps = commits[:maxRecordedCommits], append(m.Gaps, fmt.Sprintf("%d more agent commits are left out of this note", left))
	}
	if left := len(findings) - maxRecordedFindings; left > 0 {
		findings, m.Gaps = findings[:maxRecordedFindings], append(m.Gaps, fmt.Sprintf("the %d mildest findings are left out of this note", left))
	}
	clip := func(text string) string { return inert.Clip(text, maxRecordedText) }
	for _, commit := range commits {
		subject, _, _ := strings.Cut(commit.Message, "\n")
		m.AgentCommits = append(m.AgentCommits, provenance.RecordedCommit{
			SHA: commit.ID.String(), Subject: clip(subject), Agent: commit.Agent,
			Evidence: commit.Evidence[:min(len(commit.Evidence), marksOfEachCommit)],
		})
	}
	for _, f := range findings {
		m.Findings = append(m.Findings, provenance.RecordedFinding{
			Rule: f.Rule, Severity: f.Severity.String(), Path: clip(f.Path), Line: f.Line, Runs: string(f.Runs),
			Message: clip(f.Message), After: clip(f.After),
		})
	}
	return m
}
