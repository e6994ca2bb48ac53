package detectors_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/taintgate/taintgate/detectors"
)

// files is a tree's content by path. Content that begins with one of the marks
// below has another mode than a plain file's.
type files map[string]string

const (
	executable = "\x00executable:"
	symlink    = "\x00symlink:"
	submodule  = "\x00submodule:"
)

// with returns f after the edits. Empty content deletes a file.
func (f files) with(edits files) files {
	merged := files{}
	maps.Copy(merged, f)
	maps.Copy(merged, edits)
	maps.DeleteFunc(merged, func(_, content string) bool { return content == "" })
	return merged
}

type memoryTree struct {
	sorted  []detectors.Entry
	entries map[string]detectors.Entry
	data    map[string][]byte
	reads   atomic.Int64
}

func newTree(f files) *memoryTree {
	t := &memoryTree{entries: map[string]detectors.Entry{}, data: map[string][]byte{}}
	modes := map[string]detectors.Mode{executable: detectors.ModeExecutable, symlink: detectors.ModeSymlink, submodule: detectors.ModeSubmodule}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		content, entry := f[name], detectors.Entry{Path: name, Mode: detectors.ModeFile}
		for mark, mode := range modes {
			if rest, ok := strings.CutPrefix(content, mark); ok {
				content, entry.Mode = rest, mode
			}
		}
		t.data[name] = []byte(content)
		entry.ID = fmt.Sprintf("%x", sha256.Sum256(t.data[name]))
		t.sorted, t.entries[name] = append(t.sorted, entry), entry
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			t.entries[dir] = detectors.Entry{Path: dir, Mode: detectors.ModeDir}
		}
	}
	return t
}

func (t *memoryTree) Files(_ context.Context, keep func(dir, name string, mode detectors.Mode) bool) ([]detectors.Entry, error) {
	var kept []detectors.Entry
	for _, entry := range t.sorted {
		if dir, name := path.Split(entry.Path); keep(strings.TrimSuffix(dir, "/"), name, entry.Mode) {
			kept = append(kept, entry)
		}
	}
	return kept, nil
}

func (t *memoryTree) Lookup(_ context.Context, name string) (detectors.Entry, error) {
	return t.entries[name], nil
}

func (t *memoryTree) Read(_ context.Context, entries []detectors.Entry, limit int64) ([]detectors.Content, error) {
	t.reads.Add(1)
	contents := make([]detectors.Content, len(entries))
	for i, entry := range entries {
		data := t.data[entry.Path]
		size := int64(len(data))
		contents[i] = detectors.Content{Data: data[:min(size, limit)], Size: size, Truncated: size > limit}
	}
	return contents, nil
}

// input describes the change that applies edits to base.
func input(base, edits files) detectors.Input {
	before, after := newTree(base.with(nil)), newTree(base.with(edits))
	in := detectors.Input{Base: before, Head: after}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		if before.entries[name] != after.entries[name] {
			in.Changes = append(in.Changes, detectors.Change{Path: name, Base: before.entries[name], Head: after.entries[name]})
		}
	}
	return in
}

func compare(tb testing.TB, in detectors.Input) detectors.Result {
	tb.Helper()
	result, err := detectors.Compare(tb.Context(), in)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}
