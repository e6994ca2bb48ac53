package detectors_test

import (
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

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

func (f files) fs() fstest.MapFS {
	modes := map[string]fs.FileMode{executable: 0o755, symlink: fs.ModeSymlink, submodule: 0}
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
		for mark, mode := range modes {
			if rest, ok := strings.CutPrefix(content, mark); ok {
				fsys[name] = &fstest.MapFile{Data: []byte(rest), Mode: mode}
			}
		}
	}
	return fsys
}

// input describes the change that applies edits to base.
func input(tb testing.TB, base, edits files) detectors.Input {
	tb.Helper()
	in, err := detectors.InputFromFS(tb.Context(), base.with(nil).fs(), base.with(edits).fs())
	if err != nil {
		tb.Fatal(err)
	}
	// A file system has no mode for a submodule.
	for i, change := range in.Changes {
		if strings.HasPrefix(edits[change.Path], submodule) {
			in.Changes[i].Head.Mode = detectors.ModeSubmodule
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
