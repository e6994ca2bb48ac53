package report

import (
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
	"github.com/taintgate/taintgate/rules"
)

// scanQuoting is a scan that has text in every place a repository can reach.
func scanQuoting(text string) Scan {
	id := gitrepo.Hash{0xab}
	f := detectors.Finding{
		Rule: "npm-lifecycle-script", Severity: rules.High, Runs: rules.OnInstall, Path: text, Line: 7,
		Message: text, Before: "old " + text, After: text, Via: []detectors.Step{{Path: text, Line: 2}},
	}
	low := f
	low.Severity = rules.Low
	return Scan{
		BaseName: text, HeadName: text, Policy: policy.Default(),
		Result: scan.Result{
			Commits: []scan.Commit{{
				Commit: gitrepo.Commit{ID: id, Message: text},
				Result: provenance.Result{Origin: provenance.OriginAgent, Agent: text, Evidence: []provenance.Evidence{{Kind: "trailer", Text: text}}},
			}},
			Findings: []scan.Finding{{Finding: f, Commits: []gitrepo.Hash{id}}, {Finding: low}},
		},
	}
}

var scanFormats = map[string]func(io.Writer, Scan) error{
	"text":     func(w io.Writer, s Scan) error { return Text(w, s, Style{}) },
	"narrow":   func(w io.Writer, s Scan) error { return Text(w, s, Style{Width: 44}) },
	"json":     JSON,
	"markdown": Markdown,
	"sarif":    func(w io.Writer, s Scan) error { return SARIF(w, s, "test") },
	"github":   Annotations,
}

func rendered(t *testing.T, format string, s Scan) string {
	t.Helper()
	var out strings.Builder
	if err := scanFormats[format](&out, s); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

const hostileText = "::error::one \x1b[2J\u202e\u009b ##[error]two, a long way along ::stop-commands::x\r\n::warning::three @team <img>"

func FuzzRepositoryTextStaysInertInEveryFormat(f *testing.F) {
	f.Add(hostileText)
	f.Add(":")
	f.Add("0000\xe2\x80 00000")
	f.Fuzz(func(t *testing.T, text string) {
		for format := range scanFormats {
			commands := 0
			for line := range strings.SplitSeq(rendered(t, format, scanQuoting(text)), "\n") {
				if strings.ContainsFunc(line, inert.Hidden) || strings.Contains(line, "##[") {
					t.Errorf("%s: live text in %q", format, line)
				}
				if strings.HasPrefix(strings.TrimSpace(line), "::") {
					commands++
				}
			}
			if want := map[string]int{"github": 2}[format]; commands != want {
				t.Errorf("%s: %d workflow commands, want %d", format, commands, want)
			}
		}
	})
}

func TestMarkdownKeepsMarkupInsideCode(t *testing.T) {
	for i, part := range strings.Split(rendered(t, "markdown", scanQuoting(hostileText)), "`") {
		if i%2 == 0 && (strings.Contains(part, "@team") || strings.Contains(part, "<img")) {
			t.Errorf("live markup in %q", part)
		}
	}
}

func TestJSONDecodesToTheExactText(t *testing.T) {
	const text = hostileText + "\U000e0041\x7f"
	var got struct{ Findings []detectors.Finding }
	if err := json.Unmarshal([]byte(rendered(t, "json", scanQuoting(text))), &got); err != nil {
		t.Fatal(err)
	}
	if want := scanQuoting(text).Findings[0].Finding; !reflect.DeepEqual(got.Findings[0], want) {
		t.Errorf("got %+v, want %+v", got.Findings[0], want)
	}
}

func TestAnEmptyScanHasNoNullLists(t *testing.T) {
	for _, format := range []string{"json", "sarif"} {
		if out := rendered(t, format, Scan{Policy: policy.Default()}); strings.Contains(out, "null") {
			t.Errorf("%s: %s", format, out)
		}
	}
}

func TestSARIFFingerprintsSurviveARebaseAndTellRepeatsApart(t *testing.T) {
	fingerprints := func(s Scan) (all []string) {
		var log struct {
			Runs []struct {
				Results []struct{ PartialFingerprints map[string]string }
			}
		}
		if err := json.Unmarshal([]byte(rendered(t, "sarif", s)), &log); err != nil {
			t.Fatal(err)
		}
		for _, result := range log.Runs[0].Results {
			all = append(all, result.PartialFingerprints["taintgate/v1"])
		}
		return all
	}
	moved := scanQuoting("a")
	moved.Findings[0].Line, moved.Findings[0].Commits = 90, nil
	first := fingerprints(scanQuoting("a"))
	if !slices.Equal(first, fingerprints(moved)) || first[0] == first[1] || first[0] == fingerprints(scanQuoting("b"))[0] {
		t.Errorf("got %v", first)
	}
}

func TestAnExcerptShowsThePartThatChanged(t *testing.T) {
	long := strings.Repeat("x", 300)
	for _, tc := range []struct{ before, after, want string }{
		{"a\nb\n", "a\n  c\nb\n", "+c"},
		{"a", "a", "+a"},
		{"gone", "", "-gone"},
		{long + "1", long + "2", "-…" + long[:24] + "1|+…" + long[:24] + "2"},
		{"", "a" + strings.Repeat(" ", 300) + "b", "+a ‹300 blanks› b"},
		{"", strings.Repeat("a\n", 9), "+a|+a|+a|+a|+a|+a| … more lines added"},
	} {
		var got []string
		for _, line := range excerpt(scan.Finding{Finding: detectors.Finding{Before: tc.before, After: tc.after}}, excerptWidth) {
			got = append(got, string(line.sign)+line.text)
		}
		if strings.Join(got, "|") != tc.want {
			t.Errorf("%.20q to %.20q: got %q, want %q", tc.before, tc.after, got, tc.want)
		}
	}
}
