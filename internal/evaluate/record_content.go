package evaluate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/evidence"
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
)

// recordsOf returns the notes for a merged pull request. The last commit's tells
// of all of it, and that of each other commit with an agent's work of its share.
func recordsOf(c *evidence.Case, work []scan.Commit, landed evidence.Landing) map[gitrepo.Hash]provenance.Record {
	shares := map[gitrepo.Hash][]scan.Commit{landed.After: nil}
	for _, commit := range work {
		shares[landed.Place(commit.ID)] = append(shares[landed.Place(commit.ID)], commit)
	}
	findings := map[gitrepo.Hash][]scan.Finding{}
	for _, f := range c.Scan.Findings {
		for _, commit := range f.Commits {
			findings[landed.Place(commit)] = append(findings[landed.Place(commit)], f)
		}
	}
	merge := mergeOf(c)
	records := map[gitrepo.Hash]provenance.Record{}
	for id, share := range shares {
		r := provenance.Record{Commit: id.String(), Result: provenance.Result{Origin: provenance.OriginUnmarked}}
		for _, commit := range share {
			r.Result = record.Add(r.Result, commit.Result)
		}
		if id == landed.After {
			r.Merges = []provenance.Merge{withWork(merge, work, c.Scan.Findings)}
		} else {
			r.Merges = []provenance.Merge{withWork(merge, share, findings[id])}
		}
		records[id] = r
	}
	return records
}

// mergeOf returns what the notes of a pull request's commits have in common.
func mergeOf(c *evidence.Case) provenance.Merge {
	m := provenance.Merge{
		Pull: c.Number, URL: fmt.Sprintf("%s/pull/%d", c.RepoURL, c.Number), Author: c.PR.Author.Login,
		Base: c.PR.BaseRef, Head: c.PR.Head, MergeCommit: c.PR.MergeCommit, MergedAt: c.PR.MergedAt.UTC(),
		Verdict: provenance.Unapproved, Gaps: c.Facts.Pieces.Gaps(),
	}
	switch c.Verdict.Outcome {
	case gate.Approved, gate.ReadBefore:
		m.Verdict = provenance.Approved
	case gate.Clear:
		m.Verdict = provenance.Clear
	}
	for _, login := range slices.Concat(c.Verdict.Pending, c.Verdict.ReadBefore).Requesters() {
		m.Requesters = append(m.Requesters, inert.Clip(login, maxRecordedText))
	}
	for _, review := range c.Verdict.Approvals {
		m.Approvals = append(m.Approvals, provenance.Approval{Login: review.By.Login, Head: review.Coverage.Read, At: review.At.UTC()})
	}
	for _, reading := range c.Verdict.ReadBefore.Readings() {
		if !slices.Contains(m.Approvers(), reading.By.Login) {
			m.Approvals = append(m.Approvals, provenance.Approval{Login: reading.By.Login, Head: reading.Head, At: reading.At.UTC()})
		}
	}
	for _, taint := range c.Facts.Pieces.Taints() {
		if taint.Kind != gate.TaintCommit && len(m.Evidence) < maxRecordedEvidence {
			m.Evidence = append(m.Evidence, evidence.TaintForRecord(taint))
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
