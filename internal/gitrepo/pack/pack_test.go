package pack

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

// builder writes packs that git would not, and knows object N as Hash{N}.
type builder struct {
	data    []byte
	offsets []int64
}

// add appends an entry that declares size, with base after its header.
func (b *builder) add(kind byte, size int, base, body []byte) {
	if b.data == nil {
		b.data = []byte("PACK\x00\x00\x00\x02\x00\x00\x00\x00")
	}
	b.offsets = append(b.offsets, int64(len(b.data)))
	b.data[HeaderSize-1]++
	b.data = append(binary.AppendUvarint(append(b.data, 0x80|kind<<4|byte(size&15)), uint64(size>>4)), base...)
	var deflated bytes.Buffer
	z := zlib.NewWriter(&deflated)
	if _, err := z.Write(body); errors.Join(err, z.Close()) != nil {
		panic(err)
	}
	b.data = append(b.data, deflated.Bytes()...)
}

func (b *builder) blob(content string) {
	b.add(byte(object.KindBlob), len(content), nil, []byte(content))
}

func (b *builder) delta(base object.Hash, baseSize, size int, instructions ...byte) {
	body := append(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(baseSize)), uint64(size)), instructions...)
	b.add(byte(plumbing.REFDeltaObject), len(body), base[:], body)
}

func (b *builder) pack() *Pack {
	return &Pack{data: bytes.NewReader(b.data), cache: NewCache(), find: func(id object.Hash) (int64, bool) {
		return b.offsets[min(int(id[0]), len(b.offsets)-1)], true
	}}
}

