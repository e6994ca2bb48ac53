// Package fleet does one job in every repository of an organisation: listing
// what is held, checking the installation, or requiring the status.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/setup"
	"github.com/taintgate/taintgate/internal/usage"
)

// Outcome is what became of one repository.
type Outcome string

// The outcomes, in the words that JSON shows.
const (
	Done     Outcome = "done"
	NoGate   Outcome = "no_gate"
	Archived Outcome = "archived"
	Failed   Outcome = "failed"
	// Left means that the round stopped before this repository was finished.
	Left Outcome = "left"
)

// Visit is one repository's part of a round.
type Visit[T any] struct {
	// Repository is "owner/name".
	Repository string
	Outcome    Outcome
	// Result is set if the outcome is [Done], and may be for [NoGate].
	Result *T
	// Err is set if the outcome is [Failed].
	Err error
}

// Round is one job, done in each repository, in the order of their names.
type Round[T any] struct {
	Organisation string
	Visits       []Visit[T]
	// Stop is nil if every repository had its turn.
	Stop *Stop
}

// Stop is why a round ended early.
type Stop struct {
	// Wait is how long GitHub's rate limit lasts, or 0 after an interrupt.
	Wait time.Duration
	// Next is the first repository that is left, without its owner.
	Next string
}

// With names the repositories that have an outcome.
func (r Round[T]) With(outcome Outcome) []string {
	var names []string
	for _, visit := range r.Visits {
		if visit.Outcome == outcome {
			names = append(names, visit.Repository)
		}
	}
	return names
}

// Job is the work in one repository. Where no gate is installed, its error is a
// [setup.ErrNoGate].
type Job[T any] func(context.Context, *github.Client) (*T, error)

// Run does a job in each repository that is not archived, starting at the one
// named from, if any. It takes them one at a time, as GitHub asks of its clients.
// It carries on past a failure, and stops at a rate limit or an interrupt. It
// fails only if the repositories cannot be listed.
func Run[T any](
	ctx context.Context, org *github.Organisation, from string, job Job[T], progress func(done, all int, repository string),
) (Round[T], error) {
	round := Round[T]{Organisation: org.Name}
	listed, err := repositories(ctx, org, from)
	for i, repository := range listed {
		visit := Visit[T]{Repository: repository.FullName, Outcome: Left}
		switch {
		case repository.Archived:
			visit.Outcome = Archived
		case round.Stop == nil:
			progress(i, len(listed), repository.FullName)
			visit, round.Stop = job.visit(ctx, org, repository)
		}
		round.Visits = append(round.Visits, visit)
	}
	return round, err
}

func repositories(ctx context.Context, org *github.Organisation, from string) ([]github.Listed, error) {
	listed, err := org.Repositories(ctx)
	if err != nil {
		return nil, err
	}
	if len(listed) == 0 {
		return nil, fmt.Errorf("this token sees no repository of %s; give it access to them", org.Name)
	}
	slices.SortFunc(listed, func(a, b github.Listed) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	start := slices.IndexFunc(listed, func(r github.Listed) bool {
		return from == "" || strings.EqualFold(r.Name, from) || strings.EqualFold(r.FullName, from)
	})
	if start < 0 {
		return nil, usage.Errorf("--from: %s has no repository %q that this token can see; check the name", org.Name, from)
	}
	return listed[start:], nil
}

func (job Job[T]) visit(ctx context.Context, org *github.Organisation, repository github.Listed) (Visit[T], *Stop) {
	visit := Visit[T]{Repository: repository.FullName}
	var result *T
	client, err := org.Client(repository.FullName)
	if err == nil {
		result, err = job(ctx, client)
	}
	// A result that a rate limit cut short would blame the repository for it.
	switch limit := org.Limited(); {
	case limit != nil || errors.As(err, &limit):
		visit.Outcome = Left
		return visit, &Stop{Wait: limit.Wait, Next: repository.Name}
	case err != nil && ctx.Err() != nil:
		visit.Outcome = Left
		return visit, &Stop{Next: repository.Name}
	case errors.Is(err, setup.ErrNoGate):
		visit.Outcome, visit.Result = NoGate, result
	case err != nil:
		visit.Outcome, visit.Err = Failed, err
	default:
		visit.Outcome, visit.Result = Done, result
	}
	return visit, nil
}
