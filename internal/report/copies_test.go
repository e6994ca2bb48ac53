package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/evidence"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/scan"
)

func TestAnEditThatManyFilesShareIsShownOnce(t *testing.T) {
	s := scanQuoting("x")
	model := s.Findings[0]
	s.Findings = nil
	add := func(after string, copies int) {
		for range copies {
			f := scan.Finding{Finding: model.Finding}
			f.Path, f.After = fmt.Sprintf("p%d/package.json", len(s.Findings)), after
			s.Findings = append(s.Findings, f)
		}
	}
	add("everywhere", 60)
	add("cut short\n… 3 more lines", 4)
	add("odd one out", 1)
	add("a pair", 2)
	for _, format := range []string{"text", "markdown"} {
		out := rendered(t, format, s)
		if strings.Count(out, "everywhere") != 1 || !strings.Contains(out, "the same in 59 more places") ||
			strings.Count(out, "a pair") != 1 || !strings.Contains(out, "the same in p66/package.json") ||
			strings.Count(out, "cut short") != 4 || !strings.Contains(out, "odd one out") {
			t.Errorf("%s:\n%s", format, out)
		}
	}
	p := Pull{Case: new(evidence.Case)}
	p.Verdict.Outcome, p.Scan.Findings = gate.Clear, s.Findings
	if out := Comment(p); strings.Count(out, "the same in 59 more places") != 1 || strings.Contains(out, "p1/") ||
		!strings.Contains(out, "p64/") {
		t.Errorf("comment:\n%s", out)
	}
	if n := strings.Count(rendered(t, "json", s), "everywhere"); n != 60 {
		t.Errorf("JSON has %d of the 60 findings", n)
	}
}

func TestJobsShareAFindingOnlyIfAllButTheirNamesIsTheSame(t *testing.T) {
	var findings []scan.Finding
	for i, ending := range []string{"issues", "issues", "contents", "issues, and is open to injection"} {
		var f scan.Finding
		f.Rule, f.Path, f.Job, f.After = "workflow-privileged-code", fmt.Sprint(i, ".yml"), fmt.Sprint("job", i), "make"
		f.Message = fmt.Sprintf("changed job %q runs in CI with write access to %s", f.Job, ending)
		findings = append(findings, f)
	}
	if got := foldCopies(findings); len(got) != 3 || !strings.HasSuffix(got[0].Message, "issues; the same in 1.yml") {
		t.Errorf("got %+v", got)
	}
}

func TestPackagesShareAnEditThatEachOnesOwnScriptCalls(t *testing.T) {
	var findings []scan.Finding
	for _, name := range []string{"a/package.json", "b/package.json"} {
		var f scan.Finding
		f.Path, f.After, f.Message = name, "tsc", "changed build script runs, called by prepack script in "+name
		findings = append(findings, f)
	}
	if got := foldCopies(findings); len(got) != 1 || !strings.HasSuffix(got[0].Message, "; the same in b/package.json") {
		t.Errorf("got %+v", got)
	}
}
