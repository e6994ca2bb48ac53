package gitrepo

import (
	"context"
	"fmt"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

const (
	maxVisited = 4_000_000
	// maxOpen bounds the entries of the directories on one path, which a walk
	// holds in memory together.
	maxOpen        = 1_000_000
	maxListedBytes = 64 << 20

	treeAdvice = "do not check it out; inspect it with `git ls-tree`, one level at a time"
)

// budget bounds one walk. A few small trees that name each other can unfold
// into billions of paths.
type budget struct {
	visited, listedBytes int
	open                 []int // running totals, one for each level
}

// weigh counts a directory's entries, and a long name as several.
func weigh(entries object.Tree) int {
	weight := len(entries)
	for i := range entries {
		weight += len(entries[i].Name) / 32
	}
	return weight
}

// enter charges for a directory. Each call needs a call of leave.
func (b *budget) enter(ctx context.Context, dir string, weight int) error {
	open := weight
	if len(b.open) > 0 {
		open += b.open[len(b.open)-1]
	}
	b.open = append(b.open, open)
	b.visited += weight + len(dir)/64
	switch {
	case b.visited > maxVisited:
		return fmt.Errorf("%w: the tree unfolds into more than %d entries; %s", ErrLimit, maxVisited, treeAdvice)
	case open > maxOpen:
		return fmt.Errorf("%w: the directories on the way to %.60q are too large; %s", ErrLimit, dir, treeAdvice)
	case len(dir) > object.MaxPath:
		return fmt.Errorf("%w: the path %.60q... is longer than %d bytes; %s", ErrLimit, dir, object.MaxPath, treeAdvice)
	}
	return ctx.Err()
}

func (b *budget) leave() { b.open = b.open[:len(b.open)-1] }

// list charges for a path that is returned with that many entries.
func (b *budget) list(path string, entries int) error {
	const entrySize = 96
	if b.listedBytes += len(path) + entries*entrySize; b.listedBytes > maxListedBytes {
		return fmt.Errorf("%w: the list of files takes more than %d MiB; %s", ErrLimit, maxListedBytes>>20, treeAdvice)
	}
	return nil
}
