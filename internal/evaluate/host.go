package evaluate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/policy"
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
	e.host = host
	return e
}

// Shrink drops the git objects of an evaluator that will now wait. What it needs
// later, it fetches again.
func (e *Evaluator) Shrink() { e.forgetObjects() }

// Passing reports whether the result comes of a fault that may be gone later.
func (r Result) Passing() bool {
	return r.Err != nil && (!r.Stands || !errors.As(r.Err, new(undecidable)))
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
	if e.keep(result); e.host != nil && result.Stands {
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

// FloorRepository holds the policy of a whole organisation.
const FloorRepository = ".github"

// Governs reports whether a file on the default branch bears on every verdict.
func Governs(path string) bool { return path == policy.Path || slices.Contains(codeownersPaths, path) }

// policyParser returns what reads the repository's policy file. A floor that
// cannot be read stops every verdict, since it may be stricter.
func (e *Evaluator) policyParser(ctx context.Context) (func([]byte) (policy.Policy, error), error) {
	if e.host == nil || strings.EqualFold(e.github.Name, FloorRepository) {
		return policy.Parse, nil
	}
	data, found, err := e.github.SiblingFile(ctx, FloorRepository, policy.Path)
	if err == nil && !found {
		return policy.Parse, nil
	}
	if err != nil && !errors.Is(err, github.ErrNotAPlainFile) {
		return nil, fmt.Errorf("reading the organisation's policy: %w", err)
	}
	var floor policy.Policy
	if err == nil {
		floor, err = policy.Parse(data)
	}
	if err != nil {
		return nil, undecidable(fmt.Sprintf("In %s/%s, %v", e.github.Owner, FloorRepository, err))
	}
	return func(own []byte) (policy.Policy, error) { return policy.ParseUnder(floor, own) }, nil
}

// Hearsay is what one event told of a pull request. It can only add taint.
type Hearsay struct {
	FormerBody string
	// Pushes have only After and By set.
	Pushes []gate.Push
}

// Hear stands in for a host's memory, for the one event that a run is given.
func (e *Evaluator) Hear(number int, told Hearsay) { e.heard = map[int]Hearsay{number: told} }

// taintByWitness adds what events told and GitHub no longer shows, or never did.
func (p *pass) taintByWitness(ctx context.Context, s *subject, recorded []gate.Push) (err error) {
	if p.host == nil {
		s.witness.Pushes = p.heard[s.Number].Pushes
	} else if s.witness, err = p.host.Witnessed(ctx, s.Number); err != nil {
		return hostFault(err)
	}
	unrecorded := slices.DeleteFunc(slices.Clone(s.witness.Pushes), func(seen gate.Push) bool {
		return slices.ContainsFunc(recorded, func(push gate.Push) bool { return push.After == seen.After })
	})
	if err := p.taintByPushers(ctx, s, unrecorded); err != nil {
		return err
	}
	for _, taint := range s.witness.Taints {
		if inherited(taint) {
			continue // [pass.recallTaint] adds these.
		}
		if taint.Lasting() {
			if !slices.ContainsFunc(s.Facts.Taints, func(t gate.Taint) bool { return t.Kind == gate.TaintBody && taint.Kind == gate.TaintFormerBody }) {
				s.taint(taint.Kind, taint.Agent, taint.Subject)
			}
			continue
		}
		if slices.ContainsFunc(s.Facts.Taints, func(t gate.Taint) bool { return t.Subject == taint.Subject }) {
			continue
		}
		// A commit is judged afresh while it can be read: the base may hold it by now.
		commits, known, err := p.commitsAt(ctx, s, taint.Subject)
		if err != nil {
			return err
		}
		if p.taintByCommits(s, commits, gate.TaintRewritten); !known {
			s.taint(gate.TaintRewritten, taint.Agent, taint.Subject)
		}
	}
	return nil
}

// maxRememberedCommits is enough: any one of them taints.
const maxRememberedCommits = 20

// remember hands the host the taints that a rewrite could hide.
func (p *pass) remember(ctx context.Context, s *subject) error {
	if p.host == nil {
		return nil
	}
	var fresh []gate.Taint
	room := maxRememberedCommits
	for _, taint := range s.witness.Taints {
		if !taint.Lasting() {
			room--
		}
	}
	for _, taint := range s.Facts.Taints {
		switch taint.Kind {
		case gate.TaintBody:
			taint.Kind = gate.TaintFormerBody
		case gate.TaintCommit:
			taint.Kind = gate.TaintRewritten
		}
		if slices.Contains(s.witness.Taints, taint) {
			continue
		}
		if taint.Kind == gate.TaintRewritten && room > 0 {
			fresh, room = append(fresh, taint), room-1
		} else if taint.Lasting() {
			fresh = append(fresh, taint)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	return hostFault(p.host.Remember(ctx, s.Number, fresh))
}
