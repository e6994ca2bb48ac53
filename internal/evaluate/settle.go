package evaluate

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/report"
)

const (
	retractTimeout = 20 * time.Second
	// maxStatuses leaves room under GitHub's 1,000 for each commit and context.
	// At the cap, a success could never be taken back.
	maxStatuses = 950
)

// pass is one look at everything that decides one commit's status. A status
// belongs to a commit, not to a pull request, so all that share it are judged.
type pass struct {
	*Evaluator
	commit string
	open   *evidence.OpenPulls
	// inquiry is nil until the default branch has been read.
	inquiry *evidence.Inquiry
	// earlier are the commit's statuses in the gate's context, newest first.
	earlier []github.Status
	cases   []*evidence.Case
	// posted is set if the verdict was news.
	posted bool
}

// settle brings the status on a commit up to date, and reports whether the
// commit needs one.
func (e *Evaluator) settle(ctx context.Context, sha string, open *evidence.OpenPulls, attempts int) bool {
	p := &pass{Evaluator: e, commit: sha, open: open}
	var moved *evidence.Case
	unlock, err := e.lock(ctx, sha)
	if err == nil {
		moved, err = p.run(ctx)
	}
	if err == nil && moved != nil && attempts <= 1 {
		err = evidence.Undecidable("The pull request kept changing. Comment /taintgate to try again")
	}
	if err != nil {
		e.fail(ctx, sha, err)
	}
	unlock()
	switch {
	case err != nil:
	case moved != nil:
		e.log.Info("changed during the evaluation; looking again", "pull", moved.PR.Number)
		e.follow(ctx, moved.PR.Number, moved.PR.Head, attempts-1)
		if len(p.cases) > 1 || moved.PR.Head != sha {
			if open, err = e.source.RecentPulls(ctx); err != nil {
				e.fail(ctx, sha, err)
			} else {
				e.settle(ctx, sha, open, attempts-1)
			}
		}
	case len(p.cases) == 0:
		return false
	}
	p.settleGroups(ctx)
	p.settleLeftBehind(ctx)
	return true
}

// settleGroups carries a queued pull request's verdict to the groups of its
// queue: their commits, not its head, are what merges.
func (p *pass) settleGroups(ctx context.Context) {
	if p.inquiry == nil || p.inquiry.Queues[p.commit].Branch != "" {
		return
	}
	for commit := range p.inquiry.Queues {
		// Its own base does not tell which queue: in a stack, that is its parent's branch.
		if slices.ContainsFunc(p.cases, (*evidence.Case).Queued) {
			p.settle(ctx, commit, p.open, maxAttempts)
		}
	}
}

// settleLeftBehind settles the commit that was the head before the last push, if
// another pull request still has it as its head. GitHub sends no event for that.
func (p *pass) settleLeftBehind(ctx context.Context) {
	for _, c := range p.cases {
		if !p.posted || len(c.Timeline.Pushes) == 0 {
			continue
		}
		last := c.Timeline.Pushes[len(c.Timeline.Pushes)-1]
		shared := slices.ContainsFunc(p.open.Pulls, func(other github.Pull) bool { return other.Head == last.Before })
		settled := slices.ContainsFunc(p.results, func(r Result) bool { return r.Commit == last.Before })
		if shared && !settled && last.At.After(c.PR.CreatedAt) {
			p.settle(ctx, last.Before, p.open, maxAttempts)
		}
	}
}

// run returns the pull request whose facts moved under it, if one did.
//
// Statuses have no compare-and-swap, and even a brief success can merge. So the
// facts are read again just before a success is posted, and after any post.
func (p *pass) run(ctx context.Context) (moved *evidence.Case, err error) {
	// A crash would leave an earlier success standing.
	defer func() {
		if fault := recover(); fault != nil {
			moved, err = nil, fmt.Errorf("%w: %v\n%s", errOwnFault, fault, debug.Stack())
		}
	}()
	if err := p.judgeAll(ctx); err != nil || len(p.cases) == 0 {
		return nil, err
	}
	status := p.status()
	if status.State == github.Success {
		if moved, err = p.recheck(ctx, false); moved != nil || err != nil {
			return moved, err
		}
	}
	posted, err := p.post(ctx, p.commit, status, p.earlier)
	cut := errors.Is(err, github.ErrLinkCut)
	if err != nil && !cut {
		return nil, err
	}
	if posted {
		moved, err = p.recheck(ctx, true)
		// The next look finds the status without its memory, and holds the pull request.
		if cut && moved == nil && !slices.ContainsFunc(p.cases, func(c *evidence.Case) bool { return c.Forgotten }) {
			moved = p.cases[0]
		}
		if moved != nil && status.State == github.Success {
			status.State, status.Description = github.Failure, "The pull request changed while it was being checked"
			p.keep(Result{Commit: p.commit, Status: status, OnCommit: true})
			if err = p.github.PostStatus(ctx, p.commit, status); errors.Is(err, github.ErrLinkCut) {
				err = nil
			}
		}
		if moved != nil || err != nil {
			return moved, err
		}
	}

	p.posted = posted
	result := Result{Commit: p.commit, Status: status, OnCommit: true, posted: posted}
	for _, c := range p.cases {
		if c.Lagging && p.host != nil {
			result.Err = errLagging
		}
		pull := report.Pull{Case: c}
		if c.PR.Head == p.commit {
			p.comment(ctx, &pull)
		}
		result.Pulls = append(result.Pulls, pull)
	}
	p.log.Info(status.Description, "commit", gate.Short(p.commit), "pull", p.cases[0].Number, "state", status.State)
	p.conclude(ctx, result)
	return nil, nil
}

