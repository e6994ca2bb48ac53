package cli

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/install/setup"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/rules"
)

const initYes = "init --yes --action " + pinnedAction

func (s *site) untouched() {
	s.t.Helper()
	if status := s.git.Git("status", "--porcelain"); status != "" {
		s.t.Errorf("the checkout changed:\n%s", status)
	}
}

func (s *site) rulesets() (sets []fakegithub.Ruleset) {
	s.repo.Administer(func(a *fakegithub.Administration) { sets = a.Rulesets })
	return sets
}

func TestInitNeedsNoRemoteOrTokenAndASecondRunChangesNothing(t *testing.T) {
	s := newSite(t)
	s.git.Git("remote", "remove", "origin")
	delete(s.env, "GH_TOKEN")
	s.git.Write("sub/file", "")
	s.run(initYes+" --public --app-id 7 -C "+s.git.Path("sub"), ExitOK, "created "+setup.GatePath, "can approve as them", "TAINTGATE_PRIVATE_KEY", "init --protect")
	if gate := s.read(setup.GatePath); !strings.Contains(gate, "uses: "+pinnedAction) || strings.Contains(gate, "pull_request_target") {
		t.Errorf("the workflow is:\n%s", gate)
	}
	// As git leaves it on Windows.
	s.git.Write(setup.SignalPath, strings.ReplaceAll(s.read(setup.SignalPath), "\n", "\r\n"))
	s.git.Commit("Install")
	for _, again := range []string{initYes, "init", "init --force"} {
		s.run(again, ExitOK, "unchanged "+setup.GatePath, "unchanged "+setup.SignalPath, "Nothing changed")
		s.untouched()
	}
	if requests := s.hub.TakeRequests(); len(requests) > 0 {
		t.Errorf("init sent %v", requests)
	}
}

func TestInitAsksWhoReviews(t *testing.T) {
	for answer, solo := range map[string]bool{"solo\n": true, "what\nS\r\n": true, "\n": false, "team": false} {
		t.Run(answer, func(t *testing.T) {
			s := newSite(t)
			s.stdin = answer
			s.run("init --action "+pinnedAction, ExitOK, "Who reviews here?", map[bool]string{true: "approve them as you", false: "approve as them"}[solo])
			if p, err := policy.Parse([]byte(s.read(policy.Path))); err != nil || p.SelfApproval != solo {
				t.Errorf("self_approval is %v (%v)", p.SelfApproval, err)
			}
		})
	}
}

func TestInitOffersReviewByRisk(t *testing.T) {
	s := newSite(t)
	mayApproveOwn := func(worst rules.Severity) bool {
		p, err := policy.Parse([]byte(s.read(policy.Path)))
		if err != nil {
			t.Fatal(err)
		}
		return p.Demands(policy.File{Path: "README.md", Base: "main", Worst: worst})[0].SelfApproval
	}
	s.stdin = "b\n"
	s.run("init --action "+pinnedAction, ExitOK, "by-risk", "can approve that as you")
	s.run("init --mode report", ExitOK, "updated "+policy.Path)
	if !mayApproveOwn(0) || mayApproveOwn(rules.Low) {
		t.Errorf("the policy is:\n%s", s.read(policy.Path))
	}
	for _, reviewers := range []string{"team", "by-risk"} {
		s.run("init --reviewers "+reviewers, ExitOK, "updated "+policy.Path)
		if mayApproveOwn(0) != (reviewers == "by-risk") {
			t.Errorf("for %s, the policy is:\n%s", reviewers, s.read(policy.Path))
		}
	}
}

func TestInitWritesNothingOnBadInput(t *testing.T) {
	s := newSite(t)
	for command, words := range map[string]string{
		"init --yes":                            "--action OWNER/REPO@SHA is required",
		"init --yes --action acme/taintgate@v1": "not pinned to a commit",
		"init --yes --action=":                  "names no Action",
		"init --action " + pinnedAction:         "nobody answered",
		initYes + " --app-id -1":                "negative",
		initYes + " --hosted --app-id 7":        "leave out --action",
		"init --yes --hosted":                   "needs --app-id",
		initYes + " --reviewers nobody":         "solo or by-risk",
		initYes + " -C " + t.TempDir():          "not a git repository",
	} {
		s.run(command, ExitUsage, words)
		s.untouched()
	}
}

