package evaluate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
)

const (
	// maxFormerHeads bounds the force-pushed heads that are fetched and read.
	maxFormerHeads = 200
	// maxLag is how long a missing record of a push is expected to turn up.
	maxLag = 15 * time.Minute
)

func (s *subject) taint(kind gate.TaintKind, agent, subject string) {
	if taint := (gate.Taint{Kind: kind, Agent: agent, Subject: subject}); !slices.Contains(s.Facts.Taints, taint) {
		s.Facts.Taints = append(s.Facts.Taints, taint)
	}
}

func (s *subject) taintIf(mark provenance.Result, kind gate.TaintKind, subject string) bool {
	if mark.Origin == provenance.OriginAgent {
		s.taint(kind, mark.Agent, subject)
	}
	return mark.Origin == provenance.OriginAgent
}

// agent returns the first taint that is more than a suspicion.
func (s *subject) agent() (gate.Taint, bool) {
	for _, taint := range s.Facts.Taints {
		if taint.Kind != gate.TaintUnknownBot {
			return taint, true
		}
	}
	return gate.Taint{}, false
}

// findTaint judges a pull request whose work another one holds.
func (p *pass) findTaint(ctx context.Context, s *subject) error {
	if err := p.findOwnTaint(ctx, s); err != nil {
		return err
	}
	if _, found := s.agent(); found {
		return nil
	}
	return p.recallTaint(ctx, s)
}

// findOwnTaint looks for an agent in all that the pull request is and ever was.
func (p *pass) findOwnTaint(ctx context.Context, s *subject) (err error) {
	if s.history, err = p.github.History(ctx, s.Number); err != nil {
		return err
	}
	fresh, err := p.notLanded(ctx, s, s.head, s.Scan.Commits)
	if err != nil {
		return err
	}
	s.landed = len(fresh) == 0 && !s.Unscanned
	p.taintByCommits(s, fresh, gate.TaintCommit)
	if taint, found := p.accountTaint(s.pull.Author, gate.TaintOpener); found {
		s.taint(taint.Kind, taint.Agent, taint.Subject)
	}
	// A name says nothing new of commits that the default branch holds.
	if !s.landed || len(s.Scan.Commits) == 0 {
		s.taintIf(p.accounts.Branch(s.pull.HeadRef), gate.TaintBranch, s.pull.HeadRef)
	}
	if !s.taintIf(p.accounts.Body(s.pull.Body), gate.TaintBody, "") {
		for _, body := range append(s.history.Bodies, p.heard[s.Number].FormerBody) {
			s.taintIf(p.accounts.Body(body), gate.TaintFormerBody, "")
		}
	}

	pushes, err := p.readPushes(ctx, s)
	if err == nil {
		err = p.taintByPushers(ctx, s, pushes)
	}
	if err == nil {
		err = p.taintByFormerHeads(ctx, s, pushes)
	}
	if err == nil {
		err = p.taintByWitness(ctx, s, slices.Concat(pushes, s.timeline.Pushes))
	}
	if _, found := s.agent(); !found && s.history.BodyLost {
		s.gap("a version of the description was deleted from its history")
	}
	return err
}

