package gitrepo

import (
	"context"
	"fmt"
	"strings"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/tree"
)

// maxVersions bounds commits times paths in one call of [Repo.Versions].
const maxVersions = 2_500_000

// Versions returns what each commit, and each parent of one, holds at paths:
// one entry for each path, in order, and the zero Entry where there is none.
// [Repo.Read] reads them. It reads each version of a directory once, and asks
// a server once for each level of depth.
func (r *Repo) Versions(ctx context.Context, commits []Commit, paths []string) (map[Hash][]tree.Entry, error) {
	roots, err := r.rootsWithParents(ctx, commits)
	if err != nil {
		return nil, err
	}
	if len(roots)*len(paths) > maxVersions {
		return nil, fmt.Errorf("%w: %d files in %d commits are too many to trace; choose a nearer base", ErrLimit, len(paths), len(roots))
	}
	top := newPathNode("")
	for slot, path := range paths {
		top.add(path, slot)
	}
	for _, root := range roots {
		top.expect(root.tree)
	}
	for level := []*pathNode{top}; len(level) > 0; {
		if level, err = r.readLevel(ctx, level); err != nil {
			return nil, err
		}
	}
	versions := make(map[Hash][]tree.Entry, len(roots))
	for _, root := range roots {
		versions[root.commit] = make([]tree.Entry, len(paths))
		top.fill(root.tree, versions[root.commit])
	}
	return versions, nil
}

type commitRoot struct{ commit, tree Hash }

func (r *Repo) rootsWithParents(ctx context.Context, commits []Commit) ([]commitRoot, error) {
	roots := make([]commitRoot, 0, len(commits)+1)
	seen := make(map[Hash]bool, len(commits))
	for _, commit := range commits {
		seen[commit.ID], roots = true, append(roots, commitRoot{commit.ID, commit.Tree})
	}
	var parents []Hash
	for _, commit := range commits {
		for _, parent := range commit.Parents {
			if !seen[parent] {
				seen[parent], parents = true, append(parents, parent)
			}
		}
	}
	trees, err := r.roots(ctx, parents...)
	for i, root := range trees {
		roots = append(roots, commitRoot{parents[i], root})
	}
	return roots, err
}

// pathNode is one component of the paths that were asked for.
type pathNode struct {
	name, path string
	slots      []int // which of the paths end here
	children   []*pathNode
	byName     map[string]*pathNode
	// listings has, for each version of the directory, its children's entries.
	listings map[Hash][]object.Entry
	order    []Hash
	// published saves spelling out one version's hash for every commit.
	published map[object.Entry]tree.Entry
}

func newPathNode(name string) *pathNode {
	return &pathNode{name: name, byName: map[string]*pathNode{}, listings: map[Hash][]object.Entry{}, published: map[object.Entry]tree.Entry{}}
}

func (n *pathNode) add(path string, slot int) {
	for name := range strings.SplitSeq(path, "/") {
		if n.byName[name] == nil {
			n.byName[name] = newPathNode(name)
			n.children = append(n.children, n.byName[name])
		}
		n = n.byName[name]
	}
	n.path, n.slots = path, append(n.slots, slot)
}

// expect notes a version of the directory, for readLevel to list.
func (n *pathNode) expect(id Hash) {
	if len(n.children) > 0 && n.listings[id] == nil {
		n.listings[id], n.order = make([]object.Entry, len(n.children)), append(n.order, id)
	}
}

func (r *Repo) readLevel(ctx context.Context, level []*pathNode) (next []*pathNode, err error) {
	var (
		ids    []Hash
		owners []*pathNode
	)
	for _, n := range level {
		// Newest first: a pack stores older trees as deltas of newer ones.
		for i := len(n.order) - 1; i >= 0; i-- {
			ids, owners = append(ids, n.order[i]), append(owners, n)
		}
		next = append(next, n.children...)
	}
	if err := r.fetcher.FetchDirs(ctx, ids); err != nil {
		return nil, err
	}
	err = parallel(ctx, len(ids), func(i int) error {
		entries, _, err := r.parseDirectory(ids[i])
		for j, child := range owners[i].children {
			found := entries.Find(child.name)
			owners[i].listings[ids[i]][j] = object.Entry{Mode: found.Mode, ID: found.ID} // The name would keep the tree alive.
		}
		return err
	})
	for _, n := range level {
		for _, id := range n.order {
			for j, entry := range n.listings[id] {
				if entry.IsDir() {
					n.children[j].expect(entry.ID)
				}
			}
		}
	}
	return next, err
}

func (n *pathNode) fill(id Hash, entries []tree.Entry) {
	for j, entry := range n.listings[id] {
		child := n.children[j]
		for _, slot := range child.slots {
			published, ok := child.published[entry]
			if !ok {
				published = publish(child.path, entry)
				child.published[entry] = published
			}
			entries[slot] = published
		}
		if entry.IsDir() {
			child.fill(entry.ID, entries)
		}
	}
}
