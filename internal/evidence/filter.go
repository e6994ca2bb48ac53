package evidence

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// A filter takes two bytes a path, within these bounds.
const minFilter, maxFilter = 16, 96

// pathFilter is a Bloom filter. It is small enough for a link, and never denies
// a path that it holds. Its bits are stored, so they must not change.
type pathFilter []byte

// filterOf returns a filter that holds the paths, or every path if none is given.
func filterOf(paths []string) pathFilter {
	if len(paths) == 0 {
		return pathFilter{0xff}
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	f := make(pathFilter, min(max(2*len(paths), minFilter), maxFilter))
	for _, path := range paths {
		for _, bit := range f.bits(path) {
			f[bit/8] |= 1 << (bit % 8)
		}
	}
	return f
}

func (f pathFilter) bits(path string) []int {
	sum, bits := sha256.Sum256([]byte(path)), make([]int, 4)
	for i := range bits {
		bits[i] = int(binary.BigEndian.Uint16(sum[2*i:])) % (8 * len(f))
	}
	return bits
}

func (f pathFilter) holdsAny(paths []string) bool {
	unset := func(bit int) bool { return f[bit/8]&(1<<(bit%8)) == 0 }
	return len(f) > 0 && slices.ContainsFunc(paths, func(path string) bool { return !slices.ContainsFunc(f.bits(path), unset) })
}
