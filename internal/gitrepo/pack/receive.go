package pack

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

// maxInflated bounds the work of naming the objects of one received pack.
const maxInflated = 2 << 30

// ReadCount reads a pack's header and returns how many objects follow.
func ReadCount(r io.Reader) (int, error) {
	var header [HeaderSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, err
	}
	if version := binary.BigEndian.Uint32(header[4:]); string(header[:4]) != "PACK" || version < 2 || version > 3 {
		return 0, fmt.Errorf("%w: not a pack", object.ErrMalformed)
	}
	return int(binary.BigEndian.Uint32(header[8:])), nil
}

// Received is a pack that is held in memory, still compressed.
type Received struct {
	*Pack
	// Offsets has a key for each readable object. Every name was computed from
	// the content, so a server cannot pass one object off as another.
	Offsets map[object.Hash]int64
	// Partial is set if objects were left out for being above the limit.
	Partial bool
	// Oversized is the start of the object at which reading stopped, if any.
	// Its name is unknown.
	Oversized object.Object

	inflated int64
}

// Receive reads a pack and names its objects. It stops at the first one above
// limit bytes, rather than download it. A failure of r is returned as it is.
func Receive(ctx context.Context, r io.Reader, limit int64, shared *Cache) (*Received, error) {
	in := &recorder{in: r}
	got := &Received{Pack: &Pack{cache: shared}, Offsets: map[object.Hash]int64{}}
	got.find = func(id object.Hash) (int64, bool) {
		offset, ok := got.Offsets[id]
		return offset, ok
	}
	deltas, err := got.scan(in, limit)
	if got.data = bytes.NewReader(in.data); err == nil {
		err = got.resolve(ctx, deltas, limit)
	}
	switch {
	case err == nil:
		return got, nil
	case in.err != nil:
		return nil, in.err
	case ctx.Err() != nil || errors.Is(err, object.ErrLimit) || errors.Is(err, object.ErrMalformed):
		return nil, err
	}
	return nil, fmt.Errorf("%w: the server sent a damaged pack: %w", object.ErrMalformed, err)
}

// scan names the whole objects and returns the offsets of the deltas.
func (got *Received) scan(source *recorder, limit int64) (deltas []int64, err error) {
	in := bufio.NewReader(source)
	count, err := ReadCount(in)
	buffer := make([]byte, 32<<10)
	for ; count > 0 && err == nil && !got.Partial; count-- {
		var e entry
		if e, err = readEntry(in, int64(len(source.data)-in.Buffered())); err != nil {
			break
		}
		got.Partial = e.size > limit
		if e.kind.IsDelta() && !got.Partial {
			deltas = append(deltas, e.offset)
		}
		err = got.consume(in, e, buffer)
	}
	return deltas, err
}

func (got *Received) consume(in *bufio.Reader, e entry, buffer []byte) error {
	z, err := Inflate(in)
	if err != nil {
		return err
	}
	defer z.Release()
	if got.Partial {
		if !e.kind.IsDelta() {
			got.Oversized = object.Object{Kind: e.kind, Size: e.size}
			got.Oversized.Data, err = z.Take(min(e.size-1, oversizedPrefix), e.size)
		}
		return err
	}
	if err := got.charge(e.size); err != nil {
		return err
	}
	hasher := object.NewHasher(object.KindBlob, 0)
	if !e.kind.IsDelta() {
		hasher = object.NewHasher(e.kind, e.size)
	}
	if n, err := io.CopyBuffer(hasher, io.LimitReader(z, e.size), buffer); err != nil || n < e.size {
		return errors.Join(io.ErrUnexpectedEOF, err)
	}
	if !e.kind.IsDelta() {
		got.Offsets[object.Hash(hasher.Sum(nil))] = e.offset
	}
	return z.finish()
}

// oversizedPrefix is enough of a file to tell what kind it is.
const oversizedPrefix = 64 << 10

func (got *Received) charge(size int64) error {
	const perObject = 1 << 10 // So that empty objects count too.
	if got.inflated += size + perObject; got.inflated > maxInflated {
		return fmt.Errorf("%w: the server's pack unpacks to more than %d GiB", object.ErrLimit, maxInflated>>30)
	}
	return nil
}

// resolve names the deltas. One may build on a later one, so it takes passes.
func (got *Received) resolve(ctx context.Context, deltas []int64, limit int64) error {
	for len(deltas) > 0 {
		var waiting []int64
		for _, offset := range deltas {
			o, err := got.readAt(offset, limit)
			switch {
			case errors.Is(err, errUnknownBase):
				waiting = append(waiting, offset)
			case err != nil:
				return err
			case o.Truncated():
				got.Partial = true
			default:
				got.Offsets[object.Sum(o.Kind, o.Data)] = offset
			}
			if err := errors.Join(ctx.Err(), got.charge(int64(len(o.Data)))); err != nil {
				return err
			}
		}
		if len(waiting) == len(deltas) {
			if got.Partial {
				return nil
			}
			return errUnknownBase
		}
		deltas = waiting
	}
	return nil
}

// recorder keeps the bytes that were read, and the first failure.
type recorder struct {
	in   io.Reader
	data []byte
	err  error
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	r.data = append(r.data, p[:n]...)
	if r.err == nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
