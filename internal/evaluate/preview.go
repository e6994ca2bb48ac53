package evaluate

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/report"
)

// Onlooker judges pull requests as the gate does, with anyone's token, and
// changes nothing.
type Onlooker struct{ e *Evaluator }

// NewOnlooker takes from the client, for good, its ability to write.
func NewOnlooker(client *github.Client) Onlooker {
	client.ReadOnly()
	return Onlooker{New(client, slog.New(slog.DiscardHandler))}
}

// Pull gives the verdict that the gate would post now. A merged pull request is
// judged against its base as that was just before the merge.
func (o Onlooker) Pull(ctx context.Context, pull github.Pull) (report.Standing, error) {
	p := &pass{Evaluator: o.e, commit: pull.Head, statuses: map[string][]github.Status{}}
	statuses, err := o.standIn(ctx, pull)
	if err != nil {
		return report.Standing{}, err
	}
	if p.open, err = o.e.recentPulls(ctx); err != nil {
		return report.Standing{}, err
	}
	s, err := p.preview(ctx, pull)
	if err != nil {
		return report.Standing{}, err
	}
	standing := standingOf(pull, s)
	if posted := inContext(statuses, p.context()); len(posted) > 0 {
		standing.Posted = &report.Posted{State: string(posted[0].State), Description: posted[0].Description, By: posted[0].By.Name()}
	}
	return standing, nil
}

func standingOf(pull github.Pull, s *subject) report.Standing {
	standing := report.Standing{Pull: s.Pull, Title: pull.Title, Phase: report.PhaseClosed}
	if pull.Open {
		standing.Phase = report.PhaseOpen
	} else if pull.Merged() {
		standing.Phase = report.PhaseMerged
	}
	return standing
}

func (p *pass) preview(ctx context.Context, pull github.Pull) (_ *subject, err error) {
	if !pull.Open {
		if p.trunk, err = p.readTrunk(ctx); err != nil {
			return nil, err
		}
		if pull.Merged() {
			return p.previewMerged(ctx, pull)
		}
		return p.judge(ctx, pull)
	}
	if _, err := p.open.ensure(ctx, p.github, pull.Number); err != nil {
		return nil, err
	}
	if err := p.judgeAll(ctx); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(p.subjects, func(s *subject) bool { return s.Number == pull.Number })
	if i < 0 {
		return nil, errors.New("the pull request changed while it was being read; try again")
	}
	if deciding := p.subjects[0]; p.subjects[i].Verdict.Open() && !deciding.Verdict.Open() {
		p.subjects[i].BlockedBy = deciding.Number
	}
	return p.subjects[i], nil
}

// previewMerged keeps the pass's policy, and turns the branch back to before
// the merge, so that the commits do not pass for having landed already.
func (p *pass) previewMerged(ctx context.Context, pull github.Pull) (*subject, error) {
	if p.broken != nil {
		return nil, p.broken
	}
	landed, err := p.findLanding(ctx, pull)
	if err != nil {
		return nil, err
	}
	then := *p.trunk
	then.tip, p.trunk = landed.before, &then
	s, err := p.newSubject(ctx, pull)
	if err != nil {
		return nil, err
	}
	s.base = landed.before
	err = p.gather(ctx, s)
	s.Verdict = gate.Decide(s.Facts)
	return s, err
}

// standIn finds the account that the gate posts as, whose statuses hold what it
// remembers, and returns the statuses of the head.
func (o Onlooker) standIn(ctx context.Context, pull github.Pull) ([]github.Status, error) {
	client := o.e.github
	statuses, err := client.Statuses(ctx, pull.Head)
	if err != nil {
		return nil, err
	}
	// A person's token can post a status with notes too, but only the gate's count.
	if i := slices.IndexFunc(statuses, func(s github.Status) bool { return s.By.Bot && decodeNotes(s.TargetURL) != nil }); i >= 0 {
		client.StandIn(statuses[i].By.Login)
		return statuses, nil
	}
	client.StandIn("")
	if !pull.Open {
		return statuses, nil
	}
	// The head may be newer than the gate's last look.
	comments, err := client.Comments(ctx, pull.Number)
	if i := slices.IndexFunc(comments, func(c github.Comment) bool { return c.By.Bot && strings.HasPrefix(c.Body, report.CommentMarker) }); i >= 0 {
		client.StandIn(comments[i].By.Login)
	}
	return statuses, err
}

// Merges judges the n latest merges into the default branch under its present
// policy, or under trial if that is set. It tells progress how many are done.
// Once the quota or the context ends, the rest carry that error.
func (o Onlooker) Merges(ctx context.Context, n int, trial *policy.Policy, progress func(done, all int)) ([]report.Merge, error) {
	pulls, err := o.e.github.LatestMerges(ctx, n)
	if err != nil {
		return nil, err
	}
	now, err := o.e.readTrunk(ctx)
	switch {
	case err != nil:
		return nil, err
	case trial != nil:
		now.policy, now.accounts, now.broken = *trial, trial.Classifier(), nil
	case now.broken != nil:
		return nil, now.broken
	}
	var closed closedList
	var fatal error
	merges := make([]report.Merge, len(pulls))
	for i, pull := range pulls {
		progress(i, len(pulls))
		merges[i] = report.Merge{Commit: pull.MergeCommit, Title: pull.Title, Pull: report.Pull{Number: pull.Number}, Err: fatal}
		if fatal != nil {
			continue
		}
		o.e.forgetObjects()
		p := &pass{Evaluator: o.e, trunk: now, commit: pull.Head, open: &openPulls{}, statuses: map[string][]github.Status{}, closed: closed}
		var s *subject
		if _, err = o.standIn(ctx, pull); err == nil {
			s, err = p.previewMerged(ctx, pull)
		}
		if closed, merges[i].Err = p.closed, err; err == nil {
			merges[i].Pull = s.Pull
		} else if errors.Is(err, github.ErrRateLimited) || ctx.Err() != nil {
			fatal = err
		}
	}
	return merges, nil
}
