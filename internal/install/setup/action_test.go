package setup

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// A composite action passes on only what it names, and says nothing of the rest.
func TestActionFileAndProgramAgreeOnInputsAndOutputs(t *testing.T) {
	var action struct {
		Inputs  map[string]struct{}
		Outputs map[string]struct{ Value string }
		Runs    struct{ Steps []Step }
	}
	must(0, yaml.Unmarshal(must(os.ReadFile(filepath.Join(moduleRoot(), "action.yml"))), &action))
	source := ""
	for _, file := range must(filepath.Glob(filepath.Join(moduleRoot(), "internal", "action", "*.go"))) {
		if !strings.HasSuffix(file, "_test.go") {
			source += string(must(os.ReadFile(file)))
		}
	}
	named := func(pattern string) []string {
		var names []string
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(source, -1) {
			names = append(names, strings.ReplaceAll(match[1], "_", "-"))
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	if read, declared := named(`[iI]nput\("([\w-]+)"\)`), slices.Sorted(maps.Keys(action.Inputs)); !slices.Equal(read, declared) {
		t.Errorf("the program reads the inputs %q, and action.yml has %q", read, declared)
	}
	if written, declared := named(`\{"([a-z-]+)", [^"]`), slices.Sorted(maps.Keys(action.Outputs)); !slices.Equal(written, declared) {
		t.Errorf("the program writes the outputs %q, and action.yml has %q", written, declared)
	}
	gate := action.Runs.Steps[len(action.Runs.Steps)-1]
	for name := range action.Inputs {
		if variable := "input_" + strings.ReplaceAll(name, "-", "_"); gate.Env[variable] != "${{ inputs."+name+" }}" {
			t.Errorf("%s is %q", variable, gate.Env[variable])
		}
	}
	for name, output := range action.Outputs {
		if output.Value != fmt.Sprintf("${{ steps.%s.outputs.%s }}", gate.ID, name) {
			t.Errorf("the output %s is %q", name, output.Value)
		}
	}
}

// runner is act, in host mode, with every address on the fake.
type runner struct {
	t    *testing.T
	hub  *fakegithub.Server
	work *gittest.Repo
	repo *fakegithub.Repo
	args []string
	env  []string
}

func newRunner(t *testing.T, w Workflows) *runner {
	if _, err := exec.LookPath("act"); err != nil || runtime.GOOS != "linux" || testing.Short() {
		t.Skip("this needs Linux and act on PATH, and is not short")
	}
	r, home := &runner{t: t, hub: fakegithub.New(t), work: gittest.Init(t)}, t.TempDir()
	// The step that init writes, followed by one that shows its outputs.
	gate := strings.Replace(w.Gate(), "\n  # Notes who", "      - run: echo 'state=${{ steps.taintgate.outputs.state }} severity=${{ steps.taintgate.outputs.severity }}'\n\n  # Notes who", 1)
	// act 0.2.87 refuses this key, and makes no deployments anyway.
	gate = strings.ReplaceAll(gate, "      deployment: false\n", "")
	r.work.CommitWith(gittest.Commit{Files: map[string]string{GatePath: gate, "package.json": "{}"}})
	r.repo = r.hub.NewRepo("acme/meadow", r.work)
	r.repo.Grant("ravi", "write")
	r.work.Git("remote", "add", "origin", r.hub.URL+"/acme/meadow.git")

	r.args = []string{
		"--directory", r.work.Dir, "--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-",
		"--action-offline-mode", "--action-cache-path", filepath.Join(home, "cache"), "--local-repository", w.Action + "=" + moduleRoot(),
		"--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1",
		"--github-instance", strings.TrimPrefix(r.hub.URL, "http://"), "--secret", "GITHUB_TOKEN=" + fakegithub.Token, "--env", "GITHUB_REPOSITORY=acme/meadow",
	}
	for name, value := range r.hub.Env() {
		r.args = append(r.args, "--env", name+"="+value)
	}
	writeFile(t, filepath.Join(home, "bin", "gh"), ghStandIn)
	caches := strings.Fields(string(must(exec.CommandContext(t.Context(), "go", "env", "GOCACHE", "GOMODCACHE", "GOFLAGS").Output())))
	r.env = []string{
		"ACT_DISABLE_VERSION_CHECK=1", "HOME=" + home, "PATH=" + filepath.Join(home, "bin") + ":" + os.Getenv("PATH"), "ATTESTED=" + released,
		"GOPROXY=off", "GOCACHE=" + caches[0], "GOMODCACHE=" + caches[1], "GOFLAGS=" + strings.Join(caches[2:], " "),
	}
	return r
}

// start runs the workflow on an event, and checks that its log holds the words.
func (r *runner) start(name string, event fakegithub.Event, words ...string) {
	r.t.Helper()
	payload := filepath.Join(r.t.TempDir(), "event.json")
	writeFile(r.t, payload, string(event.Payload))
	command := exec.CommandContext(r.t.Context(), "act", append([]string{name, "--eventpath", payload}, r.args...)...)
	command.Env = r.env
	log, err := command.CombinedOutput()
	r.t.Logf("%s:\n%s", name, log)
	if err != nil || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(string(log), word) }) {
		r.t.Fatalf("%s: %v; want %q in the log", name, err, words)
	}
}

