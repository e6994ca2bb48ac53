package cli

import (
	"errors"
	"flag"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// TestScripts runs testdata/*.txtar, in which these commands are added:
//
//	history [NAME]   build testdata/repos/NAME, or an empty repository, as $REPO
//	git ARGS         run git in $REPO
//	exits CODE ARGS  run taintgate and expect that exit code
func TestScripts(t *testing.T) {
	type testKey struct{}
	test := func(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"history": func(ts *testscript.TestScript, _ bool, args []string) {
				if len(args) == 0 {
					ts.Setenv("REPO", gittest.Init(test(ts)).Dir)
				} else {
					ts.Setenv("REPO", gittest.Load(test(ts), args[0]).Dir)
				}
			},
			"git": func(ts *testscript.TestScript, _ bool, args []string) {
				gittest.At(test(ts), ts.Getenv("REPO")).Git(args...)
			},
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := Main(test(ts).Context(), args[1:], Env{Stdout: ts.Stdout(), Stderr: ts.Stderr(), Getenv: ts.Getenv})
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
		},
	})
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAReportThatCannotBeWrittenIsAFailure(t *testing.T) {
	repo := gittest.Load(t, "agent-branch")
	for _, format := range []string{"text", "json", "markdown", "sarif", "github"} {
		var stderr strings.Builder
		args := []string{"scan", "-C", repo.Dir, "--fail-on", "never", "--format", format}
		code := Main(t.Context(), args, Env{Stdout: fullDisk{}, Stderr: &stderr, Getenv: os.Getenv})
		if code != ExitFailure || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%s: exit code %d, %q", format, code, stderr.String())
		}
	}
}
