package evidence

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/provenance"
)

// The bounds of the search for a copy; docs/approvals.md states them.
const (
	// returnWindow is how long after its closing a pull request is compared with
	// those that do not point to it.
	returnWindow = 30 * 24 * time.Hour
	// maxUnjudged is how many are compared of which no status remembers anything.
	maxUnjudged = 50
	// maxPointers bounds the commits that are looked up because a message names them.
	maxPointers = 200
)

var (
	pullNumber = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\(#([1-9]\d{0,8})\)|^Merge pull request #([1-9]\d{0,8})\b|^Reverts \S*#([1-9]\d{0,8})\b`)
	})
	// pointer matches what git writes in a cherry-pick and in a revert.
	pointer = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(cherry picked from|This reverts) commit ([0-9a-f]{40})\b`)
	})
	revertedTwice = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:Revert "Revert "|Reapply ")([^"].*?)""?(?: \(#\d+\))?$`)
	})
)

// numbersIn returns the pull requests that a subject names in GitHub's way.
func numbersIn(subject string) (numbers []int) {
	for _, match := range pullNumber().FindAllStringSubmatch(subject, 3) {
		number, _ := strconv.Atoi(strings.Join(match[1:], ""))
		numbers = append(numbers, number)
	}
	return numbers
}

// pointersIn returns the commits that a message says it picks, and those that it reverts.
func pointersIn(message string) (picked, reverted []gitrepo.Hash) {
	for _, match := range pointer().FindAllStringSubmatch(message, maxPointers) {
		if match[1] == "This reverts" {
			reverted = append(reverted, hashOf(match[2]))
		} else {
			picked = append(picked, hashOf(match[2]))
		}
	}
	return picked, reverted
}

// pointedTo returns the pull requests to which the commits point, at any age.
// A pointer says only where to look.
func (q *Inquiry) pointedTo(ctx context.Context, c *Case, commits []*commit) ([]int, error) {
	var numbers []int
	var originals []gitrepo.Hash
	for _, m := range commits {
		numbers = append(numbers, numbersIn(subjectOf(m.Commit.Commit))...)
		picked, reverted := pointersIn(m.Message)
		originals = with(originals, picked...)
		for _, id := range reverted[:min(len(reverted), 1)] {
			revert, err := q.repo.Commit(ctx, id)
			if UnlessUnreadable(err) != nil {
				return nil, err
			}
			_, restored := pointersIn(revert.Message)
			originals, numbers = with(originals, restored...), append(numbers, numbersIn(subjectOf(revert))...)
		}
	}
	onTrunk, err := q.originalsOnTrunk(ctx, c, commits)
	if err != nil {
		return nil, err
	}
	if originals = with(originals, onTrunk...); len(originals) > maxPointers {
		c.gap("it picks more commits than the gate traces")
		originals = originals[:maxPointers]
	}
	ids := make([]string, len(originals))
	for i, id := range originals {
		ids[i] = id.String()
	}
	if err := q.surveyCommits(ctx, slices.Clone(ids)); err != nil {
		return nil, err
	}
	for _, sha := range ids {
		numbers = append(numbers, slices.Sorted(maps.Keys(q.commitFacts[sha].Pulls))...)
		memos, err := q.recall(ctx, sha, false)
		if err != nil {
			return nil, err
		}
		for _, seen := range memos {
			numbers = append(numbers, seen.Number)
		}
	}
	return numbers, nil
}

// originalsOnTrunk finds what a backport without pointers was picked from.
func (q *Inquiry) originalsOnTrunk(ctx context.Context, c *Case, commits []*commit) ([]gitrepo.Hash, error) {
	copies := map[string]bool{}
	for _, m := range commits {
		if m.Committer.Email != m.Author.Email || !m.Committer.When.Equal(m.Author.When) {
			copies[authorship(m.Commit.Commit)] = true
		}
	}
	if len(copies) == 0 || c.PR.BaseRef == c.PR.DefaultBranch {
		return nil, nil
	}
	span, err := q.repo.Range(ctx, c.Scan.Base, q.tip)
	var originals []gitrepo.Hash
	for _, commit := range span.Commits {
		if copies[authorship(commit)] && c.byID[commit.ID] == nil {
			originals = append(originals, commit.ID)
		}
	}
	return originals, UnlessUnreadable(err)
}

