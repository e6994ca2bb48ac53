package app

import (
	"bytes"
	"container/list"
	"errors"
	"io"
	"sync"
)

const (
	// bodyMemory is for all the bodies that are being read. It holds two of the largest.
	bodyMemory = 64 << 20
	pageSize   = 16 << 10
)

var errCrowdedOut = errors.New("newer bodies needed the memory")

// pages are reused, so that refused bodies leave no garbage behind.
var pages = sync.Pool{New: func() any { return new([pageSize]byte) }}

// bodies bounds the memory of bodies whose signature is not yet known. A body
// takes memory only as it arrives, and when none is left the oldest is cut off.
// So a sender that stalls cannot keep a place from one that does not.
type bodies struct {
	// limit is in pages.
	limit int

	mu   sync.Mutex
	used int
	// arriving holds each *arrival, oldest first.
	arriving list.List
}

// arrival is one body that is being read.
type arrival struct {
	pages []*[pageSize]byte
	place *list.Element
	// interrupt makes a read that waits for the sender fail.
	interrupt func()
	// cut is closed when the body must give up its pages, and gone once it has.
	cut, gone chan struct{}
}

// read returns the whole of a body if accept, which is called at its end, agrees.
// It may call interrupt from another goroutine, but not after it has returned.
func (b *bodies) read(from io.Reader, interrupt func(), accept func() error) ([]byte, error) {
	a := &arrival{interrupt: interrupt, cut: make(chan struct{}), gone: make(chan struct{})}
	b.mu.Lock()
	a.place = b.arriving.PushBack(a)
	b.mu.Unlock()
	defer b.release(a)

	var parts [][]byte
	for {
		page, err := b.grow(a)
		if err != nil {
			return nil, err
		}
		n, err := fill(page, from)
		parts = append(parts, page[:n])
		switch {
		case errors.Is(err, io.EOF):
			if err := accept(); err != nil {
				return nil, err
			}
			return bytes.Join(parts, nil), nil
		case err != nil && a.isCut():
			return nil, errCrowdedOut
		case err != nil:
			return nil, err
		}
	}
}

// fill is [io.ReadFull], except that it keeps the end of a body apart from a body that was cut short.
func fill(page []byte, from io.Reader) (filled int, err error) {
	for filled < len(page) && err == nil {
		var n int
		n, err = from.Read(page[filled:])
		filled += n
	}
	return filled, err
}

// grow gives a body one more page.
func (b *bodies) grow(a *arrival) ([]byte, error) {
	for !a.isCut() {
		oldest := b.reserve(a)
		if oldest == nil {
			page := pages.Get().(*[pageSize]byte)
			a.pages = append(a.pages, page)
			return page[:], nil
		}
		select {
		case <-oldest.gone:
		case <-a.cut:
		}
	}
	return nil, errCrowdedOut
}

// reserve counts a page as used. If none is free, it cuts off the oldest other
// body, or a itself if it is alone, and returns the one that it cut off.
func (b *bodies) reserve(a *arrival) *arrival {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used < b.limit {
		b.used++
		return nil
	}
	place := b.arriving.Front()
	if place == a.place && place.Next() != nil {
		place = place.Next()
	}
	oldest := place.Value.(*arrival)
	if !oldest.isCut() {
		close(oldest.cut)
		oldest.interrupt()
	}
	return oldest
}

func (b *bodies) release(a *arrival) {
	for _, page := range a.pages {
		pages.Put(page)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= len(a.pages)
	b.arriving.Remove(a.place)
	close(a.gone)
}

func (a *arrival) isCut() bool {
	select {
	case <-a.cut:
		return true
	default:
		return false
	}
}
