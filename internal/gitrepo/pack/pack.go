// Package pack reads git's pack files, from disk or as a server sends them. It
// checks every size before it allocates, so no pack can exhaust memory.
package pack

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/taintgate/taintgate/internal/gitrepo/cache"
	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

const (
	// HeaderSize is how many bytes [ReadCount] reads.
	HeaderSize = 12
	// maxChain is above the 4,095 deltas that git ever chains, and ends cycles.
	maxChain = 5000
	// maxWork bounds the bytes that rebuilding one object may produce on the way.
	maxWork = 4 << 30
	// firstRead holds any entry's header, and the whole of most deltas and commits.
	firstRead = 512
)

var (
	errTooLarge    = errors.New("too large to rebuild")
	errUnknownBase = errors.New("a delta's base is not in the pack")
)

// Cache holds the objects that deltas build on. Packs may share one.
type Cache = cache.Cache[position, object.Object]

type position struct {
	pack   *Pack
	offset int64
}

// NewCache returns a cache of a size that suits one repository.
func NewCache() *Cache { return cache.New[position, object.Object](24 << 20) }

// Pack is the bytes of one pack. It is safe for concurrent use.
type Pack struct {
	data  io.ReaderAt
	find  func(object.Hash) (int64, bool)
	cache *Cache
}

// New wraps a pack of size bytes that index describes.
func New(data io.ReaderAt, size int64, index *Index, shared *Cache) (*Pack, error) {
	var sum object.Hash
	count, err := ReadCount(io.NewSectionReader(data, 0, size))
	if err == nil {
		_, err = data.ReadAt(sum[:], size-int64(hashSize))
	}
	if err != nil || count != index.count || sum != object.Hash(index.packSum) {
		return nil, fmt.Errorf("%w: the pack does not match its index", object.ErrMalformed)
	}
	return &Pack{data: data, find: index.Find, cache: shared}, nil
}

// Read returns an object, cut to limit, or [object.ErrMissing] itself.
func (p *Pack) Read(id object.Hash, limit int64) (object.Object, error) {
	offset, ok := p.find(id)
	if !ok {
		return object.Object{}, object.ErrMissing
	}
	o, err := p.readAt(offset, limit)
	if err != nil {
		return o, fmt.Errorf("%w: object %s is damaged in its pack: %w", object.ErrMalformed, id, err)
	}
	return o, nil
}

// entry is the header of one object in a pack.
type entry struct {
	offset int64
	kind   object.Kind
	size   int64 // once inflated; for a delta, of its instructions
	body   int64 // where the deflated bytes start
	base   int64
	baseID object.Hash
	start  []byte // the first of the deflated bytes, which were read with the header
}

func readEntry(r io.ByteReader, offset int64) (entry, error) {
	e := entry{offset: offset, body: offset}
	var err error
	next := func() (c byte) {
		if err == nil {
			c, err = r.ReadByte()
			e.body++
		}
		return c
	}
	c := next()
	e.kind, e.size = object.Kind(c>>4&7), int64(c&15)
	for shift := 4; c&0x80 != 0; shift += 7 {
		if shift > 53 {
			return e, errors.New("a size overflows")
		}
		c = next()
		e.size |= int64(c&0x7f) << shift
	}
	switch {
	case e.kind == plumbing.OFSDeltaObject:
		c = next()
		distance := int64(c & 0x7f)
		for c&0x80 != 0 && distance < offset {
			c = next()
			distance = (distance+1)<<7 | int64(c&0x7f)
		}
		if e.base = offset - distance; err == nil && (distance == 0 || e.base < HeaderSize) {
			err = errors.New("a delta's base is out of bounds")
		}
	case e.kind == plumbing.REFDeltaObject:
		for i := range e.baseID {
			e.baseID[i] = next()
		}
	case err == nil && (e.kind == 0 || e.kind > object.KindTag):
		err = fmt.Errorf("unknown object type %d", e.kind)
	}
	return e, err
}

func (p *Pack) entryAt(offset int64) (entry, error) {
	if offset < HeaderSize {
		return entry{}, errors.New("an offset is out of bounds")
	}
	first := make([]byte, firstRead)
	n, err := p.data.ReadAt(first, offset)
	if n == 0 {
		return entry{}, err
	}
	header := bytes.NewReader(first[:n])
	e, err := readEntry(header, offset)
	e.start = first[n-header.Len() : n]
	if err == nil && e.kind == plumbing.REFDeltaObject {
		var ok bool
		if e.base, ok = p.find(e.baseID); !ok {
			err = errUnknownBase
		}
	}
	return e, err
}

