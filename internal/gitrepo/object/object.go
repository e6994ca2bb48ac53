// Package object names and decodes git's objects, wherever they are stored.
package object

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
)

// The faults that every layer below gitrepo reports. Gitrepo documents them.
var (
	ErrMissing     = errors.New("missing object")
	ErrMalformed   = errors.New("malformed repository")
	ErrLimit       = errors.New("limit exceeded")
	ErrUnsupported = errors.New("unsupported repository")
)

const (
	// MaxSize is the largest object that is ever held in memory.
	MaxSize = 64 << 20
	// MaxTreeSize bounds one directory, at about 400,000 entries.
	MaxTreeSize = 16 << 20
	// MaxCommitSize bounds one commit or tag, with its message.
	MaxCommitSize = 16 << 20
	// MaxPrefix is the most that is returned of an object above a read's limit.
	MaxPrefix = 4 << 20
)

// Hash is the SHA-1 name of an object.
type Hash [sha1.Size]byte

// EmptyTree names the tree that every repository has without storing it.
var EmptyTree = Hash([]byte("\x4b\x82\x5d\xc6\x42\xcb\x6e\xb9\xa0\x60\xe5\x4b\xf8\xd6\x92\x88\xfb\xee\x49\x04"))

// ParseHash reads exactly 40 hexadecimal digits.
func ParseHash[T string | []byte](text T) (Hash, error) {
	var h Hash
	if len(text) == 2*len(h) {
		if _, err := hex.Decode(h[:], []byte(text)); err == nil {
			return h, nil
		}
	}
	return Hash{}, fmt.Errorf("%.80q is not a hash of 40 hexadecimal digits", string(text))
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Short returns the first seven digits.
func (h Hash) Short() string { return h.String()[:7] }

// IsZero reports whether h names nothing.
func (h Hash) IsZero() bool { return h == Hash{} }

// Compare orders hashes as their digits sort.
func (h Hash) Compare(other Hash) int { return bytes.Compare(h[:], other[:]) }

// MarshalText returns the 40 digits.
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText accepts what [ParseHash] accepts.
func (h *Hash) UnmarshalText(text []byte) (err error) {
	*h, err = ParseHash(text)
	return err
}

// Kind is an object's type, numbered as in a pack. An [Object] is never a delta.
type Kind = plumbing.ObjectType

// The kinds of object.
const (
	KindCommit = plumbing.CommitObject
	KindTree   = plumbing.TreeObject
	KindBlob   = plumbing.BlobObject
	KindTag    = plumbing.TagObject
)

// Object is what reading one object gave. Data may be shared, so it must not
// be modified.
type Object struct {
	Kind Kind
	Size int64
	// Data is a prefix, possibly empty, if the object was too large to read.
	Data []byte
}

// Whole wraps complete content.
func Whole(kind Kind, data []byte) Object {
	return Object{Kind: kind, Size: int64(len(data)), Data: data}
}

// Truncated reports whether Data is only a prefix.
func (o Object) Truncated() bool { return int64(len(o.Data)) < o.Size }

// Cut returns o as a read with that limit gives it.
func (o Object) Cut(limit int64) Object {
	if n := ReadSize(o.Size, limit); n < int64(len(o.Data)) {
		o.Data = bytes.Clone(o.Data[:n]) // A slice would keep the whole alive.
	}
	return o
}

// ReadSize returns how many bytes of an object a read with that limit returns.
func ReadSize(size, limit int64) int64 {
	if size <= min(limit, MaxSize) {
		return size
	}
	return max(0, min(limit, MaxPrefix))
}

// NewHasher returns a hash that names the object whose content is written to it.
func NewHasher(kind Kind, size int64) hash.Hash {
	h := sha1.New()
	h.Write([]byte(kind.String() + " " + strconv.FormatInt(size, 10) + "\x00"))
	return h
}

// Sum returns the name of an object.
func Sum(kind Kind, data []byte) Hash {
	h := NewHasher(kind, int64(len(data)))
	h.Write(data)
	return Hash(h.Sum(nil))
}

// Unreadable is why a file of a working tree has no content. It is a fact
// about the file, not a failure of the scan.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }
