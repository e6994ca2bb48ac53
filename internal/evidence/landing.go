package evidence

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

// Landing is how a merged pull request reached its base. GitHub does not say
// which method was used, so it is read from the commits.
type Landing struct {
	// Before is the base branch just before the merge, and After just after.
	Before, After gitrepo.Hash
	// kept is set if the commits landed as they are.
	kept bool
	// creates is set if After is none of the pull request's own commits.
	creates bool
	// rebased maps commits to their copies on the base.
	rebased map[gitrepo.Hash]gitrepo.Hash
}

// Place returns the commit of the base branch that holds the work of one of the
// pull request. What has no copy of its own was squashed into the last.
func (l Landing) Place(commit gitrepo.Hash) gitrepo.Hash {
	if l.kept {
		return commit
	}
	if copied, found := l.rebased[commit]; found {
		return copied
	}
	return l.After
}

// made reports whether the merge itself made a commit.
func (l Landing) made(commit gitrepo.Hash) bool {
	return l.creates && commit == l.After || slices.Contains(slices.Collect(maps.Values(l.rebased)), commit)
}

// FindLanding works out how a merged pull request reached its base.
func (s *Source) FindLanding(ctx context.Context, pull github.Pull) (l Landing, err error) {
	head, err := gitrepo.ParseHash(pull.Head)
	if err == nil {
		l.After, err = gitrepo.ParseHash(pull.MergeCommit)
	}
	if err != nil {
		return l, fmt.Errorf("reading the commits of pull request %d: %w", pull.Number, err)
	}
	last, err := s.repo.Commit(ctx, l.After)
	if err != nil {
		return l, err
	}
	l.creates = l.After != head
	if len(last.Parents) > 0 {
		l.Before = last.Parents[0]
	}
	if l.kept = slices.Index(last.Parents, head) > 0; l.kept {
		return l, nil
	}
	left, err := s.repo.Range(ctx, l.After, head)
	if err != nil {
		return l, err
	}
	if l.kept = len(left.Commits) == 0; l.kept {
		// GitHub also calls a pull request merged once a push brings its commits in.
		l.creates = false
		l.Before, err = gitrepo.ParseHash(pull.BaseCommit)
		return l, err
	}
	return l, s.matchRebased(ctx, &l, last, left)
}

// matchRebased walks back from the last commit for as long as each is a copy of
// one of the originals. A rebase drops merges and empty commits, and gives all
// its copies one committer.
func (s *Source) matchRebased(ctx context.Context, l *Landing, last gitrepo.Commit, left gitrepo.Range) error {
	originals := left.Commits
	l.rebased = map[gitrepo.Hash]gitrepo.Hash{}
	copies := map[string][]gitrepo.Hash{}
	for _, c := range originals {
		if len(c.Parents) == 1 {
			copies[authorship(c)] = append(copies[authorship(c)], c.ID)
		}
	}
	for commit := last; len(commit.Parents) == 1 && commit.Committer.Email == last.Committer.Email; {
		same := copies[authorship(commit)]
		// What the head had merged in was on the base before, such as its parent's copies.
		if len(same) == 0 || slices.Contains(left.MergeBases, commit.ID) {
			break
		}
		l.rebased[same[len(same)-1]], copies[authorship(commit)] = commit.ID, same[:len(same)-1]
		if l.Before = commit.Parents[0]; len(l.rebased) == 1 && len(originals) > 1 && len(originals[0].Parents) > 0 {
			// One request for the rest, in place of one for each.
			if _, err := s.repo.Range(ctx, originals[0].Parents[0], l.Before); UnlessUnreadable(err) != nil {
				return err
			}
		}
		var err error
		if commit, err = s.repo.Commit(ctx, l.Before); err != nil {
			return err
		}
	}
	return nil
}
