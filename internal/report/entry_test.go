package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/rules"
)

// highAt makes a finding on two lines of a file, which quotes its own place.
func highAt(path string, line int, job string, via ...detectors.Step) scan.Finding {
	return scan.Finding{Finding: detectors.Finding{
		Rule: "rule", Severity: rules.High, Runs: rules.OnCI, Path: path, Line: line, EndLine: line + 1, Job: job,
		Message: "changed", After: "quote of " + place(path, line), Via: via,
	}}
}

func TestWhatFormsAnEntry(t *testing.T) {
	from := func(path string, line int) detectors.Step { return detectors.Step{Path: path, Line: line} }
	quoting := func(f scan.Finding, after, message string) scan.Finding {
		f.After, f.Message = after, message
		return f
	}
	adding := func(f scan.Finding, about string) scan.Finding {
		f.About = about
		return f
	}
	for name, c := range map[string]struct {
		findings []scan.Finding
		want     string
	}{
		"one job":           {[]scan.Finding{highAt("w", 10, "a"), highAt("w", 20, "b"), highAt("w", 14, "a")}, "| w:10 w:14 | w:20"},
		"a trigger":         {[]scan.Finding{highAt("w", 2, ""), highAt("w", 10, "a"), highAt("w", 20, "b")}, "| w:2 w:10 | w:20"},
		"one name, 2 files": {[]scan.Finding{highAt("v", 10, "a"), highAt("w", 10, "a")}, "| v:10 | w:10"},
		"a file's parts":    {[]scan.Finding{highAt("m", 1, ""), highAt("m", 9, ""), highAt("n", 1, "")}, "| m:1 m:9 | n:1"},
		"a chain": {
			[]scan.Finding{highAt("s", 1, "", from("w", 11), from("p", 5)), highAt("p", 5, "", from("w", 11)), highAt("w", 10, "a")},
			"| w:10 p:5 s:1",
		},
		"an old step's script": {[]scan.Finding{highAt("s", 1, "", from("w", 12)), highAt("w", 10, "a")}, "| s:1 | w:10"},
		"a copy ties no jobs": {
			[]scan.Finding{
				quoting(highAt("w", 10, "a"), "make", "with a key"), highAt("w", 12, "a"),
				quoting(highAt("w", 20, "b"), "make", "with a token"), highAt("w", 22, "b"),
			},
			"| w:10 w:12 | w:20 w:22",
		},
		"a job with only a copy": {
			[]scan.Finding{quoting(highAt("v", 10, "a"), "make", "with a key"), quoting(highAt("w", 20, "b"), "make", "with a token")},
			"| v:10 w:20",
		},
		"one new action": {
			[]scan.Finding{adding(highAt("u", 1, "a"), "o/one"), adding(highAt("v", 1, "a"), "o/two"), adding(highAt("w", 1, "a"), "o/one")},
			"| u:1 w:1 | v:1",
		},
		"one step's scripts": {
			[]scan.Finding{highAt("a", 1, "", from("w", 5)), highAt("b", 1, "", from("w", 6)), highAt("c", 1, "", from("w", 5))},
			"| a:1 c:1 | b:1",
		},
		"mostly the same edit": {
			[]scan.Finding{
				quoting(highAt("a", 1, ""), "one\ntwo\nthree", "new"), quoting(highAt("b", 1, ""), "one\nfour", "new"),
				quoting(highAt("c", 1, ""), "one\ntwo\nfive", "new"),
			},
			"| a:1 c:1 | b:1",
		},
		"a named file": {
			[]scan.Finding{highAt("patches/a", 1, ""), highAt("patches/b", 1, ""), quoting(highAt("w", 1, ""), "a: patches/a", "new")},
			"| patches/a:1 w:1 | patches/b:1",
		},
		"a file named from its own folder": {
			[]scan.Finding{quoting(highAt("a/build.rs", 1, ""), "one", "other"), highAt("b/build.rs", 1, ""), quoting(highAt("b/w", 1, ""), "build: build.rs", "new")},
			"| a/build.rs:1 | b/build.rs:1 b/w:1",
		},
		"one script of several packages": {
			[]scan.Finding{
				quoting(highAt("a/p", 1, ""), "one", "changed build in a/p"), quoting(highAt("b/p", 1, ""), "two", "changed test in b/p"),
				quoting(highAt("c/p", 1, ""), "three", "changed build in c/p"),
			},
			"| a/p:1 c/p:1 | b/p:1",
		},
	} {
		got := ""
		for _, r := range entries(c.findings) {
			if r.lead == nil {
				got += " |"
			}
			got += " " + place(r.Path, r.Line)
		}
		if got = strings.TrimSpace(got); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnEntrySaysEachThingOnceAndLosesNothing(t *testing.T) {
	const runs = " runs in CI with the secret KEY"
	code, grant, action, danger := highAt("w", 10, "a"), highAt("w", 12, "a"), highAt("w", 14, "a"), highAt("w", 16, "a")
	code.Message, code.After = `new job "a"`+runs, "make\nenv.K: the key"
	grant.Rule, grant.Message, grant.After = "grant", `job "a" gains the secret KEY`, "env.K: the key"
	action.Message = "b/c is new, and" + runs
	danger.Message = `changed job "a"` + runs + ", and is open to injection"
	fetch, again, script := highAt("p", 1, ""), highAt("p", 5, ""), highAt("s", 1, "", detectors.Step{Path: "w", Line: 10})
	fetch.Message, again.Message = "one downloads code and runs it in CI", "two downloads code and runs it in CI"
	script.After = "make"
	s := scanQuoting("x")
	s.Findings = []scan.Finding{code, grant, action, danger, fetch, again, script}
	for _, format := range []string{"text", "markdown"} {
		out := rendered(t, format, s)
		for text, want := range map[string]int{
			"also ": 5, "and runs it in CI": 2, "make": 2, "env.K: the key": 1, runs: 2, "gains the secret KEY": 1, "b/c is new": 1, "open to injection": 1,
			"quote of w:14": 1, "quote of w:16": 1,
		} {
			if got := strings.Count(out, text); got != want {
				t.Errorf("%s has %q %d times, want %d:\n%s", format, text, got, want, out)
			}
		}
	}
}

func TestGroupingDoesNotDecideWhatGoesOutOfSight(t *testing.T) {
	step := detectors.Step{Path: "w", Line: 1}
	s := scanQuoting("x")
	s.Findings = []scan.Finding{highAt("a", 1, "", step), highAt("b", 1, "", step), highAt("c", 1, "")}
	for i := range markdownShown {
		s.Findings = append(s.Findings, highAt(fmt.Sprint("d", i), 1, "", step), highAt(fmt.Sprint("e", i), 1, ""))
	}
	for format, shown := range map[string]int{"text": findingsShown, "markdown": markdownShown} {
		out := rendered(t, format, s)
		for i, f := range s.Findings {
			if strings.Contains(out, f.After) != (i < shown) {
				t.Errorf("%s is wrong about finding %d:\n%s", format, i, out)
			}
		}
		if !strings.Contains(out, fmt.Sprintf("and %d more", len(s.Findings)-shown)) {
			t.Errorf("%s:\n%s", format, out)
		}
	}
}
