package evaluate

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/github"
)

// urgency ranks a commit in a sweep, most urgent first.
type urgency int

const (
	// suspectGreen is a success that is not ours or whose facts have changed, or
	// a merge-queue group.
	suspectGreen urgency = iota
	// heldGreen is an approved change. A glance shows its reviews unchanged, but
	// not a revoked permission or a deleted comment.
	heldGreen
	// unsettled has no verdict, or one on facts that have changed.
	unsettled
	// touched was updated after its status, perhaps by a comment.
	touched
	quiet
)

// sampleSize caps the kinds of commit that a glance shows to be right, so that
// an idle repository's sweep does not use up the quota that events need. Each
// sweep draws anew.
var sampleSize = map[urgency]int{heldGreen: 20, touched: 20, quiet: 10}

// Sweep repairs what lost events left wrong, worst first, while the quota lasts.
// Unless it is thorough, it skips what a glance shows to be unchanged. It
// returns how many commits in need of a look it left to the next sweep.
func (e *Evaluator) Sweep(ctx context.Context, thorough bool) (left int, err error) {
	pulls, err := e.github.OpenPulls(ctx)
	if err != nil || len(pulls) == 0 {
		return 0, err
	}
	ranked, err := e.triage(ctx, pulls)
	if err != nil {
		return 0, err
	}
	atStart, limit := e.github.Quota()
	open, exhausted := &evidence.OpenPulls{Pulls: pulls}, false
	for rank, commits := range ranked {
		rank := urgency(rank)
		if size, sampled := sampleSize[rank]; sampled {
			if !thorough {
				continue
			}
			commits = commits[:min(len(commits), size)]
		}
		for _, commit := range commits {
			remaining, _ := e.github.Quota()
			// Approved changes may use half of the quota, and the last tenth is kept for events.
			spent := rank == heldGreen && remaining*2 < atStart || rank > heldGreen && remaining*10 < limit
			if exhausted || spent || ctx.Err() != nil {
				if rank == suspectGreen || rank == unsettled {
					left++
				}
				continue
			}
			e.source.ForgetObjects()
			e.settle(ctx, commit, open, maxAttempts)
			exhausted = slices.ContainsFunc(e.results, func(r Result) bool { return errors.Is(r.Err, github.ErrRateLimited) })
		}
	}
	return left, nil
}

// triage sorts the commits that need a status by urgency, at the cost of one
// request for a hundred pull requests.
func (e *Evaluator) triage(ctx context.Context, pulls []github.Pull) (ranked [quiet + 1][]string, err error) {
	t, err := e.source.ReadTrunk(ctx)
	// With no policy to judge by, no earlier success may stand.
	if errors.As(err, new(evidence.Undecidable)) {
		for _, pull := range pulls {
			ranked[suspectGreen] = append(ranked[suspectGreen], pull.Head)
		}
		return ranked, nil
	}
	if err != nil {
		return ranked, err
	}
	glances, err := e.github.Glances(ctx, pulls, t.Context())
	if err != nil {
		// Without a glance nothing is known to be right.
		e.log.Warn("sweeping without triage", "error", err)
		glances = make([]github.Glance, len(pulls))
	}
	inquiry := e.source.Inquire(t, nil)
	sharing := map[string]int{}
	for _, pull := range pulls {
		sharing[pull.Head]++
	}
	ranks, updated := map[string]urgency{}, map[string]time.Time{}
	for commit := range t.Queues {
		ranks[commit] = suspectGreen
	}
	for i, pull := range pulls {
		current, held, err := inquiry.Current(ctx, pull, glances[i], sharing[pull.Head])
		if err != nil {
			return ranked, err
		}
		rank := urgencyOf(pull, glances[i], current, held)
		if other, known := ranks[pull.Head]; !known || rank < other {
			ranks[pull.Head], updated[pull.Head] = rank, pull.UpdatedAt
		}
	}
	for commit, rank := range ranks {
		ranked[rank] = append(ranked[rank], commit)
	}
	// Our own comment touches a pull request too, so only the latest stand out.
	slices.SortFunc(ranked[touched], func(a, b string) int { return updated[b].Compare(updated[a]) })
	latest := min(len(ranked[touched]), sampleSize[touched])
	ranked[touched], ranked[quiet] = ranked[touched][:latest], append(ranked[quiet], ranked[touched][latest:]...)
	for _, commits := range ranked {
		rand.Shuffle(len(commits), func(i, j int) { commits[i], commits[j] = commits[j], commits[i] })
	}
	return ranked, nil
}

func urgencyOf(pull github.Pull, glance github.Glance, current, held bool) urgency {
	green := glance.Status.State == github.Success
	switch {
	case green && !current:
		return suspectGreen
	case green && held:
		return heldGreen
	case !current:
		return unsettled
	case pull.UpdatedAt.After(glance.Status.At):
		return touched
	}
	return quiet
}
