package worktree

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/taintgate/taintgate/internal/gitrepo/index"
	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/pattern"
	"github.com/taintgate/taintgate/internal/gitrepo/safefile"
	"github.com/taintgate/taintgate/internal/tree"
)

const (
	// maxHashed bounds the bytes of large files that one snapshot hashes. Those
	// that are left over count as changed.
	maxHashed = 2 << 30
	// maxConverted is the largest file that is held whole to be hashed.
	maxConverted = 16 << 20
)

// diskFile says how to get a file's content again.
type diskFile struct {
	path     string
	link     bool
	stripCR  bool // Git would store it with LF for CRLF.
	unhashed bool // Its name in the snapshot was made up.
	problem  string
}

// file returns the entry of anything on disk but a directory.
func (s *scanner) file(in scope, it *item) (object.Entry, error) {
	staged := it.staged
	var path string
	if staged != nil {
		path = staged.Path
	} else if path = object.Join(in.path, it.name); in.ignored || in.ignore.Match(path, false, &s.matching) {
		return object.Entry{}, nil
	}
	info, err := os.Lstat(s.abs(path))
	if safefile.Absent(err) {
		return object.Entry{}, nil
	}
	if err != nil {
		return object.Entry{}, fmt.Errorf("reading the working tree: %w; mend that, or scan a commit with --head", err)
	}
	file, mode := diskFile{path: path, link: info.Mode()&fs.ModeSymlink != 0}, s.mode(info, staged)
	switch {
	case !file.link && !info.Mode().IsRegular():
		file.problem = "is a pipe, a socket or a device"
		return s.unhashed(file, mode), nil
	case staged != nil && staged.Mode == mode && staged.Unchanged(info):
		return object.Entry{Mode: mode, ID: staged.ID}, nil
	case staged == nil && info.Size() > object.MaxSize, info.Size() > maxConverted && s.hashed.Add(info.Size()) > maxHashed:
		return s.unhashed(file, mode), nil
	}
	id, err := s.hash(in, &file, staged)
	if err != nil {
		file.problem = safefile.Problem(err).Error()
		return s.unhashed(file, mode), nil
	}
	if staged == nil || id != staged.ID || staged.Unstaged {
		s.files.Store(id, file)
	}
	return object.Entry{Mode: mode, ID: id}, nil
}

// mode falls back on the index for what the file system cannot record.
func (s *scanner) mode(info fs.FileInfo, staged *index.Entry) tree.Mode {
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return tree.ModeSymlink
	case staged != nil && (!s.symlinks && staged.Mode == tree.ModeSymlink || !s.trustMode && object.IsRegular(staged.Mode)):
		return staged.Mode
	case s.trustMode && info.Mode()&0o100 != 0:
		return tree.ModeExecutable
	}
	return tree.ModeFile
}

// unhashed gives a file a name that no stored object has.
func (s *scanner) unhashed(file diskFile, mode tree.Mode) object.Entry {
	id := object.Sum(0, []byte(file.path))
	file.unhashed = true
	s.files.Store(id, file)
	return object.Entry{Mode: mode, ID: id}
}

// hash names a file's content, and decides whether its line ends are converted.
func (s *scanner) hash(in scope, file *diskFile, staged *index.Entry) (object.Hash, error) {
	if file.link {
		o, err := s.load(*file, object.MaxSize)
		return object.Sum(object.KindBlob, o.Data), err
	}
	opened, err := safefile.Open(s.abs(file.path))
	if err != nil {
		return object.Hash{}, err
	}
	defer opened.Close()
	if size := opened.Info.Size(); size > maxConverted {
		hasher := object.NewHasher(object.KindBlob, size)
		_, err := io.CopyN(hasher, opened, size)
		return object.Hash(hasher.Sum(nil)), err
	}
	data, err := opened.Take(opened.Info.Size())
	id := object.Sum(object.KindBlob, data)
	if err != nil || staged != nil && id == staged.ID || !bytes.Contains(data, crlf) {
		return id, err
	}
	if file.stripCR = s.converts(in, file.path, data, staged); file.stripCR {
		id = object.Sum(object.KindBlob, bytes.ReplaceAll(data, crlf, crlf[1:]))
	}
	return id, nil
}

var crlf = []byte("\r\n")

// converts reports whether git would store a file that has CRLF with LF.
func (s *scanner) converts(in scope, path string, data []byte, staged *index.Entry) bool {
	attributes := in.attributes().With("", s.overrides).Of(path, &s.matching)
	text := attributes["text"]
	if text == pattern.Unspecified {
		text = attributes["crlf"] // its old name
	}
	switch eol := attributes["eol"]; {
	case text == pattern.Unset:
		return false
	case text == "auto":
	case text == pattern.Set || text == "input" || eol == "lf" || eol == "crlf":
		return true
	case !s.autoCRLF:
		return false
	}
	// Left to guess, git spares a binary file and one that is staged with CRLF.
	if bytes.IndexByte(data, 0) >= 0 || bytes.Count(data, crlf[:1]) != bytes.Count(data, crlf) {
		return false
	}
	if staged == nil {
		return true
	}
	stored, err := s.repo.Blob(staged.ID, maxConverted)
	return err == nil && !bytes.Contains(stored.Data, crlf)
}

// load reads a file again. It goes through the working tree's root, so that a
// link planted since the snapshot cannot lead outside.
func (s *Snapshot) load(file diskFile, limit int64) (object.Object, error) {
	if file.problem != "" {
		return object.Object{}, object.Unreadable(file.problem)
	}
	root, err := os.OpenRoot(s.work)
	if err != nil {
		return object.Object{}, err
	}
	defer root.Close()
	if file.link {
		target, err := root.Readlink(file.path)
		return object.Whole(object.KindBlob, []byte(filepath.ToSlash(target))).Cut(limit), safefile.Problem(err)
	}
	opened, err := safefile.Regular(root.OpenFile(file.path, safefile.Flags, 0))
	if err != nil {
		return object.Object{}, safefile.Problem(err)
	}
	defer opened.Close()
	o := object.Object{Kind: object.KindBlob, Size: opened.Info.Size()}
	if file.stripCR && o.Size <= maxConverted {
		data, err := opened.Take(o.Size)
		return object.Whole(o.Kind, bytes.ReplaceAll(data, crlf, crlf[1:])).Cut(limit), safefile.Problem(err)
	}
	o.Data, err = opened.Take(object.ReadSize(o.Size, limit))
	return o, safefile.Problem(err)
}
