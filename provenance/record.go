package provenance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// RecordRef is the notes ref that holds one [Record] for each recorded commit.
const RecordRef = "refs/notes/taintgate"

// recordVersion changes only if a field is removed or changes its meaning.
const recordVersion = 1

// Record is what lasts of a merged commit once statuses have expired and a
// squash has dropped the marks. Whoever may push to the repository can write
// one, so it can show an agent but never rule one out.
type Record struct {
	// Commit is the commit that the record was written for. Git can copy a note
	// to a rewritten commit, which nobody has approved.
	Commit string `json:"commit"`
	// Result says whether the commit holds an agent's work.
	Result
	// Merges are the pull requests that carried the commit, oldest first.
	Merges []Merge `json:"merges"`
}

// Verdict is the gate's decision on a pull request as it was merged.
type Verdict string

// The verdicts.
const (
	// Approved means that the approvals which the policy asks for were in.
	Approved Verdict = "approved"
	// Unapproved means that it was merged while the gate held it.
	Unapproved Verdict = "unapproved"
	// Clear means that it needed no approval.
	Clear Verdict = "clear"
)

// Merge is one merged pull request, as far as it concerns one commit.
type Merge struct {
	Pull int    `json:"pull"`
	URL  string `json:"url"`
	// Author opened it, and Requesters asked for the change. They are logins.
	Author     string   `json:"author"`
	Requesters []string `json:"requesters"`
	// Base is the branch that it was merged into.
	Base        string    `json:"base"`
	Head        string    `json:"head"`
	MergeCommit string    `json:"merge_commit"`
	MergedAt    time.Time `json:"merged_at"`
	Verdict     Verdict   `json:"verdict"`
	// Approvals are those that counted, even if they were too few.
	Approvals []Approval `json:"approvals"`
	// Evidence is what showed an agent beyond the commits, such as the branch.
	Evidence     []Evidence        `json:"evidence"`
	AgentCommits []RecordedCommit  `json:"agent_commits"`
	Findings     []RecordedFinding `json:"findings"`
	// Gaps say what the gate could not read, and what the record leaves out.
	Gaps []string `json:"gaps"`
}

// Approvers returns the logins of those who approved.
func (m Merge) Approvers() []string {
	logins := make([]string, len(m.Approvals))
	for i, approval := range m.Approvals {
		logins[i] = approval.Login
	}
	return logins
}

// Approval is one person's word that they read a change.
type Approval struct {
	Login string `json:"login"`
	// Head is the commit that they read, which a clean rebase may have replaced.
	Head string    `json:"head"`
	At   time.Time `json:"at"`
}

// RecordedCommit is an agent's commit as it was in the pull request.
type RecordedCommit struct {
	SHA      string     `json:"sha"`
	Subject  string     `json:"subject"`
	Agent    string     `json:"agent"`
	Evidence []Evidence `json:"evidence"`
}

// RecordedFinding is something that a merged change made run later.
type RecordedFinding struct {
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Runs     string `json:"runs"`
	Message  string `json:"message"`
	After    string `json:"after"`
}

type versionedRecord struct {
	Version int `json:"version"`
	Record
}

// ParseRecord reads a note. It ignores fields that it does not know, and
// refuses a version that it does not know.
func ParseRecord(note []byte) (Record, error) {
	var read versionedRecord
	err := json.Unmarshal(note, &read)
	switch {
	case read.Version > recordVersion:
		return Record{}, fmt.Errorf("the record has version %d, and this taintgate reads only version %d; upgrade it", read.Version, recordVersion)
	case err != nil:
		return Record{}, fmt.Errorf("the note is no record: %w", err)
	case read.Version != recordVersion:
		return Record{}, errors.New("the note is no record: it has no version")
	case !slices.Contains([]Origin{OriginAgent, OriginBot, OriginUnmarked}, read.Origin):
		return Record{}, fmt.Errorf("the note is no record: its origin is %.40q", read.Origin)
	}
	return read.filled(), nil
}

// Encode returns the text of the note, in which no list is null.
func (r Record) Encode() ([]byte, error) {
	var note bytes.Buffer
	encoder := json.NewEncoder(&note)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(versionedRecord{recordVersion, r.filled()})
	return note.Bytes(), err
}

// Join returns r with what another record of the same commit adds. It drops no
// merge and no agent, and where both know a pull request it keeps r's account.
func (r Record) Join(other Record) Record {
	if r.Origin != OriginAgent && other.Origin == OriginAgent {
		r.Result = other.Result
	}
	r.Merges = slices.Clone(r.Merges)
	for _, merge := range other.Merges {
		// A fork that carries the notes along numbers its own pull requests anew.
		if !slices.ContainsFunc(r.Merges, func(m Merge) bool { return m.Pull == merge.Pull && m.MergeCommit == merge.MergeCommit }) {
			r.Merges = append(r.Merges, merge)
		}
	}
	slices.SortStableFunc(r.Merges, func(a, b Merge) int { return cmp.Or(a.MergedAt.Compare(b.MergedAt), a.Pull-b.Pull) })
	return r
}

// filled returns a copy in which no list is nil.
func (r Record) filled() Record {
	r.Evidence, r.Merges = copyOf(r.Evidence), copyOf(r.Merges)
	for i := range r.Merges {
		m := &r.Merges[i]
		m.Requesters, m.Approvals, m.Evidence = copyOf(m.Requesters), copyOf(m.Approvals), copyOf(m.Evidence)
		m.AgentCommits, m.Findings, m.Gaps = copyOf(m.AgentCommits), copyOf(m.Findings), copyOf(m.Gaps)
		for j := range m.AgentCommits {
			m.AgentCommits[j].Evidence = copyOf(m.AgentCommits[j].Evidence)
		}
	}
	return r
}

func copyOf[T any](list []T) []T { return append([]T{}, list...) }
