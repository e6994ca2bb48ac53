package evaluate

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/provenance"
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
	*trunk
	commit string
	open   *openPulls
	// statuses caches each commit's statuses in our context, newest first.
	statuses map[string][]github.Status
	subjects []*subject
	closed   closedList
	// posted is set if the verdict was news.
	posted bool
}

// settle brings the status on a commit up to date, and reports whether the
// commit needs one.
func (e *Evaluator) settle(ctx context.Context, sha string, open *openPulls, attempts int) bool {
	p := &pass{Evaluator: e, commit: sha, open: open, statuses: map[string][]github.Status{}}
	var moved *subject
	unlock, err := e.lock(ctx, sha)
	if err == nil {
		moved, err = p.run(ctx)
	}
	if err == nil && moved != nil && attempts <= 1 {
		err = undecidable("The pull request kept changing. Comment /taintgate to try again")
	}
	if err != nil {
		e.fail(ctx, sha, err)
	}
	unlock()
	switch {
	case err != nil:
	case moved != nil:
		e.log.Info("changed during the evaluation; looking again", "pull", moved.pull.Number)
		e.follow(ctx, moved.pull.Number, moved.pull.Head, attempts-1)
		if len(p.subjects) > 1 || moved.pull.Head != sha {
			if open, err = e.recentPulls(ctx); err != nil {
				e.fail(ctx, sha, err)
			} else {
				e.settle(ctx, sha, open, attempts-1)
			}
		}
	case len(p.subjects) == 0:
		return false
	}
	p.settleGroups(ctx)
	p.settleLeftBehind(ctx)
	return true
}

// settleLeftBehind frees the head that a pull request has just left, if another
// shared it. No event is about that one.
func (p *pass) settleLeftBehind(ctx context.Context) {
	for _, s := range p.subjects {
		if !p.posted || len(s.timeline.Pushes) == 0 {
			continue
		}
		last := s.timeline.Pushes[len(s.timeline.Pushes)-1]
		shared := slices.ContainsFunc(p.open.pulls, func(other github.Pull) bool { return other.Head == last.Before })
		settled := slices.ContainsFunc(p.results, func(r Result) bool { return r.Commit == last.Before })
		if shared && !settled && last.At.After(s.pull.CreatedAt) {
			p.settle(ctx, last.Before, p.open, maxAttempts)
		}
	}
}

// run returns the pull request whose facts moved under it, if one did.
//
// Statuses have no compare-and-swap, and even a brief success can merge. So the
// facts are read again just before a success is posted, and after any post.
func (p *pass) run(ctx context.Context) (moved *subject, err error) {
	// A crash would leave an earlier success standing.
	defer func() {
		if fault := recover(); fault != nil {
			moved, err = nil, fmt.Errorf("%w: %v\n%s", undecidable("taintgate met a fault of its own. Its log says where"), fault, debug.Stack())
		}
	}()
	if err := p.judgeAll(ctx); err != nil || len(p.subjects) == 0 {
		return nil, err
	}
	status := p.status()
	if status.State == github.Success {
		if moved, err = p.recheck(ctx, false); moved != nil || err != nil {
			return moved, err
		}
	}
	posted, err := p.post(ctx, p.commit, status, p.statuses[p.commit])
	if err != nil {
		return nil, err
	}
	if posted {
		if moved, err = p.recheck(ctx, true); moved != nil && status.State == github.Success {
			status.State, status.Description = github.Failure, "The pull request changed while it was being checked"
			p.keep(Result{Commit: p.commit, Status: status, Stands: true})
			err = p.github.PostStatus(ctx, p.commit, status)
		}
		if moved != nil || err != nil {
			return moved, err
		}
	}

	p.posted = posted
	result := Result{Commit: p.commit, Status: status, Stands: true, posted: posted}
	for _, s := range p.subjects {
		if s.lagging && p.host != nil {
			result.Err = errLagging
		}
		if deciding := p.subjects[0]; s.Verdict.Open() && !deciding.Verdict.Open() {
			s.BlockedBy = deciding.Number
		}
		if s.pull.Head == p.commit {
			p.comment(ctx, s)
		}
		result.Pulls = append(result.Pulls, s.Pull)
	}
	p.log.Info(status.Description, "commit", gate.Short(p.commit), "pull", p.subjects[0].Number, "state", status.State)
	p.conclude(ctx, result)
	return nil, nil
}

// judgeAll fills in the subjects, the worst first.
func (p *pass) judgeAll(ctx context.Context) (err error) {
	if p.trunk, err = p.readTrunk(ctx); err != nil {
		return err
	}
	pulls, err := p.pullsAtStake(ctx)
	if err != nil {
		return err
	}
	for _, pull := range pulls {
		s, err := p.judge(ctx, pull)
		if err != nil {
			return err
		}
		p.subjects = append(p.subjects, s)
	}
	slices.SortStableFunc(p.subjects, func(a, b *subject) int { return int(a.Verdict.Outcome - b.Verdict.Outcome) })
	return nil
}

