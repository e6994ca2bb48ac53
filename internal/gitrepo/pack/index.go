package pack

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"sort"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

const (
	hashSize   = len(object.Hash{})
	fanoutSize = 256 * 4
)

// Index is a pack's .idx file, searched in place: opening it costs the same
// whatever the size of the repository.
type Index struct {
	count                    int
	fanout, large, packSum   []byte
	names, offsets           []byte
	nameStride, offsetStride int
}

// ParseIndex checks the layout of an index of version 1 or 2, and keeps data.
func ParseIndex(data []byte) (*Index, error) {
	damaged := fmt.Errorf("%w: the pack index is damaged", object.ErrMalformed)
	data, version2 := bytes.CutPrefix(data, []byte("\xfftOc\x00\x00\x00\x02"))
	if len(data) < fanoutSize+2*hashSize {
		return nil, damaged
	}
	trailer := len(data) - 2*hashSize
	x := &Index{fanout: data[:fanoutSize], packSum: data[trailer : trailer+hashSize]}
	table := data[fanoutSize:trailer]
	for first := range 256 {
		n := x.upTo(first)
		if n < x.count || n > len(table)/(hashSize+4) {
			return nil, damaged
		}
		x.count = n
	}
	switch n := x.count; {
	case version2 && len(table) >= n*(hashSize+8):
		x.names, x.nameStride = table, hashSize
		x.offsets, x.offsetStride = table[n*(hashSize+4):], 4
		x.large = table[n*(hashSize+8):]
	case !version2 && len(table) == n*(hashSize+4):
		x.offsets, x.offsetStride = table, hashSize+4
		x.names, x.nameStride = table[min(4, len(table)):], hashSize+4
	default:
		return nil, damaged
	}
	return x, nil
}

// upTo counts the objects whose first byte is at most first.
func (x *Index) upTo(first int) int {
	if first < 0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(x.fanout[4*first:]))
}

func (x *Index) name(i int) []byte { return x.names[i*x.nameStride:][:hashSize] }

func (x *Index) search(id object.Hash) int {
	low, high := x.upTo(int(id[0])-1), x.upTo(int(id[0]))
	return low + sort.Search(high-low, func(i int) bool { return bytes.Compare(x.name(low+i), id[:]) >= 0 })
}

// Find returns where an object starts in the pack.
func (x *Index) Find(id object.Hash) (int64, bool) {
	i := x.search(id)
	if i == x.count || object.Hash(x.name(i)) != id {
		return 0, false
	}
	offset := int64(binary.BigEndian.Uint32(x.offsets[i*x.offsetStride:]))
	if slot := (offset - 1<<31) * 8; slot >= 0 && slot+8 <= int64(len(x.large)) {
		offset = int64(binary.BigEndian.Uint64(x.large[slot:]))
	}
	return offset, true
}

// From yields, in order, the names that are not below id.
func (x *Index) From(id object.Hash) iter.Seq[object.Hash] {
	return func(yield func(object.Hash) bool) {
		for i := x.search(id); i < x.count; i++ {
			if !yield(object.Hash(x.name(i))) {
				return
			}
		}
	}
}
