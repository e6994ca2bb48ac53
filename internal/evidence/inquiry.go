package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

const (
	// maxSurveyed bounds the commits of one pull request that GitHub is asked about.
	maxSurveyed = 3000
	// maxFollowed bounds the other pull requests that one inquiry reads.
	maxFollowed = 500
)

// Inquiry is one look at a repository. It remembers what it has read, so each
// verdict needs a new one.
type Inquiry struct {
	*Source
	*Trunk
	open *OpenPulls
	// cases has the pull request being judged and those that were followed from
	// it. One that cannot be read is nil.
	cases map[int]*Case

	// statuses holds each commit's statuses in the gate's context, newest first.
	statuses    map[string][]github.Status
	commitFacts map[string]github.CommitFacts
	// dossiers has nil for a number that is no pull request's.
	dossiers map[int]*github.Dossier
	// neighbours is nil until the first survey.
	neighbours []github.Outline
	// pushes are those to all branches.
	pushes      *feed
	branches    map[string]gitrepo.Hash
	branchPulls map[string][]github.Pull
	writers     map[string]bool
	teams       map[[2]string]gate.Membership
	// sums holds [lineSum] of each file that was read, by its ID.
	sums map[string]uint64
}

// Inquire starts a look at the repository, under the policy of trunk.
func (s *Source) Inquire(trunk *Trunk, open *OpenPulls) *Inquiry {
	return &Inquiry{
		Source: s, Trunk: trunk, open: open, pushes: &feed{repository: s.github.FullName()},
		statuses: map[string][]github.Status{}, commitFacts: map[string]github.CommitFacts{}, dossiers: map[int]*github.Dossier{},
		branchPulls: map[string][]github.Pull{}, writers: map[string]bool{}, teams: map[[2]string]gate.Membership{},
		sums: map[string]uint64{},
	}
}

// once asks only if the answer is not yet in the cache.
func once[K comparable, V any](cache map[K]V, key K, ask func() (V, error)) (V, error) {
	answer, known := cache[key]
	if known {
		return answer, nil
	}
	answer, err := ask()
	if err == nil {
		cache[key] = answer
	}
	return answer, err
}

// Statuses returns the statuses on a commit in the gate's context, newest first.
func (q *Inquiry) Statuses(ctx context.Context, sha string) ([]github.Status, error) {
	return once(q.statuses, sha, func() ([]github.Status, error) {
		statuses, err := q.github.Statuses(ctx, sha)
		return github.InContext(statuses, q.Context()), err
	})
}

func (q *Inquiry) pullsFrom(ctx context.Context, repository, branch string) ([]github.Pull, error) {
	return once(q.branchPulls, repository+":"+branch, func() ([]github.Pull, error) { return q.github.PullsFrom(ctx, repository, branch) })
}

func (q *Inquiry) readBranches(ctx context.Context) (map[string]gitrepo.Hash, error) {
	const prefix = "refs/heads/"
	if q.branches == nil {
		refs, err := q.repo.Refs(ctx, prefix)
		if err != nil {
			return nil, fmt.Errorf("listing the branches: %w", err)
		}
		q.branches = map[string]gitrepo.Hash{}
		for ref, tip := range refs {
			q.branches[strings.TrimPrefix(ref, prefix)] = tip
		}
	}
	return q.branches, nil
}

// readDossiers reads those of the pull requests that are not yet known.
func (q *Inquiry) readDossiers(ctx context.Context, numbers []int) error {
	numbers = only(with(nil, numbers...), func(number int) bool { _, known := q.dossiers[number]; return !known })
	dossiers, err := q.github.Dossiers(ctx, numbers, q.Context())
	if err != nil {
		return err
	}
	for _, number := range numbers {
		q.dossiers[number] = nil
	}
	for _, dossier := range dossiers {
		q.dossiers[dossier.Pull.Number] = &dossier
	}
	return nil
}

func (q *Inquiry) readDossier(ctx context.Context, c *Case) error {
	if err := q.readDossiers(ctx, []int{c.Number}); err != nil {
		return err
	}
	dossier := q.dossiers[c.Number]
	if dossier == nil {
		return fmt.Errorf("GitHub no longer shows pull request %d", c.Number)
	}
	c.dossier = *dossier
	return nil
}

