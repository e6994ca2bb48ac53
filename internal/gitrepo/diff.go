package gitrepo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/tree"
)

// Diff returns the files that differ between two commits, sorted by path. It
// does not read a subtree that both share. The zero Hash has no files.
func (r *Repo) Diff(ctx context.Context, from, to Hash) ([]tree.Change, error) {
	roots, err := r.roots(ctx, from, to)
	if err != nil {
		return nil, err
	}
	return r.diffTrees(ctx, roots[0], roots[1])
}

// Changes returns what each commit changes, sorted by path. For a merge those are
// the files that differ from every parent. A server is asked for all at once.
func (r *Repo) Changes(ctx context.Context, commits []Commit) ([][]tree.Change, error) {
	all, err := r.rootsWithParents(ctx, commits)
	if err != nil {
		return nil, err
	}
	roots := map[Hash]Hash{{}: object.EmptyTree}
	for _, root := range all {
		roots[root.commit] = root.tree
	}
	if err := r.fetcher.FetchTrees(ctx, slices.Collect(maps.Values(roots))); err != nil {
		return nil, err
	}
	changes, total := make([][]tree.Change, len(commits)), 0
	for i, commit := range commits {
		parents := commit.Parents
		if len(parents) == 0 {
			parents = []Hash{{}}
		}
		for j, parent := range parents {
			diff, err := r.diffTrees(ctx, roots[parent], commit.Tree)
			if err != nil {
				return nil, err
			}
			if total += len(diff); total > maxVersions {
				return nil, fmt.Errorf("%w: the commits change more than %d files between them", ErrLimit, maxVersions)
			}
			if j == 0 {
				changes[i] = diff
			}
			changes[i] = slices.DeleteFunc(slices.Clone(changes[i]), func(c tree.Change) bool {
				_, differs := slices.BinarySearchFunc(diff, c.Path, func(c tree.Change, path string) int { return strings.Compare(c.Path, path) })
				return !differs
			})
		}
	}
	return changes, nil
}

func (r *Repo) diffTrees(ctx context.Context, from, to Hash) ([]tree.Change, error) {
	if from == to {
		return nil, nil
	}
	if err := r.fetcher.FetchTrees(ctx, []Hash{from, to}); err != nil {
		return nil, err
	}
	d := differ{repo: r}
	if err := d.compare(ctx, "", from, to); err != nil {
		return nil, err
	}
	return d.changes, nil
}

type differ struct {
	repo    *Repo
	spent   budget
	changes []tree.Change
}

func (d *differ) compare(ctx context.Context, dir string, from, to Hash) error {
	before, err := d.repo.directory(from)
	if err != nil {
		return err
	}
	after, err := d.repo.directory(to)
	if err == nil {
		err = d.spent.enter(ctx, dir, weigh(before)+weigh(after))
		defer d.spent.leave()
	}
	for err == nil && len(before)+len(after) > 0 {
		var base, head object.Entry
		order := len(after) - len(before) // Right if either side has run out.
		if len(before) > 0 && len(after) > 0 {
			order = before[0].Compare(after[0])
		}
		if order <= 0 {
			base, before = before[0], before[1:]
		}
		if order >= 0 {
			head, after = after[0], after[1:]
		}
		if base != head {
			err = d.record(ctx, object.Join(dir, max(base.Name, head.Name)), base, head)
		}
	}
	return err
}

// record takes two files or two directories, of which one may be absent.
func (d *differ) record(ctx context.Context, path string, base, head object.Entry) error {
	if base.IsDir() || head.IsDir() {
		return d.compare(ctx, path, subtree(base), subtree(head))
	}
	d.changes = append(d.changes, tree.Change{Path: path, Base: publish(path, base), Head: publish(path, head)})
	return d.spent.list(path, 2)
}

// subtree treats anything but a directory as an empty one.
func subtree(entry object.Entry) Hash {
	if entry.IsDir() {
		return entry.ID
	}
	return object.EmptyTree
}
