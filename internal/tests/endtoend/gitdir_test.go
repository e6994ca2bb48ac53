//go:build unix

package endtoend

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

func TestOversizedStateIsAFindingOrARefusal(t *testing.T) {
	suite.SkipIfShort(t)
	grown := func(t *testing.T, path string) outcome {
		g := onBranch(t)
		g.WriteExecutable(path, "#!/bin/sh\n")
		check(t, os.Truncate(g.Path(path), 500<<20))
		return bounded(t, g)
	}
	for _, path := range []string{".git/config", ".git/hooks/pre-push", ".git/info/attributes", ".gitattributes"} {
		t.Run(path, func(t *testing.T) { grown(t, path).flags(path) })
	}
	for _, path := range []string{".git/index", ".git/packed-refs", ".git/HEAD"} {
		t.Run(path, func(t *testing.T) { grown(t, path).refuses("larger than") })
	}
	t.Run("millions of settings", func(t *testing.T) {
		g := onBranch(t)
		g.Write(".git/config", "[a]\n"+strings.Repeat("b\n", 4_000_000))
		bounded(t, g).flags(".git/config")
	})
	t.Run("many settings that run", func(t *testing.T) {
		g := onBranch(t)
		g.Write(".git/config", "[core]\n"+strings.Repeat("worktree = ..\nhooksPath = a\n", 15_000))
		bounded(t, g).flags(".git/config")
	})
}

func TestCostlyIgnoreRulesAreRefused(t *testing.T) {
	suite.SkipIfShort(t)
	g := onBranch(t)
	g.Write(".gitignore", strings.Repeat("**/*a*a*a*a*a*a*[b]*\n", 45_000))
	for i := range 2000 {
		g.Write(fmt.Sprint("src/", strings.Repeat("a", 200), i), "")
	}
	bounded(t, g).refuses("shorten them")
}

func TestHugeCommitMessagesEnd(t *testing.T) {
	suite.SkipIfShort(t)
	g := onBranch(t)
	trailers := "Change\n\n" + strings.Repeat("Co-Authored-By: Claude <noreply@anthropic.com>\n", 300_000)
	if r := bounded(t, g, "--head", g.CommitWith(gittest.Commit{Message: trailers})).report(); !r.Tainted {
		t.Error("the marks were missed")
	}
	for range 4 {
		g.Commit(trailers)
	}
	bounded(t, g, "--head", "HEAD~").report()
	bounded(t, g, "--head", "HEAD").refuses("choose a nearer base")
}
