package pack

import (
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// Inflater reads one zlib stream. Its tables are large next to a commit, so
// inflaters are reused.
type Inflater struct {
	io.Reader
	spare [1]byte
}

var inflaters sync.Pool

// Inflate starts on a stream. If r is an [io.ByteReader], nothing past the
// stream's end is consumed.
func Inflate(r io.Reader) (*Inflater, error) {
	if z, ok := inflaters.Get().(*Inflater); ok {
		return z, z.Reader.(zlib.Resetter).Reset(r, nil)
	}
	z, err := zlib.NewReader(r)
	return &Inflater{Reader: z}, err
}

// Release ends the use of z.
func (z *Inflater) Release() { inflaters.Put(z) }

// Take reads n of the size bytes that remain. If that is all of them, it also
// checks that the stream ends there, with the right checksum.
func (z *Inflater) Take(n, size int64) ([]byte, error) {
	data := make([]byte, n)
	if _, err := io.ReadFull(z, data); err != nil || n < size {
		return data, err
	}
	return data, z.finish()
}

func (z *Inflater) finish() error {
	_, err := io.ReadFull(z, z.spare[:])
	switch {
	case err == nil:
		return errors.New("an object is longer than it declares")
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}
