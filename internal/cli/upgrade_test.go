package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/install/setup"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

const (
	sixtyDays     = 60 * 24 * time.Hour
	pinnedRelease = "v1.2.3@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
)

// firstRelease replaces the workflows with those that the first release's init wrote.
func (s *site) firstRelease(variant string) {
	s.t.Helper()
	if err := os.RemoveAll(s.git.Path(setup.SweepPath)); err != nil {
		s.t.Fatal(err)
	}
	for path, name := range map[string]string{setup.GatePath: variant, setup.SignalPath: "signal"} {
		data, err := os.ReadFile(filepath.Join("testdata", "first-release", name+".yml"))
		if err != nil {
			s.t.Fatal(err)
		}
		s.git.Write(path, string(data))
	}
}

func (s *site) hasWorkflows(w setup.Workflows) {
	s.t.Helper()
	for path, want := range map[string]string{setup.GatePath: w.Gate(), setup.SignalPath: w.Signal(), setup.SweepPath: w.Sweep()} {
		if got := s.read(path); got != want {
			s.t.Errorf("%s is:\n%s", path, got)
		}
	}
}

func TestInitUpgradesTheFirstReleaseWithItsChoices(t *testing.T) {
	for variant, want := range map[string]setup.Workflows{
		"token":      {Action: pinnedAction},
		"public-app": {Action: pinnedAction, Public: true, AppID: 4242},
	} {
		t.Run(variant, func(t *testing.T) {
			s := newSite(t)
			s.firstRelease(variant)
			s.run("init --yes", ExitOK, "updated "+setup.GatePath, "created "+setup.SweepPath, "the same commit of the Action")
			s.hasWorkflows(want)
			s.run("init", ExitOK, "Nothing changed")
		})
	}
}

func TestInitKeepsARunnerThatWasChosenByHand(t *testing.T) {
	s := newSite(t)
	s.firstRelease("token")
	for _, path := range []string{setup.GatePath, setup.GatePath, setup.SignalPath} {
		s.edit(path, "ubuntu-latest", "[self-hosted, linux]")
	}
	s.run("init --yes", ExitOK, "updated "+setup.GatePath)
	s.hasWorkflows(setup.Workflows{Action: pinnedAction, RunsOn: "self-hosted,linux"})
}

func TestInitUpgradesAnEditedGateOnlyWhenForced(t *testing.T) {
	s := newSite(t)
	s.run(initYes, ExitOK)
	s.firstRelease("token")
	s.edit(setup.GatePath, "task: gate\n", "task: gate\n          scorecard: 'off'\n")
	s.git.Commit("Install")
	s.run("init --yes", ExitOK, "kept "+setup.GatePath, "were not upgraded", "60 idle days")
	s.run("init --yes --runs-on ours", ExitUsage, "--force")
	s.untouched()
	s.run("init --force", ExitOK, "updated "+setup.GatePath)
	s.hasWorkflows(setup.Workflows{Action: pinnedAction})
}

func TestInitRemembersTheRunnerAndTheRelease(t *testing.T) {
	s := newSite(t)
	for _, flag := range []string{"--runs-on a,,b", "--runs-on a]", "--runs-on true", "--release v1.2.3", "--release main@sha256:00"} {
		s.run(initYes+" "+flag, ExitUsage, strings.Fields(flag)[0]+":")
		s.untouched()
	}
	newer := "acme/taintgate@" + strings.Repeat("f", 40)
	s.run(initYes+" --runs-on self-hosted,linux --release "+pinnedRelease, ExitOK, setup.ReleaseSecret)
	s.run("init --action "+newer, ExitOK, "only with its own commit")
	s.hasWorkflows(setup.Workflows{Action: newer, RunsOn: "self-hosted,linux", Release: pinnedRelease})
	s.run("init --runs-on= --release=", ExitOK)
	s.hasWorkflows(setup.Workflows{Action: newer})
}

func TestSixtyIdleDaysStopTheFirstReleasesGateAndNowOnlyTheSweep(t *testing.T) {
	s := installed(t, false)
	s.repo.Administer(func(a *settings) { a.Public = true })
	s.firstRelease("token")
	s.push()
	s.run("doctor", ExitOK, "disables all of it after 60 days", "upgrade the workflows with `taintgate init`")
	s.repo.Idle(sixtyDays)
	s.run("doctor", ExitFindings, setup.GatePath+" does not run: its state is disabled_inactivity")

	s.repo.Administer(func(a *settings) { a.WorkflowStates = nil })
	s.run("init --public", ExitOK)
	s.push()
	s.run("doctor", ExitOK, "on every event that matters")
	s.repo.Idle(sixtyDays)
	s.run("doctor", ExitOK, setup.SweepPath+" does not run", "The gate still works")
}

func TestDoctorOnHowRunsStart(t *testing.T) {
	first := func(s *site) { s.firstRelease("token"); s.push() }
	again := func(flags string) func(*site) { return func(s *site) { s.run("init "+flags, ExitOK); s.push() } }
	enterprise := func(s *site) { s.hub.SetEnterpriseVersion("3.19.0") }
	job := func(run string) func(*site) {
		return added(".github/workflows/x.yml", "on: push\njobs: {a: {steps: [{run: '"+run+"'}]}}")
	}
	held := func(workflow string) func(*site) {
		return func(s *site) {
			head := s.propose("topic", "Work", map[string]string{"a": "a"}).Head()
			s.repo.Administer(func(a *settings) { a.HeldRuns = []fakegithub.HeldRun{{Workflow: workflow, Head: head}} })
		}
	}
	const fine = "on every event that matters"
	noTarget := edited(setup.GatePath, "  pull_request_target:\n", "  label:\n")
	checkFaults(t, map[string]fault{
		"first, twice":     {false, first, doctor.Warning, "evaluated twice"},
		"first, replaced":  {false, first, doctor.Warning, "leaves a cancelled check"},
		"first, upgraded":  {false, both(first, again("")), doctor.Healthy, fine},
		"no sweep":         {false, func(s *site) { s.git.Remove(setup.SweepPath); s.push() }, doctor.Warning, "nothing repairs"},
		"sweep differs":    {false, edited(setup.GatePath, "task: gate\n", "task: gate\n          scorecard: 'off'\n"), doctor.Warning, "other inputs"},
		"no target":        {false, noTarget, doctor.Stuck, "gets no status"},
		"no target, again": {false, both(noTarget, again("")), doctor.Healthy, fine},
		"GHES, runner":     {false, enterprise, doctor.Warning, "no hosted runners"},
		"GHES, source":     {false, enterprise, doctor.Warning, "builds the Action from source"},
		"GHES, mended":     {false, both(enterprise, again("--runs-on ours --release "+pinnedRelease)), doctor.Healthy, fine},
		"retargets":        {false, job("gh pr edit 1 --base main"), doctor.Warning, "seems to change a base"},
		"dismisses":        {false, job("gh api -X PUT repos/a/b/pulls/1/reviews/2/dismissals"), doctor.Warning, "seems to change a base"},
		"and sweeps":       {false, job("gh pr edit 1 -B main; gh workflow run taintgate-sweep.yml"), doctor.Healthy, "No workflow was seen"},
		"held signal":      {false, held(setup.SignalPath), doctor.Warning, "runs on #1 wait"},
		"held tests":       {false, held(".github/workflows/ci.yml"), doctor.Healthy, "No open pull request has a run"},
	})
}
