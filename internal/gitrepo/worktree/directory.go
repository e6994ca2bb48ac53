package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/taintgate/taintgate/internal/fault"
	"github.com/taintgate/taintgate/internal/gitrepo/gitdir"
	"github.com/taintgate/taintgate/internal/gitrepo/index"
	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/pattern"
	"github.com/taintgate/taintgate/internal/gitrepo/safefile"
	"github.com/taintgate/taintgate/internal/tree"
)

// maxEntries bounds the files and directories that are not ignored.
const maxEntries = 1_000_000

// scope is a directory and the rules that apply in it.
type scope struct {
	path       string
	ignore     *pattern.Ignore
	ignored    bool // as a whole, so that only tracked files count
	attributes func() *pattern.Attributes
}

// item is one name of a directory: what the disk and the index have under it.
type item struct {
	name   string
	disk   fs.DirEntry
	staged *index.Entry
	inside []index.Entry // if the index has it as a directory
}

func (i *item) isDir() bool { return i.disk != nil && i.disk.IsDir() }

// directory returns the name of a directory's tree. staged is the part of the
// index that lies inside it.
func (s *scanner) directory(ctx context.Context, in scope, staged []index.Entry, onDisk bool) (object.Hash, error) {
	items, err := s.list(in.path, staged, onDisk)
	if err != nil {
		return object.Hash{}, err
	}
	in = s.withRules(in, items)
	entries, errs := make(object.Tree, len(items)), make([]error, len(items))
	var pending fault.Group
	for i := range items {
		it := &items[i]
		if it.isDir() && s.tryWorker() {
			pending.Go(func() error {
				defer func() { <-s.workers }()
				entries[i], errs[i] = s.entry(ctx, in, it)
				return errs[i]
			})
			continue
		}
		pending.Do(func() error {
			entries[i], errs[i] = s.entry(ctx, in, it)
			return errs[i]
		})
		if errs[i] != nil {
			break
		}
	}
	if err := pending.Wait(); fault.IsPanic(err) {
		return object.Hash{}, err
	}
	// The first error by name is the same on every run, unlike the first in time.
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return object.Hash{}, errs[i]
	}
	if s.matching.Exhausted() {
		return object.Hash{}, fmt.Errorf("%w: the ignore and attribute rules take too long to apply; shorten them, or scan a commit with --head", object.ErrLimit)
	}
	entries = slices.DeleteFunc(entries, func(e object.Entry) bool { return e.Mode == 0 })
	if s.entries.Add(int64(len(entries))) > maxEntries || len(in.path) > object.MaxPath {
		return object.Hash{}, fmt.Errorf("%w: the working tree has more than %d files, or a path of more than %d bytes; ignore some, or scan a commit with --head", object.ErrLimit, maxEntries, object.MaxPath)
	}
	return s.trees.Write(object.KindTree, entries.Encode()), ctx.Err()
}

func (s *scanner) tryWorker() bool {
	select {
	case s.workers <- struct{}{}:
		return true
	default:
		return false
	}
}

// list pairs a directory's part of the index with its files on disk.
func (s *scanner) list(dir string, staged []index.Entry, onDisk bool) ([]item, error) {
	var (
		found []fs.DirEntry
		err   error
	)
	if onDisk {
		if found, err = safefile.List(s.abs(dir)); err != nil {
			return nil, fmt.Errorf("reading the working tree: %w; mend that, or scan a commit with --head", err)
		}
	}
	items, places := make([]item, 0, len(found)), make(map[string]int, len(found))
	named := func(name string) *item {
		place, ok := places[name]
		if !ok {
			place, items = len(items), append(items, item{name: name})
			places[name] = place
		}
		return &items[place]
	}
	for skip := len(object.Join(dir, "")); len(staged) > 0; {
		name, _, nested := strings.Cut(staged[0].Path[skip:], "/")
		if name == "" || len(staged[0].Path) > object.MaxPath {
			return nil, fmt.Errorf("%w: the index holds the path %.80q; delete it and run `git reset`", object.ErrMalformed, staged[0].Path)
		}
		n := 1
		if nested {
			prefix := staged[0].Path[:skip+len(name)+1]
			n = sort.Search(len(staged), func(i int) bool { return !strings.HasPrefix(staged[i].Path, prefix) })
			named(name).inside = staged[:n]
		} else {
			named(name).staged = &staged[0]
		}
		staged = staged[n:]
	}
	for _, entry := range found {
		if name := entry.Name(); s.precompose && name != ".git" {
			named(norm.NFC.String(name)).disk = entry
		} else if name != ".git" {
			named(name).disk = entry
		}
	}
	return items, nil
}

