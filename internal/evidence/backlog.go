package evidence

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/github"
)

// Lister is what a backlog asks of the server, beyond [GitHub].
type Lister interface {
	OpenPulls(context.Context) ([]github.Pull, error)
	Glances(ctx context.Context, pulls []github.Pull, statusContext string) ([]github.Glance, error)
}

// Backlog is what waits in one repository.
type Backlog struct {
	Repository string
	// At is the time by the server's clock.
	At time.Time
	// Open counts every open pull request.
	Open int
	// Held are those that the gate would hold now, the longest held first.
	Held []Waiting
	// Stale would pass, but GitHub shows no success on them.
	Stale    []Waiting
	Unjudged []Unjudged
}

// Waiting is the verdict on a pull request that waits.
type Waiting struct {
	Preview
	// Since is when the status on the head last began to fail. It is zero if
	// GitHub shows a success there, or no status.
	Since time.Time
}

// Unjudged is a pull request that got no verdict.
type Unjudged struct {
	Number int
	Title  string
	Err    error
}

// Backlog judges each open pull request as [Source.Preview] does, unless a glance
// shows a success that is current. It carries on past one that gets no verdict.
// After a rate limit or an interrupt, the rest are unjudged for that reason.
func (s *Source) Backlog(ctx context.Context, server Lister, progress func(done, all int)) (Backlog, error) {
	pulls, err := server.OpenPulls(ctx)
	backlog := Backlog{Repository: s.github.FullName(), At: s.github.Now(), Open: len(pulls)}
	if err != nil || len(pulls) == 0 {
		return backlog, err
	}
	trunk, err := s.ReadTrunk(ctx)
	if err != nil {
		return backlog, err
	}
	doubtful, err := s.Inquire(trunk, nil).notSeenToPass(ctx, server, pulls)
	if err != nil {
		return backlog, err
	}
	var stopped error
	for i, pull := range doubtful {
		waiting, err := Waiting{}, cmp.Or(stopped, ctx.Err())
		if err == nil {
			progress(i, len(doubtful))
			s.ForgetObjects()
			waiting, err = s.Inquire(trunk, &OpenPulls{Pulls: slices.Clone(pulls)}).waiting(ctx, pull)
		}
		if limit := new(github.RateLimitError); errors.As(err, &limit) {
			err, stopped = limit, limit
		}
		switch {
		case err != nil:
			backlog.Unjudged = append(backlog.Unjudged, Unjudged{pull.Number, pull.Title, err})
		case !waiting.Passes():
			backlog.Held = append(backlog.Held, waiting)
		case waiting.Posted == nil || waiting.Posted.State != github.Success:
			backlog.Stale = append(backlog.Stale, waiting)
		}
	}
	slices.SortStableFunc(backlog.Held, func(a, b Waiting) int {
		return cmp.Or(a.Since, a.PR.CreatedAt).Compare(cmp.Or(b.Since, b.PR.CreatedAt))
	})
	return backlog, nil
}

// notSeenToPass leaves out the pull requests whose status is the gate's own
// success on the facts as they are now. It costs one request for a hundred.
func (q *Inquiry) notSeenToPass(ctx context.Context, server Lister, pulls []github.Pull) ([]github.Pull, error) {
	glances, err := server.Glances(ctx, pulls, q.Context())
	if err != nil {
		return nil, err
	}
	sharing := map[string]int{}
	for _, pull := range pulls {
		sharing[pull.Head]++
	}
	var doubtful []github.Pull
	for i, pull := range pulls {
		passes := false
		// As in [Source.findGate], only a bot's memos count.
		if status := glances[i].Status; status.State == github.Success && status.By.Bot {
			q.gateLogin = status.By.Login
			if passes, _, err = q.Current(ctx, pull, glances[i], sharing[pull.Head]); err != nil {
				return nil, err
			}
		}
		if !passes {
			doubtful = append(doubtful, pull)
		}
	}
	return doubtful, nil
}

func (q *Inquiry) waiting(ctx context.Context, pull github.Pull) (Waiting, error) {
	statuses, err := q.findGate(ctx, pull)
	if err != nil {
		return Waiting{}, err
	}
	statuses = github.InContext(statuses, q.Context())
	q.statuses[pull.Head] = statuses
	var waiting Waiting
	if len(statuses) > 0 {
		waiting.Posted = &statuses[0]
	}
	for _, status := range statuses {
		if status.State == github.Success {
			break
		}
		waiting.Since = status.At
	}
	waiting.Case, err = q.previewOpen(ctx, pull)
	return waiting, err
}
