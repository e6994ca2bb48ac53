package index

// unsplit applies a split index to the shared one that it names. Two bitmaps
// say which shared entries it deletes and which it replaces; its first entries
// are the replacements, and the rest are additions.
func unsplit(file indexFile, load func(name string) ([]Entry, error)) ([]Entry, error) {
	c := &cursor{rest: file.link}
	id := c.hash()
	if id.IsZero() {
		return file.entries, nil
	}
	shared, err := load("sharedindex." + id.String())
	if err != nil {
		return nil, err
	}
	if c.rest == "" {
		return append(shared, file.entries...), nil
	}
	deleted, replaced := c.bitmap(len(shared)), c.bitmap(len(shared))
	entries, own := shared[:0], file.entries
	for i, entry := range shared {
		if replaced[i] {
			if len(own) == 0 {
				return nil, errDamaged
			}
			own[0].Path = entry.Path
			entry, own = own[0], own[1:]
		}
		if !deleted[i] {
			entries = append(entries, entry)
		}
	}
	if c.overrun {
		return nil, errDamaged
	}
	return append(entries, own...), nil
}

// bitmap returns the first n bits of an EWAH bitmap, in which each marker word
// gives a run of equal words and the number of literal words that follow it.
func (c *cursor) bitmap(n int) []bool {
	c.take(4) // the number of bits
	words := &cursor{rest: c.take(8 * int(c.uint32()))}
	c.take(4) // the position of the last marker
	bits := make([]bool, 0, n+64)
	add := func(word uint64) {
		for i := range 64 {
			bits = append(bits, word>>i&1 == 1)
		}
	}
	for words.rest != "" && len(bits) < n {
		marker := words.number(8)
		for run := uint32(marker >> 1); run > 0 && len(bits) < n; run-- {
			add(-(marker & 1))
		}
		for literals := marker >> 33; literals > 0 && len(bits) < n; literals-- {
			add(words.number(8))
		}
	}
	c.overrun = c.overrun || words.overrun
	return bits[:n]
}
