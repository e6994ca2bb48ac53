package evaluate

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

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
	open, exhausted := &openPulls{pulls: pulls}, false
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
			if exhausted || ctx.Err() != nil || rank == heldGreen && remaining*2 < atStart || rank > heldGreen && remaining*10 < limit {
				if rank == suspectGreen || rank == unsettled {
					left++
				}
				continue
			}
			e.forgetObjects()
			e.settle(ctx, commit, open, maxAttempts)
			exhausted = slices.ContainsFunc(e.results, func(r Result) bool { return errors.Is(r.Err, github.ErrRateLimited) })
		}
	}
	return left, nil
}

// triage sorts the commits that need a status by urgency, at the cost of one
// request for a hundred pull requests.
func (e *Evaluator) triage(ctx context.Context, pulls []github.Pull) (ranked [quiet + 1][]string, err error) {
	t, err := e.readTrunk(ctx)
	if err != nil {
		return ranked, err
	}
	glances, err := e.github.Glances(ctx, pulls, t.context())
	if err != nil {
		// Without a glance nothing is known to be right.
		e.log.Warn("sweeping without triage", "error", err)
		glances = make([]github.Glance, len(pulls))
	}
	sharing := map[string]int{}
	for _, pull := range pulls {
		sharing[pull.Head]++
	}
	ranks, updated := map[string]urgency{}, map[string]time.Time{}
	for commit := range t.queues {
		ranks[commit] = suspectGreen
	}
	for i, pull := range pulls {
		notes, err := e.notesIn(ctx, glances[i].Status)
		if err != nil {
			return ranked, err
		}
		if len(notes) != sharing[pull.Head] {
			notes = nil
		}
		rank := t.rank(pull, glances[i], notes)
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

func (t *trunk) rank(pull github.Pull, glance github.Glance, notes []note) urgency {
	n, found := noteFor(notes, pull.Number)
	current := found && n.Print == t.fingerprint(pull, n.Held, reviewStates(glance.Reviews))
	green := glance.Status.State == github.Success
	switch {
	case green && !current:
		return suspectGreen
	case green && n.Held:
		return heldGreen
	case !current:
		return unsettled
	case pull.UpdatedAt.After(glance.Status.At):
		return touched
	}
	return quiet
}
