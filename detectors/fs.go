package detectors

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// CompareFS is [Compare] for two file systems, such as two folders from
// [os.DirFS]. It reads every file of both, and they must not change meanwhile.
//
// A symlink is never followed; one that [fs.ReadLink] cannot read is an error,
// and so is a directory that cannot be listed. Whatever is named .git is left
// out, as git leaves it out, but .gitignore has no effect.
func CompareFS(ctx context.Context, base, head fs.FS) (Result, error) {
	in, err := inputFromFS(ctx, base, head)
	if err != nil {
		return Result{}, err
	}
	return Compare(ctx, in)
}

func inputFromFS(ctx context.Context, baseFS, headFS fs.FS) (Input, error) {
	base, baseErr := newFSTree(ctx, baseFS)
	head, headErr := newFSTree(ctx, headFS)
	if err := errors.Join(baseErr, headErr); err != nil {
		return Input{}, err
	}
	in := Input{Base: base, Head: head}
	all := maps.Clone(base.files)
	maps.Copy(all, head.files)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		// A file without an ID could not be read, so it may have changed.
		if before, after := base.files[name], head.files[name]; before != after || after.ID == "" {
			in.Changes = append(in.Changes, Change{Path: name, Base: before, Head: after})
		}
	}
	return in, nil
}

// fsTree is a [Tree] over a file system, which it lists once.
type fsTree struct {
	fsys        fs.FS
	files, dirs map[string]Entry
}

func newFSTree(ctx context.Context, fsys fs.FS) (*fsTree, error) {
	t := &fsTree{fsys: fsys, files: map[string]Entry{}, dirs: map[string]Entry{}}
	return t, fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case d.Name() == ".git" && d.IsDir():
			return fs.SkipDir
		case d.IsDir():
			t.dirs[name] = Entry{Path: name, Mode: ModeDir}
		case d.Name() != ".git":
			t.files[name], err = t.entry(name, d)
		}
		return errors.Join(err, ctx.Err())
	})
}

// entry describes a file. Its ID stays empty if it has no readable content.
func (t *fsTree) entry(name string, d fs.DirEntry) (Entry, error) {
	info, err := d.Info()
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Path: name, Mode: ModeFile}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		entry.Mode = ModeSymlink
	case !info.Mode().IsRegular(): // Opening a named pipe would block.
		return entry, nil
	case info.Mode()&0o100 != 0:
		entry.Mode = ModeExecutable
	}
	digest := sha256.New()
	switch err := t.copy(digest, entry); {
	case err == nil:
		entry.ID = hex.EncodeToString(digest.Sum(nil))
	case !errors.Is(err, fs.ErrPermission):
		return Entry{}, err
	}
	return entry, nil
}

// copy writes a file's content, or a symlink's target, to w.
func (t *fsTree) copy(w io.Writer, entry Entry) error {
	if entry.Mode == ModeSymlink {
		target, err := fs.ReadLink(t.fsys, entry.Path)
		if err == nil {
			_, err = io.WriteString(w, target)
		}
		return err
	}
	file, err := t.fsys.Open(entry.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func (t *fsTree) Files(_ context.Context, keep func(dir, name string, mode Mode) bool) (kept []Entry, _ error) {
	for _, file := range slices.Sorted(maps.Keys(t.files)) {
		if dir, name := path.Split(file); keep(strings.TrimSuffix(dir, "/"), name, t.files[file].Mode) {
			kept = append(kept, t.files[file])
		}
	}
	return kept, nil
}

func (t *fsTree) Lookup(_ context.Context, name string) (Entry, error) {
	return cmp.Or(t.files[name], t.dirs[name]), nil
}

func (t *fsTree) Read(_ context.Context, files []Entry, limit int64) ([]Content, error) {
	contents := make([]Content, len(files))
	for i, file := range files {
		if file.ID == "" {
			contents[i].Problem = "is not a regular file, or may not be read"
		} else if err := t.copy(prefixWriter{&contents[i], limit}, file); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// prefixWriter fills a Content. It keeps up to limit bytes, and counts them all.
type prefixWriter struct {
	*Content
	limit int64
}

func (w prefixWriter) Write(p []byte) (int, error) {
	w.Data = append(w.Data, p[:min(int64(len(p)), w.limit-int64(len(w.Data)))]...)
	w.Size += int64(len(p))
	w.Truncated = w.Size > w.limit
	return len(p), nil
}
