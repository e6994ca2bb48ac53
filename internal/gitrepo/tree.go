package gitrepo

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/taintgate/taintgate/internal/fault"
	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/tree"
)

// Tree returns the files of a commit. The zero Hash gives the empty tree. From
// a server, Lookup fetches only the directories on its path.
func (r *Repo) Tree(ctx context.Context, commit Hash) (tree.Tree, error) {
	roots, err := r.roots(ctx, commit)
	if err != nil {
		return nil, err
	}
	return &treeView{repo: r, root: roots[0]}, nil
}

// roots returns the tree of each commit.
func (r *Repo) roots(ctx context.Context, commits ...Hash) ([]Hash, error) {
	if err := r.fetcher.FetchCommits(ctx, slices.DeleteFunc(slices.Clone(commits), Hash.IsZero)); err != nil {
		return nil, err
	}
	roots := make([]Hash, len(commits))
	for i, id := range commits {
		if roots[i] = object.EmptyTree; !id.IsZero() {
			commit, err := r.readCommit(id)
			if err != nil {
				return nil, err
			}
			roots[i] = commit.Tree
		}
	}
	return roots, nil
}

// directory returns a tree that has been fetched, through the cache.
func (r *Repo) directory(id Hash) (object.Tree, error) {
	if entries, ok := r.trees.Get(id); ok {
		return entries, nil
	}
	entries, size, err := r.parseDirectory(id)
	if err == nil {
		const entrySize = 40
		r.trees.Put(id, entries, size+entrySize*cap(entries))
	}
	return entries, err
}

func (r *Repo) parseDirectory(id Hash) (entries object.Tree, size int, err error) {
	if id == object.EmptyTree {
		return nil, 0, nil
	}
	data, err := r.readWhole(id, object.KindTree, object.MaxTreeSize)
	if err != nil {
		return nil, 0, err
	}
	entries, err = object.ParseTree(id, data)
	return entries, len(data), advise(err, rewriteAdvice)
}

// treeView is the [tree.Tree] below one root directory.
type treeView struct {
	repo *Repo
	root Hash
	warm sync.Once
	// warmErr is what preloading gave.
	warmErr error
}

func (t *treeView) Read(ctx context.Context, files []tree.Entry, limit int64) ([]tree.Content, error) {
	return t.repo.Read(ctx, files, limit)
}

func (t *treeView) Lookup(ctx context.Context, path string) (tree.Entry, error) {
	entry, err := t.repo.lookup(ctx, t.root, path)
	return publish(path, entry), err
}

func (r *Repo) lookup(ctx context.Context, root Hash, path string) (object.Entry, error) {
	entry := object.Entry{Mode: tree.ModeDir, ID: root}
	for name := range strings.SplitSeq(path, "/") {
		if !entry.IsDir() {
			return object.Entry{}, nil
		}
		if err := r.fetcher.FetchDirs(ctx, []Hash{entry.ID}); err != nil {
			return object.Entry{}, err
		}
		entries, err := r.directory(entry.ID)
		if err != nil {
			return object.Entry{}, err
		}
		entry = entries.Find(name)
	}
	return entry, nil
}

func publish(path string, entry object.Entry) tree.Entry {
	if entry.Mode == 0 {
		return tree.Entry{}
	}
	return tree.Entry{Path: path, Mode: entry.Mode, ID: entry.ID.String()}
}

// Files returns entries sorted by path, and calls keep from one goroutine.
func (t *treeView) Files(ctx context.Context, keep func(dir, name string, mode tree.Mode) bool) ([]tree.Entry, error) {
	if err := t.repo.fetcher.FetchTrees(ctx, []Hash{t.root}); err != nil {
		return nil, err
	}
	t.warm.Do(func() { t.warmErr = t.repo.preload(ctx, t.root) })
	if fault.IsPanic(t.warmErr) { // The walk reports any other error itself.
		return nil, t.warmErr
	}
	var (
		files []tree.Entry
		spent budget
		visit func(dir string, id Hash) error
	)
	visit = func(dir string, id Hash) error {
		entries, err := t.repo.directory(id)
		if err == nil {
			err = spent.enter(ctx, dir, weigh(entries))
			defer spent.leave()
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			if entry := entries[i]; entry.IsDir() {
				err = visit(object.Join(dir, entry.Name), entry.ID)
			} else if keep(dir, entry.Name, entry.Mode) {
				path := object.Join(dir, entry.Name)
				files, err = append(files, publish(path, entry)), spent.list(path, 1)
			}
		}
		return err
	}
	if err := visit("", t.root); err != nil {
		return nil, err
	}
	return files, nil
}

// preload fills the cache with a tree's directories, on every core.
func (r *Repo) preload(ctx context.Context, root Hash) error {
	const enough = 300_000 // entries; the cache holds about that many
	var (
		mu    sync.Mutex
		seen  = map[Hash]bool{}
		total int
	)
	for level := []Hash{root}; len(level) > 0; {
		var next []Hash
		err := parallel(ctx, len(level), func(i int) error {
			entries, err := r.directory(level[i])
			mu.Lock()
			defer mu.Unlock()
			if total += weigh(entries); total > enough {
				return ErrLimit
			}
			for _, entry := range entries {
				if entry.IsDir() && !seen[entry.ID] {
					seen[entry.ID], next = true, append(next, entry.ID)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		level = next
	}
	return nil
}
