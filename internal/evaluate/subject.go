package evaluate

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
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/scan"
)

// subject is one pull request, and all that a pass has learnt of it.
type subject struct {
	report.Pull
	pull       github.Pull
	head, base gitrepo.Hash
	history    github.History
	timeline   gate.Timeline
	witness    gate.Witness
	// agentCommits includes those that force-pushes removed.
	agentCommits []scan.Commit
	// earlierOpeners opened the tainted pull requests whose work this one holds.
	earlierOpeners []gate.Account
	// squashed holds commits whose work reached the default branch as a copy.
	squashed map[gitrepo.Hash]bool
	// lagging is set while GitHub may yet record who pushed the head.
	lagging bool
	// landed is set if the default branch already holds every commit.
	landed bool
	// comments is nil until they are read.
	comments     []github.Comment
	reviewStates []string
	// pins holds the commits that approvals are certain to have been given on.
	pins map[int64]string
}

func (s *subject) gap(format string, args ...any) {
	if gap := fmt.Sprintf(format, args...); !slices.Contains(s.Facts.Gaps, gap) {
		s.Facts.Gaps = append(s.Facts.Gaps, gap)
	}
}

func (p *pass) newSubject(ctx context.Context, pull github.Pull) (*subject, error) {
	head, err := gitrepo.ParseHash(pull.Head)
	if err != nil {
		return nil, fmt.Errorf("reading the head of pull request %d: %w", pull.Number, err)
	}
	s := &subject{pull: pull, head: head, base: p.tip, pins: map[int64]string{}, squashed: map[gitrepo.Hash]bool{}, Pull: report.Pull{
		Number: pull.Number, RepoURL: p.github.WebURL(), Facts: gate.Facts{Policy: p.policy, Head: pull.Head},
	}}
	if pull.BaseRef == pull.DefaultBranch {
		return s, nil
	}
	// The base commit that the API names is not kept up to date.
	ref := "refs/heads/" + pull.BaseRef
	refs, err := p.repo.Refs(ctx, ref)
	switch {
	case err != nil:
		return nil, fmt.Errorf("finding the base of pull request %d: %w", pull.Number, err)
	case !refs[ref].IsZero():
		s.base = refs[ref]
	case pull.Open:
		return nil, undecidable("The base branch is gone. Choose another")
	}
	return s, nil
}

// judge gathers the facts about one pull request and decides.
func (p *pass) judge(ctx context.Context, pull github.Pull) (*subject, error) {
	s, err := p.newSubject(ctx, pull)
	if err != nil {
		return nil, err
	}
	if err := p.gather(ctx, s); err != nil {
		return nil, err
	}
	if s.Facts.AutoMerge = s.history.AutoMerge; s.Facts.AutoMerge == nil && pull.AutoMerge {
		s.Facts.AutoMerge = &gate.AutoMerge{}
	}
	s.Verdict = gate.Decide(s.Facts)

	if p.policy.Mode == policy.ModeEnforce && s.Facts.AutoMergeForbidden(s.Verdict) {
		if err := p.github.DisarmAutoMerge(ctx, pull); err != nil {
			p.log.Warn("auto-merge stays armed (the token needs contents: write to turn it off)", "pull", s.Number, "error", err)
			return s, nil
		}
		p.log.Info("turned off auto-merge", "pull", s.Number)
		s.pull.AutoMerge, s.Facts.AutoMerge = false, nil
		s.Verdict = gate.Decide(s.Facts)
	}
	return s, nil
}

func (p *pass) gather(ctx context.Context, s *subject) error {
	// Memory comes after the searches: only they can tell who asked for the work.
	for _, step := range []func(context.Context, *subject) error{
		p.scanChange, p.admitMend, p.findOwnTaint, p.findMerged, p.findReturned, p.recallTaint, p.remember, p.gatherReviews,
	} {
		if err := step(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// unscannable reports whether an error lies in the change itself, so that
// trying again cannot help and only a person can.
func unscannable(err error) bool {
	return slices.ContainsFunc([]error{scan.ErrNoMergeBase, scan.ErrSeveralMergeBases, gitrepo.ErrLimit, gitrepo.ErrMalformed},
		func(kind error) bool { return errors.Is(err, kind) })
}

func (p *pass) scanChange(ctx context.Context, s *subject) (err error) {
	s.Scan, err = scan.Run(ctx, p.repo, scan.Request{Base: s.base, Head: s.head, Policy: p.policy})
	s.Facts.Worst = s.Scan.Worst()
	switch {
	case err == nil:
		return nil
	case !unscannable(err):
		return fmt.Errorf("scanning pull request %d: %w", s.Number, err)
	case errors.Is(err, scan.ErrNoMergeBase):
		s.gap("it has no merge base, so it could not be scanned")
	case errors.Is(err, scan.ErrSeveralMergeBases):
		s.gap("it has several merge bases, so it could not be scanned")
	case errors.Is(err, gitrepo.ErrLimit):
		s.gap("the scan hit a size limit")
	default:
		s.gap("it holds a malformed git object, so it could not be scanned")
	}
	s.Unscanned = true
	p.log.Warn("the scan did not finish", "pull", s.Number, "error", err)
	// The failed scan may have used up the byte cap.
	p.forgetObjects()
	return nil
}

// admitMend stops at a broken policy, unless this pull request mends it. That
// one must be able to merge, and nothing says any more who may skip review.
func (p *pass) admitMend(ctx context.Context, s *subject) error {
	if p.broken == nil {
		return nil
	}
	if s.base == p.tip && slices.ContainsFunc(s.Scan.Changes, func(c detectors.Change) bool { return c.Path == policy.Path }) {
		_, err := scan.ReadPolicy(ctx, p.repo, s.head)
		if err == nil {
			s.gap("it replaces a policy file that is invalid")
		}
		if invalid := new(policy.Error); !errors.As(err, &invalid) {
			return err
		}
	}
	return undecidable(p.broken.Error())
}

func (p *pass) readComments(ctx context.Context, s *subject) (err error) {
	if s.comments == nil {
		s.comments, err = p.github.Comments(ctx, s.Number)
	}
	return err
}
