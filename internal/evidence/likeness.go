package evidence

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/tree"
	"github.com/taintgate/taintgate/provenance"
)

// likeness is what a pull request's own commits have in common with an earlier
// pull request.
type likeness struct {
	other *Case
	// commits are the copies, and originals what they copy.
	commits, originals []*commit
	// copied has each file that a commit copies.
	copied []spot
	// claimed is set if one of the copies says what it was made from.
	claimed bool
	// unchanged has the copies that make only edits which the other made too.
	unchanged map[*commit]bool
}

// spot is one file of one commit.
type spot struct {
	commit *commit
	path   string
}

func pathsAt(spots []spot) []string {
	paths := make([]string, len(spots))
	for i, s := range spots {
		paths[i] = s.path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (l likeness) any() bool { return len(l.commits) > 0 }

// making is one edit, as one commit or the whole pull request makes it.
type making struct {
	edit
	change  tree.Change
	commits []*commit
	arrival gate.Arrival
}

// makings lists the edits of some commits to some sorted paths, and those of the whole change.
func (q *Inquiry) makings(ctx context.Context, c *Case, commits []*commit, paths []string) ([]making, error) {
	var all []making
	var changes []tree.Change
	for _, m := range commits {
		for _, change := range at(m.changes, paths) {
			all = append(all, making{change: change, commits: []*commit{m}, arrival: c.arrival(m)})
		}
	}
	for _, change := range at(c.Scan.Changes, paths) {
		makers := only(commits, func(m *commit) bool { return !m.removed && m.touches(change.Path) })
		if len(makers) > 0 {
			last := slices.MaxFunc(makers, func(a, b *commit) int { return a.pushed.Compare(b.pushed) })
			all = append(all, making{change: change, commits: makers, arrival: c.arrival(last)})
		}
	}
	for _, made := range all {
		changes = append(changes, made.change)
	}
	err := q.readSums(ctx, changes)
	for i := range all {
		all[i].edit = q.editOf(all[i].change)
	}
	slices.SortStableFunc(all, func(a, b making) int { return a.arrival.Time().Compare(b.arrival.Time()) })
	return all, err
}

// compare finds what c's own commits copy from another pull request that had it
// first. Until the other is traced, it errs towards finding too much.
func (q *Inquiry) compare(ctx context.Context, c, other *Case) (likeness, error) {
	l := likeness{other: other, unchanged: map[*commit]bool{}}
	if err := errors.Join(q.diffCommits(ctx, c), q.diffCommits(ctx, other)); err != nil {
		return l, err
	}
	own, theirs := c.own(), only(other.commits, func(m *commit) bool { return !m.merges() })
	theirPaths := pathsOf(theirs...)
	common := only(pathsOf(own...), func(path string) bool { return among(theirPaths, path) })
	if err := q.matchEdits(ctx, c, &l, own, theirs, common); err != nil {
		return l, err
	}
	// A commit that says what it was made from is a copy, however it was altered.
	for _, m := range own {
		paths := only(common, m.touches)
		if len(paths) == 0 {
			// Its files may have other names here.
			paths = pathsOf(m)
		}
		if originals, claimed := q.originalsOf(ctx, c, other, m); claimed && len(paths) > 0 {
			l.add([]*commit{m}, originals, paths...)
			l.claimed = true
		}
	}
	return l, nil
}

func (l *likeness) add(copies, originals []*commit, paths ...string) {
	l.commits, l.originals = with(l.commits, copies...), with(l.originals, originals...)
	for _, m := range copies {
		for _, path := range paths {
			l.copied = append(l.copied, spot{m, path})
		}
	}
}

func (q *Inquiry) matchEdits(ctx context.Context, c *Case, l *likeness, own, theirs []*commit, common []string) error {
	ours, err := q.makings(ctx, c, own, common)
	if err != nil {
		return err
	}
	earlier, err := q.makings(ctx, l.other, theirs, common)
	if err != nil {
		return err
	}
	first, ourFirst := map[edit]making{}, map[edit]gate.Arrival{}
	for _, made := range slices.Backward(earlier) {
		first[made.edit] = made
		// A file that is taken whole is a copy on any base. Once merged, it is also what a revert restores.
		if !l.other.PR.Merged() && made.change.Head.Exists() {
			first[edit{path: made.path, result: made.change.Head.ID}] = made
		}
	}
	for _, made := range slices.Backward(ours) {
		ourFirst[made.edit] = made.arrival
	}
	whole := !slices.ContainsFunc(l.other.Scan.Changes, func(change tree.Change) bool {
		_, made := ourFirst[q.editOf(change)]
		return !made
	})
	// A workflow that repeats a whole merged change on another branch is a backport.
	backport := whole && l.other.PR.Merged() && l.other.PR.BaseRef != c.PR.BaseRef && c.PR.Author.Key() == github.ActionsLogin
	matched := map[*commit][]string{}
	for _, made := range ours {
		original, found := first[made.edit]
		if !found {
			original, found = first[edit{path: made.path, result: made.change.Head.ID}]
		}
		byAutomation := !backport && !slices.ContainsFunc(made.commits, func(m *commit) bool { return !q.byAutomation(c, m) })
		if found && original.arrival.Precedes(ourFirst[made.edit]) && !byAutomation && (whole || !made.trivial()) {
			l.add(made.commits, original.commits, made.path)
			matched[made.commits[0]] = with(matched[made.commits[0]], made.path)
		}
	}
	for m, paths := range matched {
		l.unchanged[m] = len(paths) == len(m.changes)
	}
	return nil
}

// byAutomation reports whether known automation wrote a commit and pushed it.
// What such a program does is never an agent's by coincidence.
func (q *Inquiry) byAutomation(c *Case, m *commit) bool {
	return m.Origin == provenance.OriginBot && q.accounts.Account(cmp.Or(m.pusher, c.PR.Author).Login).Origin == provenance.OriginBot
}

// originalsOf returns the other's commits of which m is a rebase, a cherry-pick or
// a restoration, by its own word.
func (q *Inquiry) originalsOf(ctx context.Context, c, other *Case, m *commit) (originals []*commit, claimed bool) {
	picked, _ := pointersIn(m.Message)
	picked = append(picked, m.restores...)
	key, subject := authorship(m.Commit.Commit), subjectOf(m.Commit.Commit)
	restored := ""
	if match := revertedTwice().FindStringSubmatch(subject); match != nil {
		restored = match[1]
	}
	if other.PR.Merged() && other.PR.MergedAt.Before(c.arrival(m).Latest()) {
		// A landing that cannot be read has no subject and no author to match.
		landed, _ := q.repo.Commit(ctx, other.landing.After)
		numbered := slices.Contains(numbersIn(subjectOf(landed)), other.Number)
		sameTitle := numbered && strings.Contains(subject, subjectOf(landed)) && !strings.HasPrefix(subject, "Revert")
		pointed := other.landing.made(m.ID) || slices.Contains(picked, landed.ID) || key == authorship(landed)
		if pointed || sameTitle || restored != "" && restored == subjectOf(landed) {
			return other.present(), true
		}
	}
	originals = only(other.commits, func(theirs *commit) bool {
		same := key == authorship(theirs.Commit.Commit) || restored != "" && restored == subjectOf(theirs.Commit.Commit) ||
			slices.Contains(picked, theirs.ID) || other.PR.Merged() && slices.Contains(picked, other.landing.Place(theirs.ID))
		return same && other.arrival(theirs).Precedes(c.arrival(m))
	})
	return originals, len(originals) > 0
}
