// Package evaluate does every write to GitHub, for the Action and the App alike:
// the status, the comment, turning auto-merge off, and the record. Whatever goes
// wrong on the way to a verdict ends in a status other than success.
package evaluate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/fault"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/report"
)

// Evaluator works on one repository for the length of one run. It keeps only
// git objects between evaluations, and is not safe for concurrent use.
type Evaluator struct {
	github  *github.Client
	source  *evidence.Source
	log     *slog.Logger
	results []Result
	// host is nil outside a server; locked is the commit held there.
	host   Host
	locked string
	recording
}

// Result is what became of one commit's status.
type Result struct {
	// Commit is empty if not even the commit could be learnt.
	Commit string
	Status github.Status
	// OnCommit is set if the status is on the commit, posted now or earlier.
	OnCommit bool
	// Pulls are the pull requests that were judged, the deciding one first.
	Pulls []report.Pull
	// Err is why no verdict was reached, why it was not posted, or why a server
	// should look again.
	Err error
	// posted is set if a verdict was news.
	posted bool
}

// New returns an evaluator for the client's repository.
func New(client *github.Client, log *slog.Logger) *Evaluator {
	return &Evaluator{github: client, source: evidence.NewSource(client, log), log: log}
}

// Results returns the latest result for each commit, in the order first met.
func (e *Evaluator) Results() []Result { return e.results }

func (e *Evaluator) keep(result Result) {
	if i := slices.IndexFunc(e.results, func(r Result) bool { return r.Commit == result.Commit }); i >= 0 {
		e.results[i] = result
		return
	}
	e.results = append(e.results, result)
}

// Pull settles the status on a pull request's head. hint is the head as an event
// named it, if one did: the place for an error when nothing can be read.
func (e *Evaluator) Pull(ctx context.Context, number int, hint string) {
	e.follow(ctx, number, hint, maxAttempts)
}

// maxAttempts bounds the passes over a pull request that keeps changing.
const maxAttempts = 3

func (e *Evaluator) follow(ctx context.Context, number int, hint string, attempts int) {
	open, err := e.source.RecentPulls(ctx)
	var pull github.Pull
	if err == nil {
		pull, err = open.Ensure(ctx, e.github, number)
	}
	if err != nil {
		ref := fmt.Sprintf("refs/pull/%d/head", number)
		if refs, _ := e.source.Repo().Refs(ctx, ref); !refs[ref].IsZero() {
			hint = refs[ref].String()
		}
		e.fail(ctx, hint, err)
		return
	}
	e.settle(ctx, pull.Head, open, attempts)
}

// Commit settles the status on a commit, and reports whether it needed one: as
// the head of an open pull request, or as a merge-queue group.
func (e *Evaluator) Commit(ctx context.Context, sha string) bool {
	open, err := e.source.RecentPulls(ctx)
	if err != nil {
		e.fail(ctx, sha, err)
		return true
	}
	return e.settle(ctx, sha, open, maxAttempts)
}

const errOwnFault = evidence.Undecidable("taintgate met a fault of its own. Its log says where")

// fail puts an error on a commit, so that no earlier success outlives the fault.
func (e *Evaluator) fail(ctx context.Context, sha string, cause error) {
	status := github.Status{Context: gate.Context, State: github.Error, TargetURL: e.github.WebURL() + "/commit/" + sha}
	if fault.IsPanic(cause) {
		cause = fmt.Errorf("%w: %w", errOwnFault, cause)
	}
	if reason := evidence.Undecidable(""); errors.As(cause, &reason) {
		status.Description = report.StatusText(string(reason))
	} else if errors.Is(cause, errHost) {
		status.Description = "Could not decide: " + errHost.Error() + ". It will try again"
	} else {
		status.Description = report.StatusText("Could not decide: " + github.Brief(cause) + ". Comment /taintgate to try again")
	}
	result := Result{Commit: sha, Status: status, Err: cause}
	if sha == "" {
		e.keep(result)
		return
	}
	// The run may have been cancelled, and this post matters all the more then.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retractTimeout)
	defer cancel()
	// An error is safe to post even without the lock.
	unlock, _ := e.lock(ctx, sha)
	defer unlock()
	statuses, _ := e.github.Statuses(ctx, sha)
	if t, err := e.source.ReadTrunk(ctx); err == nil {
		result.Status.Context = t.Context()
	} else if len(github.InContext(statuses, gate.Context)) == 0 && len(github.InContext(statuses, gate.ReportContext)) > 0 {
		result.Status.Context = gate.ReportContext
	}
	_, err := e.post(ctx, sha, result.Status, github.InContext(statuses, result.Status.Context))
	result.OnCommit, result.Err = err == nil, errors.Join(cause, err)
	e.log.Error("no verdict", "commit", gate.Short(sha), "error", result.Err)
	e.conclude(ctx, result)
}

// CommitOrNothing returns a payload's text if it is a commit's whole hash, and
// otherwise "". GitHub writes zeros for no commit.
func CommitOrNothing(text string) string {
	if id, err := gitrepo.ParseHash(text); err != nil || id.IsZero() {
		return ""
	}
	return text
}