// notLanded drops the commits of base..head that the default branch holds. They
// passed the gate on their way there.
func (p *pass) notLanded(ctx context.Context, s *subject, head gitrepo.Hash, commits []scan.Commit) ([]scan.Commit, error) {
	if s.base == p.tip || len(commits) == 0 {
		return commits, nil
	}
	beyond, err := p.repo.Range(ctx, p.tip, head)
	if unscannable(err) {
		return commits, nil
	}
	fresh := map[gitrepo.Hash]bool{}
	for _, commit := range beyond.Commits {
		fresh[commit.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(commits), func(c scan.Commit) bool { return !fresh[c.ID] }), err
}

func (p *pass) taintByCommits(s *subject, commits []scan.Commit, kind gate.TaintKind) {
	known := map[gitrepo.Hash]bool{}
	for _, commit := range s.agentCommits {
		known[commit.ID] = true
	}
	for _, commit := range commits {
		if commit.Origin == provenance.OriginAgent && !known[commit.ID] && !s.squashed[commit.ID] {
			s.agentCommits = append(s.agentCommits, commit)
			s.Facts.Taints = append(s.Facts.Taints, gate.Taint{Kind: kind, Agent: commit.Agent, Subject: commit.ID.String()})
		}
	}
}

// accountTaint judges the account that opened or pushed. New agents appear
// faster than any list grows, so an app that nobody listed counts as one.
func (p *pass) accountTaint(a gate.Account, kind gate.TaintKind) (gate.Taint, bool) {
	switch mark := p.accounts.Account(a.Login); {
	case mark.Origin == provenance.OriginAgent:
		return gate.Taint{Kind: kind, Agent: mark.Agent, Subject: a.Login}, true
	case mark.Origin != provenance.OriginBot && (a.Bot || strings.HasSuffix(a.Key(), "[bot]")):
		return gate.Taint{Kind: gate.TaintUnknownBot, Subject: a.Login}, true
	}
	return gate.Taint{}, false
}

// readPushes fills in the timeline, and returns the pushes that may have
// brought an agent's work into this pull request.
func (p *pass) readPushes(ctx context.Context, s *subject) ([]gate.Push, error) {
	activity, err := p.github.Activity(ctx, s.pull)
	current := func() bool { n := len(activity.Pushes); return n > 0 && activity.Pushes[n-1].After == s.pull.Head }
	if err == nil && !activity.Hidden && !current() {
		if err = github.Sleep(ctx, lagPause); err == nil {
			activity, err = p.github.Activity(ctx, s.pull)
		}
	}
	if err != nil {
		return nil, err
	}
	s.timeline = gate.Timeline{Pushes: s.history.ForcePushes, BaseMoves: s.history.BaseMoves}
	if current() && covers(activity.Pushes, s.history.ForcePushes) {
		s.timeline.Pushes, s.timeline.Complete = activity.Pushes, true
	}
	if s.landed && s.pull.HeadRef == s.pull.DefaultBranch && !s.pull.Fork {
		return nil, nil
	}
	switch {
	case activity.Hidden && s.pull.Fork:
		// No token of ours will ever see it, and its owner can commit unmarked anyway.
		s.Notes = append(s.Notes, "The fork's record of pushes is out of the token's sight, so not every push was traced to an account.")
	case !current():
		s.gap("GitHub has no record of who pushed the head")
		s.lagging = !activity.Hidden && p.github.Now().Sub(s.pull.UpdatedAt) < maxLag
	}
	pushes, err := p.sinceLastMerge(ctx, s, activity)
	return slices.Concat(pushes, s.history.ForcePushes), err
}

// covers reports whether the branch's record has the latest force-push that the
// timeline has. A record that lags can end on the right commit by chance.
func covers(pushes, forced []gate.Push) bool {
	if len(forced) == 0 {
		return true
	}
	last := forced[len(forced)-1]
	// The two records stamp one push a few seconds apart.
	return slices.ContainsFunc(pushes, func(p gate.Push) bool { return p.Force && p.At.Sub(last.At).Abs().Seconds() < 30 })
}

// sinceLastMerge drops what a reused branch held when it was last merged, which
// was judged then.
func (p *pass) sinceLastMerge(ctx context.Context, s *subject, activity github.Activity) ([]gate.Push, error) {
	pushes := activity.Pushes
	if !activity.Cut && !slices.ContainsFunc(pushes, func(push gate.Push) bool {
		_, suspect := p.accountTaint(push.By, gate.TaintPusher)
		return push.At.Before(s.pull.CreatedAt) && (push.Force || suspect)
	}) {
		return pushes, nil
	}
	merged, err := p.github.MergedFrom(ctx, s.pull.HeadRepo, s.pull.HeadRef)
	if err != nil {
		return nil, err
	}
	for i, push := range slices.Backward(pushes) {
		// Only the default branch is known to be gated.
		if slices.ContainsFunc(merged, func(m github.Pull) bool {
			return m.Number != s.Number && m.Head == push.After && m.BaseRef == m.DefaultBranch
		}) {
			rest := slices.Clone(pushes[i+1:])
			if len(rest) > 0 {
				rest[0].Force = false
			}
			return rest, nil
		}
	}
	if activity.Cut {
		s.gap("the branch has more pushes than the gate reads")
	}
	return pushes, nil
}

func (p *pass) taintByPushers(ctx context.Context, s *subject, pushes []gate.Push) error {
	for _, push := range pushes {
		taint, found := p.accountTaint(push.By, gate.TaintPusher)
		if !found || push.Merge && taint.Kind == gate.TaintUnknownBot || slices.Contains(s.Facts.Taints, taint) {
			continue
		}
		// Cutting a branch, or resetting it to its base, brings nothing in.
		commits, known, err := p.commitsAt(ctx, s, push.After)
		if err != nil {
			return err
		}
		if !known || len(commits) > 0 {
			s.taint(taint.Kind, taint.Agent, taint.Subject)
		}
	}
	return nil
}

func (p *pass) taintByFormerHeads(ctx context.Context, s *subject, pushes []gate.Push) error {
	seen := map[string]bool{s.pull.Head: true}
	for _, push := range slices.Backward(pushes) {
		if !push.Force || seen[push.Before] {
			continue
		}
		if seen[push.Before] = true; len(seen) > maxFormerHeads {
			s.gap("it was force-pushed more often than the gate reads")
			break
		}
		commits, known, err := p.commitsAt(ctx, s, push.Before)
		if err == nil {
			err = p.findSquashed(ctx, s, commits, push.At)
		}
		if err != nil {
			return err
		}
		// What a fork held before it was proposed, this repository need never have had.
		if !known && (!s.pull.Fork || !push.At.Before(s.pull.CreatedAt)) {
			s.gap("a commit that was force-pushed away can no longer be read")
		}
		p.taintByCommits(s, commits, gate.TaintRewritten)
	}
	return nil
}

// commitsAt returns the commits that the pull request brought in when sha was
// its head. known is false if the server no longer has them.
func (p *pass) commitsAt(ctx context.Context, s *subject, sha string) (commits []scan.Commit, known bool, err error) {
	if sha == "" {
		return nil, false, nil
	}
	head, err := gitrepo.ParseHash(sha)
	if err != nil {
		return nil, false, err
	}
	span, err := p.repo.Range(ctx, s.base, head)
	if err == nil {
		commits, err = scan.ClassifyWithNotes(ctx, p.repo, p.accounts, span.Commits)
	}
	if unreadable(err) {
		return nil, false, nil
	}
	if err == nil {
		commits, err = p.notLanded(ctx, s, head, commits)
	}
	return commits, true, err
}

// unreadable reports whether an old commit is lost to us for good.
func unreadable(err error) bool { return unscannable(err) || errors.Is(err, gitrepo.ErrMissingObject) }
