package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/tree"
)

// maxReadBytes bounds what one call of [Repo.Read] returns.
const maxReadBytes = 128 << 20

// Read is [tree.Tree.Read] for entries of any of the repository's commits.
// A file above 64 MiB is truncated whatever the limit. An absent entry, a
// directory and a submodule read as empty.
func (r *Repo) Read(ctx context.Context, files []tree.Entry, limit int64) ([]tree.Content, error) {
	var (
		ids   []Hash
		paths []string
		slots = map[string]int{}
	)
	for _, file := range files {
		if _, seen := slots[file.ID]; seen || !hasContent(file) {
			continue
		}
		id, err := ParseHash(file.ID)
		if err != nil {
			return nil, fmt.Errorf("reading %q: %w", file.Path, err)
		}
		slots[file.ID], ids, paths = len(ids), append(ids, id), append(paths, file.Path)
	}
	if err := r.fetcher.FetchBlobs(ctx, ids, limit); err != nil {
		return nil, err
	}
	distinct := make([]tree.Content, len(ids))
	var total atomic.Int64
	err := parallel(ctx, len(ids), func(i int) (err error) {
		if distinct[i], err = r.readBlob(ids[i], limit); err != nil {
			return fmt.Errorf("reading %q: %w", paths[i], err)
		}
		if total.Add(int64(len(distinct[i].Data))) > maxReadBytes {
			return fmt.Errorf("%w: the files to inspect hold more than %d MiB; split the change into smaller ones", ErrLimit, maxReadBytes>>20)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	contents := make([]tree.Content, len(files))
	for i, file := range files {
		if hasContent(file) {
			contents[i] = distinct[slots[file.ID]]
		}
	}
	return contents, nil
}

func hasContent(file tree.Entry) bool {
	return object.IsRegular(file.Mode) || file.Mode == tree.ModeSymlink
}

func (r *Repo) readBlob(id Hash, limit int64) (tree.Content, error) {
	o, err := r.read(id, object.KindBlob, limit)
	if problem, ok := errors.AsType[object.Unreadable](err); ok {
		return tree.Content{Problem: string(problem)}, nil
	}
	return tree.Content{Data: o.Data, Size: o.Size, Truncated: o.Truncated()}, err
}
