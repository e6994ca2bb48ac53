package gittest_test

import (
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

func TestLoadBuildsTheSameHistoryEveryTime(t *testing.T) {
	r := gittest.Load(t, "agent-branch")
	for _, check := range [][2]string{
		{r.Git("branch", "--show-current"), "feature"},
		{r.Git("log", "--format=%an|%s", "main..feature"), "Claude|Set up on install"},
		{r.Git("diff", "--name-status", "fork", "feature"), "D\tNOTES\nM\tpackage.json\nA\tscripts/setup.sh\nA\tsetup"},
		{r.Git("ls-tree", "-r", "--format=%(objectmode)", "feature", "scripts", "setup"), "100755\n120000"},
		{r.Rev("feature"), gittest.Load(t, "agent-branch").Rev("feature")},
	} {
		if check[0] != check[1] {
			t.Errorf("got %q, want %q", check[0], check[1])
		}
	}
}
