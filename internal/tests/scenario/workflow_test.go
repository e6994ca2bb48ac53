package scenario

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

// workflow plays the runner: it starts `taintgate action` as the documented
// workflows do.
type workflow struct {
	w   *world
	env map[string]string
	// last is the latest run.
	last step
}

type step struct {
	exit                  int
	log, summary, outputs string
}

func newWorkflow(w *world) *workflow {
	env := w.hub.Env()
	env["GITHUB_REPOSITORY"], env["INPUT_TOKEN"] = w.repo.FullName, fakegithub.Token
	return &workflow{w: w, env: env}
}

// playWorkflow runs a scenario that only the Action has.
func playWorkflow(t *testing.T, scenario func(*world, *workflow)) {
	suite.Sample(t, shortShare)
	t.Parallel()
	w := newWorld(t)
	flow := newWorkflow(w)
	w.door = flow
	scenario(w, flow)
}

func (f *workflow) login() string { return "github-actions[bot]" }

func (f *workflow) allow(grant fakegithub.Grant) {
	grant.Login = f.login()
	f.w.hub.SetToken(fakegithub.Token, grant)
}

func (f *workflow) shown(string) (plain, markdown map[string]string) {
	return map[string]string{"log": f.last.log, "outputs": f.last.outputs}, map[string]string{"summary": f.last.summary}
}

func (f *workflow) sweep() { f.start(fakegithub.Event{Name: "schedule", Payload: []byte("{}")}) }

// deliver starts one run for each pull request or group, on its latest event.
func (f *workflow) deliver(events []fakegithub.Event) {
	f.w.t.Helper()
	events = slices.DeleteFunc(slices.Clone(events), func(e fakegithub.Event) bool { return e.Sender == f.login() || e.Name == "status" || e.Name == "push" })
	for i, event := range events {
		if event.Pull != 0 && slices.ContainsFunc(events[i+1:], func(later fakegithub.Event) bool { return later.Pull == event.Pull }) {
			continue
		}
		switch event.Name {
		case "pull_request":
			event.Name = "pull_request_target"
		case "pull_request_review", "merge_group":
			event = event.Signalled()
		}
		f.start(event)
	}
}

func (f *workflow) start(event fakegithub.Event) step {
	t := f.w.t
	t.Helper()
	dir, env := t.TempDir(), maps.Clone(f.env)
	for _, name := range []string{"GITHUB_EVENT_PATH", "GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"} {
		env[name] = filepath.Join(dir, name)
	}
	env["GITHUB_EVENT_NAME"] = event.Name
	if err := os.WriteFile(env["GITHUB_EVENT_PATH"], event.Payload, 0o600); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	exit := cli.Main(t.Context(), []string{"action"}, cli.Env{Stdout: &log, Stderr: &log, Getenv: func(name string) string { return env[name] }})
	summary, _ := os.ReadFile(env["GITHUB_STEP_SUMMARY"])
	outputs, _ := os.ReadFile(env["GITHUB_OUTPUT"])
	f.last = step{exit, log.String(), string(summary), string(outputs)}
	t.Logf("%s: exit %d: %s", event.Name, exit, f.last.log)
	return f.last
}
