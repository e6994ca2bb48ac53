// Package merge joins two changes to one base, where there is no doubt of the
// result. It reports a conflict wherever git does, and also wherever git's
// result would rest on a guess: which of several equal lines was meant, or
// which file was renamed to which.
package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Text merges two edits of a text file. They must be at least a line apart,
// however the repeated lines around them are matched.
func Text(base, ours, theirs []byte) (merged []byte, ok bool) {
	table := lineTable{numbers: map[string]line{}}
	var files [3][]line
	for i, data := range [][]byte{base, ours, theirs} {
		if files[i], ok = table.split(data); !ok {
			return nil, false
		}
	}
	edits := append(compare(files[0], files[1], len(table.texts)), compare(files[0], files[2], len(table.texts))...)
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	edits = slices.CompactFunc(edits, func(a, b edit) bool {
		return a.start == b.start && a.end == b.end && a.exact && b.exact && slices.Equal(a.lines, b.lines)
	})
	merged = make([]byte, 0, max(len(ours), len(theirs)))
	done := 0
	for i, e := range edits {
		if i > 0 && e.start <= done {
			return nil, false
		}
		merged, done = table.join(table.join(merged, files[0][done:e.start]), e.lines), e.end
	}
	return table.join(merged, files[0][done:]), true
}

// line is a line's number in a lineTable, so equal lines are equal numbers.
type line int32

type lineTable struct {
	numbers map[string]line
	texts   []string
}

// split refuses a binary file, by git's test, and one of very many lines.
func (t *lineTable) split(data []byte) ([]line, bool) {
	const sniffed, maxLines = 8000, 500_000
	count := bytes.Count(data, []byte("\n"))
	if bytes.IndexByte(data[:min(len(data), sniffed)], 0) >= 0 || count > maxLines {
		return nil, false
	}
	lines := make([]line, 0, count+1)
	for text := range strings.Lines(string(data)) {
		number, known := t.numbers[text]
		if !known {
			number = line(len(t.texts))
			t.numbers[text], t.texts = number, append(t.texts, text)
		}
		lines = append(lines, number)
	}
	return lines, true
}

func (t *lineTable) join(out []byte, lines []line) []byte {
	for _, number := range lines {
		out = append(out, t.texts[number]...)
	}
	return out
}
