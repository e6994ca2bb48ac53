package gitrepo

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gitrepo/merge"
	"github.com/taintgate/taintgate/internal/gitrepo/object"
	"github.com/taintgate/taintgate/internal/gitrepo/pattern"
	"github.com/taintgate/taintgate/internal/tree"
)

// maxMergeSize is the largest file whose lines are merged.
const maxMergeSize = 16 << 20

// Span is a change: a head commit, and the merge base it is compared with.
type Span struct{ Base, Head Hash }

// Reapply applies the change from onto the commit onto.Base, three-way, and
// returns the sorted paths where that conflicts or where the result is not what
// onto.Head holds. No paths means that onto is the same change as from.
//
// It errs towards a difference. It does not follow renames, and it does not
// choose between equal lines; see package merge.
func (r *Repo) Reapply(ctx context.Context, from, onto Span) (differing []string, err error) {
	roots, err := r.roots(ctx, from.Base, from.Head, onto.Base, onto.Head)
	if err != nil {
		return nil, err
	}
	ancestor, approved, upstream, head := roots[0], roots[1], roots[2], roots[3]
	if ancestor == upstream && approved == head {
		return nil, nil
	}
	if err := r.fetcher.FetchTrees(ctx, roots); err != nil {
		return nil, err
	}
	p := reapplication{repo: r, differing: map[string]bool{}}
	if p.approved, err = r.sideOf(ctx, ancestor, approved); err != nil {
		return nil, err
	}
	if p.upstream, err = r.sideOf(ctx, ancestor, upstream); err != nil {
		return nil, err
	}
	if p.actual, err = r.sideOf(ctx, upstream, head); err != nil {
		return nil, err
	}
	p.compareEntries()
	if err := p.compareContents(ctx); err != nil {
		return nil, err
	}
	for _, pair := range [][2]side{{p.approved, p.upstream}, {p.upstream, p.approved}} {
		if err := p.findStranded(ctx, pair[0], pair[1]); err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(p.differing)), nil
}

// side is a tree, and how it differs from the one before it.
type side struct {
	root    Hash
	changes map[string]tree.Change
	adds    bool // It adds a file, so what it deletes may have been renamed.
}

func (r *Repo) sideOf(ctx context.Context, before, root Hash) (side, error) {
	changes, err := r.diffTrees(ctx, before, root)
	s := side{root: root, changes: make(map[string]tree.Change, len(changes))}
	for _, change := range changes {
		s.changes[change.Path], s.adds = change, s.adds || !change.Base.Exists()
	}
	return s, err
}

type reapplication struct {
	matching pattern.Budget
	repo     *Repo
	// approved and upstream start from the ancestor, and actual from upstream.
	approved, upstream, actual side

	unmerged  []unmerged
	differing map[string]bool
}

// unmerged is a file whose lines both sides edited.
type unmerged struct {
	path string
	// versions are the ancestor's, upstream's and the approved one.
	versions []tree.Entry
	actual   string
}

// compareEntries settles every path that hashes and modes can settle.
func (p *reapplication) compareEntries() {
	for path := range p.actual.changes {
		if _, approved := p.approved.changes[path]; !approved {
			p.differing[path] = true
		}
	}
	for path, change := range p.approved.changes {
		base, ours, theirs := change.Base, change.Base, change.Head
		if moved, ok := p.upstream.changes[path]; ok {
			ours = moved.Head
		}
		actual := ours
		if made, ok := p.actual.changes[path]; ok {
			actual = made.Head
		}
		if !p.agrees(base, ours, theirs, actual) {
			p.differing[path] = true
		}
	}
}

