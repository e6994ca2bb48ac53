// Package agentlog lists the commits of a history that hold an agent's work,
// with what the record says of who read them.
package agentlog

import (
	"cmp"
	"context"
	"slices"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/record"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
)

// Log is the agent commits of a range.
type Log struct {
	// Base is zero for the whole history of Head.
	Base, Head gitrepo.Hash
	// Read counts all the commits of the range.
	Read int
	// Entries are sorted by the date that their committers claim, newest first.
	Entries []Entry
	// Notes is set if the repository has the gate's notes.
	Notes bool
	// Cut is set if a shallow clone lacks the start of the history.
	Cut bool
}

// Entry is one agent commit.
type Entry struct {
	scan.Commit
	// Merges are the recorded pull requests that carried it, oldest first.
	Merges []provenance.Merge
}

// Merge returns the first pull request in which the commit was approved, else
// the last that carried it, else the zero Merge.
func (e Entry) Merge() (merge provenance.Merge) {
	for _, merge = range e.Merges {
		if approved(merge) {
			break
		}
	}
	return merge
}

// Approved reports whether the record has the approvals that the gate asked for.
func (e Entry) Approved() bool { return approved(e.Merge()) }

func approved(m provenance.Merge) bool {
	return m.Verdict == provenance.Approved && len(m.Approvals) > 0
}

// Read goes through base..head. It keeps only the agent commits in memory.
func Read(ctx context.Context, repo *gitrepo.Repo, classifier *provenance.Classifier, base, head gitrepo.Hash) (log Log, err error) {
	var ids []gitrepo.Hash
	marked := map[gitrepo.Hash]scan.Commit{}
	log = Log{Base: base, Head: head}
	log.Cut, err = repo.Log(ctx, base, head, func(commit gitrepo.Commit) {
		ids = append(ids, commit.ID)
		if result := classifier.Commit(scan.Marks(commit)); result.Origin == provenance.OriginAgent {
			marked[commit.ID] = scan.Commit{Commit: commit, Result: result}
		}
	})
	if err != nil {
		return Log{}, err
	}
	notes, err := record.Read(ctx, repo, classifier, ids)
	if err != nil {
		return Log{}, err
	}
	log.Read, log.Notes = len(ids), notes.Found
	for _, id := range ids {
		commit, isMarked := marked[id]
		noted := notes.Of[id]
		if commit.Result = record.Add(commit.Result, noted.Result); commit.Origin != provenance.OriginAgent {
			continue
		}
		if !isMarked {
			if commit.Commit, err = repo.Commit(ctx, id); err != nil {
				return Log{}, err
			}
		}
		log.Entries = append(log.Entries, Entry{commit, noted.Merges})
	}
	slices.SortStableFunc(log.Entries, func(a, b Entry) int { return b.Committer.When.Compare(a.Committer.When) })
	return log, nil
}

// Unapproved returns the log without the commits that are on record as approved.
func (l Log) Unapproved() Log {
	l.Entries = slices.DeleteFunc(slices.Clone(l.Entries), Entry.Approved)
	return l
}

// Total counts the entries of one agent.
type Total struct {
	// Agent is empty for the commits whose evidence names none.
	Agent    string `json:"agent"`
	Commits  int    `json:"commits"`
	Approved int    `json:"approved"`
}

// Totals counts the entries by agent, largest first. It is never nil.
func (l Log) Totals() []Total {
	totals, slots := []Total{}, map[string]int{}
	for _, entry := range l.Entries {
		slot, known := slots[entry.Agent]
		if !known {
			slot, slots[entry.Agent], totals = len(totals), len(totals), append(totals, Total{Agent: entry.Agent})
		}
		if totals[slot].Commits++; entry.Approved() {
			totals[slot].Approved++
		}
	}
	slices.SortFunc(totals, func(a, b Total) int { return cmp.Or(b.Commits-a.Commits, cmp.Compare(a.Agent, b.Agent)) })
	return totals
}