// pullsAtStake returns the open pull requests that a success on the commit
// would let merge, by number.
func (p *pass) pullsAtStake(ctx context.Context) ([]github.Pull, error) {
	// The list may be partial or stale, so add whichever we judged here last.
	memories, err := p.recall(ctx, p.commit)
	if err != nil {
		return nil, err
	}
	var numbers []int
	if len(memories) > 0 {
		for _, note := range memories[len(memories)-1].Notes {
			numbers = append(numbers, note.Number)
		}
	}
	if p.open.partial {
		linked, err := p.github.PullsWithCommit(ctx, p.commit)
		if err != nil {
			return nil, err
		}
		for _, pull := range linked {
			if pull.Open && pull.Head == p.commit {
				numbers = append(numbers, pull.Number)
			}
		}
	}
	members, err := p.groupMembers(ctx)
	if err != nil {
		return nil, err
	}
	for _, member := range members {
		numbers = append(numbers, member.Number)
	}
	for _, number := range numbers {
		_, err := p.open.ensure(ctx, p.github, number)
		// GitHub removes spam, which must not stop the pull request that it copied.
		removed := github.NotFound(err) && !p.open.partial && len(members) == 0 &&
			slices.ContainsFunc(p.open.pulls, func(pull github.Pull) bool { return pull.Head == p.commit })
		if err != nil && !removed {
			return nil, err
		}
	}

	var pulls []github.Pull
	for _, pull := range p.open.pulls {
		queued := slices.IndexFunc(members, func(m github.QueueEntry) bool { return m.Number == pull.Number })
		if queued >= 0 && members[queued].Head != pull.Head {
			return nil, undecidable(fmt.Sprintf("#%d has changed since it was queued", pull.Number))
		}
		if queued >= 0 || pull.Head == p.commit {
			pulls = append(pulls, pull)
		}
	}
	slices.SortFunc(pulls, func(a, b github.Pull) int { return a.Number - b.Number })
	return pulls, nil
}

// status words the worst verdict, and packs what the next pass must remember.
func (p *pass) status() github.Status {
	deciding := p.subjects[0]
	status := github.Status{Context: p.context(), State: github.Failure, TargetURL: fmt.Sprintf("%s/pull/%d", p.github.WebURL(), deciding.Number)}
	if len(p.statuses[p.commit]) >= maxStatuses {
		status.Description = "This commit has nearly all the statuses that GitHub allows. Push a new commit"
		return status
	}
	if deciding.Verdict.Open() {
		status.State = github.Success
	}
	description := deciding.Description()
	if len(p.subjects) > 1 || deciding.pull.Head != p.commit {
		description = fmt.Sprintf("#%d: %s", deciding.Number, description)
	}
	status.Description = report.StatusText(description)
	var notes []note
	for _, s := range p.subjects {
		if s.pull.Head == p.commit {
			notes = append(notes, p.noteOn(s))
		}
	}
	status.TargetURL += encodeNotes(notes)
	return status
}

// post sets a status unless it already stands, as our own, first in earlier.
func (e *Evaluator) post(ctx context.Context, sha string, status github.Status, earlier []github.Status) (posted bool, err error) {
	if len(earlier) > 0 {
		if last := earlier[0]; last.State == status.State && last.Description == status.Description && last.TargetURL == status.TargetURL {
			if own, err := e.github.IsSelf(ctx, last.By); own && err == nil {
				return false, nil
			}
		}
	}
	return true, e.github.PostStatus(ctx, sha, status)
}

func inContext(statuses []github.Status, name string) []github.Status {
	return slices.DeleteFunc(slices.Clone(statuses), func(s github.Status) bool { return !strings.EqualFold(s.Context, name) })
}

// recheck returns the first subject whose facts are no longer those judged.
// Approval comments were read last of all, so only the final check repeats them,
// and the reviews of a success that rests on comments alone.
func (p *pass) recheck(ctx context.Context, final bool) (*subject, error) {
	for _, s := range p.subjects {
		now, err := p.github.Pull(ctx, s.Number)
		if err != nil {
			return nil, err
		}
		if now.Merged() && now.Head == s.pull.Head {
			continue
		}
		// Bots edit descriptions and arm auto-merge all the time, mostly to no effect.
		was := s.pull
		signed := now.Body != was.Body && p.accounts.Body(now.Body).Origin == provenance.OriginAgent
		rearmed := now.AutoMerge != was.AutoMerge && len(s.Facts.Taints) > 0
		if now.Head != was.Head || now.BaseRef != was.BaseRef || !now.Open || signed || rearmed {
			return s, nil
		}
		byReview := slices.ContainsFunc(s.Verdict.Approvals, func(r gate.Review) bool { return !r.Comment })
		if s.Verdict.Hold == gate.NotHeld || !final && !byReview {
			continue
		}
		reviews, err := p.github.Reviews(ctx, s.Number)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(reviewStates(reviews), s.reviewStates) {
			return s, nil
		}
		if final && slices.ContainsFunc(s.Verdict.Approvals, func(r gate.Review) bool { return r.Comment }) {
			if moved, err := p.commentsMoved(ctx, s); moved || err != nil {
				return s, err
			}
		}
	}
	return nil, nil
}

// comment keeps the pull request's one comment up to date. The status is the
// verdict, so a failure here is only reported.
func (p *pass) comment(ctx context.Context, s *subject) {
	if p.policy.Mode == policy.ModeReport {
		return
	}
	if err := p.putComment(ctx, s); err != nil {
		p.log.Warn("the comment is not up to date (the token needs pull-requests: write)", "pull", s.Number, "error", err)
	}
}

func (p *pass) putComment(ctx context.Context, s *subject) error {
	if err := p.readComments(ctx, s); err != nil {
		return err
	}
	body := report.Comment(s.Pull)
	if comment, found, err := p.ownComment(ctx, s.comments); err != nil {
		return err
	} else if found {
		// Earlier advice on this head stays until [Evaluator.Advise] renews it.
		if _, s.Advised = report.CutAdvice(comment.Body, s.pull.Head); comment.Body == body+s.Advised {
			return nil
		}
		return p.github.PutComment(ctx, s.Number, comment.ID, body+s.Advised)
	}
	if !s.WorthAComment() {
		return nil
	}
	return p.github.PutComment(ctx, s.Number, 0, body)
}
