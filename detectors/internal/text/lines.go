package text

import (
	"bytes"
	"iter"
	"strings"
)

// Lines yields each line of s with its number, counting from 1. A lone carriage
// return ends a line, as it does for most tools, but does not advance the
// number, which stays the one that git shows.
func Lines(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(s) {
			number++
			for part := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\r") {
				if !yield(number, part) {
					return
				}
			}
		}
	}
}

// Cursor finds the line of an offset. Its cost is the distance from the offset
// asked for before, so a pass through a file is linear.
type Cursor struct {
	Data           []byte
	offset, breaks int
}

// Line returns the line that holds offset, counting from 1.
func (c *Cursor) Line(offset int) int {
	offset = min(max(offset, 0), len(c.Data))
	if offset >= c.offset {
		c.breaks += bytes.Count(c.Data[c.offset:offset], []byte{'\n'})
	} else {
		c.breaks -= bytes.Count(c.Data[offset:c.offset], []byte{'\n'})
	}
	c.offset = offset
	return c.breaks + 1
}
