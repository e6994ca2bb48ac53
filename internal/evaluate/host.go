package evaluate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
)

// Host is a server that evaluations of one repository run in. It outlives them,
// and runs several at once.
type Host interface {
	// Lock waits until no other evaluation holds the commit.
	Lock(ctx context.Context, commit string) (unlock func(), err error)
	Witnessed(ctx context.Context, pull int) (gate.Witness, error)
	// Remember adds taints to what Witnessed returns.
	Remember(ctx context.Context, pull int, taints []gate.Taint) error
	// Settled is told of each status that stands, while its commit is locked.
	Settled(ctx context.Context, result Result)
}

// NewHosted returns an evaluator that also weighs what a server has witnessed,
// and applies the organisation's policy as a floor.
func NewHosted(client *github.Client, log *slog.Logger, host Host) *Evaluator {
	e := New(client, log)
	e.host, e.source.Floor = host, true
	e.source.Witness = func(ctx context.Context, pull int) (gate.Witness, error) {
		witness, err := host.Witnessed(ctx, pull)
		return witness, hostFault(err)
	}
	return e
}

// Shrink drops the git objects of an evaluator that will now wait. What it needs
// later, it fetches again.
func (e *Evaluator) Shrink() { e.source.ForgetObjects() }

// Retryable reports whether the result comes of a fault that may be gone later.
func (r Result) Retryable() bool {
	return r.Err != nil && (!r.OnCommit || !errors.As(r.Err, new(evidence.Undecidable)))
}

// lock keeps other evaluations from posting on a commit. unlock is never nil.
func (e *Evaluator) lock(ctx context.Context, sha string) (unlock func(), err error) {
	if e.host == nil || e.locked == sha {
		return func() {}, nil
	}
	release, err := e.host.Lock(ctx, sha)
	if err != nil {
		return func() {}, hostFault(err)
	}
	e.locked = sha
	return func() { e.locked = ""; release() }, nil
}

// conclude keeps the result of a commit that is still locked.
func (e *Evaluator) conclude(ctx context.Context, result Result) {
	e.keep(result)
	if e.host != nil && result.OnCommit {
		e.host.Settled(ctx, result)
	}
}

var (
	errHost    = errors.New("the App's database did not answer")
	errLagging = errors.New("GitHub has not yet recorded who pushed the head")
)

func hostFault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errHost, err)
}

// Hear stands in for a host's memory, for the one event that a run is given.
func (e *Evaluator) Hear(number int, told gate.Witness) {
	e.source.Witness = func(_ context.Context, pull int) (gate.Witness, error) {
		return map[int]gate.Witness{number: told}[pull], nil
	}
}

// remember hands the host the taints that a rewrite could hide. c may be nil.
func (e *Evaluator) remember(ctx context.Context, c *evidence.Case) error {
	if e.host == nil || c == nil || len(c.Unwitnessed()) == 0 {
		return nil
	}
	// The evaluation may have run out of time.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retractTimeout)
	defer cancel()
	return hostFault(e.host.Remember(ctx, c.Number, c.Unwitnessed()))
}
