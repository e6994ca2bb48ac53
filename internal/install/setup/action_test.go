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
	// The script reads these two, and the program the rest.
	for name, variable := range map[string]string{"release": "release_pin", "release-token": "release_token"} {
		if _, declared := action.Inputs[name]; !declared || !strings.Contains(action.Runs.Steps[0].Env[variable], "inputs."+name+" ") {
			t.Errorf("the input %s does not reach the script", name)
		}
		delete(action.Inputs, name)
	}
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

// newRunner takes the workflows' texts by their paths, and the Action that they use.
func newRunner(t *testing.T, action string, workflows map[string]string) *runner {
	if _, err := exec.LookPath("act"); err != nil || runtime.GOOS != "linux" || testing.Short() {
		t.Skip("this needs Linux and act on PATH, and is not short")
	}
	r, home := &runner{t: t, hub: fakegithub.New(t), work: gittest.Init(t)}, t.TempDir()
	files := map[string]string{"package.json": "{}"}
	for path, text := range workflows {
		// The gate's step is followed by one that shows its outputs.
		text = regexp.MustCompile(`task: gate\n( {10}.*\n)*`).ReplaceAllString(text,
			"${0}      - run: echo 'state=$${{ steps.taintgate.outputs.state }} severity=$${{ steps.taintgate.outputs.severity }}'\n")
		// act 0.2.87 refuses this key, and makes no deployments anyway.
		text = strings.ReplaceAll(text, "      deployment: false\n", "")
		// Here the fake stands for github.com.
		files[path] = strings.ReplaceAll(text, "https://github.com", r.hub.URL)
	}
	r.work.CommitWith(gittest.Commit{Files: files})
	r.repo = r.hub.NewRepo("acme/meadow", r.work)
	r.repo.Grant("ravi", "write")
	r.work.Git("remote", "add", "origin", r.hub.URL+"/acme/meadow.git")

	r.args = []string{
		"--directory", r.work.Dir, "--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-",
		"--action-offline-mode", "--action-cache-path", filepath.Join(home, "cache"), "--local-repository", action + "=" + moduleRoot(),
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

func filesOf(w Workflows) map[string]string {
	return map[string]string{GatePath: w.Gate(), SignalPath: w.Signal(), SweepPath: w.Sweep()}
}

// start runs the workflows on an event, and returns their log, which must hold the words.
func (r *runner) start(name string, event fakegithub.Event, words ...string) string {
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
	return string(log)
}

// release publishes the real program, and returns the input that pins it.
func (r *runner) release() string {
	binary := filepath.Join(r.t.TempDir(), "taintgate")
	build := exec.CommandContext(r.t.Context(), "go", "build", "-C", moduleRoot(), "-ldflags=-s -w", "-o", binary, "./cmd/taintgate")
	if out, err := build.CombinedOutput(); err != nil {
		r.t.Fatalf("%v\n%s", err, out)
	}
	return pinOf(publish(r.hub, must(os.ReadFile(binary)), "linux_"+runtime.GOARCH+".tar.gz"))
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
	r := newRunner(t, pinned, filesOf(Workflows{Action: pinned}))
	r.release()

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
	w := Workflows{Action: "acme/taintgate@" + unreleased, AppID: fakegithub.AppID, Public: true}
	r := newRunner(t, w.Action, filesOf(w))
	publish(r.hub, nil)
	r.args = append(r.args, "--secret", KeySecret+"="+string(r.hub.InstallApp(fakegithub.Grant{}).Key))

	pull := r.agentPull()
	r.start("workflow_run", r.latest().Signalled(), "Built taintgate from the Action's source", "| state=failure")
	pull.Comment(fakegithub.Comment{By: "ravi", Body: "/taintgate approve " + pull.Head()})
	r.start("issue_comment", r.latest(), "| state=success")
	r.posted(pull, "failure by "+fakegithub.AppLogin, "success by "+fakegithub.AppLogin)
}

func TestUnderARunnerTheFirstReleasesWorkflowAndAPinnedReleaseRun(t *testing.T) {
	w := Workflows{Action: pinned}
	r := newRunner(t, pinned, map[string]string{GatePath: w.FirstGate()})
	w.Release = r.release()
	pull := r.agentPull()
	r.start("pull_request_target", r.latest(), "attested as built", "| state=failure")

	r.work.Write(SweepPath, w.Sweep())
	pull.Review("ravi", fakegithub.Approved)
	r.start("workflow_dispatch", fakegithub.Event{Payload: []byte("{}")}, "matches the pinned checksum")
	r.posted(pull, "failure by github-actions[bot]", "success by github-actions[bot]")
}

// Only the conditions are under test, so each job merely says that it ran.
func TestUnderARunnerEachEventIsEvaluatedOnce(t *testing.T) {
	const push = `"action": "synchronize", "repository": {"private": true}`
	const dependabot = `"sender": {"login": "dependabot[bot]"}, "pull_request": {"user": {"login": "dependabot[bot]"}}`
	for name, c := range map[string]struct {
		public         bool
		event, payload string
		// target is whether GitHub also sends the event as pull_request_target.
		target bool
	}{
		"push":                {false, "pull_request", push, true},
		"push to a fork":      {false, "pull_request", push + `, "pull_request": {"head": {"repo": {"fork": true}}}`, true},
		"Dependabot":          {false, "pull_request", push + ", " + dependabot, true},
		"Dependabot's push":   {false, "pull_request", push + `, "sender": {"login": "dependabot[bot]"}`, true},
		"a workflow's push":   {false, "pull_request", push + `, "sender": {"login": "github-actions[bot]"}`, false},
		"target blocked":      {false, "pull_request", `"repository": {"private": false}`, false},
		"hash-like, new base": {false, "pull_request", `"repository": {"private": true}, "changes": {"base": {"ref": {}}}`, false},
		"review":              {false, "pull_request_review", `"repository": {"private": true}`, false},
		"queue":               {false, "merge_group", `"repository": {"private": true}`, false},
		"--public":            {true, "pull_request", push, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := filesOf(Workflows{Action: pinned, Public: c.public})
			for path, text := range files {
				files[path] = regexp.MustCompile(`steps:\n( {6}.*\n)+`).ReplaceAllString(text, "steps:\n      - run: echo ran\n")
			}
			r := newRunner(t, pinned, files)
			runs := func(event, payload string) int {
				return strings.Count(r.start(event, fakegithub.Event{Payload: []byte("{" + payload + "}")}), "| ran")
			}
			conclusion := []string{"skipped", "success"}[runs(c.event, c.payload)]
			evaluations := runs("workflow_run", `"workflow_run": {"conclusion": "`+conclusion+`"}`)
			if c.target {
				evaluations += runs("pull_request_target", c.payload)
			}
			if evaluations != 1 {
				t.Errorf("it was evaluated %d times", evaluations)
			}
		})
	}
}
