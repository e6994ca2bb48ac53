package pack

import (
	"encoding/binary"
	"errors"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

const maxDeltaHeader = 2 * binary.MaxVarintLen64

var errDelta = errors.New("a delta is damaged")

func deltaHeader(delta []byte) (baseSize, size int64, instructions []byte, err error) {
	var sizes [2]int64
	for i := range sizes {
		value, n := binary.Uvarint(delta)
		if n <= 0 || value >= 1<<62 {
			return 0, 0, nil, errDelta
		}
		sizes[i], delta = int64(value), delta[n:]
	}
	return sizes[0], sizes[1], delta, nil
}

// applyDelta allocates once, and only after it has checked the size.
func applyDelta(base, delta []byte) ([]byte, error) {
	baseSize, size, delta, err := deltaHeader(delta)
	switch {
	case err != nil || baseSize != int64(len(base)):
		return nil, errDelta
	case size > object.MaxSize:
		return nil, errTooLarge
	}
	result := make([]byte, 0, size)
	for len(delta) > 0 {
		var piece []byte
		switch op := delta[0]; {
		case op&0x80 != 0:
			piece, delta = copied(base, op, delta[1:])
		case int(op) < len(delta):
			piece, delta = delta[1:1+op], delta[1+op:]
		}
		if len(piece) == 0 || len(piece) > cap(result)-len(result) {
			return nil, errDelta
		}
		result = append(result, piece...)
	}
	if len(result) < cap(result) {
		return nil, errDelta
	}
	return result, nil
}

// copied decodes a copy instruction, whose low seven bits say which bytes of a
// 32-bit offset and a 24-bit length follow. A damaged one gives no piece.
func copied(base []byte, op byte, delta []byte) (piece, rest []byte) {
	var fields uint64
	for i := range 7 {
		if op&(1<<i) == 0 {
			continue
		}
		if len(delta) == 0 {
			return nil, nil
		}
		fields |= uint64(delta[0]) << (8 * i)
		delta = delta[1:]
	}
	start, length := fields&0xffffffff, fields>>32
	if length == 0 {
		length = 0x10000
	}
	if start+length > uint64(len(base)) {
		return nil, nil
	}
	return base[start : start+length], delta
}
