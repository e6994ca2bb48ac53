package detectors_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/taintgate/taintgate/detectors"
)

func TestAFolderIsReadAsGitWouldStoreIt(t *testing.T) {
	dir := t.TempDir()
	content := files{"bin/run": executable + "true", "bin/text": "0123456789", ".git/config": "x", "lib/.git": "gitdir: x"}
	if err := os.CopyFS(dir, content.fs()); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("bin", filepath.Join(dir, "link")); err != nil {
		t.Skip("no symlinks here:", err)
	}
	in, err := detectors.InputFromFS(t.Context(), files{"bin/run": "true", "bin/text": "0123456789"}.fs(), os.DirFS(dir))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]detectors.Mode{
		"bin": detectors.ModeDir, "bin/text": detectors.ModeFile, "link": detectors.ModeSymlink,
		"link/run": 0, ".git": 0, ".git/config": 0, "lib/.git": 0, "absent": 0,
	} {
		if got, err := in.Head.Lookup(t.Context(), name); got.Mode != want || err != nil {
			t.Errorf("%s: got %o, %v; want %o", name, got.Mode, err, want)
		}
	}
	link := in.Changes[len(in.Changes)-1].Head
	text, _ := in.Head.Lookup(t.Context(), "bin/text")
	got, err := in.Head.Read(t.Context(), []detectors.Entry{link, text}, 3)
	if err != nil || string(got[0].Data) != "bin" || got[0].Truncated ||
		string(got[1].Data) != "012" || got[1].Size != 10 || !got[1].Truncated {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAChangeOfModeOrOfKindIsAChange(t *testing.T) {
	base := files{"a": "file", "run": "true", "same": "text"}
	var got []string
	for _, c := range input(t, base, files{"a": "", "a/b": "file", "run": executable + "true"}).Changes {
		got = append(got, c.Path)
		if c.Path == "a" && c.Head.Exists() || c.Path == "run" && c.Head.Mode != detectors.ModeExecutable {
			t.Errorf("got %+v", c)
		}
	}
	if want := []string{"a", "a/b", "run"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// failing cannot open one path, and cannot read any symlink.
type failing struct {
	fs.FS
	path string
	err  error
}

func (f failing) Open(name string) (fs.File, error) {
	if name == f.path {
		return nil, f.err
	}
	return f.FS.Open(name)
}

func TestWhatCannotBeReachedIsNeverAbsent(t *testing.T) {
	project, broken := files{"web/package.json": "{}"}.fs(), errors.New("broken")
	for name, fsys := range map[string]fs.FS{
		"a missing folder":   os.DirFS(filepath.Join(t.TempDir(), "none")),
		"a closed directory": failing{project, "web", fs.ErrPermission},
		"a broken file":      failing{project, "web/package.json", broken},
		"an unreadable link": failing{FS: files{"link": symlink + "text", "text": "text"}.fs()},
	} {
		_, asBase := detectors.CompareFS(t.Context(), fsys, project)
		if _, asHead := detectors.CompareFS(t.Context(), project, fsys); asBase == nil || asHead == nil {
			t.Errorf("%s: got %v and %v", name, asBase, asHead)
		}
	}
	for name, fsys := range map[string]fs.FS{
		"a closed file": failing{project, "web/package.json", fs.ErrPermission},
		"a named pipe":  failing{fstest.MapFS{"web/package.json": {Mode: fs.ModeNamedPipe}}, "web/package.json", broken},
	} {
		result, err := detectors.CompareFS(t.Context(), fsys, fsys)
		if err != nil || len(result.Findings) == 0 || result.Findings[0].Rule != "unreadable-file" {
			t.Errorf("%s: got %+v, %v", name, result, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := detectors.CompareFS(ctx, project, project); !errors.Is(err, context.Canceled) {
		t.Errorf("after the context ended: %v", err)
	}
}
