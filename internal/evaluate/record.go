package evaluate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/record"
	"github.com/taintgate/taintgate/provenance"
)

// ErrNoWriteAccess means that no record can be written until someone changes a
// permission.
var ErrNoWriteAccess = errors.New("the token may not push to " + provenance.RecordRef + "; it needs contents: write")

const (
	// A sweep looks for missing records among this many pull requests, closed this lately.
	backlogSize = 300
	backlogAge  = 30 * 24 * time.Hour
	// maxRecordedInSweep spreads a backlog, as on the day of installation, over several sweeps.
	maxRecordedInSweep = 25
)

// Recorded is what became of the record of one merged pull request.
type Recorded struct {
	// Merge is the whole pull request. Only Pull is set if Err is.
	provenance.Merge
	// AgentWork counts the commits that were recorded as holding an agent's work.
	AgentWork int
	Err       error
}

// recording is what an evaluator keeps for writing records.
type recording struct {
	recorded []Recorded
	// spareToken pushes if the client's own token may not.
	spareToken string
}

// Recorded returns the records that this evaluator wrote or failed to write.
func (e *Evaluator) Recorded() []Recorded { return e.recorded }

// AlsoPushWith names a token for the record, in case the client's may not push.
func (e *Evaluator) AlsoPushWith(token string) { e.spareToken = token }

// Record writes the record of a pull request, if it is merged and has none. It
// posts nothing, and is safe to run at the same time as any other writer.
func (e *Evaluator) Record(ctx context.Context, number int) error {
	pull, err := e.github.Pull(ctx, number)
	if err != nil {
		e.recorded = append(e.recorded, Recorded{Merge: provenance.Merge{Pull: number}, Err: err})
		return err
	}
	r := recorder{Evaluator: e, tried: map[int]error{}}
	missing, err := r.unrecorded(ctx, []github.Pull{pull})
	if err != nil || len(missing) == 0 {
		return err
	}
	return r.record(ctx, pull)
}

// RecordMissing writes the records that lately merged pull requests lack, oldest
// first, and returns how many it left to the next sweep.
func (e *Evaluator) RecordMissing(ctx context.Context) (left int, err error) {
	r := recorder{Evaluator: e, tried: map[int]error{}}
	closed, err := e.github.ClosedPulls(ctx, func() time.Time { return e.github.Now().Add(-backlogAge) }, backlogSize)
	if err != nil {
		return 0, err
	}
	missing, err := r.unrecorded(ctx, closed)
	if err != nil {
		return 0, err
	}
	var failures []error
	written := 0
	for i, pull := range missing {
		// Verdicts have the first claim on the quota.
		if remaining, limit := e.github.Quota(); written == maxRecordedInSweep || remaining*4 < limit {
			return len(missing) - i, errors.Join(failures...)
		}
		e.source.ForgetObjects()
		switch err := r.record(ctx, pull); {
		case err == nil:
			written++
		case errors.Is(err, gitrepo.ErrMissingObject):
			e.log.Info("a merge can no longer be recorded", "pull", pull.Number, "error", err)
		case errors.Is(err, ErrNoWriteAccess), errors.Is(err, gitrepo.ErrRejected), errors.Is(err, github.ErrRateLimited), ctx.Err() != nil:
			return len(missing) - i, err
		default:
			failures = append(failures, err)
		}
	}
	return 0, errors.Join(failures...)
}

// recorder writes the records of one call.
type recorder struct {
	*Evaluator
	tried map[int]error
}

// unrecorded returns the merged pull requests that have no record, oldest first.
func (r *recorder) unrecorded(ctx context.Context, pulls []github.Pull) ([]github.Pull, error) {
	pulls = slices.DeleteFunc(slices.Clone(pulls), func(p github.Pull) bool { return !p.Merged() })
	if len(pulls) == 0 {
		return nil, nil
	}
	commits := map[int]gitrepo.Hash{}
	for _, pull := range pulls {
		commits[pull.Number], _ = gitrepo.ParseHash(pull.MergeCommit) // Recording it reports the fault.
	}
	notes, err := record.Read(ctx, r.source.Repo(), provenance.NewClassifier(nil, nil), slices.Collect(maps.Values(commits)))
	slices.SortFunc(pulls, func(a, b github.Pull) int { return a.MergedAt.Compare(b.MergedAt) })
	return slices.DeleteFunc(pulls, func(p github.Pull) bool {
		return slices.ContainsFunc(notes.Of[commits[p.Number]].Merges, func(m provenance.Merge) bool { return m.Pull == p.Number })
	}), err
}

// recordCarried passes over those that no later try could record.
func (r *recorder) recordCarried(ctx context.Context, pulls []github.Pull) error {
	missing, err := r.unrecorded(ctx, pulls)
	if err != nil {
		return err
	}
	for _, pull := range missing {
		if err := r.record(ctx, pull); evidence.UnlessUnreadable(err) != nil && !errors.Is(err, record.ErrInTheWay) {
			return err
		}
	}
	return nil
}

// record tries each pull request once.
func (r *recorder) record(ctx context.Context, pull github.Pull) error {
	if err, tried := r.tried[pull.Number]; tried {
		return err
	}
	r.tried[pull.Number] = nil
	done, err := r.write(ctx, pull)
	if err != nil {
		done = Recorded{Merge: provenance.Merge{Pull: pull.Number}, Err: err}
		r.tried[pull.Number] = fmt.Errorf("recording pull request %d: %w", pull.Number, err)
	} else {
		r.log.Info("recorded the merge", "pull", pull.Number, "commit", gate.Short(pull.MergeCommit), "verdict", done.Verdict)
	}
	r.recorded = append(r.recorded, done)
	return r.tried[pull.Number]
}

func (r *recorder) write(ctx context.Context, pull github.Pull) (done Recorded, err error) {
	// Asked first, since finding out costs no quota and the evaluation does.
	server, err := r.writable(ctx)
	if err != nil {
		return done, err
	}
	landed, err := r.source.FindLanding(ctx, pull)
	if err != nil {
		return done, err
	}
	c, err := r.source.JudgeAtMerge(ctx, pull, landed)
	if err == nil {
		// A note lists its merges oldest first.
		err = r.recordCarried(ctx, c.Carried())
	}
	if err != nil {
		return done, err
	}
	records := recordsOf(c, c.AgentWork(), landed)
	done.Merge = records[landed.After].Merges[0]
	for _, record := range records {
		if record.Origin == provenance.OriginAgent {
			done.AgentWork++
		}
	}
	return done, record.Write(ctx, server, records, fmt.Sprintf("Record pull request %d", pull.Number), r.github.Now())
}

// writable returns the repository, reached with a token that may push.
func (r *recorder) writable(ctx context.Context) (*gitrepo.Repo, error) {
	server := r.source.Repo()
	err := server.MayPush(ctx)
	if errors.Is(err, gitrepo.ErrReadOnly) && r.spareToken != "" {
		options := r.github.Git()
		options.Token = github.StaticToken(r.spareToken).Token
		server = gitrepo.OpenRemote(options)
		err = server.MayPush(ctx)
	}
	if errors.Is(err, gitrepo.ErrReadOnly) {
		err = ErrNoWriteAccess
	}
	return server, err
}