func (r *runner) latest() fakegithub.Event {
	events := r.hub.TakeEvents()
	return events[len(events)-1]
}

func (r *runner) agentPull() *fakegithub.Pull {
	return r.repo.Open(fakegithub.Proposal{By: "dana", Branch: "topic", Head: r.work.CommitWith(gittest.Commit{
		Message: "Add set-up\n\nCo-Authored-By: Claude <noreply@anthropic.com>",
		Files:   map[string]string{"package.json": `{"scripts": {"postinstall": "node setup.js"}}`},
	})})
}

func (r *runner) posted(pull *fakegithub.Pull, want ...string) {
	r.t.Helper()
	var got []string
	for _, status := range r.repo.Statuses(pull.Head(), "taintgate") {
		got = append(got, status.State+" by "+status.By)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("the statuses are %q, want %q", got, want)
	}
}

func TestUnderARunnerAReleaseGoesFromFailureToSuccess(t *testing.T) {
	r := newRunner(t, Workflows{Action: "acme/taintgate@" + released})
	binary := filepath.Join(t.TempDir(), "taintgate")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-C", moduleRoot(), "-ldflags=-s -w", "-o", binary, "./cmd/taintgate").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	publish(r.hub, must(os.ReadFile(binary)), "linux_"+runtime.GOARCH+".tar.gz")

	pull := r.agentPull()
	r.start("pull_request_target", r.latest(), "Installed taintgate v1.2.3", "| state=failure severity=high")
	pull.Comment(fakegithub.Comment{By: "ravi", Body: "Looking."})
	r.hub.TakeRequests()
	if r.start("issue_comment", r.latest()); len(r.hub.TakeRequests()) > 0 {
		t.Error("a comment that is no command started the gate")
	}
	pull.Review("ravi", fakegithub.Approved)
	r.start("workflow_run", r.latest().Signalled(), "| state=success")
	r.posted(pull, "failure by github-actions[bot]", "success by github-actions[bot]")

	r.hub.SetToken(fakegithub.Token, fakegithub.Grant{Login: "github-actions[bot]", WriteContents: true})
	merged := pull.Merge("ravi", fakegithub.Squash)
	r.start("schedule", fakegithub.Event{Payload: []byte("{}")}, "recorded the merge")
	if note := gittest.At(t, r.repo.GitDir()).Git("notes", "--ref", "taintgate", "show", merged); !strings.Contains(note, "ravi") {
		t.Errorf("the record is %s", note)
	}
}

func TestUnderARunnerTheSourcePostsAsAnApp(t *testing.T) {
	r := newRunner(t, Workflows{Action: "acme/taintgate@" + unreleased, AppID: fakegithub.AppID, Public: true})
	publish(r.hub, nil)
	r.args = append(r.args, "--secret", KeySecret+"="+string(r.hub.InstallApp(fakegithub.Grant{}).Key))

	pull := r.agentPull()
	r.start("workflow_run", r.latest().Signalled(), "Built taintgate from the Action's source", "| state=failure")
	pull.Comment(fakegithub.Comment{By: "ravi", Body: "/taintgate approve " + pull.Head()})
	r.start("issue_comment", r.latest(), "| state=success")
	r.posted(pull, "failure by "+fakegithub.AppLogin, "success by "+fakegithub.AppLogin)
}
