package fakegithub

import (
	"slices"
	"strings"
)

// commit is what the fake needs to know of one.
type commit struct {
	parents []string
	// authors are the addresses of its author and co-authors.
	authors []string
}

// commit reads a commit, and with it all its ancestors, in one run of git.
func (r *Repo) commit(sha string) (commit, bool) {
	if _, known := r.commits[sha]; !known {
		log, _ := r.ask([]string{"log", "-z", "--format=%H %P<%ae>%(trailers:key=Co-authored-by,valueonly)"}, sha)
		for entry := range strings.SplitSeq(log, "\x00") {
			parts := strings.Split(entry, "<")
			if hashes := strings.Fields(parts[0]); len(hashes) > 0 {
				c := commit{parents: hashes[1:]}
				for _, person := range parts[1:] {
					email, _, _ := strings.Cut(person, ">")
					c.authors = append(c.authors, email)
				}
				r.commits[hashes[0]] = c
			}
		}
	}
	c, known := r.commits[sha]
	return c, known
}

// reaches reports whether a commit is the tip or one of its ancestors.
func (r *Repo) reaches(tip, sha string) bool {
	if r.ancestors[tip] == nil {
		seen := map[string]bool{}
		for stack := []string{tip}; len(stack) > 0; {
			next := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; !seen[next] {
				c, _ := r.commit(next)
				seen[next], stack = true, append(stack, c.parents...)
			}
		}
		r.ancestors[tip] = seen
	}
	return r.ancestors[tip][sha]
}

// associated returns the first merged pull request that brought a commit and,
// unless the default branch holds it, the open ones that do. Closed ones and
// those from forks are left out.
func (r *Repo) associated(sha string) []*Pull {
	var pulls []*Pull
	var first *Pull
	landed := r.reaches(r.tip(branchKey{r.FullName, DefaultBranch}), sha)
	for _, p := range r.pulls {
		switch {
		case p.removed:
		case p.mergeCommit != "":
			if r.reaches(p.mergeCommit, sha) && !r.reaches(p.baseAtMerge, sha) && (first == nil || p.closed.Before(first.closed)) {
				first = p
			}
		case p.open() && !landed && p.branch.repo == r.FullName:
			if r.reaches(p.head, sha) && !r.reaches(r.tip(branchKey{r.FullName, p.base}), sha) {
				pulls = append(pulls, p)
			}
		}
	}
	if first != nil {
		pulls = append(pulls, first)
	}
	slices.SortFunc(pulls, func(a, b *Pull) int { return a.Number - b.Number })
	return pulls
}
