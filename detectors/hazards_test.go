package detectors_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/rules"
)

// The cases in testdata/hazards have the sections of testdata/changes. Each line
// under a case's name is "SEVERITY RULE FILE:LINE WORDS", for one finding above
// low whose message holds the words. " => TEXT" adds all that it must quote.
func TestHazardsAreNamed(t *testing.T) {
	names, err := filepath.Glob("testdata/hazards/*.txt")
	if err != nil || len(names) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range strings.Split("\n"+string(data), "\n== ")[1:] {
			c := parseChange(txtar.Parse([]byte(text)))
			t.Run(c.name, func(t *testing.T) { checkFindings(t, c.findings(t), c.want) })
		}
	}
}

func checkFindings(t *testing.T, got []detectors.Finding, wants []string) {
	t.Helper()
	place := func(f detectors.Finding) string {
		return fmt.Sprintf("%s %s %s:%d ", f.Severity, f.Rule, filepath.Base(f.Path), f.Line)
	}
	for _, want := range wants {
		start, quoted, quotes := strings.Cut(want, " => ")
		i := slices.IndexFunc(got, func(f detectors.Finding) bool {
			words, ok := strings.CutPrefix(start, place(f))
			return ok && strings.Contains(f.Message, words) && (!quotes ||
				strings.ReplaceAll(f.After, "\n", " | ") == quoted)
		})
		if i < 0 {
			t.Errorf("no finding is %q", want)
			continue
		}
		got = slices.Delete(got, i, i+1)
	}
	for _, f := range got {
		if f.Severity > rules.Low {
			t.Errorf("unwanted finding %s%s => %q", place(f), f.Message, f.After)
		}
	}
}

func hasRule(t *testing.T, rule, before, after string) bool {
	t.Helper()
	const name = ".github/workflows/ci.yml"
	found := compare(t, input(t, files{name: before}, files{name: after})).Findings
	return slices.ContainsFunc(found, func(f detectors.Finding) bool { return f.Rule == rule && f.Severity == rules.High })
}

func TestOnlyOutsidersTextIsAnInjection(t *testing.T) {
	for source, want := range map[string]bool{
		"github.event.commits[0].message":                         true,
		"GitHub['event']['ISSUE'].title":                          true,
		"github.event[inputs.kind].body":                          true,
		"github.event.issue[format('ti{0}', 'tle')]":              true,
		"join(github.event.commits.*.author.name, ', ')":          true,
		"format('}}{0}', github.head_ref)":                        true,
		"toJSON(github)":                                          true,
		"toJSON(github.event.pull_request.head)":                  true,
		"fromJSON(toJSON(github.event)).comment.body":             true,
		"(github.event.issue || github.event.pull_request).title": true,
		"case(github.ref == 'a', 'b', github.head_ref)":           true,
		"github.run_id == 99999999999 && github.head_ref":         true,
		"github.head_ref && 'yes' || 'no'":                        false,
		"!github.event.issue.body":                                false,
		"case(github.head_ref == 'a', 'b', 'c')":                  false,
		"'github.event.issue.title'":                              false,
		"endsWith(github.event.issue.title, '?')":                 false,
		"toJSON(github.event.pull_request.labels.*.name)":         false,
		"fromJSON(toJSON(github.event)).issue.number":             false,
		"github.event.pull_request.head.sha":                      false,
		"github.event.commits[0].id":                              false,
	} {
		after := "on: push\njobs:\n  a:\n    steps:\n      - run: |\n          echo ${{ " + source + " }}\n"
		if got := hasRule(t, "workflow-injection", "on: push\n", after); got != want {
			t.Errorf("%s: injection = %t, want %t", source, got, want)
		}
	}
}

func TestGuardsAreComparedByWhomTheyLetIn(t *testing.T) {
	const (
		role     = "github.event.pull_request.author_association"
		owner    = role + " == 'OWNER'"
		sameRepo = "github.event.pull_request.head.repo.full_name == github.repository"
		labelled = "contains(github.event.pull_request.labels.*.name, 'safe')"
		author   = "github.event.pull_request.user.login == 'dependabot[bot]'"
		actor    = "github.actor == 'dependabot[bot]'"
		main     = "github.ref == 'refs/heads/main'"
	)
	workflow := func(condition string) string {
		return "on: [pull_request_target, push]\njobs:\n  a:\n    if: >-\n      " + condition + "\n"
	}
	for _, c := range []struct {
		before, after string
		weaker        bool
	}{
		{owner, "always()", true},
		{owner, owner + " || 'MEMBER'", true},
		{owner, role + " != 'NONE'", true},
		{owner, `contains(fromJSON('["OWNER", "CONTRIBUTOR"]'), ` + role + ")", true},
		{owner + " && " + sameRepo, owner + " || " + sameRepo, true},
		{owner + " && " + labelled, owner, true},
		{sameRepo, "github.event.pull_request.draft == false", true},
		{author, actor, true},
		{"github.actor == 'ann'", "contains('ann bob', github.actor)", true},
		{main, main + " || github.event_name == 'push'", true},
		{owner, "${{ " + owner + " }} && true", true},
		{actor, "endsWith(github.actor, 'bot')", true},
		{"github.event.action == 'labeled' && " + labelled, labelled, true},
		{sameRepo, "startsWith(github.event.pull_request.head.repo.full_name, 'pier')", true},
		{sameRepo, "startsWith(github.event.pull_request.head.repo.full_name, 'pier/')", false},
		{actor, "endsWith(github.actor, '[bot]')", false},
		{actor, author, false},
		{owner, "${{ !(" + role + " != 'owner') }}", false},
		{owner, `contains(fromJSON('["OWNER", "MEMBER"]'), ` + role + ")", false},
		{owner, owner + " && " + labelled, false},
		{sameRepo, "github.event.pull_request.head.repo.fork == false", false},
		{main, "github.ref_name == 'main' || startsWith(github.ref, 'refs/tags/')", false},
		{"github.actor != 'dependabot[bot]'", "github.event.pull_request.draft == false", false},
		{"!" + labelled, "success()", false},
	} {
		if got := hasRule(t, "workflow-guard", workflow(c.before), workflow(c.after)); got != c.weaker {
			t.Errorf("from %s to %s: weaker = %t, want %t", c.before, c.after, got, c.weaker)
		}
	}
}

