package scan

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

// A few small objects can stand for any number of large files, so the time of
// an inspection is bounded by what it reads, and not by the repository's size.
const (
	maxInspectedBytes = 1 << 30
	maxInspectedNames = 40_000_000
)

// inspect is [detectors.Compare] within those bounds. A change beyond any bound
// is a [gitrepo.ErrLimit].
func inspect(ctx context.Context, input detectors.Input) (detectors.Result, error) {
	var spent meter
	input.Base, input.Head = meteredTree{input.Base, &spent}, meteredTree{input.Head, &spent}
	result, err := detectors.Compare(ctx, input)
	if errors.Is(err, detectors.ErrTooLarge) {
		err = fmt.Errorf("%w: %w; split the change into smaller ones", gitrepo.ErrLimit, err)
	}
	return result, err
}

type meter struct{ bytes, names atomic.Int64 }

type meteredTree struct {
	detectors.Tree
	spent *meter
}

func (t meteredTree) Read(ctx context.Context, files []detectors.Entry, limit int64) ([]detectors.Content, error) {
	contents, err := t.Tree.Read(ctx, files, limit)
	for _, content := range contents {
		if t.spent.bytes.Add(int64(len(content.Data))) > maxInspectedBytes {
			return nil, fmt.Errorf("%w: its files hold more than %d MiB", detectors.ErrTooLarge, maxInspectedBytes>>20)
		}
	}
	return contents, err
}

func (t meteredTree) Files(ctx context.Context, keep func(dir, name string, mode detectors.Mode) bool) ([]detectors.Entry, error) {
	var names int64
	files, err := t.Tree.Files(ctx, func(dir, name string, mode detectors.Mode) bool {
		names++ // gitrepo calls this from one goroutine.
		return keep(dir, name, mode)
	})
	if t.spent.names.Add(names) > maxInspectedNames {
		return nil, fmt.Errorf("%w: following its calls means searching more than %d names", detectors.ErrTooLarge, maxInspectedNames)
	}
	return files, err
}