// survey looks up the commits of some cases, and those that their reviews name.
func (q *Inquiry) survey(ctx context.Context, cases ...*Case) error {
	var ids []string
	for _, c := range cases {
		if len(c.commits) > maxSurveyed {
			c.gap("it has more commits than the gate traces")
		}
		ids = append(append(ids, c.PR.Head), idsOf(c.commits[:min(len(c.commits), maxSurveyed)])...)
	}
	if err := q.surveyCommits(ctx, ids); err != nil {
		return err
	}
	for _, c := range cases {
		if len(c.commits) > 0 && c.has(c.head) && len(q.commitFacts[c.PR.Head].Logins) == 0 {
			return fmt.Errorf("GitHub does not know the head of pull request %d", c.Number)
		}
	}
	return nil
}

func (q *Inquiry) surveyCommits(ctx context.Context, ids []string) error {
	slices.Sort(ids)
	ids = only(slices.Compact(ids), func(sha string) bool { _, known := q.commitFacts[sha]; return !known })
	if len(ids) == 0 {
		return nil
	}
	survey, err := q.github.Survey(ctx, ids, q.neighbours == nil, q.Context())
	if err != nil {
		return err
	}
	for _, sha := range ids {
		q.commitFacts[sha] = survey.Commits[sha]
	}
	if q.neighbours == nil {
		q.neighbours = append([]github.Outline{}, survey.Neighbours...)
	}
	return nil
}

// sketch returns what git alone shows of another pull request, or nil if its
// commits cannot be read.
func (q *Inquiry) sketch(ctx context.Context, pull github.Pull) (*Case, error) {
	return once(q.cases, pull.Number, func() (*Case, error) {
		c, err := q.newCase(ctx, pull)
		if err == nil {
			c.followed = true
			err = q.sketchChange(ctx, c)
		}
		if err == nil {
			err = q.listCommits(ctx, c)
		}
		if unreadable(err) || errors.Is(err, errBaseGone) {
			return nil, nil
		}
		return c, err
	})
}

// follow traces other pull requests on behalf of c, in as few requests as it can.
// It leaves out those that cannot be read, and those that are themselves waiting
// for c to be weighed. The merged ones come first, latest first, and then the
// others, oldest first: so one that carries another comes before it.
func (q *Inquiry) follow(ctx context.Context, c *Case, numbers []int) ([]*Case, error) {
	if err := q.lookUp(ctx, c, numbers); err != nil {
		return nil, err
	}
	var others []*Case
	for _, number := range with(nil, numbers...) {
		dossier := q.dossiers[number]
		// Pull requests with one head get the worst of their verdicts anyway.
		if dossier == nil || number == c.Number || dossier.Pull.Open && c.PR.Open && dossier.Pull.Head == c.PR.Head {
			continue
		}
		other, err := q.sketch(ctx, dossier.Pull)
		if err != nil {
			return nil, err
		}
		if other == nil && (c.has(hashOf(dossier.Pull.MergeCommit)) || c.has(hashOf(dossier.Pull.Head))) {
			c.gap("it holds pull request %d, which can no longer be read", number)
		}
		if other == nil || other.stage == weighing {
			continue
		}
		if other.stage == sketched {
			other.PR.Title, other.PR.Body = dossier.Pull.Title, dossier.Pull.Body
		}
		if err := q.trace(ctx, other); err != nil {
			return nil, err
		}
		others = append(others, other)
	}
	slices.SortFunc(others, func(a, b *Case) int { return cmp.Or(b.PR.MergedAt.Compare(a.PR.MergedAt), a.Number-b.Number) })
	return others, q.survey(ctx, others...)
}

// lookUp reads the dossiers of pull requests that may bear on c.
func (q *Inquiry) lookUp(ctx context.Context, c *Case, numbers []int) error {
	unknown := only(with(nil, numbers...), func(number int) bool { _, known := q.dossiers[number]; return !known })
	if room := max(0, maxFollowed-len(q.dossiers)); len(unknown) > room {
		c.gap("it holds the work of more pull requests than the gate reads")
		unknown = unknown[:room]
	}
	return q.readDossiers(ctx, unknown)
}

// onward returns a weighed pull request's pieces as c takes them over. Approvals
// come along only if it was merged before c was.
func (other *Case) onward(c *Case) gate.Pieces {
	landing := ""
	if other.PR.Merged() && (!c.PR.Merged() || !other.PR.MergedAt.After(c.PR.MergedAt)) {
		landing = other.PR.MergeCommit
	}
	return other.Facts.Onward(other.Number, landing)
}

// inherit adds a piece that came from another pull request. how says in which way.
func (c *Case) inherit(from *Case, how gate.TaintKind, piece gate.Piece) {
	c.Facts.Pieces = append(c.Facts.Pieces, piece.Via(from.Number, how))
	c.Lagging = c.Lagging || from.Lagging
}