func TestHugeObjectsAreMeasuredWithoutBeingBuilt(t *testing.T) {
	const huge = 500 << 20
	var b builder
	b.blob(string(make([]byte, 1<<16)))
	b.delta(object.Hash{0}, 1<<16, huge, bytes.Repeat([]byte{0x80}, huge>>16)...)
	b.delta(object.Hash{1}, huge, 10, 0x90, 10)
	b.add(byte(object.KindBlob), huge, nil, make([]byte, object.MaxPrefix)) // The rest is never read.
	b.delta(object.Hash{3}, huge, 10, 0x90, 10)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for id, size := range map[byte]int64{1: huge, 2: 10, 3: huge, 4: 10} {
		if o, err := b.pack().Read(object.Hash{id}, 1<<40); err != nil || o.Size != size || !o.Truncated() || o.Kind != object.KindBlob {
			t.Errorf("object %d: a %s of %d bytes, %d read, %v", id, o.Kind, o.Size, len(o.Data), err)
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 16<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestDamagedEntriesAreMalformed(t *testing.T) {
	for name, add := range map[string]func(*builder){
		"a cycle of deltas":     func(b *builder) { b.delta(object.Hash{1}, 1, 1, 1, 'x') },
		"a copy past the base":  func(b *builder) { b.delta(object.Hash{0}, 4, 5, 0x90, 5) },
		"a wrong base size":     func(b *builder) { b.delta(object.Hash{0}, 3, 3, 0x90, 3) },
		"a short result":        func(b *builder) { b.delta(object.Hash{0}, 4, 5, 0x90, 4) },
		"a long result":         func(b *builder) { b.delta(object.Hash{0}, 4, 3, 0x90, 4) },
		"more than is declared": func(b *builder) { b.add(byte(object.KindBlob), 1, nil, []byte("xy")) },
		"less than is declared": func(b *builder) { b.add(byte(object.KindBlob), 3, nil, []byte("xy")) },
		"an unknown type":       func(b *builder) { b.add(5, 0, nil, nil) },
		"a base before the top": func(b *builder) { b.add(byte(plumbing.OFSDeltaObject), 0, []byte{0x7f}, nil) },
	} {
		var b builder
		b.blob("base")
		add(&b)
		if _, err := b.pack().Read(object.Hash{1}, 100); !errors.Is(err, object.ErrMalformed) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func deltaBeforeItsBase() []byte {
	var b builder
	b.delta(object.Sum(object.KindBlob, []byte("bas!")), 4, 2, 0x90, 2)
	b.delta(object.Sum(object.KindBlob, []byte("base")), 4, 4, 0x90, 3, 1, '!')
	b.blob("base")
	return b.data
}

func TestReceiveNamesDeltasThatPrecedeTheirBases(t *testing.T) {
	got, err := Receive(t.Context(), bytes.NewReader(deltaBeforeItsBase()), 100, NewCache())
	if err != nil {
		t.Fatal(err)
	}
	if o, err := got.Read(object.Sum(object.KindBlob, []byte("ba")), 100); err != nil || string(o.Data) != "ba" || got.Partial {
		t.Errorf("got %q, %v", o.Data, err)
	}
}

func FuzzReceive(f *testing.F) {
	f.Add(deltaBeforeItsBase())
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Receive(t.Context(), bytes.NewReader(data), 1<<16, NewCache())
		if err != nil {
			return
		}
		for id := range got.Offsets {
			if o, err := got.Read(id, 1<<16); err != nil || object.Sum(o.Kind, o.Data) != id {
				t.Fatalf("%s reads as %q, %v", id, o.Data, err)
			}
		}
	})
}

// go-git's encoder is the independent party: what it writes must come back.
func FuzzDelta(f *testing.F) {
	f.Add([]byte("a base that is long enough to be copied"), []byte("so a base that is long enough to be kept"))
	f.Add([]byte("base"), []byte{4, 4, 0x90, 3, 1, '!'})
	f.Fuzz(func(t *testing.T, base, other []byte) {
		if got, err := applyDelta(base, packfile.DiffDelta(base, other)); err != nil || !bytes.Equal(got, other) {
			t.Fatalf("got %q, %v", got, err)
		}
		if _, size, _, _ := deltaHeader(other); size < 1<<20 {
			if got, err := applyDelta(base, other); err == nil && int64(len(got)) != size {
				t.Fatalf("%d bytes, but %d are declared", len(got), size)
			}
		}
	})
}

// indexOfOne lists Hash{0}, at an offset beyond 4 GiB.
func indexOfOne() []byte {
	return slices.Concat([]byte("\xfftOc\x00\x00\x00\x02"), bytes.Repeat([]byte{0, 0, 0, 1}, 256),
		make([]byte, hashSize+4), []byte{0x80, 0, 0, 0}, binary.BigEndian.AppendUint64(nil, 5<<30), make([]byte, 2*hashSize))
}

func TestIndexFindsLargeOffsets(t *testing.T) {
	index, err := ParseIndex(indexOfOne())
	if err != nil {
		t.Fatal(err)
	}
	if offset, ok := index.Find(object.Hash{}); !ok || offset != 5<<30 {
		t.Errorf("offset = %d, %v", offset, ok)
	}
}

func FuzzIndex(f *testing.F) {
	f.Add(indexOfOne())
	f.Fuzz(func(t *testing.T, data []byte) {
		index, err := ParseIndex(data)
		if err != nil {
			return
		}
		listed := 0
		for id := range index.From(object.Hash{}) {
			index.Find(id)
			listed++
		}
		if listed > index.count {
			t.Fatalf("%d of %d names", listed, index.count)
		}
	})
}

// An index on disk can point anywhere in its pack.
func FuzzReadAt(f *testing.F) {
	f.Add(deltaBeforeItsBase(), int64(HeaderSize), int64(HeaderSize+40))
	f.Fuzz(func(t *testing.T, data []byte, offset, base int64) {
		const limit = 1 << 10
		p := &Pack{data: bytes.NewReader(data), cache: NewCache(), find: func(object.Hash) (int64, bool) { return base, true }}
		if o, err := p.readAt(offset, limit); err == nil && int64(len(o.Data)) > min(limit, o.Size) {
			t.Fatalf("read %d bytes of %d", len(o.Data), o.Size)
		}
	})
}
