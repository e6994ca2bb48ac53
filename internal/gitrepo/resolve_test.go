package gitrepo_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

func FuzzRevision(f *testing.F) {
	g := gittest.Load(f, "agent-branch")
	g.Git("merge", "--quiet", "main")
	g.Git("tag", "--annotate", "--message=First", "v1")
	g.Git("branch", "--set-upstream-to=main")
	commits, r := sortedFields(g.Git("rev-list", "--all")), open(f, g.Dir)
	for _, rev := range []string{"@", "HEAD^2~1", "v1^{}^0", "feature@{u}~", commits[0], commits[0][:6] + "^", "refs/../config"} {
		f.Add(rev)
	}
	f.Fuzz(func(t *testing.T, rev string) {
		id, err := r.Resolve(t.Context(), rev)
		if err == nil && !slices.Contains(commits, id.String()) || errors.Is(err, gitrepo.ErrMissingObject) || errors.Is(err, gitrepo.ErrMalformed) {
			t.Fatalf("%q gives %s, %v", rev, id, err)
		}
	})
}
