package detectors_test

import (
	"maps"
	"strings"
	"testing"
)

func TestAFindingInAWorkflowNamesItsJob(t *testing.T) {
	const workflow = "on: issues\njobs:\n  first:\n    steps:\n      - run: one\n  second:\n    steps:\n      - run: two\n"
	got := map[string]string{}
	for _, f := range compare(t, input(t, nil, files{".github/workflows/a.yml": workflow})).Findings {
		got[f.After] = f.Job
	}
	if want := map[string]string{"on: issues": "", "one": "first", "two": "second"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFindingNamesThePrivilegeThatItsStepHas(t *testing.T) {
	const file, notify = ".github/workflows/a.yml", "      - run: notify ${{ secrets.SLACK_WEBHOOK }}\n"
	const other, own = "      - run: ship ${{ secrets.OTHER }}\n", "        env: {K: '${{ secrets.OWN }}'}\n"
	for want, c := range map[string]struct{ job, after string }{
		"the secret OWN":           {"    env: {K: '${{ secrets.SHARED }}'}\n", own + other + notify},
		"the secret SHARED":        {"    env: {K: '${{ secrets.SHARED }}'}\n    permissions: {contents: write}\n", other + notify},
		"write access to id-token": {"    permissions: {id-token: write, issues: write}\n", other + notify},
		"the secret OTHER":         {"    permissions: {issues: write}\n", other + notify},
		"the secret SLACK_WEBHOOK": {"", notify},
	} {
		with := func(command string) files {
			return files{file: "on: push\njobs:\n  a:\n" + c.job + "    steps:\n      - run: " + command + "\n" + c.after}
		}
		found := compare(t, input(t, with("old"), with("new"))).Findings
		if len(found) != 1 || found[0].Message != `changed job "a" runs in CI with `+want {
			t.Errorf("want %s, got %+v", want, found)
		}
	}
}

func TestOneOutsidersTextInManyScriptsIsOneFinding(t *testing.T) {
	const workflow = "on: pull_request\njobs:\n  a:\n    steps:\n      - id: s\n        run: echo \"v=${{ github.head_ref }}\" >> $GITHUB_OUTPUT\n" +
		"      - run: one ${{ steps.s.outputs.v }}\n      - run: two ${{ steps.s.outputs.v }}\n"
	injections := 0
	for _, f := range compare(t, input(t, nil, files{".github/workflows/a.yml": workflow})).Findings {
		if f.Rule == "workflow-injection" {
			injections++
		}
	}
	if injections != 1 {
		t.Errorf("got %d injections", injections)
	}
}

func TestAFindingNamesTheOneThingThatIsNew(t *testing.T) {
	const file, start = ".github/workflows/a.yml", "on: push\njobs:\n  a:\n    steps:\n      - run: make\n"
	for want, head := range map[string]files{
		"someone/tool":     {file: start + "      - uses: someone/tool/setup@v1\n"},
		"":                 {file: start + "      - uses: someone/tool@v1\n      - uses: other/tool@v1\n"},
		"the secret KEY":   {file: start + "        env: {K: '${{ secrets.KEY }}'}\n"},
		"org/net/aws":      {file: start, "main.tf": "module \"a\" {\n  source = \"org/net/aws//modules/vpc\"\n}\n"},
		"web/node_modules": {file: start, "web/node_modules/pad/a.js": "a()"},
	} {
		if found := compare(t, input(t, files{file: start}, head)).Findings; len(found) == 0 || found[0].About != want {
			t.Errorf("want %q, got %+v", want, found)
		}
	}
}

func TestACalledJobIsNotSaidToHaveASecretThatItDoesNotName(t *testing.T) {
	base := files{
		".github/workflows/a.yml": "on: release\njobs:\n  call:\n    uses: ./.github/workflows/b.yml\n    secrets: inherit\n",
		".github/workflows/b.yml": "on: workflow_call\njobs:\n  build:\n    steps:\n      - run: sh build.sh\n      - uses: actions/upload-artifact@v4\n",
		"build.sh":                "old",
	}
	found := compare(t, input(t, base, files{"build.sh": "new"})).Findings
	if len(found) != 1 || !strings.Contains(found[0].Message, "runs in CI with the release trigger") {
		t.Errorf("got %+v", found)
	}
}