func TestInitUpdatesItsOwnFilesAndKeepsEditedOnes(t *testing.T) {
	s := newSite(t)
	newer := "acme/taintgate@" + strings.Repeat("f", 40)
	s.run(initYes+" --mode report --reviewers solo", ExitOK, "--mode enforce")
	s.run("init --mode enforce --action "+newer, ExitOK, "updated "+setup.GatePath, "updated "+policy.Path)
	if text := s.read(policy.Path); !strings.Contains(text, "\nmode: enforce") || !strings.Contains(text, "self_approval: true") {
		t.Errorf("the policy is:\n%s", text)
	}

	s.edit(setup.GatePath, "timeout-minutes: 15", "timeout-minutes: 30")
	s.edit(policy.Path, "approvals: 1", "approvals: 2")
	s.git.Commit("Edit")
	s.run("init --yes --action "+newer, ExitOK, "kept "+setup.GatePath, "kept "+policy.Path)
	s.run(initYes, ExitUsage, "--force")
	s.run("init --mode report", ExitUsage, "Replace it?")
	s.stdin = "\n"
	s.run("init --public", ExitUsage, "Replace it?")
	s.untouched()

	s.stdin = "y\n"
	s.run("init --public", ExitOK, "updated "+setup.GatePath)
	s.edit(setup.SignalPath, "merge_group:", "")
	s.run("init --force", ExitOK, "updated "+setup.SignalPath, "kept "+policy.Path)
	if want := (setup.Workflows{Action: newer, Public: true}).Gate(); s.read(setup.GatePath) != want {
		t.Errorf("the workflow is:\n%s", s.read(setup.GatePath))
	}
}

func TestInitLeavesAWorkflowThatItCannotRead(t *testing.T) {
	s := newSite(t)
	s.git.Write(setup.GatePath, "jobs: [")
	s.run("init --yes --force", ExitUsage, "--action")
	s.run(initYes, ExitUsage, "was edited")
	if s.read(setup.GatePath) != "jobs: [" {
		t.Error("the workflow was replaced")
	}
}

func TestInitWritesNoPolicyBesideAMisnamedOne(t *testing.T) {
	for _, name := range []string{".github/taintgate.yaml", ".github/taintgate/config.yml", ".taintgate.yml"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.git.Write(name, "gate: all\n")
			s.git.Write("taintgate.yaml", "kind: Deployment\n")
			s.git.Commit("Add a policy")
			s.run(initYes+" --force", ExitUsage, name+" is never read", "rename it to "+policy.Path)
			s.untouched()
			s.git.Remove(name)
			s.run(initYes, ExitOK, "created "+policy.Path)
		})
	}
}

func TestInitFollowsNoLink(t *testing.T) {
	for _, link := range []string{".github", ".github/workflows", policy.Path} {
		t.Run(link, func(t *testing.T) {
			s, outside := newSite(t), t.TempDir()
			s.git.Symlink(link, outside)
			s.run(initYes+" --force", ExitFailure, link, "move it away")
			if written, _ := os.ReadDir(outside); len(written) > 0 {
				t.Errorf("init wrote %v outside the repository", written)
			}
		})
	}
}

func TestProtectPinsTheStatusToWhoeverPostsIt(t *testing.T) {
	for name, c := range map[string]struct {
		write, protect string
		app            int64
	}{
		"token":  {initYes, "", fakegithub.ActionsAppID},
		"app":    {initYes + " --app-id 4242", "", 4242},
		"hosted": {"init --yes --hosted --app-id 4242", " --hosted --app-id 4242", 4242},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.run(c.write, ExitOK, "init --protect"+c.protect)
			s.push()
			s.run("init --protect"+c.protect, ExitOK, "main in acme/meadow now requires")
			s.run(c.write+" --protect", ExitOK, "already requires")
			want := []fakegithub.Ruleset{{Name: "taintgate", Enforcement: "active", Checks: []fakegithub.Check{{Context: "taintgate", AppID: c.app}}}}
			if got := s.rulesets(); !reflect.DeepEqual(got, want) {
				t.Errorf("the rulesets are %+v", got)
			}
		})
	}
}

func TestProtectRefusesToLockTheBranch(t *testing.T) {
	s := newSite(t)
	s.run(initYes+" --mode report --protect", ExitFailure, "created "+setup.GatePath, "no workflow on main runs the gate yet")
	s.push()
	s.run("init --protect", ExitFailure, "only reports")
	s.edit(policy.Path, "\nmode: report", "\nmoed: enforce")
	s.push()
	s.run("init --protect", ExitFailure, `did you mean "mode"`)
	s.edit(policy.Path, "moed:", "mode:")
	s.push()
	s.run("init --protect --app-id 7", ExitFailure, "does not post as App 7")
	s.env["GH_TOKEN"] = readerToken
	s.run("init --protect", ExitFailure, "Administration: write")
	s.repo.Administer(func(a *fakegithub.Administration) { a.FreePlan = true })
	s.run("init --protect", ExitFailure, "free plan")
	if sets := s.rulesets(); len(sets) > 0 {
		t.Errorf("it created %+v", sets)
	}
}

func TestProtectChangesNoRulesetThatExists(t *testing.T) {
	s := newSite(t)
	s.run(initYes, ExitOK)
	s.push()
	for words, set := range map[string]fakegithub.Ruleset{
		"pins the status to App 9":       {Name: "main", Checks: []fakegithub.Check{{Context: "Taintgate", AppID: 9}}},
		"named taintgate exists, but do": {Name: "taintgate", Enforcement: "disabled"},
	} {
		s.repo.Administer(func(a *fakegithub.Administration) { a.Rulesets = []fakegithub.Ruleset{set} })
		s.run("init --protect", ExitFailure, words, "/acme/meadow/rules/1")
		s.onlyRead()
	}
}