// nearby returns the open and lately closed pull requests that may share a file's
// change with c. Our statuses rule most out.
func (q *Inquiry) nearby(ctx context.Context, c *Case, paths []string) ([]github.Pull, error) {
	// Counting from the pull request's own times keeps its verdict from depending on when the gate looks.
	since, until := c.PR.CreatedAt.Add(-returnWindow), c.lastArrival()
	var likely, unjudged []github.Pull
	for _, other := range q.neighbours {
		if other.Number == c.Number || other.CreatedAt.After(until) || !other.Open && other.ClosedAt.Before(since) {
			continue
		}
		memos, err := q.memosIn(ctx, other.Status)
		if err != nil {
			return nil, err
		}
		switch last, judged := memoFor(memos, other.Number); {
		case !judged || last.Version < memoVersion && last.Held:
			unjudged = append(unjudged, other.Pull)
		case last.Files.holdsAny(paths):
			likely = append(likely, other.Pull)
		}
	}
	// Of too many, those that look like an agent's come first, and merged ones last.
	rank := func(pull github.Pull) int {
		_, suspect := gate.AccountTaint(q.accounts, pull.Author, gate.TaintOpener)
		switch {
		case suspect || q.accounts.Branch(pull.HeadRef).Origin == provenance.OriginAgent:
			return 0
		case !pull.Merged():
			return 1
		}
		return 2
	}
	slices.SortStableFunc(unjudged, func(a, b github.Pull) int { return cmp.Or(rank(a)-rank(b), b.UpdatedAt.Compare(a.UpdatedAt)) })
	return append(likely, unjudged[:min(len(unjudged), maxUnjudged)]...), nil
}

// candidates returns the traced pull requests whose work c's own commits may copy.
func (q *Inquiry) candidates(ctx context.Context, c *Case) ([]*Case, error) {
	own := c.own()
	// These have held the very commits, perhaps only before a force-push of their own.
	numbers, err := q.holdersOf(ctx, c, own)
	if err != nil {
		return nil, err
	}
	memos, err := q.recallAll(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, seen := range memos {
		numbers = append(numbers, seen.Sources...)
	}
	branches, err := q.branchesWithin(ctx, c)
	for i := 0; i < len(branches) && err == nil; i++ {
		var pulls []github.Pull
		pulls, err = q.pullsFrom(ctx, q.github.FullName(), branches[i])
		for _, pull := range pulls {
			numbers = append(numbers, pull.Number)
		}
	}
	if err != nil {
		return nil, err
	}

	possible, err := q.possibleSources(ctx, c, own)
	if err != nil {
		return nil, err
	}
	for _, pull := range possible {
		// Git alone rules most out, and costs no quota.
		other, err := q.sketch(ctx, c, pull)
		if err != nil {
			return nil, err
		}
		if other == nil {
			continue
		}
		found, err := q.compare(ctx, c, other)
		if err != nil {
			return nil, err
		}
		// One that was reset to its base had its change before that.
		if emptied := len(other.commits) == 0 && !pull.Merged(); emptied || found.any() {
			numbers = append(numbers, pull.Number)
		}
	}
	return q.follow(ctx, c, numbers)
}

// possibleSources lists the pull requests that are pointed to, or nearby.
func (q *Inquiry) possibleSources(ctx context.Context, c *Case, own []*commit) ([]github.Pull, error) {
	paths := slices.Collect(maps.Keys(c.Facts.Files))
	if len(own) < len(c.present()) || slices.ContainsFunc(own, func(m *commit) bool { return m.removed }) {
		if err := q.diffCommits(ctx, c); err != nil {
			return nil, err
		}
		paths = pathsOf(own...)
	}
	if len(paths) == 0 {
		return nil, nil
	}
	pulls, err := q.nearby(ctx, c, paths)
	if err != nil {
		return nil, err
	}
	pointed, err := q.pointedTo(ctx, c, own)
	if err == nil {
		err = q.lookUp(ctx, c, pointed)
	}
	if err != nil {
		return nil, err
	}
	pulls = only(append(pulls, q.pullsOf(pointed)...), func(pull github.Pull) bool { return !q.weighing[pull.Number] })
	return pulls, q.prefetch(ctx, c, pulls)
}