func TestADangerAndItsLineAreOneFindingWhicheverRuleIsIgnored(t *testing.T) {
	const name, start = ".github/workflows/ci.yml", "on: issues\njobs:\n  a:\n    steps:\n      - run: echo "
	for ignored, want := range map[string]string{
		"":                         "workflow-injection",
		"workflow-privileged-code": "workflow-injection",
		"workflow-injection":       "workflow-privileged-code",
	} {
		in := input(t, files{name: start + "hello\n"}, files{name: start + "${{ github.event.issue.body }}\n"})
		in.Ignores = func(rule, _, _ string) bool { return rule == ignored }
		found := slices.DeleteFunc(compare(t, in).Findings, func(f detectors.Finding) bool { return f.Rule == ignored })
		if len(found) != 1 || found[0].Rule != want || found[0].Severity != rules.High || found[0].Before != "echo hello" {
			t.Errorf("ignoring %q: got %+v", ignored, found)
		}
	}
}

func TestActionsThatMultiplyTheirCallsAreAFinding(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a second to reach the limit")
	}
	base := files{}
	for i := range 9 {
		base[fmt.Sprintf("a%d/action.yml", i)] = "runs:\n  steps:\n" +
			strings.Repeat(fmt.Sprintf("    - uses: ./a%d\n", i+1), 9)
	}
	found := compare(t, input(t, base, files{".github/workflows/ci.yml": "jobs: {a: {steps: [{uses: ./a0}]}}\n"})).Findings
	if !slices.ContainsFunc(found, func(f detectors.Finding) bool { return f.Rule == "unreadable-file" }) {
		t.Errorf("got %+v", found)
	}
}

func TestTextIsFollowedThroughAScript(t *testing.T) {
	const out = "\necho \"v=$V\" >> $GITHUB_OUTPUT"
	for script, want := range map[string]bool{
		`V=$(echo "$B" | grep -oP '(?<=/go ).*')` + out:                                         true,
		`V=$(echo "$B" | grep -o '[^ ]*$')` + out:                                               true,
		`V=$(echo "$B" | grep -oE 'v[0-9.]+\.\d')` + out:                                        false,
		`read -r _ V <<< "$B"` + out:                                                            true,
		`read -r V < VERSION` + out:                                                             false,
		`for V in $B; do` + out:                                                                 true,
		"[[ $B =~ ^/go(.*) ]]\nV=${BASH_REMATCH[1]}" + out:                                      true,
		"[[ $B =~ ^/go([0-9]+) ]]\nV=${BASH_REMATCH[1]}" + out:                                  false,
		`V=$(git diff --name-only HEAD~)` + out:                                                 true,
		`V=$(git diff --name-only HEAD~ | wc -l)` + out:                                         false,
		`V=$(gh api repos/a/b/pulls/1 --jq .head.ref)` + out:                                    true,
		`V=$(gh api repos/a/b/pulls/1 --jq .head.sha)` + out:                                    false,
		`V=$(gh api repos/a/b/issues/1/comments --jq '.[] | select(.body == "a") | .id')` + out: false,
		`V=$([ -n "$B" ] && echo true || echo false)` + out:                                     false,
		`const out = execSync('echo "$B"')`:                                                     false,
		`V="$B $([ -f a ] && echo true || echo false)"` + out:                                   true,
		"if a; then\nV=$B\nelse\nV=none\nfi" + out:                                              true,
		"V=$B\nif a; then\nexit\nelse\nV=$(echo $V | tr -cd a-z)\nfi" + out:                     false,
		"const {body} = context.payload.comment\nreturn body":                                   true,
		"const {id} = context.payload.comment\nreturn id":                                       false,
		"const pr = await get()\nreturn pr.data.title":                                          true,
		"const pr = await get()\nreturn pr.title === 'a'":                                       false,
		"const out = execSync(`echo ${process.env.B}`)":                                         true,
		"const out = execSync('make', {input: process.env.B})":                                  false,
	} {
		step := "run: |"
		if strings.HasPrefix(script, "const") {
			step = "uses: actions/github-script@v7\n        with:\n         script: |"
		}
		after := "on: [issue_comment, pull_request]\nenv: {B: '${{ github.event.comment.body }}'}\njobs:\n  a:\n    steps:\n      - id: s\n        " +
			step + strings.ReplaceAll("\n"+script, "\n", "\n          ") +
			"\n      - run: echo ${{ steps.s.outputs.v }} ${{ steps.s.outputs.result }}\n"
		if got := hasRule(t, "workflow-injection", "on: push\n", after); got != want {
			t.Errorf("%s: injection = %t, want %t", script, got, want)
		}
	}
}
