// Package evaluate makes one pass over pull requests for the Action and the App
// alike: it gathers the facts, scans the change, asks the gate, and publishes
// the verdict. Whatever goes wrong on the way ends in a status other than
// success.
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
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
)

// The contexts of the statuses that the gate posts.
const (
	Context       = "taintgate"
	ReportContext = "taintgate/report"
)

const queuePrefix = "refs/heads/gh-readonly-queue/"

// Evaluator works on one repository for the length of one run. It keeps only
// git objects between evaluations, and is not safe for concurrent use.
type Evaluator struct {
	github  *github.Client
	repo    *gitrepo.Repo
	log     *slog.Logger
	results []Result
	// host is nil outside a server; locked is the commit held there.
	host   Host
	locked string
	heard  map[int]Hearsay
	recording
}

// Result is what became of one commit's status.
type Result struct {
	// Commit is empty if not even the commit could be learnt.
	Commit string
	Status github.Status
	// Stands is set if the status is on the commit, posted now or earlier.
	Stands bool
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
	e := &Evaluator{github: client, log: log}
	e.forgetObjects()
	return e
}

// forgetObjects starts over with an empty object store, and a fresh byte cap.
func (e *Evaluator) forgetObjects() {
	address, token, client := e.github.Git()
	e.repo = gitrepo.OpenRemote(gitrepo.RemoteOptions{URL: address, Token: token, Client: client})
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
	open, err := e.recentPulls(ctx)
	var pull github.Pull
	if err == nil {
		pull, err = open.ensure(ctx, e.github, number)
	}
	if err != nil {
		ref := fmt.Sprintf("refs/pull/%d/head", number)
		if refs, _ := e.repo.Refs(ctx, ref); !refs[ref].IsZero() {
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
	open, err := e.recentPulls(ctx)
	if err != nil {
		e.fail(ctx, sha, err)
		return true
	}
	return e.settle(ctx, sha, open, maxAttempts)
}

// openPulls is the open pull requests as far as they were listed.
type openPulls struct {
	pulls []github.Pull
	// partial is set if the repository has more.
	partial bool
}

func (e *Evaluator) recentPulls(ctx context.Context) (*openPulls, error) {
	pulls, more, err := e.github.RecentPulls(ctx)
	return &openPulls{pulls, more}, err
}

// ensure returns a pull request, reading it and adding it if it was not listed.
func (o *openPulls) ensure(ctx context.Context, client *github.Client, number int) (github.Pull, error) {
	if i := slices.IndexFunc(o.pulls, func(p github.Pull) bool { return p.Number == number }); i >= 0 {
		return o.pulls[i], nil
	}
	pull, err := client.Pull(ctx, number)
	if err == nil && pull.Open {
		o.pulls = append(o.pulls, pull)
	}
	return pull, err
}

// trunk is the default branch at one moment, with what it rules.
type trunk struct {
	tip      gitrepo.Hash
	parse    func([]byte) (policy.Policy, error)
	policy   policy.Policy
	accounts *provenance.Classifier
	// broken is what is wrong with the policy file; policy is then as if there were none.
	broken *policy.Error
	// queues maps the commit of each merge-queue group to its base branch.
	queues map[string]string
}

func (t *trunk) context() string {
	if t.policy.Mode == policy.ModeReport {
		return ReportContext
	}
	return Context
}

func (e *Evaluator) readTrunk(ctx context.Context) (*trunk, error) {
	refs, err := e.repo.Refs(ctx, "HEAD", queuePrefix)
	if err == nil && refs["HEAD"].IsZero() {
		err = errors.New("the server names none")
	}
	if err != nil {
		return nil, fmt.Errorf("finding the default branch (the token needs contents: read): %w", err)
	}
	t := &trunk{tip: refs["HEAD"], queues: map[string]string{}}
	for ref, id := range refs {
		if name, ok := strings.CutPrefix(ref, queuePrefix); ok && strings.Contains(name, "/") {
			t.queues[id.String()] = name[:strings.LastIndex(name, "/")]
		}
	}
	if t.parse, err = e.policyParser(ctx); err != nil {
		return nil, err
	}
	if err := t.readPolicy(ctx, e.repo); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *trunk) readPolicy(ctx context.Context, repo *gitrepo.Repo) (err error) {
	if t.policy, err = scan.ReadPolicyWith(ctx, repo, t.tip, t.parse); errors.As(err, &t.broken) {
		t.policy, _ = t.parse(nil) // No file is never a fault.
		t.policy.Mode = policy.ModeEnforce
	} else if err != nil {
		return fmt.Errorf("reading the policy: %w", err)
	}
	t.accounts = t.policy.Classifier()
	return nil
}

// undecidable is a reason that there is no verdict, short enough for a status.
type undecidable string

func (u undecidable) Error() string { return string(u) }

// fail puts an error on a commit, so that no earlier success outlives the fault.
func (e *Evaluator) fail(ctx context.Context, sha string, cause error) {
	status := github.Status{Context: Context, State: github.Error, TargetURL: e.github.WebURL() + "/commit/" + sha}
	if reason := undecidable(""); errors.As(cause, &reason) {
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
	if t, err := e.readTrunk(ctx); err == nil {
		result.Status.Context = t.context()
	} else if len(inContext(statuses, Context)) == 0 && len(inContext(statuses, ReportContext)) > 0 {
		result.Status.Context = ReportContext
	}
	_, err := e.post(ctx, sha, result.Status, inContext(statuses, result.Status.Context))
	result.Stands, result.Err = err == nil, errors.Join(cause, err)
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
