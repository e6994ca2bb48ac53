// Package ancestry compares the histories of commits. Dates only choose the
// order of a walk: no answer depends on them, since anyone can forge one.
package ancestry

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

const (
	// MaxCommits bounds the commits of one range.
	MaxCommits = 100_000
	// maxBytes bounds their messages.
	maxBytes = 64 << 20
)

// Range is how a head differs from a base.
type Range struct {
	// Commits are those that the head reaches and the base does not, with
	// parents before their children.
	Commits []object.Commit
	// MergeBases are the best common ancestors: none for unrelated histories,
	// and several, newest first, after criss-cross merges.
	MergeBases []object.Hash
}

// Graph is a history whose commits are at hand.
type Graph struct {
	Read func(object.Hash) (object.Commit, error)
	// Shallow lets the base's history end at a missing commit. The head's own
	// commits must all be there.
	Shallow bool
}

// Range returns base..head. The zero base has no history.
func (g Graph) Range(ctx context.Context, base, head object.Hash) (Range, error) {
	var bases []object.Hash
	if !base.IsZero() {
		if _, err := g.Read(base); err != nil {
			return Range{}, err
		}
		bases = append(bases, base)
	}
	w, err := g.walk(ctx, head, bases)
	if err != nil {
		return Range{}, err
	}
	commits, boundary, err := order(head, func(id object.Hash) (object.Commit, bool, error) {
		if n := w.nodes[id]; !n.common {
			commit, err := w.commit(n)
			return commit, true, err
		}
		return object.Commit{}, false, nil
	})
	if err != nil {
		return Range{}, err
	}
	if len(boundary) == 0 && w.cut != nil {
		return Range{}, w.cut // The histories may well meet beyond the cut.
	}
	slices.SortStableFunc(boundary, func(a, b object.Hash) int { return w.nodes[a].compare(w.nodes[b]) })
	best, err := g.independent(ctx, boundary)
	return Range{Commits: commits, MergeBases: best}, err
}

// independent drops the commits that another of them reaches.
func (g Graph) independent(ctx context.Context, ids []object.Hash) ([]object.Hash, error) {
	// Oldest first: the walk that finds it an ancestor usually finds the rest.
	for _, id := range slices.Backward(slices.Clone(ids)) {
		i := slices.Index(ids, id)
		if i < 0 || len(ids) == 1 {
			continue
		}
		w, err := g.walk(ctx, id, slices.Delete(slices.Clone(ids), i, i+1))
		if err != nil {
			return nil, err
		}
		ids = slices.DeleteFunc(ids, func(id object.Hash) bool { return w.nodes[id].hasChild })
	}
	return ids, nil
}

// order lists the commits inside a range, parents first, and those just
// outside it.
func order(head object.Hash, inside func(object.Hash) (object.Commit, bool, error)) (commits []object.Commit, boundary []object.Hash, err error) {
	type frame struct {
		commit object.Commit
		next   int
	}
	stack := []frame{{commit: object.Commit{Parents: []object.Hash{head}}}}
	seen, size := map[object.Hash]bool{}, 0
	for {
		top := &stack[len(stack)-1]
		if top.next == len(top.commit.Parents) {
			if len(stack) == 1 {
				return commits, boundary, nil
			}
			commits, stack = append(commits, top.commit), stack[:len(stack)-1]
			continue
		}
		id := top.commit.Parents[top.next]
		if top.next++; seen[id] {
			continue
		}
		seen[id] = true
		commit, ok, err := inside(id)
		switch size += weight(commit); {
		case err != nil:
			return nil, nil, err
		case len(seen) > MaxCommits || size > maxBytes:
			return nil, nil, fmt.Errorf("%w: the range has more than %d commits or %d MiB of messages; choose a nearer base", object.ErrLimit, MaxCommits, maxBytes>>20)
		case ok:
			stack = append(stack, frame{commit: commit})
		default:
			boundary = append(boundary, id)
		}
	}
}

func weight(c object.Commit) int {
	return len(c.Message) + len(c.Author.Name) + len(c.Author.Email) + len(c.Committer.Name) + len(c.Committer.Email) + 64*len(c.Parents)
}

type node struct {
	id      object.Hash
	links   []object.Hash
	parents []*node // set once the node is expanded
	date    int64
	serial  int
	kept    *object.Commit // saves reading it again

	queued   bool
	common   bool  // a base reaches it
	hasChild bool  // the walk reached it from another commit
	below    *node // the last commit of which it was shown to be an ancestor
}

// compare puts the newest first, and otherwise the first found.
func (n *node) compare(other *node) int {
	return cmp.Or(cmp.Compare(other.date, n.date), n.serial-other.serial)
}

