package pack

import (
	"bufio"
	"io"
	"sync"
)

const (
	// firstRead holds any entry's header, and the whole of most deltas and commits.
	firstRead = 512
	// laterRead is the most that is read at once.
	laterRead = 32 << 10
)

// cursor reads a pack from some offset on. Packs are read and not mapped: the
// system charges a process for every page near one that it touched, which in a
// long history is most of the file.
type cursor struct {
	data    io.ReaderAt
	pending []byte // already read, and ending at offset
	offset  int64
	guess   int64 // how much the next read should ask for
	// buffered is of a type for which the inflater has a fast path.
	buffered *bufio.Reader
}

var cursors = sync.Pool{New: func() any { return &cursor{buffered: bufio.NewReaderSize(nil, laterRead)} }}

// openBody returns a cursor at an entry's deflated bytes, of which the caller
// expects to need about n. It must be released.
func openBody(data io.ReaderAt, e entry, n int64) *cursor {
	c := cursors.Get().(*cursor)
	c.data, c.pending, c.offset, c.guess = data, e.start, e.body+int64(len(e.start)), n/2+firstRead
	c.buffered.Reset(c)
	return c
}

func (c *cursor) Read(p []byte) (int, error) {
	if len(c.pending) > 0 {
		n := copy(p, c.pending)
		c.pending = c.pending[n:]
		return n, nil
	}
	n, err := c.data.ReadAt(p[:min(int64(len(p)), c.guess)], c.offset)
	c.offset, c.guess = c.offset+int64(n), min(2*c.guess, laterRead)
	return n, err
}

func (c *cursor) release() {
	c.data, c.pending = nil, nil
	cursors.Put(c)
}
