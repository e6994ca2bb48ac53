package inventory

import (
	"hash/maphash"
	"strings"
	"sync"
)

// outlineSeed is secret, so that no file can be made to collide with another.
var outlineSeed = sync.OnceValue(maphash.MakeSeed)

// Selection reports whether to keep the package that has a key.
type Selection func(key string) bool

// Outline is a few bytes for each package of a lockfile: enough to tell which
// packages another version changes, and so which are worth memory.
type Outline struct {
	// sums holds the sum of the hashes of each package's pins, by its key's hash.
	sums map[uint64]uint64
	// examples holds one package from each source, since what is new is judged
	// by the sources that were there before.
	examples map[string]uint64
}

// ReadOutline has the errors of [Read].
func ReadOutline(format *Format, name string, data []byte) (*Outline, error) {
	f, err := read(format, name, data, func(f *File) { f.outline = &Outline{map[uint64]uint64{}, map[string]uint64{}} })
	return f.outline, err
}

func (o *Outline) add(key string, pin Pin) {
	id := maphash.String(outlineSeed(), key)
	o.sums[id] += maphash.Comparable(outlineSeed(), pin)
	if _, known := o.examples[pin.Source]; !known && !pin.Is(Local) {
		o.examples[strings.Clone(pin.Source)] = id
	}
}

// Select keeps the packages that differ between o and head, and o's examples.
func (o *Outline) Select(head *Outline) Selection {
	same := map[uint64]struct{}{}
	for id, sum := range o.sums {
		if now, kept := head.sums[id]; kept && now == sum {
			same[id] = struct{}{}
		}
	}
	for _, id := range o.examples {
		delete(same, id)
	}
	return func(key string) bool {
		_, unchanged := same[maphash.String(outlineSeed(), key)]
		return !unchanged
	}
}