// withRules adds a directory's own ignore and attribute files, unless they are
// links, which git does not follow either.
func (s *scanner) withRules(in scope, items []item) scope {
	for i := range items {
		it := &items[i]
		if it.name != ".gitignore" && it.name != ".gitattributes" || it.disk == nil || !it.disk.Type().IsRegular() {
			continue
		}
		dir, outer, path := in.path, in.attributes, s.abs(object.Join(in.path, it.name))
		if it.name == ".gitattributes" {
			in.attributes = sync.OnceValue(func() *pattern.Attributes { return outer().With(dir, readRules(path)) })
		} else if !in.ignored {
			in.ignore = in.ignore.With(dir, readRules(path))
		}
	}
	return in
}

// entry returns what an item adds to its directory's tree, if anything.
func (s *scanner) entry(ctx context.Context, in scope, it *item) (entry object.Entry, err error) {
	if it.staged != nil && it.staged.Mode == tree.ModeSubmodule && it.isDir() {
		entry = object.Entry{Mode: tree.ModeSubmodule, ID: it.staged.ID}
		if head, ok := s.nestedHead(it.staged.Path); ok {
			entry.ID = head
		}
		entry, err = s.preferStaged(entry, it.staged)
	} else {
		if it.disk != nil && !it.isDir() {
			entry, err = s.file(in, it)
		}
		if err == nil && entry.Mode == 0 && (it.isDir() || it.inside != nil) {
			entry, err = s.subdirectory(ctx, in, it)
		}
		if err == nil && it.staged != nil {
			entry, err = s.preferStaged(entry, it.staged)
		}
	}
	entry.Name = it.name
	return entry, err
}

// preferStaged returns the staged version of a file if that is all that differs
// from HEAD: the next commit would carry it, though the disk does not show it.
func (s *scanner) preferStaged(onDisk object.Entry, staged *index.Entry) (object.Entry, error) {
	entry := object.Entry{Mode: staged.Mode, ID: staged.ID}
	switch {
	case entry == onDisk || staged.Unstaged || onDisk.IsDir():
		return onDisk, nil
	case onDisk.Mode == 0 && staged.SkipWorktree:
		return entry, nil
	}
	committed, err := s.repo.Committed(staged.Path)
	if committed.Name = ""; committed == onDisk {
		return entry, err
	}
	return onDisk, err
}

func (s *scanner) subdirectory(ctx context.Context, in scope, it *item) (object.Entry, error) {
	in.path = object.Join(in.path, it.name)
	in.ignored = in.ignored || in.ignore.Match(in.path, true, &s.matching)
	staged := it.inside
	switch {
	case staged == nil && in.ignored:
		return object.Entry{}, nil
	case staged == nil:
		if head, ok := s.nestedHead(in.path); ok {
			return object.Entry{Mode: tree.ModeSubmodule, ID: head}, nil
		}
	case len(staged) == 1 && staged[0].Path == in.path+"/":
		if !it.isDir() {
			return object.Entry{Mode: tree.ModeDir, ID: staged[0].ID}, nil
		}
		var err error
		if staged, err = s.unfold(staged[0]); err != nil {
			return object.Entry{}, err
		}
	}
	id, err := s.directory(ctx, in, staged, it.isDir())
	if staged == nil && errors.Is(err, fs.ErrPermission) {
		return s.unhashed(diskFile{path: in.path, problem: "is a directory that cannot be listed"}, tree.ModeFile), nil
	}
	if err != nil || id == object.EmptyTree {
		return object.Entry{}, err
	}
	return object.Entry{Mode: tree.ModeDir, ID: id}, nil
}

// unfold lists a sparse index's directory that exists on disk after all.
func (s *scanner) unfold(sparse index.Entry) ([]index.Entry, error) {
	listed, err := s.repo.Directory(sparse.ID)
	entries := make([]index.Entry, len(listed))
	for i, e := range listed {
		entries[i] = index.Entry{Path: sparse.Path + e.Name, Mode: e.Mode, ID: e.ID, SkipWorktree: true}
		if e.IsDir() {
			entries[i].Path += "/"
		}
	}
	return entries, err
}

// nestedHead returns the commit of a repository inside the working tree. A
// directory whose .git has none is ordinary, so an empty .git hides nothing.
func (s *scanner) nestedHead(path string) (object.Hash, bool) {
	nested, err := gitdir.At(s.abs(path))
	if err != nil || nested == nil {
		return object.Hash{}, false
	}
	head, err := nested.FirstRef("HEAD")
	return head.ID, err == nil && !head.ID.IsZero()
}
