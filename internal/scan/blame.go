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

// traces lists what may identify a finding's authors, most telling first. On
// one line that is the quoted command, as the line may hold much else.
func (h *history) traces(f detectors.Finding) []trace {
	var traces []trace
	if f.EndLine <= f.Line && f.After != "" {
		traces = append(traces, trace{counts: countText(f.After)})
	}
	if f.Line > 0 {
		lines := strings.Split(h.texts[h.Head.ID], "\n")
		span := lines[min(f.Line-1, len(lines)):min(max(f.Line, f.EndLine), len(lines))]
		traces = append(traces, trace{counts: countLines(span)})
	}
	if f.Before != "" {
		traces = append(traces, trace{counts: countLines(strings.Split(f.Before, "\n")), removed: true},
			trace{counts: countText(f.Before), removed: true})
	}
	return traces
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

func countText(text string) func(string) []int {
	return func(version string) []int { return []int{strings.Count(version, text)} }
}

// countLines ignores indentation and a final comma, which edits nearby change,
// and lines of mere punctuation, which every edit has.
func countLines(lines []string) func(string) []int {
	bare := func(line string) string { return strings.Trim(line, " \t\r\n,") }
	index := map[string]int{}
	for _, line := range lines {
		line = bare(line)
		if _, known := index[line]; !known && strings.Trim(line, "{}[]()-;") != "" {
			index[line] = len(index)
		}
	}
	return func(version string) []int {
		counts := make([]int, len(index))
		for line := range strings.Lines(version) {
			if piece, ok := index[bare(line)]; ok {
				counts[piece]++
			}
		}
		return counts
	}
}
