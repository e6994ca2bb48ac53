package detectors

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// One file may be tried against maxOpenGlobs patterns with a wildcard in their directory.
// A pattern that its ending dismisses counts for a dismissedPart of a try.
const (
	maxOpenGlobs  = 256
	dismissedPart = 32
)

// pendingGlob is a call that waits for the wave's one pass over the tree.
type pendingGlob struct {
	pattern  string
	from, to visit
	call     trigger.Call
}

// glob is a pattern, with the plain text at its end, which dismisses most names.
type glob struct{ pattern, ending string }

// globSet files patterns by directory, so that a file is tried only against
// those that could match it.
type globSet struct {
	// in holds the patterns whose directory is literal. below holds the others,
	// under the directory that precedes their first wildcard.
	in, below map[string][]glob
	// dir is the directory last asked about, and lists are its patterns.
	dir     string
	lists   [][]glob
	crowded bool
}

func (s *globSet) add(pattern string) {
	g, dir := glob{pattern, pattern[strings.LastIndexAny(pattern, `/*?]}\`)+1:]}, path.Dir(pattern)
	if !strings.ContainsAny(dir, "*?") {
		s.in[dir] = append(s.in[dir], g)
		return
	}
	dir = path.Dir(dir[:strings.IndexAny(dir, `*?[{\`)])
	s.below[dir] = append(s.below[dir], g)
}

func (s *globSet) matching(dir, name string) (found []string) {
	if dir = cmp.Or(strings.TrimSuffix(dir, "/"), "."); dir != s.dir {
		s.dir, s.lists = dir, append(s.lists[:0], s.in[dir])
		for above := range dirAndParents(dir) {
			if list := s.below[above]; list != nil {
				s.lists = append(s.lists, list)
			}
		}
	}
	work := 0
	for i, list := range s.lists {
		for _, g := range list {
			cost := 1
			if s.crowded {
				return nil
			}
			if strings.HasSuffix(name, g.ending) {
				if cost = dismissedPart; doublestar.MatchUnvalidated(g.pattern, path.Join(dir, name)) {
					found = append(found, g.pattern)
				}
			}
			if i > 0 {
				work += cost
				s.crowded = work > maxOpenGlobs*dismissedPart
			}
		}
	}
	return found
}

// expandGlobs matches the wave's globs in one pass over the tree.
func (w *walker) expandGlobs(ctx context.Context) error {
	globs := w.globs
	if w.globs = nil; len(globs) == 0 {
		return nil
	}
	set := globSet{in: map[string][]glob{}, below: map[string][]glob{}}
	waiting := map[string][]pendingGlob{}
	for _, g := range globs {
		if waiting[g.pattern] == nil {
			set.add(g.pattern)
		}
		waiting[g.pattern] = append(waiting[g.pattern], g)
	}
	files, err := w.Head.Files(ctx, func(dir, name string, _ Mode) bool { return set.matching(dir, name) != nil })
	if set.crowded {
		w.stepsLeft = -1
		return err
	}
	for _, file := range files {
		w.head.entries[file.Path] = file
		for _, pattern := range set.matching(path.Split(file.Path)) {
			for _, g := range waiting[pattern] {
				if err := w.arriveAtFirst(ctx, g.from, g.to, g.call, []string{file.Path}); err != nil || w.exhausted() {
					return err
				}
			}
		}
	}
	return err
}
