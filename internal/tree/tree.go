// Package tree is the view of a project's files that gitrepo offers and the
// detectors read. It imports neither.
//
// Package detectors exports these types as aliases, so their fields and methods
// are public API. Its comments list them: keep the two in step.
package tree

import "context"

// Mode is the kind of a tree entry, numbered as git numbers it.
type Mode uint32

// The modes of an entry. The zero Mode means that there is no entry.
const (
	ModeDir        Mode = 0o040000
	ModeFile       Mode = 0o100644
	ModeExecutable Mode = 0o100755
	ModeSymlink    Mode = 0o120000
	ModeSubmodule  Mode = 0o160000
)

// Entry is one item of a [Tree].
type Entry struct {
	// Path is relative to the root and separated by slashes.
	Path string
	Mode Mode
	// ID identifies the content: equal non-empty IDs mean equal bytes, in any
	// tree. For a submodule it is the commit, in hexadecimal.
	ID string
}

// Exists reports whether e names something.
func (e Entry) Exists() bool { return e.Mode != 0 }

// Content is what reading one file gave.
type Content struct {
	// Data is the whole file, or a symlink's target. If Truncated is set it is
	// only a prefix, which may be empty. Callers must not modify it.
	Data []byte
	// Size is the size of the whole file.
	Size      int64
	Truncated bool
	// Problem says why a file that exists has no readable content, such as a
	// named pipe or a denied permission. It is empty otherwise.
	Problem string
}

// Tree is one version of a project's files. It never follows a symlink, and it
// keeps "absent" apart from "unavailable": what it cannot reach is an error,
// never a missing entry. Its methods are safe for concurrent use.
type Tree interface {
	// Files returns the entries, other than directories, for which keep is
	// true. keep gets the entry's directory ("" at the root) and its name.
	Files(ctx context.Context, keep func(dir, name string, mode Mode) bool) ([]Entry, error)
	// Lookup returns the entry at exactly path, or the zero Entry.
	Lookup(ctx context.Context, path string) (Entry, error)
	// Read returns one Content per file, in order, truncating those above limit
	// bytes. A call may cost a network round trip, so callers batch.
	Read(ctx context.Context, files []Entry, limit int64) ([]Content, error)
}

// Change is one file that differs between two trees. A side that lacks the
// file has the zero Entry; a rename is a deletion and an addition.
type Change struct {
	Path       string
	Base, Head Entry
}
