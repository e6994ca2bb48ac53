package ancestry

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/taintgate/taintgate/internal/gitrepo/object"
)

// Server is a history that is fetched on demand, as by remote.Store.
type Server interface {
	FetchCommits(ctx context.Context, ids []object.Hash) error
	FetchRange(ctx context.Context, base, head object.Hash) ([]object.Hash, error)
	Count(ctx context.Context, wants, haves []object.Hash) (int, error)
}

// maxProbes bounds the commits whose ancestry is checked one request at a time.
const maxProbes = 16

// errDoubt means that the server's cheap answers prove nothing.
var errDoubt = errors.New("the server's answer is in doubt")

// RangeFrom is [Graph.Range] for a graph that reads what server has fetched.
// It downloads only the range, and checks the server's answer by counting,
// because a server trusts dates. Only if the counts disagree does it download
// the base's commits and walk them itself.
func (g Graph) RangeFrom(ctx context.Context, server Server, base, head object.Hash) (Range, error) {
	// The walk fails at the first commit that is not here, and is exact otherwise.
	if result, err := g.Range(ctx, base, head); err == nil {
		return result, nil
	}
	if !base.IsZero() {
		// A server ignores a base that it lacks, and would send all history.
		if err := server.FetchCommits(ctx, []object.Hash{base}); err != nil {
			return Range{}, err
		}
	}
	result, err := prober{g, server}.ask(ctx, base, head)
	if !errors.Is(err, errDoubt) {
		return result, err
	}
	if _, err := server.FetchRange(ctx, object.Hash{}, base); err != nil {
		return Range{}, err
	}
	return g.Range(ctx, base, head)
}

type prober struct {
	Graph
	Server
}

func (p prober) ask(ctx context.Context, base, head object.Hash) (Range, error) {
	ids, err := p.FetchRange(ctx, base, head)
	if err != nil {
		return Range{}, err
	}
	if base.IsZero() {
		return p.Range(ctx, base, head)
	}
	sent := make(map[object.Hash]bool, len(ids))
	for _, id := range ids {
		sent[id] = true
	}
	commits, boundary, err := order(head, func(id object.Hash) (object.Commit, bool, error) {
		if !sent[id] {
			return object.Commit{}, false, nil
		}
		commit, err := p.Read(id)
		return commit, true, err
	})
	if err != nil {
		return Range{}, err
	}
	if len(commits) == 0 && len(ids) > 0 {
		return Range{}, fmt.Errorf("%w: the server's pack lacks %s, which was asked for", object.ErrMalformed, head)
	}
	// If the base reaches any of the commits, it reaches one of the oldest.
	oldest := slices.DeleteFunc(slices.Clone(commits), func(c object.Commit) bool {
		return slices.Contains(c.Parents, base) || slices.ContainsFunc(c.Parents, func(id object.Hash) bool { return sent[id] })
	})
	if len(oldest) > maxProbes {
		return Range{}, errDoubt
	}
	for _, commit := range oldest {
		if err := p.confirmApart(ctx, commit, []object.Hash{base}); err != nil {
			return Range{}, err
		}
	}
	best, err := p.best(ctx, base, boundary)
	return Range{Commits: commits, MergeBases: best}, err
}

// confirmApart checks that none of others reaches commit: asking for it as
// well as for them must then add exactly one commit to the answer.
func (p prober) confirmApart(ctx context.Context, commit object.Commit, others []object.Hash) error {
	without, err := p.Count(ctx, others, commit.Parents)
	if err != nil || without == 0 {
		return err
	}
	with, err := p.Count(ctx, append(slices.Clone(others), commit.ID), commit.Parents)
	if err == nil && with != without+1 {
		return errDoubt
	}
	return err
}

// best reduces common ancestors to those that no other reaches. An empty pack
// proves that the haves reach the wants, whatever the dates.
func (p prober) best(ctx context.Context, base object.Hash, ids []object.Hash) ([]object.Hash, error) {
	if len(ids) < 2 {
		return ids, nil
	}
	if slices.Contains(ids, base) {
		return []object.Hash{base}, nil
	}
	if err := p.FetchCommits(ctx, ids); err != nil {
		return nil, err
	}
	commits := map[object.Hash]object.Commit{}
	for _, id := range ids {
		var err error
		if commits[id], err = p.Read(id); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(ids, func(a, b object.Hash) int { return commits[b].Committer.When.Compare(commits[a].Committer.When) })
	if n, err := p.Count(ctx, ids[1:], ids[:1]); err != nil || n == 0 {
		return ids[:1], err
	}
	if len(ids) > maxProbes {
		return nil, errDoubt
	}
	for i := len(ids) - 1; i >= 0 && len(ids) > 1; i-- {
		others := slices.Delete(slices.Clone(ids), i, i+1)
		n, err := p.Count(ctx, ids[i:i+1], others)
		switch {
		case err != nil:
			return nil, err
		case n == 0:
			ids = others
		default:
			if err := p.confirmApart(ctx, commits[ids[i]], others); err != nil {
				return nil, err
			}
		}
	}
	return ids, nil
}
