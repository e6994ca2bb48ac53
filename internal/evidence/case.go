package evidence

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
)

// Case is one pull request, with all that is known of it and the verdict on it.
type Case struct {
	Number int
	PR     github.Pull
	// RepoURL is the repository's page, which links start from.
	RepoURL string
	Scan    scan.Result
	// Unscanned is set if the scan did not finish, so that Scan is partial.
	Unscanned bool
	Facts     gate.Facts
	Verdict   gate.Verdict
	// BlockedBy is another pull request that keeps the shared commit failed.
	BlockedBy int
	// Caveats are sentences on what could not be checked. They hold nothing.
	Caveats  []string
	Timeline gate.Timeline
	// Lagging is set while GitHub may yet record who pushed the head.
	Lagging bool

	head, base gitrepo.Hash
	history    github.History
	witness    gate.Witness
	// agentCommits includes those that force-pushes removed.
	agentCommits []scan.Commit
	// earlierOpeners opened the tainted pull requests whose work this one holds.
	earlierOpeners []gate.Account
	// squashed holds commits whose work reached the default branch as a copy.
	squashed map[gitrepo.Hash]bool
	// landed is set if the default branch already holds every commit.
	landed bool
	// comments is nil until they are read.
	comments     []github.Comment
	reviewStates []string
	// pins holds the commits that approvals are certain to have been given on.
	pins map[int64]string
}

// Passes reports whether the status would be a success.
func (c *Case) Passes() bool { return c.Verdict.Open() && c.BlockedBy == 0 }

// Queued reports whether the pull request is in a merge queue.
func (c *Case) Queued() bool { return c.history.Queued }

func (c *Case) gap(format string, args ...any) {
	if gap := fmt.Sprintf(format, args...); !slices.Contains(c.Facts.Gaps, gap) {
		c.Facts.Gaps = append(c.Facts.Gaps, gap)
	}
}

func (q *Inquiry) newCase(ctx context.Context, pull github.Pull) (*Case, error) {
	head, err := gitrepo.ParseHash(pull.Head)
	if err != nil {
		return nil, fmt.Errorf("reading the head of pull request %d: %w", pull.Number, err)
	}
	c := &Case{
		Number: pull.Number, PR: pull, RepoURL: q.github.WebURL(), Facts: gate.Facts{Policy: q.Policy, Head: pull.Head},
		head: head, base: q.tip, pins: map[int64]string{}, squashed: map[gitrepo.Hash]bool{},
	}
	if pull.BaseRef == pull.DefaultBranch {
		return c, nil
	}
	// The base commit that the API names is not kept up to date.
	ref := "refs/heads/" + pull.BaseRef
	refs, err := q.repo.Refs(ctx, ref)
	switch {
	case err != nil:
		return nil, fmt.Errorf("finding the base of pull request %d: %w", pull.Number, err)
	case !refs[ref].IsZero():
		c.base = refs[ref]
	case pull.Open:
		return nil, Undecidable("The base branch is gone. Choose another")
	}
	return c, nil
}

// Judge gathers the facts about a pull request that is not merged, and asks the
// gate. With an error, the case holds what was learnt until then, or is nil.
func (q *Inquiry) Judge(ctx context.Context, pull github.Pull) (*Case, error) {
	c, err := q.newCase(ctx, pull)
	if err != nil {
		return nil, err
	}
	return c, q.judge(ctx, c)
}

func (q *Inquiry) judge(ctx context.Context, c *Case) error {
	// The searches come before recallTaint, because only they name requesters.
	for _, step := range []func(context.Context, *Case) error{
		q.scanChange, q.admitMend, q.findOwnTaint, q.findMerged, q.findReturned, q.recallTaint, q.gatherReviews,
	} {
		if err := step(ctx, c); err != nil {
			return err
		}
	}
	if !c.PR.Merged() {
		c.Facts.AutoMerge = c.history.AutoMerge
		if c.Facts.AutoMerge == nil && c.PR.AutoMerge {
			c.Facts.AutoMerge = &gate.AutoMerge{}
		}
	}
	c.Verdict = gate.Decide(c.Facts)
	return nil
}

// Rank sorts the cases that share a commit, the deciding one first, and notes
// in the others if that one holds them.
func Rank(cases []*Case) {
	slices.SortStableFunc(cases, func(a, b *Case) int { return gate.WorstFirst(a.Verdict, b.Verdict) })
	for _, c := range cases {
		if deciding := cases[0]; c.Verdict.Open() && !deciding.Verdict.Open() {
			c.BlockedBy = deciding.Number
		}
	}
}

// unscannable reports whether an error lies in the change itself, so that
// trying again cannot help and only a person can.
func unscannable(err error) bool {
	return slices.ContainsFunc([]error{scan.ErrNoMergeBase, scan.ErrSeveralMergeBases, gitrepo.ErrLimit, gitrepo.ErrMalformed},
		func(kind error) bool { return errors.Is(err, kind) })
}

func (q *Inquiry) scanChange(ctx context.Context, c *Case) (err error) {
	c.Scan, err = scan.Run(ctx, q.repo, scan.Request{Base: c.base, Head: c.head, Policy: q.Policy})
	c.Facts.Worst = c.Scan.Worst()
	switch {
	case err == nil:
		return nil
	case !unscannable(err):
		return fmt.Errorf("scanning pull request %d: %w", c.Number, err)
	case errors.Is(err, scan.ErrNoMergeBase):
		c.gap("it has no merge base, so it could not be scanned")
	case errors.Is(err, scan.ErrSeveralMergeBases):
		c.gap("it has several merge bases, so it could not be scanned")
	case errors.Is(err, gitrepo.ErrLimit):
		c.gap("the scan hit a size limit")
	default:
		c.gap("it holds a malformed git object, so it could not be scanned")
	}
	c.Unscanned = true
	q.log.Warn("the scan did not finish", "pull", c.Number, "error", err)
	// The failed scan may have used up the byte cap.
	q.ForgetObjects()
	return nil
}

// admitMend gives no verdict while the policy is invalid, except on the pull
// request that mends it. That one gets a gap, so a person must approve it.
func (q *Inquiry) admitMend(ctx context.Context, c *Case) error {
	if q.broken == nil {
		return nil
	}
	if c.base == q.tip && slices.ContainsFunc(c.Scan.Changes, func(c detectors.Change) bool { return c.Path == policy.Path }) {
		_, err := scan.ReadPolicy(ctx, q.repo, c.head)
		if err == nil {
			c.gap("it replaces a policy file that is invalid")
		}
		if invalid := new(policy.Error); !errors.As(err, &invalid) {
			return err
		}
	}
	return Undecidable(q.broken.Error())
}

// Comments returns the pull request's conversation, which is read once.
func (q *Inquiry) Comments(ctx context.Context, c *Case) (_ []github.Comment, err error) {
	if c.comments == nil {
		c.comments, err = q.github.Comments(ctx, c.Number)
	}
	return c.comments, err
}
