package gitrepo

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/taintgate/taintgate/internal/gitrepo/gitdir"
	"github.com/taintgate/taintgate/internal/tree"
)

// Places are the absolute paths at which a repository keeps what is not in git.
type Places struct {
	// Work is the working tree, or "". Git is its own git directory, and Common
	// the one that all worktrees share.
	Work, Git, Common string
	// Hooks is where git looks for hooks, by core.hooksPath if that is set.
	Hooks string
}

// Places returns the zero Places unless the repository is on disk.
func (r *Repo) Places() Places {
	if r.dir == nil {
		return Places{}
	}
	return Places{Work: r.dir.Work, Git: r.dir.Git, Common: r.dir.Common, Hooks: filepath.Clean(r.dir.HooksDir())}
}

// Local returns what [Worktree.Local] would hold if nothing had changed since
// HEAD. It reads none of the working tree's files, and works in a bare repository.
func (r *Repo) Local(ctx context.Context) (*tree.Local, error) {
	if r.dir == nil {
		return &tree.Local{}, nil
	}
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil && !errors.Is(err, ErrNoCommits) {
		return nil, err
	}
	roots, err := r.roots(ctx, head)
	if err != nil {
		return nil, err
	}
	return r.dir.Local(func(path string) bool {
		entry, err := r.lookup(ctx, roots[0], path)
		return err == nil && entry.Mode != 0
	})
}

// DisplacedHooks is the folder, beside the hooks, to which `taintgate hook
// install` moves a hook that it cannot add its lines to.
const DisplacedHooks = gitdir.DisplacedHooks