// agrees reports whether actual is the merge of the others, as far as entries
// show. It queues the file if that depends on its lines.
func (p *reapplication) agrees(base, ours, theirs, actual tree.Entry) bool {
	if !ours.Exists() && !theirs.Exists() && (p.approved.adds || p.upstream.adds) {
		return false
	}
	if entry, ok := threeWay(base, ours, theirs); ok {
		return entry == actual
	}
	mode, _ := threeWay(base.Mode, ours.Mode, theirs.Mode)
	if !object.IsRegular(base.Mode) || !object.IsRegular(ours.Mode) || !object.IsRegular(theirs.Mode) || mode != actual.Mode {
		return false
	}
	if id, ok := threeWay(base.ID, ours.ID, theirs.ID); ok {
		return id == actual.ID
	}
	p.unmerged = append(p.unmerged, unmerged{base.Path, []tree.Entry{base, ours, theirs}, actual.ID})
	return true
}

func threeWay[T comparable](base, ours, theirs T) (T, bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

func (p *reapplication) compareContents(ctx context.Context) error {
	var ids []Hash
	for _, file := range p.unmerged {
		for _, version := range file.versions {
			id, err := ParseHash(version.ID)
			if err != nil {
				return err
			}
			ids = append(ids, id)
		}
	}
	if err := p.repo.fetcher.FetchBlobs(ctx, ids, maxMergeSize); err != nil {
		return err
	}
	for _, file := range p.unmerged {
		same, err := p.mergesToActual(ctx, file)
		if err != nil {
			return err
		}
		if !same {
			p.differing[file.path] = true
		}
	}
	return nil
}

func (p *reapplication) mergesToActual(ctx context.Context, file unmerged) (bool, error) {
	// A merge reads attributes from the branch, and a rebase from upstream.
	for _, root := range []Hash{p.approved.root, p.upstream.root} {
		if plain, err := p.mergesAsText(ctx, root, file.path); err != nil || !plain {
			return false, err
		}
	}
	versions, err := p.repo.Read(ctx, file.versions, maxMergeSize)
	if err != nil || slices.ContainsFunc(versions, func(c tree.Content) bool { return c.Truncated }) {
		return false, err
	}
	merged, ok := merge.Text(versions[0].Data, versions[1].Data, versions[2].Data)
	return ok && object.Sum(object.KindBlob, merged).String() == file.actual, nil
}

// mergesAsText reports whether a tree's attributes leave a path to git's line
// merge. A union differs from that only where it would conflict.
func (p *reapplication) mergesAsText(ctx context.Context, root Hash, path string) (bool, error) {
	var attributes *pattern.Attributes
	for _, dir := range append([]string{""}, directoriesOf(path)...) {
		name := object.Join(dir, ".gitattributes")
		entry, err := p.repo.lookup(ctx, root, name)
		if err != nil {
			return false, err
		}
		files, err := p.repo.Read(ctx, []tree.Entry{publish(name, entry)}, 1<<20)
		if err != nil || files[0].Truncated {
			return false, err
		}
		attributes = attributes.With(dir, files[0].Data)
	}
	driver := attributes.Of(path, &p.matching)["merge"]
	return !p.matching.Exhausted() && slices.Contains([]string{pattern.Unspecified, pattern.Set, "text", "union"}, driver), nil
}

// findStranded marks the files that one side adds in a directory that the other
// may have renamed. Git would stop and ask where they belong.
func (p *reapplication) findStranded(ctx context.Context, adder, other side) error {
	if !other.adds {
		return nil
	}
	shrunk := map[string]bool{}
	for path, change := range other.changes {
		if !change.Head.Exists() {
			for _, dir := range directoriesOf(path) {
				shrunk[dir] = true
			}
		}
	}
	for path, change := range adder.changes {
		for _, dir := range directoriesOf(path) {
			if change.Base.Exists() || !shrunk[dir] {
				break
			}
			entry, err := p.repo.lookup(ctx, other.root, dir)
			if err != nil {
				return err
			}
			if !entry.IsDir() {
				p.differing[path] = true
			}
		}
	}
	return nil
}

// directoriesOf returns "a" and "a/b" for "a/b/c".
func directoriesOf(path string) []string {
	dirs := make([]string, 0, strings.Count(path, "/"))
	for i := range len(path) {
		if path[i] == '/' {
			dirs = append(dirs, path[:i])
		}
	}
	return dirs
}