// judgeAll fills in the cases, the deciding one first.
func (p *pass) judgeAll(ctx context.Context) error {
	trunk, err := p.source.ReadTrunk(ctx)
	if err != nil {
		return err
	}
	p.inquiry = p.source.Inquire(trunk, p.open)
	if p.earlier, err = p.inquiry.Statuses(ctx, p.commit); err != nil {
		return err
	}
	pulls, err := p.inquiry.PullsAtStake(ctx, p.commit)
	if err != nil {
		return err
	}
	for _, pull := range pulls {
		c, err := p.inquiry.Judge(ctx, pull)
		// A taint is worth remembering even if a later request failed.
		if err := errors.Join(err, p.remember(ctx, c)); err != nil {
			return err
		}
		p.disarm(ctx, c)
		p.cases = append(p.cases, c)
	}
	evidence.Rank(p.cases)
	return nil
}

// disarm turns off an auto-merge that the gate forbids, and then decides again.
func (p *pass) disarm(ctx context.Context, c *evidence.Case) {
	if c.Facts.Policy.Mode != policy.ModeEnforce || !c.Verdict.Disarm {
		return
	}
	if err := p.github.DisarmAutoMerge(ctx, c.PR); err != nil {
		p.log.Warn("auto-merge stays armed (the token needs contents: write to turn it off)", "pull", c.Number, "error", err)
		return
	}
	p.log.Info("turned off auto-merge", "pull", c.Number)
	c.PR.AutoMerge, c.Facts.AutoMerge = false, nil
	c.Verdict = gate.Decide(c.Facts)
}

// status words the worst verdict, and packs what the next pass must remember.
func (p *pass) status() github.Status {
	deciding := p.cases[0]
	status := github.Status{Context: p.inquiry.Context(), State: github.Failure, TargetURL: fmt.Sprintf("%s/pull/%d", p.github.WebURL(), deciding.Number)}
	heads := slices.DeleteFunc(slices.Clone(p.cases), func(c *evidence.Case) bool { return c.PR.Head != p.commit })
	status.TargetURL += p.inquiry.Memos(heads)
	if len(p.earlier) >= maxStatuses {
		status.Description = "This commit has nearly all the statuses that GitHub allows. Push a new commit"
		return status
	}
	if deciding.Verdict.Open() {
		status.State = github.Success
	}
	description := report.Pull{Case: deciding}.Description()
	if len(p.cases) > 1 || deciding.PR.Head != p.commit {
		description = fmt.Sprintf("#%d: %s", deciding.Number, description)
	}
	status.Description = report.StatusText(description)
	return status
}

// post sets a status unless it already stands, as our own, first in earlier.
func (e *Evaluator) post(ctx context.Context, sha string, status github.Status, earlier []github.Status) (posted bool, err error) {
	if len(earlier) > 0 {
		if last := earlier[0]; last.State == status.State && last.Description == status.Description && evidence.SameLink(last.TargetURL, status.TargetURL) {
			if own, err := e.github.IsSelf(ctx, last.By); own && err == nil {
				return false, nil
			}
		}
	}
	return true, e.github.PostStatus(ctx, sha, status)
}

// recheck returns the first case whose facts are no longer those judged.
func (p *pass) recheck(ctx context.Context, final bool) (*evidence.Case, error) {
	for _, c := range p.cases {
		if changed, err := p.inquiry.Changed(ctx, c, final); err != nil {
			return nil, err
		} else if changed {
			return c, nil
		}
	}
	return nil, nil
}
