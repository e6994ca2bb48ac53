// Package replay judges a branch's past from its commits alone, to show what
// the gate would have done before anyone depends on it.
package replay

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/scan"
)

// Run judges the n latest steps of the first-parent line that ends at tip: a
// merge commit with all that it brought in, and any other commit by itself. The
// first commit is no change to anything, and is left out. cut reports that the
// clone's history ended early.
func Run(ctx context.Context, repo *gitrepo.Repo, tip gitrepo.Hash, n int, p policy.Policy, progress func(done, all int)) (merges []report.Merge, cut bool, err error) {
	commit, err := repo.Commit(ctx, tip)
	for err == nil && len(merges) < n && len(commit.Parents) > 0 {
		progress(len(merges), n)
		var parent gitrepo.Commit
		if parent, err = repo.Commit(ctx, commit.Parents[0]); errors.Is(err, gitrepo.ErrMissingObject) {
			return merges, true, nil
		} else if err == nil {
			merges, commit = append(merges, judge(ctx, repo, commit, p)), parent
		}
	}
	return merges, false, errors.Join(err, ctx.Err())
}

func judge(ctx context.Context, repo *gitrepo.Repo, commit gitrepo.Commit, p policy.Policy) report.Merge {
	m := report.Merge{Commit: commit.ID.String()}
	var branch string
	m.Number, branch, m.Title = describe(commit.Message)
	result, err := scan.Run(ctx, repo, scan.Request{Base: commit.Parents[0], Head: commit.ID, Policy: p})
	// The gate holds what it cannot scan, and so must its forecast.
	if m.Unscanned = errors.Is(err, gitrepo.ErrLimit) || errors.Is(err, gitrepo.ErrMalformed); err != nil && !m.Unscanned {
		m.Err = err
		return m
	}
	m.Scan, m.Facts = result, report.Scan{Result: result, Policy: p, Branch: branch, BranchMark: p.Classifier().Branch(branch)}.Facts()
	if m.Unscanned {
		m.Facts.Gaps = []string{"it could not be scanned whole"}
	}
	m.Verdict = gate.Decide(m.Facts)
	return m
}

// The subjects that GitHub gives a merge commit and a squash.
var (
	mergeSubject = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^Merge pull request #(\d{1,9})(?: from [^/ ]+/(\S+))?$`)
	})
	squashSubject = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*) \(#(\d{1,9})\)$`) })
)

// describe recovers what a message still says of the pull request behind it.
func describe(message string) (number int, branch, title string) {
	subject, body, _ := strings.Cut(strings.TrimSpace(message), "\n")
	title = strings.TrimSpace(subject)
	if match := mergeSubject().FindStringSubmatch(title); match != nil {
		number, _ = strconv.Atoi(match[1])
		if first, _, _ := strings.Cut(strings.TrimSpace(body), "\n"); first != "" {
			title = strings.TrimSpace(first)
		}
		return number, match[2], title
	}
	if match := squashSubject().FindStringSubmatch(title); match != nil {
		number, _ = strconv.Atoi(match[2])
		title = match[1]
	}
	return number, "", title
}
