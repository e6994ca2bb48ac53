package merge

import (
	"math"
	"slices"
)

// edit replaces the base's lines from start up to end. The span covers every
// place where a diff algorithm might put the change.
type edit struct {
	start, end int
	lines      []line
	// exact means that the change has only one possible place.
	exact bool
}

// gap is a stretch of both files between anchors: lines that occur once in
// each file, which any diff algorithm matches with each other.
type gap struct{ baseStart, baseEnd, sideStart, sideEnd int }

// compare returns the edits that turn base into side, in order. Their lines are
// numbered below distinct.
func compare(base, side []line, distinct int) []edit {
	gaps := slices.DeleteFunc(between(anchors(base, side, distinct), len(base), len(side)), func(g gap) bool {
		return slices.Equal(base[g.baseStart:g.baseEnd], side[g.sideStart:g.sideEnd])
	})
	var edits []edit
	for _, g := range joinCrossable(gaps, base, side, distinct) {
		e := narrow(base[g.baseStart:g.baseEnd], side[g.sideStart:g.sideEnd])
		e.start, e.end = e.start+g.baseStart, e.end+g.baseStart
		edits = append(edits, e)
	}
	return edits
}

type anchor struct{ base, side int }

// anchors leaves out a line that changed places with another, because which of
// the two moved is a guess.
func anchors(base, side []line, distinct int) []anchor {
	type tally struct{ inBase, inSide, at int32 }
	tallies := make([]tally, distinct)
	for _, l := range base {
		tallies[l].inBase++
	}
	for at, l := range side {
		tallies[l].inSide++
		tallies[l].at = int32(at)
	}
	var kept []anchor
	highest := -1
	for i, l := range base {
		t := tallies[l]
		if t.inBase != 1 || t.inSide != 1 {
			continue
		}
		at := int(t.at)
		for len(kept) > 0 && kept[len(kept)-1].side > at {
			kept = kept[:len(kept)-1]
		}
		if at > highest {
			kept, highest = append(kept, anchor{i, at}), at
		}
	}
	return kept
}

func between(anchors []anchor, baseLen, sideLen int) []gap {
	var gaps []gap
	previous := anchor{-1, -1}
	for _, a := range append(anchors, anchor{baseLen, sideLen}) {
		if a.base > previous.base+1 || a.side > previous.side+1 {
			gaps = append(gaps, gap{previous.base + 1, a.base, previous.side + 1, a.side})
		}
		previous = a
	}
	return gaps
}

// joinCrossable joins gaps across a short run of unchanged lines if the lines
// removed on one side of it are much like those added on the other. A diff may
// then match those instead, and take the run itself to have moved.
func joinCrossable(gaps []gap, base, side []line, distinct int) []gap {
	counts := make([]int32, distinct)
	budget := 16 * (len(base) + len(side))
	shared := func(a, b []line) (n int) {
		if budget -= len(a) + len(b); budget < 0 {
			return math.MaxInt // Joining is always safe.
		}
		for _, l := range a {
			counts[l]++
		}
		for _, l := range b {
			if counts[l] > 0 {
				counts[l]--
				n++
			}
		}
		for _, l := range a {
			counts[l] = 0
		}
		return n
	}
	var joined []gap
	for _, g := range gaps {
		for len(joined) > 0 {
			last := joined[len(joined)-1]
			run := g.baseStart - last.baseEnd
			if shared(base[last.baseStart:last.baseEnd], side[g.sideStart:g.sideEnd]) < run &&
				shared(side[last.sideStart:last.sideEnd], base[g.baseStart:g.baseEnd]) < run {
				break
			}
			g.baseStart, g.sideStart, joined = last.baseStart, last.sideStart, joined[:len(joined)-1]
		}
		joined = append(joined, g)
	}
	return joined
}

// narrow drops what two differing stretches share at either end, except for
// neighbouring lines that the change could slide over or be matched with.
func narrow(base, side []line) edit {
	shortest := min(len(base), len(side))
	prefix, suffix := 0, 0
	for prefix < shortest && base[prefix] == side[prefix] {
		prefix++
	}
	for prefix+suffix < shortest && base[len(base)-1-suffix] == side[len(side)-1-suffix] {
		suffix++
	}
	inside, exact := map[line]bool{}, true
	for _, l := range slices.Concat(base[prefix:len(base)-suffix], side[prefix:len(side)-suffix]) {
		inside[l] = true
	}
	recurs := func(l line) bool { return inside[l] }
	if slices.ContainsFunc(base[:prefix], recurs) || slices.ContainsFunc(base[len(base)-suffix:], recurs) {
		prefix, suffix, exact = 0, 0, false
	}
	return edit{start: prefix, end: len(base) - suffix, lines: side[prefix : len(side)-suffix], exact: exact}
}