type queue []*node

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].compare(q[j]) < 0 }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(n any)        { *q = append(*q, n.(*node)) }
func (q *queue) Pop() any {
	n := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return n
}

type walker struct {
	Graph
	nodes    map[object.Hash]*node
	frontier queue
	own      []*node // every node that was not common when it was found
	open     int     // nodes of the frontier that are not common
	keptSize int
	cut      error // a commit that a shallow clone lacks

	// While a commit is being proved, doubts counts the nodes of the frontier
	// that are not known to be its ancestors.
	proving *node
	doubts  int
}

// walk settles, for each commit that head reaches, whether a base reaches it.
//
// Git stops soon after the head's side of the frontier has run out, trusting
// that older commits cannot reach newer ones. This walk goes on until the whole
// frontier is known to lie below each of the head's oldest commits, from where
// no path can lead back up to them.
func (g Graph) walk(ctx context.Context, head object.Hash, bases []object.Hash) (*walker, error) {
	w := &walker{Graph: g, nodes: map[object.Hash]*node{}}
	for i, id := range append(slices.Clone(bases), head) {
		if _, err := w.find(id, i < len(bases)); err != nil {
			return nil, err
		}
	}
	for w.open > 0 {
		if err := w.step(ctx); err != nil {
			return nil, err
		}
	}
	for proved := map[*node]bool{}; ; {
		oldest := slices.DeleteFunc(slices.Clone(w.own), func(n *node) bool {
			return n.common || proved[n] || slices.ContainsFunc(n.parents, func(p *node) bool { return !p.common })
		})
		if len(oldest) == 0 {
			return w, nil
		}
		for _, n := range oldest {
			if err := w.prove(ctx, n); err != nil {
				return nil, err
			}
			proved[n] = true
		}
	}
}

// prove walks until n turns out to be common, or cannot be.
func (w *walker) prove(ctx context.Context, n *node) error {
	w.proving, w.doubts = n, len(w.frontier)
	w.spread(n.parents, w.markBelow)
	for w.doubts > 0 && !n.common {
		if err := w.step(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// step expands the newest commit of the frontier.
func (w *walker) step(ctx context.Context) error {
	n := heap.Pop(&w.frontier).(*node)
	if n.queued = false; !n.common {
		w.open--
	}
	below := w.proving != nil && n.below == w.proving
	if !below {
		w.doubts--
	}
	for _, id := range n.links {
		parent, err := w.find(id, n.common)
		if err != nil {
			return err
		}
		parent.hasChild = true
		n.parents = append(n.parents, parent)
	}
	if n.links = nil; below {
		w.spread(n.parents, w.markBelow)
	}
	return ctx.Err()
}

// find returns a commit's node, adding it to the frontier if it is new.
func (w *walker) find(id object.Hash, common bool) (*node, error) {
	if n := w.nodes[id]; n != nil {
		if common && !n.common {
			w.spread([]*node{n}, w.markCommon)
		}
		return n, nil
	}
	n := &node{id: id, serial: len(w.nodes), common: common}
	if w.nodes[id] = n; !common {
		w.own = append(w.own, n)
	}
	commit, err := w.Read(id)
	if w.Shallow && errors.Is(err, object.ErrMissing) {
		w.cut = err
		return n, nil // If it stays the head's own, listing the range reports it.
	}
	if err != nil {
		return nil, err
	}
	n.links, n.date, n.queued = commit.Parents, commit.Committer.When.Unix(), true
	heap.Push(&w.frontier, n)
	if w.doubts++; !common {
		w.open++
		if w.keptSize += weight(commit) + 1<<10; w.keptSize < 16<<20 {
			n.kept = new(commit)
		}
	}
	return n, nil
}

func (w *walker) commit(n *node) (object.Commit, error) {
	if n.kept != nil {
		return *n.kept, nil
	}
	return w.Read(n.id)
}

// spread marks nodes and their known ancestors, stopping where mark is false.
func (w *walker) spread(from []*node, mark func(*node) bool) {
	for stack := slices.Clone(from); len(stack) > 0; {
		n := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; mark(n) {
			stack = append(stack, n.parents...)
		}
	}
}

func (w *walker) markCommon(n *node) bool {
	if n.common {
		return false
	}
	if n.common, n.kept = true, nil; n.queued {
		w.open--
	}
	return true
}

func (w *walker) markBelow(n *node) bool {
	if n.below == w.proving {
		return false
	}
	if n.below = w.proving; n.queued {
		w.doubts--
	}
	return true
}
