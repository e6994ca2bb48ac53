package object

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/taintgate/taintgate/internal/tree"
)

// MaxPath is the longest path that is read, which also bounds nesting. Linux
// cannot open a longer one.
const MaxPath = 4096

// Entry is one item of a directory. The zero Entry is an absent one.
type Entry struct {
	Name string
	Mode tree.Mode
	ID   Hash
}

// IsDir reports whether e is a subtree. A submodule is not.
func (e Entry) IsDir() bool { return e.Mode == tree.ModeDir }

// Compare is git's order, in which a directory sorts as its name and a slash.
func (e Entry) Compare(other Entry) int {
	n := min(len(e.Name), len(other.Name))
	if order := strings.Compare(e.Name[:n], other.Name[:n]); order != 0 {
		return order
	}
	return cmp.Compare(e.byteAt(n), other.byteAt(n))
}

func (e Entry) byteAt(i int) byte {
	switch {
	case i < len(e.Name):
		return e.Name[i]
	case e.IsDir():
		return '/'
	}
	return 0
}

// Tree is a directory, in the order of [Entry.Compare] and with no name twice.
type Tree []Entry

// ParseTree decodes a tree. It sorts one that is out of order, as a checkout
// does, and keeps every odd name. It refuses one that could put two contents
// at one path, because tools disagree on which of them wins.
func ParseTree(id Hash, data []byte) (Tree, error) {
	const typicalEntry = 36
	entries := make(Tree, 0, len(data)/typicalEntry+1)
	sorted := true
	for rest := string(data); rest != ""; {
		var entry Entry
		if entry, rest = cutEntry(rest); entry.Name == "" {
			return nil, fmt.Errorf("%w: tree %s has a damaged entry", ErrMalformed, id)
		}
		if strings.IndexByte(entry.Name, '/') >= 0 {
			return nil, fmt.Errorf("%w: tree %s has a slash in the name %.80q", ErrMalformed, id, entry.Name)
		}
		sorted = sorted && (len(entries) == 0 || entries[len(entries)-1].Compare(entry) < 0)
		entries = append(entries, entry)
	}
	if !sorted {
		slices.SortFunc(entries, Entry.Compare)
	}
	for i := 1; i < len(entries); i++ {
		// A file's namesake directory may sort later than next to it: a, a.c, a/.
		name := entries[i].Name
		if (!sorted || entries[i].IsDir()) && strings.HasPrefix(entries[i-1].Name, name) && entries[:i].Find(name).Mode != 0 {
			return nil, fmt.Errorf("%w: tree %s holds %.80q twice", ErrMalformed, id, name)
		}
	}
	return entries, nil
}

// cutEntry returns the zero Entry if text does not start with one.
func cutEntry(text string) (entry Entry, rest string) {
	var mode uint32
	i := 0
	for ; i < len(text) && '0' <= text[i] && text[i] <= '7'; i++ {
		mode = mode<<3 | uint32(text[i]-'0')
	}
	end := strings.IndexByte(text, 0)
	if i == 0 || end < 0 || text[i] != ' ' || len(text) <= end+len(entry.ID) {
		return Entry{}, ""
	}
	entry = Entry{Name: text[i+1 : end], Mode: CanonicalMode(mode)}
	return entry, text[end+1+copy(entry.ID[:], text[end+1:]):]
}

// CanonicalMode reduces any stored mode to the one that git acts on.
func CanonicalMode(mode uint32) tree.Mode {
	switch kind := tree.Mode(mode & 0o170000); {
	case kind == 0o100000 && mode&0o100 != 0:
		return tree.ModeExecutable
	case kind == 0o100000:
		return tree.ModeFile
	case kind == tree.ModeDir || kind == tree.ModeSymlink:
		return kind
	}
	return tree.ModeSubmodule
}

// IsRegular reports whether mode is that of a plain or executable file.
func IsRegular(mode tree.Mode) bool {
	return mode == tree.ModeFile || mode == tree.ModeExecutable
}

// Find returns the entry of that name, or the zero Entry.
func (t Tree) Find(name string) Entry {
	for _, mode := range [...]tree.Mode{tree.ModeFile, tree.ModeDir} {
		if i, ok := slices.BinarySearchFunc(t, Entry{Name: name, Mode: mode}, Entry.Compare); ok {
			return t[i]
		}
	}
	return Entry{}
}

// Encode sorts t and returns its object.
func (t Tree) Encode() []byte {
	slices.SortFunc(t, Entry.Compare)
	size := 0
	for _, e := range t {
		size += len("100644 \x00") + len(e.Name) + len(e.ID)
	}
	data := make([]byte, 0, size)
	for _, e := range t {
		data = append(strconv.AppendUint(data, uint64(e.Mode), 8), ' ')
		data = append(append(data, e.Name...), 0)
		data = append(data, e.ID[:]...)
	}
	return data
}

// Join appends a name to a directory, which is "" at the root. It cleans
// nothing, so that an entry named ".." stays visible.
func Join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}