// readers are what reading one entry takes. A scan reads thousands, so they are reused.
type readers struct {
	start     bytes.Reader
	near, far io.SectionReader
	buffered  *bufio.Reader // The inflater has a fast path for this type.
}

var spareReaders = sync.Pool{New: func() any { return &readers{buffered: bufio.NewReaderSize(nil, 32<<10)} }}

// inflate returns the first n bytes of an entry. Packs are read and not mapped:
// the system charges a process for every page near one that it touched, which in
// a long history is most of the file.
func (p *Pack) inflate(e entry, n int64) ([]byte, error) {
	// Deflating hardly ever makes data longer, so the last part is seldom read.
	from, likely := e.body+int64(len(e.start)), n+firstRead
	r := spareReaders.Get().(*readers)
	defer func() { *r = readers{buffered: r.buffered}; spareReaders.Put(r) }()
	r.start.Reset(e.start)
	r.near, r.far = *io.NewSectionReader(p.data, from, likely), *io.NewSectionReader(p.data, from+likely, math.MaxInt64)
	r.buffered.Reset(io.MultiReader(&r.start, &r.near, &r.far))
	z, err := Inflate(r.buffered)
	if err != nil {
		return nil, err
	}
	defer z.Release()
	return z.Take(n, e.size)
}

func (p *Pack) readAt(offset, limit int64) (object.Object, error) {
	var (
		chain []entry // the deltas, outermost first
		base  object.Object
	)
	for cached := false; ; offset = chain[len(chain)-1].base {
		if base, cached = p.cache.Get(position{p, offset}); cached {
			break
		}
		e, err := p.entryAt(offset)
		if err != nil {
			return object.Object{}, err
		}
		if !e.kind.IsDelta() {
			if len(chain) == 0 {
				return p.readBase(e, limit)
			}
			return p.rebuild(chain, e.kind, limit, func() (object.Object, error) {
				return p.readBase(e, object.MaxSize)
			})
		}
		if chain = append(chain, e); len(chain) > maxChain {
			return object.Object{}, errors.New("a chain of deltas does not end")
		}
	}
	if len(chain) == 0 {
		return base.Cut(limit), nil
	}
	return p.rebuild(chain, base.Kind, limit, func() (object.Object, error) { return base, nil })
}

func (p *Pack) readBase(e entry, limit int64) (object.Object, error) {
	data, err := p.inflate(e, object.ReadSize(e.size, limit))
	o := object.Object{Kind: e.kind, Size: e.size, Data: data}
	if err == nil && !o.Truncated() {
		p.cache.Put(position{p, e.offset}, o, len(data))
	}
	return o, err
}

// rebuild applies a chain of deltas. If the result or any step towards it is
// too large, it returns the size with no data.
func (p *Pack) rebuild(chain []entry, kind object.Kind, limit int64, base func() (object.Object, error)) (object.Object, error) {
	outer := chain[0]
	n := outer.size
	if n > object.MaxPrefix {
		n = maxDeltaHeader
	}
	instructions, err := p.inflate(outer, n)
	if err != nil {
		return object.Object{}, err
	}
	_, size, _, err := deltaHeader(instructions)
	unread := object.Object{Kind: kind, Size: size}
	if err != nil || size > min(max(limit, object.MaxPrefix), object.MaxSize) {
		return unread, err
	}
	o, err := base()
	for i, work := len(chain)-1, int64(0); i >= 0 && err == nil; i-- {
		e, delta := chain[i], instructions
		if work += o.Size + e.size; o.Truncated() || e.size > object.MaxSize || work > maxWork {
			return unread, nil
		}
		if i > 0 || n < e.size {
			if delta, err = p.inflate(e, e.size); err != nil {
				break
			}
		}
		if delta, err = applyDelta(o.Data, delta); err == nil {
			o = object.Whole(kind, delta)
			p.cache.Put(position{p, e.offset}, o, len(o.Data))
		}
	}
	if errors.Is(err, errTooLarge) {
		return unread, nil
	}
	return o.Cut(limit), err
}
