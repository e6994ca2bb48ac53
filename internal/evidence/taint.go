package evidence

import (
	"context"
	"errors"
	"slices"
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

func (c *Case) taint(kind gate.TaintKind, agent, source string) {
	if taint := (gate.Taint{Kind: kind, Agent: agent, Source: source}); !slices.Contains(c.Facts.Taints, taint) {
		c.Facts.Taints = append(c.Facts.Taints, taint)
	}
}

func (c *Case) taintIf(mark provenance.Result, kind gate.TaintKind, source string) bool {
	if mark.Origin == provenance.OriginAgent {
		c.taint(kind, mark.Agent, source)
	}
	return mark.Origin == provenance.OriginAgent
}

// agent returns the first taint that is more than a suspicion.
func (c *Case) agent() (gate.Taint, bool) {
	for _, taint := range c.Facts.Taints {
		if taint.Kind != gate.TaintUnknownBot {
			return taint, true
		}
	}
	return gate.Taint{}, false
}

// findTaint judges a pull request whose work another one holds.
func (q *Inquiry) findTaint(ctx context.Context, c *Case) error {
	if err := q.findOwnTaint(ctx, c); err != nil {
		return err
	}
	if _, found := c.agent(); found {
		return nil
	}
	return q.recallTaint(ctx, c)
}

// findOwnTaint looks for an agent in all that the pull request is and ever was.
func (q *Inquiry) findOwnTaint(ctx context.Context, c *Case) (err error) {
	if c.history, err = q.github.History(ctx, c.Number); err != nil {
		return err
	}
	if q.Witness != nil {
		if c.witness, err = q.Witness(ctx, c.Number); err != nil {
			return err
		}
	}
	fresh, err := q.notLanded(ctx, c, c.head, c.Scan.Commits)
	if err != nil {
		return err
	}
	c.landed = len(fresh) == 0 && !c.Unscanned
	q.taintByCommits(c, fresh, gate.TaintCommit)
	if taint, found := gate.AccountTaint(q.accounts, c.PR.Author, gate.TaintOpener); found {
		c.taint(taint.Kind, taint.Agent, taint.Source)
	}
	// A name says nothing new of commits that the default branch holds.
	if !c.landed || len(c.Scan.Commits) == 0 {
		c.taintIf(q.accounts.Branch(c.PR.HeadRef), gate.TaintBranch, c.PR.HeadRef)
	}
	if !c.taintIf(q.accounts.Body(c.PR.Body), gate.TaintBody, "") {
		for _, body := range slices.Concat(c.history.Bodies, c.witness.Bodies) {
			c.taintIf(q.accounts.Body(body), gate.TaintFormerBody, "")
		}
	}

	pushes, err := q.readPushes(ctx, c)
	if err == nil {
		err = q.taintByPushers(ctx, c, pushes)
	}
	if err == nil {
		err = q.taintByFormerHeads(ctx, c, pushes)
	}
	if err == nil {
		err = q.taintByWitness(ctx, c, slices.Concat(pushes, c.Timeline.Pushes))
	}
	if _, found := c.agent(); !found && c.history.BodyLost {
		c.gap("a version of the description was deleted from its history")
	}
	return err
}

// notLanded drops the commits of base..head that the default branch holds. They
// passed the gate on their way there.
func (q *Inquiry) notLanded(ctx context.Context, c *Case, head gitrepo.Hash, commits []scan.Commit) ([]scan.Commit, error) {
	if c.base == q.tip || len(commits) == 0 {
		return commits, nil
	}
	beyond, err := q.repo.Range(ctx, q.tip, head)
	if unscannable(err) {
		return commits, nil
	}
	fresh := map[gitrepo.Hash]bool{}
	for _, commit := range beyond.Commits {
		fresh[commit.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(commits), func(c scan.Commit) bool { return !fresh[c.ID] }), err
}

func (q *Inquiry) taintByCommits(c *Case, commits []scan.Commit, kind gate.TaintKind) {
	known := map[gitrepo.Hash]bool{}
	for _, commit := range c.agentCommits {
		known[commit.ID] = true
	}
	for _, commit := range commits {
		if commit.Origin == provenance.OriginAgent && !known[commit.ID] && !c.squashed[commit.ID] {
			c.agentCommits = append(c.agentCommits, commit)
			c.Facts.Taints = append(c.Facts.Taints, gate.Taint{Kind: kind, Agent: commit.Agent, Source: commit.ID.String()})
		}
	}
}

// readPushes fills in the timeline, and returns the pushes that may have
// brought an agent's work into this pull request.
func (q *Inquiry) readPushes(ctx context.Context, c *Case) ([]gate.Push, error) {
	activity, err := q.github.Activity(ctx, c.PR)
	current := func() bool { n := len(activity.Pushes); return n > 0 && activity.Pushes[n-1].After == c.PR.Head }
	if err == nil && !activity.Hidden && !current() {
		if err = github.Sleep(ctx, lagPause); err == nil {
			activity, err = q.github.Activity(ctx, c.PR)
		}
	}
	if err != nil {
		return nil, err
	}
	c.Timeline = gate.Timeline{Pushes: c.history.ForcePushes, BaseMoves: c.history.BaseMoves}
	if current() && gate.HoldsLatestForce(activity.Pushes, c.history.ForcePushes) {
		c.Timeline.Pushes, c.Timeline.Complete = activity.Pushes, true
	}
	if c.landed && c.PR.HeadRef == c.PR.DefaultBranch && !c.PR.Fork {
		return nil, nil
	}
	switch {
	case activity.Hidden && c.PR.Fork:
		// No token of ours will ever see it, and its owner can commit unmarked anyway.
		c.Caveats = append(c.Caveats, "The fork's record of pushes is out of the token's sight, so not every push was traced to an account.")
	case !current():
		c.gap("GitHub has no record of who pushed the head")
		c.Lagging = !activity.Hidden && q.github.Now().Sub(c.PR.UpdatedAt) < maxLag
	}
	pushes, err := q.sinceLastMerge(ctx, c, activity)
	return slices.Concat(pushes, c.history.ForcePushes), err
}

// sinceLastMerge drops what a reused branch held when it was last merged, which
// was judged then.
func (q *Inquiry) sinceLastMerge(ctx context.Context, c *Case, activity github.Activity) ([]gate.Push, error) {
	pushes := activity.Pushes
	if !activity.Cut && !slices.ContainsFunc(pushes, func(push gate.Push) bool {
		_, suspect := gate.AccountTaint(q.accounts, push.By, gate.TaintPusher)
		return push.At.Before(c.PR.CreatedAt) && (push.Force || suspect)
	}) {
		return pushes, nil
	}
	merged, err := q.github.MergedFrom(ctx, c.PR.HeadRepo, c.PR.HeadRef)
	if err != nil {
		return nil, err
	}
	for i, push := range slices.Backward(pushes) {
		// Only the default branch is known to be gated.
		if slices.ContainsFunc(merged, func(m github.Pull) bool {
			return m.Number != c.Number && m.Head == push.After && m.BaseRef == m.DefaultBranch
		}) {
			rest := slices.Clone(pushes[i+1:])
			if len(rest) > 0 {
				rest[0].Force = false
			}
			return rest, nil
		}
	}
	if activity.Cut {
		c.gap("the branch has more pushes than the gate reads")
	}
	return pushes, nil
}

func (q *Inquiry) taintByPushers(ctx context.Context, c *Case, pushes []gate.Push) error {
	for _, push := range pushes {
		taint, found := gate.AccountTaint(q.accounts, push.By, gate.TaintPusher)
		if !found || push.Merge && taint.Kind == gate.TaintUnknownBot || slices.Contains(c.Facts.Taints, taint) {
			continue
		}
		// Cutting a branch, or resetting it to its base, brings nothing in.
		commits, known, err := q.commitsAt(ctx, c, push.After)
		if err != nil {
			return err
		}
		if !known || len(commits) > 0 {
			c.taint(taint.Kind, taint.Agent, taint.Source)
		}
	}
	return nil
}

func (q *Inquiry) taintByFormerHeads(ctx context.Context, c *Case, pushes []gate.Push) error {
	seen := map[string]bool{c.PR.Head: true}
	for _, push := range slices.Backward(pushes) {
		if !push.Force || seen[push.Before] {
			continue
		}
		if seen[push.Before] = true; len(seen) > maxFormerHeads {
			c.gap("it was force-pushed more often than the gate reads")
			break
		}
		commits, known, err := q.commitsAt(ctx, c, push.Before)
		if err == nil {
			err = q.findSquashed(ctx, c, commits, push.At)
		}
		if err != nil {
			return err
		}
		// What a fork held before it was proposed, this repository need never have had.
		if !known && (!c.PR.Fork || !push.At.Before(c.PR.CreatedAt)) {
			c.gap("a commit that was force-pushed away can no longer be read")
		}
		q.taintByCommits(c, commits, gate.TaintRewritten)
	}
	return nil
}

// commitsAt returns the commits that the pull request brought in when sha was
// its head. known is false if the server no longer has them.
func (q *Inquiry) commitsAt(ctx context.Context, c *Case, sha string) (commits []scan.Commit, known bool, err error) {
	if sha == "" {
		return nil, false, nil
	}
	head, err := gitrepo.ParseHash(sha)
	if err != nil {
		return nil, false, err
	}
	span, err := q.repo.Range(ctx, c.base, head)
	if err == nil {
		commits, err = scan.ClassifyWithNotes(ctx, q.repo, q.accounts, span.Commits)
	}
	if unreadable(err) {
		return nil, false, nil
	}
	if err == nil {
		commits, err = q.notLanded(ctx, c, head, commits)
	}
	return commits, true, err
}

// unreadable reports whether an old commit is lost to us for good.
func unreadable(err error) bool { return unscannable(err) || errors.Is(err, gitrepo.ErrMissingObject) }
