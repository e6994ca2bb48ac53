package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/scorecard"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/testkit/scorecardtest"
)

// TestMain lets the test binary stand as the companion.
func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{"compare"}) {
		main()
		return
	}
	m.Run()
}

func TestScanShowsAdviceOnlyWhenAsked(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	service := scorecardtest.New(t)
	service.Publish(scorecardtest.Package{System: "npm", Name: "pad", Version: "1.3.0", Project: "github.com/else/pad"})
	service.Rate("github.com/else/pad", scorecardtest.Project{Overall: 2.5, Checks: map[string]int{"Maintained": 0}})
	repo := gittest.Init(t)
	repo.Git("remote", "add", "origin", "git@example.invalid:acme/meadow.git")
	const workflow = "on: issues\npermissions: {}\njobs:\n  greet:\n    runs-on: ubuntu-latest\n    steps:\n      - run: echo "
	repo.CommitWith(gittest.Commit{Message: "Start", Files: map[string]string{".github/workflows/greet.yml": workflow + "hello\n"}})
	repo.CommitWith(gittest.Commit{Message: "Greet by title", Files: map[string]string{
		".github/workflows/greet.yml": workflow + "${{ github.event.issue.title }}\n",
		"package.json":                `{"dependencies": {"pad": "1.3.0", "@acme/ui": "1"}}`,
	}})
	scan := func(args ...string) (string, int) {
		var out strings.Builder
		env := map[string]string{scorecard.URLVariable: service.URL, scorecard.CompanionVariable: self}
		code := cli.Main(t.Context(), append([]string{"scan", "-C", repo.Dir, "--base", "HEAD~"}, args...),
			cli.Env{Stdout: &out, Stderr: &out, Getenv: func(name string) string { return env[name] }})
		return out.String(), code
	}
	plain, plainCode := scan()
	expect := func(args string, words ...string) string {
		t.Helper()
		out, code := scan(strings.Fields(args)...)
		for _, word := range words {
			if !strings.Contains(out, word) || code != plainCode {
				t.Errorf("scan %s exits %d, or lacks %q:\n%s", args, code, word, out)
			}
		}
		return out
	}

	expect("--scorecard=offline", "greet.yml:7  Dangerous-Workflow", "look-ups are turned off")
	if strings.Contains(plain, "Scorecard") || len(service.Requests()) > 0 {
		t.Errorf("unasked, it sent %q and wrote:\n%s", service.Requests(), plain)
	}
	t.Log(expect("--scorecard", "2.5/10", "Fails Maintained 0/10", "actively maintained", "@acme/ui: the name may be private"))
	expect("--scorecard --head HEAD --format markdown", "**Dangerous-Workflow**", "**2.5/10**", "checks.md#maintained")
	var report struct{ Scorecard scorecard.Advice }
	if err := json.Unmarshal([]byte(expect("--scorecard --format json")), &report); err != nil ||
		len(report.Scorecard.Files.Worse) != 1 || report.Scorecard.Scores[0].Overall != 2.5 {
		t.Errorf("got %+v, %v", report, err)
	}
	if out, code := scan("--scorecard", "--format", "sarif"); code != cli.ExitUsage {
		t.Errorf("with sarif it exits %d: %s", code, out)
	}
}

func TestTaintgateDoesNotLinkTheEngine(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "../taintgate").Output()
	if err != nil || !strings.Contains(string(out), "scorecard/v5/docs/checks\n") {
		t.Fatalf("go list does not show Scorecard's documentation: %v", err)
	}
	for name := range strings.FieldsSeq(string(out)) {
		rest, ofScorecard := strings.CutPrefix(name, "github.com/ossf/scorecard/v5/")
		if ofScorecard && !strings.HasPrefix(rest, "docs/checks") && rest != "errors" || strings.HasSuffix(name, "/scorecard/engine") {
			t.Errorf("taintgate links %s", name)
		}
	}
}
