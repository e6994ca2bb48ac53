package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/scan"
)

// How much of each list a person is shown. JSON always has all of it.
const (
	commitsShown  = 5
	findingsShown = 20
	lowShown      = 8
)

const (
	severityWidth = len("critical")
	detailIndent  = 2 + severityWidth + 2
)

const editsTitle = "Edited by an agent, and not committed yet"

// Text writes a scan for a terminal. Its last line says what the gate will do.
func Text(w io.Writer, s Scan, style Style) error {
	t := newTerminal(w, style)
	t.line(0, span{bold, s.HeadName + " against " + s.BaseName}, span{dim, s.scope()})
	t.agentCommits(s.agentCommits())
	t.agentEdits(s.Edits)
	t.findings(s)
	t.advice(s.Advice)

	t.blank()
	if dependencies := s.dependencyTally(); dependencies != "" {
		t.wrapped(0, span{plain, dependencies})
	}
	t.wrapped(0, span{plain, s.tally()})
	for _, line := range s.asked() {
		t.wrapped(0, span{plain, "The policy " + line + "."})
	}
	if guess := s.branchGuess(); guess != "" {
		t.wrapped(0, span{plain, "The branch's name shows an agent. " + guess})
	}
	sentence, held := s.forecast()
	if held {
		t.wrapped(0, span{warn, sentence})
	} else {
		t.wrapped(0, span{good, sentence})
	}
	return t.flush()
}

func (t terminal) findings(s Scan) {
	by := s.authors()
	if len(s.Commits) == 1 && !s.Worktree && !s.Tainted() {
		// The lone commit made everything, and there is no agent to name.
		s.Findings = each(s.Findings, func(f scan.Finding) scan.Finding {
			f.Commits = nil
			return f
		})
	}
	groups, low := byOccasion(s.Findings)
	for _, group := range groups {
		shown, left := headed(t, group.title(), group.findings, findingsShown)
		for i, r := range entries(shown) {
			if i > 0 && r.lead == nil {
				t.blank()
			}
			t.finding(r, by)
		}
		t.more(left)
	}
	t.lowFindings(low)
}

func (t terminal) agentCommits(commits []scan.Commit) {
	shown, left := headed(t, "Written by an agent", commits, commitsShown)
	lastMark := ""
	for i, commit := range shown {
		hash := padded(commit.ID.Short(), severityWidth)
		t.line(2, span{dim, hash}, span{plain, subject(commit)}, span{purple, commit.Agent})
		if mark := firstMark(commit); mark != lastMark {
			t.line(detailIndent, span{dim, mark})
			lastMark = mark
		}
		if commit.Guess != "" && !slices.ContainsFunc(shown[:i], func(c scan.Commit) bool { return c.Guess == commit.Guess }) {
			t.wrapped(detailIndent, span{dim, commit.Guess})
		}
	}
	t.more(left)
}

func (t terminal) agentEdits(edits []scan.Edit) {
	shown, left := headed(t, editsTitle, edits, commitsShown)
	for _, edit := range shown {
		t.line(2, span{plain, edit.Path}, span{purple, edit.Agent})
	}
	t.more(left)
}

func (t terminal) finding(r row, by authors) {
	indent, severity := detailIndent, span{severityTone(r.Severity), r.Severity.String()}
	where, rule := span{bold, place(r.Path, r.Line)}, span{dim, r.Rule}
	if r.lead == nil {
		t.line(2, span{severity.tone, padded(severity.text, severityWidth)}, where, rule)
		t.wrapped(indent, span{plain, r.Message})
	} else {
		t.line(indent, span{dim, "also"}, severity, where, rule)
		indent += len("also  ")
		t.wrapped(indent, span{plain, r.addition()})
	}
	t.diff(indent, r.quote())
	if len(r.Via) > 0 {
		t.wrapped(indent, span{dim, "via " + strings.Join(chain(r.Finding), " → ")})
	}
	if who, agent := r.madeBy(by); agent {
		t.line(indent, span{purple, who})
	} else if who != "" {
		t.line(indent, span{dim, who})
	}
}

// diff writes lines with their signs. A long one goes on under its own start.
func (t terminal) diff(indent int, lines []diffLine) {
	tones := map[byte]tone{'-': red, '+': green, ' ': dim}
	for _, line := range lines {
		sign, text := string(line.sign), []rune(line.text)
		for room := t.Width - indent - 2; room > 20 && len(text) > room; sign = " " {
			t.line(indent, span{tones[line.sign], sign + " " + string(text[:room])})
			text = text[room:]
		}
		t.line(indent, span{tones[line.sign], sign + " " + string(text)})
	}
}

func (t terminal) lowFindings(low []scan.Finding) {
	shown, left := headed(t, "Worth a glance", low, lowShown)
	for _, f := range shown {
		label, where := span{dim, padded(f.Severity.String(), severityWidth)}, place(f.Path, f.Line)
		if t.Width == 0 || detailIndent+len(where)+2+len(f.Message) <= t.Width {
			t.line(2, label, span{plain, where}, span{dim, f.Message})
			continue
		}
		t.line(2, label, span{plain, where})
		t.wrapped(detailIndent, span{dim, f.Message})
	}
	t.more(left)
}

// headed is [head], and writes a title for the items if there are any.
func headed[T any](t terminal, title string, items []T, n int) (shown []T, left int) {
	if len(items) > 0 {
		t.blank()
		t.line(0, span{bold, title})
	}
	return head(items, n)
}

func (t terminal) more(left int) {
	if left > 0 {
		t.line(2, span{dim, fmt.Sprintf("… and %d more (--format json lists them all)", left)})
	}
}
