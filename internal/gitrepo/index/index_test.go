package index

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// staged returns a repository whose index has been through many changes.
func staged(t testing.TB, flags ...string) *gittest.Repo {
	g := gittest.Init(t)
	g.Git("config", "splitIndex.maxPercentChange", "100")
	stage := func(from, to int, mode string) {
		var list strings.Builder
		for i := from; i < to; i++ {
			fmt.Fprintf(&list, "%s %040d\tdir/%s%03d\n", mode, i+1, strings.Repeat("long", i/290*40), i)
		}
		g.Pipe(list.String(), "update-index", "--index-info")
	}
	stage(0, 300, "100644")
	g.Git(append([]string{"update-index", "--skip-worktree", "dir/007"}, flags...)...)
	stage(10, 150, "100755")
	stage(155, 289, "0")
	stage(300, 303, "120000")
	return g
}

var formats = [][]string{{}, {"--index-version=4"}, {"--split-index"}, {"--split-index", "--index-version=4"}}

func TestReadListsWhatGitLists(t *testing.T) {
	for _, flags := range formats {
		g := staged(t, flags...)
		entries, err := Read(g.Path(".git"))
		var lines []string
		for _, e := range entries {
			lines = append(lines, fmt.Sprintf("%s %o %s 0\t%s", map[bool]string{false: "H", true: "S"}[e.SkipWorktree], e.Mode, e.ID, e.Path))
		}
		if got, want := strings.Join(lines, "\n"), g.Git("ls-files", "--stage", "-t"); err != nil || got != want {
			t.Errorf("%v: %v\n got %s\nwant %s", flags, err, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, flags := range formats {
		g := gittest.Build(f, "-- a/b --\n-- a/c --\n-- @commit --\n")
		g.Git(append([]string{"update-index", "--skip-worktree", "a/b"}, flags...)...)
		data, err := os.ReadFile(g.Path(".git/index"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, data string) {
		const shared = 200
		file, _ := parse(data)
		entries, _ := unsplit(file, func(string) ([]Entry, error) { return make([]Entry, shared), nil })
		if len(entries) > shared+len(data)/fixedSize {
			t.Fatalf("%d entries from %d bytes", len(entries), len(data))
		}
	})
}
