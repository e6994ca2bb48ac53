package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
	"github.com/taintgate/taintgate/rules"
)

// The helpers here return repository text unescaped, for each format to escape.

// occasion is the findings that run at the same time, worst first.
type occasion struct {
	when     rules.When
	findings []scan.Finding
}

// byOccasion groups the findings above low, the group with the worst first.
func byOccasion(findings []scan.Finding) (groups []occasion, low []scan.Finding) {
	findings = foldCopies(findings)
	for i, f := range findings {
		if f.Severity == rules.Low {
			return groups, findings[i:]
		}
		at := slices.IndexFunc(groups, func(o occasion) bool { return o.when == f.Runs })
		if at < 0 {
			at, groups = len(groups), append(groups, occasion{when: f.Runs})
		}
		groups[at].findings = append(groups[at].findings, f)
	}
	return groups, nil
}

func (o occasion) title() string {
	if o.when == rules.OnReview {
		return "Affects review"
	}
	return "Runs " + o.when.Phrase()
}

func place(path string, line int) string {
	if line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, line)
}

// chain lists the places from a finding's trigger to its file.
func chain(f scan.Finding) []string {
	return append(each(f.Via, func(step detectors.Step) string { return place(step.Path, step.Line) }), f.Path)
}

// authors answers "who made this finding?" for the commits of one scan.
type authors map[gitrepo.Hash]provenance.Result

func (s Scan) authors() authors {
	all := make(authors, len(s.Commits))
	for _, commit := range s.Commits {
		all[commit.ID] = commit.Result
	}
	return all
}

// of names the commits behind a finding, agents' first, or returns "".
func (a authors) of(f scan.Finding) (text string, agent bool) {
	var byAgents, others []string
	for _, hash := range f.Commits {
		if short := hash.Short(); a[hash].Origin == provenance.OriginAgent {
			byAgents = append(byAgents, short+" by "+agentName(a[hash].Agent))
		} else {
			others = append(others, short)
		}
	}
	names, left := head(append(byAgents, others...), 2)
	if left > 0 {
		names = append(names, fmt.Sprintf("%d more", left))
	}
	switch {
	case f.Local:
		return "in this checkout only; no push carries it", false
	case f.Editor != "":
		return "not committed yet; " + f.Editor + " edited the file", true
	case len(names) == 0 && f.Uncommitted:
		return "not committed yet", false
	case len(names) == 0:
		return "", false
	}
	return "from " + strings.Join(names, ", "), len(byAgents) > 0
}

// diffLine is one line of an excerpt. Its sign is '-', '+', or ' ' for a note.
type diffLine struct {
	sign byte
	text string
}

// excerpt shows what changed in a finding: the lines that only one side has,
// each in at most width characters.
func excerpt(f scan.Finding, width int) []diffLine {
	const maxRemoved, maxAdded = 2, 6
	if f.Before == "" && strings.HasSuffix(f.Message, "dependency "+f.After) {
		return nil
	}
	before, after := textLines(f.Before), textLines(f.After)
	removed, added := without(before, after), without(after, before)
	if len(removed)+len(added) == 0 {
		added = after
	}
	if len(removed) == len(added) {
		for i := range added {
			removed[i], added[i] = fromDifference(removed[i], added[i], width)
		}
	}
	var lines []diffLine
	show := func(sign byte, texts []string, most int, what string) {
		shown, left := head(texts, most)
		for _, text := range shown {
			lines = append(lines, diffLine{sign, inert.Clip(text, width)})
		}
		if left > 0 {
			// No count: the finding may itself quote only part of the change.
			lines = append(lines, diffLine{' ', "… more lines " + what})
		}
	}
	show('-', removed, maxRemoved, "removed")
	show('+', added, maxAdded, "added")
	return lines
}

var blanks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[ \t]{17,}`) })

// textLines returns the lines that are not blank. Long runs of white space are
// counted, so that padding cannot push code out of sight.
func textLines(text string) []string {
	count := func(gap string) string { return fmt.Sprintf(" ‹%d blanks› ", len(gap)) }
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.Trim(line, " \t\r\n"); line != "" {
			lines = append(lines, strings.ReplaceAll(blanks().ReplaceAllStringFunc(line, count), "\t", " "))
		}
	}
	return lines
}

// without returns the lines that others lacks, counting repeats.
func without(lines, others []string) []string {
	spare := map[string]int{}
	for _, line := range others {
		spare[line]++
	}
	var kept []string
	for _, line := range lines {
		if spare[line]--; spare[line] < 0 {
			kept = append(kept, line)
		}
	}
	return kept
}

// fromDifference drops the common start of two lines that are too long to show
// whole, so that clipping keeps the part that differs.
func fromDifference(before, after string, width int) (string, string) {
	const context = 24
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	if max(len(before), len(after)) <= width || same <= context {
		return before, after
	}
	start := same - context
	for start > 0 && !utf8.RuneStart(after[start]) {
		start--
	}
	return "…" + before[start:], "…" + after[start:]
}

// summary is a finding in one piece of plain text, for formats that have a
// single field for it.
func summary(f scan.Finding, by authors) string {
	lines := []string{inert.Line(f.Message)}
	for _, line := range excerpt(f, excerptWidth) {
		lines = append(lines, string(line.sign)+" "+inert.Line(line.text))
	}
	if len(f.Via) > 0 {
		lines = append(lines, "via "+inert.Line(strings.Join(chain(f), " → ")))
	}
	if who, _ := by.of(f); who != "" {
		lines = append(lines, inert.Line(who))
	}
	return strings.Join(lines, "\n")
}

const excerptWidth = 200

func subject(commit scan.Commit) string {
	first, _, _ := strings.Cut(strings.TrimSpace(commit.Message), "\n")
	return inert.Clip(strings.TrimSpace(first), 72)
}

// firstMark quotes the best evidence for a commit's origin.
func firstMark(commit scan.Commit) string {
	if len(commit.Evidence) == 0 {
		return ""
	}
	mark := commit.Evidence[0]
	if mark.Kind == "author" || mark.Kind == "committer" {
		return mark.Kind + " " + mark.Text
	}
	return mark.Text
}
