package gitrepo

import (
	"context"
	"errors"
	"fmt"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/worktree"
	"github.com/taintgate/taintgate/internal/tree"
)

// Worktree is a checkout, seen as the commit that adding everything would make.
type Worktree struct {
	// Tree holds the tracked files, and the untracked ones that are not ignored.
	// Only its own Read can read those that are not committed.
	Tree tree.Tree
	// Changes are its differences from the base, sorted by path.
	Changes []tree.Change
	// Uncommitted are the sorted paths at which it differs from HEAD.
	Uncommitted []string
	Local       *tree.Local
}

// Worktree compares the checkout with a commit, or with nothing if base is
// zero. It works before the first commit.
//
// A file is taken from the disk, whatever assume-unchanged and skip-worktree
// say. If it is as in HEAD there, and another version is staged, that one counts.
func (r *Repo) Worktree(ctx context.Context, base Hash) (Worktree, error) {
	if r.Bare() {
		return Worktree{}, fmt.Errorf("%w: a bare repository has no working tree; name a commit with --head", ErrUnsupported)
	}
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil && !errors.Is(err, ErrNoCommits) {
		return Worktree{}, err
	}
	roots, err := r.roots(ctx, base, head)
	if err != nil {
		return Worktree{}, err
	}
	snapshot, err := worktree.Take(ctx, r.dir, worktree.Repository{
		Directory: r.directory,
		Blob:      r.objects.Read,
		Committed: func(path string) (object.Entry, error) { return r.lookup(ctx, roots[1], path) },
	})
	if err != nil {
		return Worktree{}, err
	}
	view := *r
	view.objects = overlay{snapshot, r.objects}
	w := Worktree{Tree: &treeView{repo: &view, root: snapshot.Root}}
	if w.Changes, err = view.diffTrees(ctx, roots[0], snapshot.Root); err != nil {
		return Worktree{}, err
	}
	uncommitted, err := view.diffTrees(ctx, roots[1], snapshot.Root)
	if err != nil {
		return Worktree{}, err
	}
	for _, change := range uncommitted {
		w.Uncommitted = append(w.Uncommitted, change.Path)
	}
	w.Local, err = r.dir.Local(func(path string) bool {
		entry, err := view.lookup(ctx, snapshot.Root, path)
		return err == nil && entry.Mode != 0
	})
	return w, err
}

// overlay reads from under what top does not have.
type overlay struct{ top, under store }

func (o overlay) Read(id Hash, limit int64) (object.Object, error) {
	found, err := o.top.Read(id, limit)
	if errors.Is(err, ErrMissingObject) {
		return o.under.Read(id, limit)
	}
	return found, err
}
