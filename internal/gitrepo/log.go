package gitrepo

import (
	"context"
	"errors"
	"slices"
)

// Log calls visit once with each commit of base..head, each after one of its
// children. With the zero base it is the whole history, of any length, and cut
// reports that a shallow clone lacks the start of it.
func (r *Repo) Log(ctx context.Context, base, head Hash, visit func(Commit)) (cut bool, err error) {
	if !base.IsZero() {
		span, err := r.Range(ctx, base, head)
		for _, commit := range slices.Backward(span.Commits) {
			visit(commit)
		}
		return false, err
	}
	shallow := r.dir != nil && r.dir.Shallow()
	seen := map[Hash]struct{}{head: {}}
	for queue := []Hash{head}; len(queue) > 0; queue = queue[1:] {
		commit, err := r.Commit(ctx, queue[0])
		if shallow && errors.Is(err, ErrMissingObject) {
			cut = true
			continue
		}
		if err != nil {
			return false, err
		}
		for _, parent := range commit.Parents {
			if _, ok := seen[parent]; !ok {
				seen[parent], queue = struct{}{}, append(queue, parent)
			}
		}
		visit(commit)
	}
	return cut, nil
}
