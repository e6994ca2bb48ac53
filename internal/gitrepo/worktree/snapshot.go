// Package worktree sees a working tree as the tree that `git add --all` would
// stage, without writing anything or running a filter. It follows no symbolic
// link.
package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/taintgate/taintgate/internal/gitrepo/gitdir"
	"github.com/taintgate/taintgate/internal/gitrepo/index"
	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/odb"
	"github.com/taintgate/taintgate/internal/gitrepo/pattern"
	"github.com/taintgate/taintgate/internal/gitrepo/safefile"
)

// maxRuleBytes bounds one ignore or attributes file. A larger one is skipped.
const maxRuleBytes = 1 << 20

// Repository is what a snapshot needs of the objects.
type Repository struct {
	Directory func(id object.Hash) (object.Tree, error)
	Blob      func(id object.Hash, limit int64) (object.Object, error)
	// Committed returns HEAD's entry at a path, or the zero Entry.
	Committed func(path string) (object.Entry, error)
}

// Snapshot is a working tree's directories, and the files among them whose
// content is only on disk. It is safe for concurrent use.
type Snapshot struct {
	// Root names the top directory.
	Root object.Hash

	work  string
	trees odb.Memory
	files sync.Map // object.Hash to diskFile
}

// Take reads a working tree. It opens only the files that the index does not
// vouch for.
func Take(ctx context.Context, dir *gitdir.Dir, repo Repository) (*Snapshot, error) {
	staged, err := index.Read(dir.Git)
	if err != nil {
		return nil, err
	}
	config := dir.Config
	s := &scanner{
		Snapshot:   &Snapshot{work: dir.Work},
		repo:       repo,
		workers:    make(chan struct{}, runtime.GOMAXPROCS(0)),
		trustMode:  config.Bool("core.filemode", true) && runtime.GOOS != "windows",
		symlinks:   config.Bool("core.symlinks", true),
		precompose: config.Bool("core.precomposeunicode", false) && runtime.GOOS == "darwin",
		autoCRLF:   config.Bool("core.autocrlf", false) || config.Value("core.autocrlf") == "input",
		overrides:  readRules(filepath.Join(dir.Common, "info", "attributes")),
	}
	var top scope
	top.ignore = top.ignore.With("", readRules(dir.ConfiguredFile("core.excludesfile", "ignore")))
	top.ignore = top.ignore.With("", readRules(filepath.Join(dir.Common, "info", "exclude")))
	top.attributes = sync.OnceValue(func() *pattern.Attributes {
		return new(pattern.Attributes).With("", readRules(dir.ConfiguredFile("core.attributesfile", "attributes")))
	})
	if s.Root, err = s.directory(ctx, top, staged, true); err != nil {
		return nil, err
	}
	return s.Snapshot, nil
}

// readRules gives nothing for a file that cannot be read, as git does.
func readRules(path string) []byte {
	data, _ := safefile.Read(path, maxRuleBytes)
	return data
}

type scanner struct {
	*Snapshot
	repo     Repository
	workers  chan struct{}
	entries  atomic.Int64
	hashed   atomic.Int64
	matching pattern.Budget

	trustMode, symlinks, precompose, autoCRLF bool
	overrides                                 []byte // .git/info/attributes
}

// abs joins without cleaning: the names come from listing directories.
func (s *Snapshot) abs(path string) string { return s.work + string(os.PathSeparator) + path }

// Read returns a directory or a file of the snapshot, cut to limit. It gives
// [object.ErrMissing] for what the repository's objects hold instead, and an
// [object.Unreadable] for a file that has no content.
func (s *Snapshot) Read(id object.Hash, limit int64) (object.Object, error) {
	value, ok := s.files.Load(id)
	if !ok {
		return s.trees.Read(id, limit)
	}
	file := value.(diskFile)
	o, err := s.load(file, limit)
	if err == nil && !o.Truncated() && !file.unhashed && object.Sum(o.Kind, o.Data) != id {
		err = fmt.Errorf("%q changed during the scan; run it again", file.path)
	}
	return o, err
}
