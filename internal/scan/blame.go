package scan

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors"
)

// editsBehind returns the edits that wrote a finding's text, or removed the
// text whose loss it reports. Where the versions cannot tell, it returns all.
// It takes the bytes that it searches from budget.
func (h *history) editsBehind(f detectors.Finding, budget *int) []edit {
	if h.texts == nil || f.Path != h.Path || *budget <= 0 {
		return h.edits
	}
	for _, text := range h.texts {
		*budget -= len(text)
	}
	for _, trace := range h.traces(f) {
		if edits := h.editsLeaving(trace); len(edits) > 0 {
			return edits
		}
	}
	return h.edits
}

// trace is text that a change added, or with removed set, took away. Its
// counts say how often each piece occurs in one version of the file.
type trace struct {
	counts  func(version string) []int
	removed bool
}

// traces lists what may identify a finding's authors, most telling first. A
// lone command comes before its line, which may hold much else. A finding that
// groups several quotes them all, wherever in the file they stand.
func (h *history) traces(f detectors.Finding) []trace {
	var span []string
	if f.Line > 0 {
		lines := strings.Split(h.texts[h.Head.ID], "\n")
		span = lines[min(f.Line-1, len(lines)):min(max(f.Line, f.EndLine), len(lines))]
	}
	quoted, spanned := countQuoted(f.After), countLines(span)
	removed := trace{counts: countQuoted(f.Before), removed: true}
	if len(span) <= 1 && !strings.Contains(f.After, "\n") {
		return []trace{{counts: quoted}, {counts: spanned}, removed}
	}
	both := func(version string) []int { return append(quoted(version), spanned(version)...) }
	return []trace{{counts: both}, removed}
}

// editsLeaving returns the edits that moved some piece of a trace the way that
// the whole change did, against every parent.
func (h *history) editsLeaving(t trace) []edit {
	counts := map[string][]int{}
	moved := func(from, to detectors.Entry, piece int) bool {
		for _, id := range []string{from.ID, to.ID} {
			if counts[id] == nil {
				counts[id] = t.counts(h.texts[id])
			}
		}
		if t.removed {
			from, to = to, from
		}
		return counts[to.ID][piece] > counts[from.ID][piece]
	}
	var pieces []int
	for piece := range t.counts("") {
		if moved(h.Base, h.Head, piece) {
			pieces = append(pieces, piece)
		}
	}
	return slices.DeleteFunc(slices.Clone(h.edits), func(e edit) bool {
		return !slices.ContainsFunc(pieces, func(piece int) bool {
			if len(e.parents) == 0 {
				return moved(detectors.Entry{}, e.entry, piece)
			}
			return !slices.ContainsFunc(e.parents, func(parent detectors.Entry) bool { return !moved(parent, e.entry, piece) })
		})
	})
}

// countQuoted counts each line of a quotation, anywhere within a line.
func countQuoted(quotation string) func(string) []int {
	pieces := telling(strings.Split(quotation, "\n"))
	return func(version string) []int {
		counts := make([]int, len(pieces))
		for text, piece := range pieces {
			counts[piece] = strings.Count(version, text)
		}
		return counts
	}
}

func countLines(lines []string) func(string) []int {
	pieces := telling(lines)
	return func(version string) []int {
		counts := make([]int, len(pieces))
		for line := range strings.Lines(version) {
			if piece, ok := pieces[bare(line)]; ok {
				counts[piece]++
			}
		}
		return counts
	}
}

// telling numbers the distinct lines, leaving out mere punctuation, which every
// edit has.
func telling(lines []string) map[string]int {
	pieces := map[string]int{}
	for _, line := range lines {
		line = bare(line)
		if _, known := pieces[line]; !known && strings.Trim(line, "{}[]()-;") != "" {
			pieces[line] = len(pieces)
		}
	}
	return pieces
}

// bare drops indentation and a final comma, which edits nearby change.
func bare(line string) string { return strings.Trim(line, " \t\r\n,") }
