package cli

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/install/fleet"
	"github.com/taintgate/taintgate/internal/install/setup"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

// estate is a site with more repositories. The site's own, meadow, has no gate,
// and the clone has the gate's files.
type estate struct {
	*site
	bare, gated string
}

func newEstate(t *testing.T) estate {
	s := newSite(t)
	bare := s.git.Rev("HEAD")
	s.run(initYes, ExitOK)
	return estate{s, bare, s.git.Commit("Set up")}
}

// add creates a repository whose default branch is at a commit.
func (e estate) add(name, commit string, changes ...func(*settings)) *fakegithub.Repo {
	repo := e.hub.NewRepo("acme/"+name, e.git)
	repo.Push("dana", fakegithub.DefaultBranch, commit)
	repo.Grant("dana", "admin")
	repo.Grant("ravi", "write")
	for _, change := range changes {
		repo.Administer(change)
	}
	return repo
}

// in is the site as seen from another repository.
func (e estate) in(repo *fakegithub.Repo) *site {
	s := *e.site
	s.repo = repo
	return &s
}

// refuse answers each request that holds the words with a fault.
func (s *site) refuse(words string, fault fakegithub.Fault) (mend func()) {
	return s.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.Contains(r.String(), words) {
			return &fault
		}
		return nil
	})
}

// spent returns the requests since the last call that count against the quota.
func (s *site) spent() []fakegithub.Request {
	return slices.DeleteFunc(s.hub.TakeRequests(), func(r fakegithub.Request) bool { return r.Git })
}

var forbidden = fakegithub.Fault{Status: http.StatusForbidden, Body: "{}"}

func required(a *settings) {
	checks := []fakegithub.Check{{Context: "taintgate", AppID: fakegithub.ActionsAppID}}
	a.Rulesets = []fakegithub.Ruleset{{Name: "taintgate", Checks: checks}}
}

func archived(a *settings) { a.Archived = true }

func actionsOff(a *settings) { a.ActionsOff = true }

type roundOf[T any] struct {
	Version int
	Stopped *struct {
		Reason, Next string
		Wait         int `json:"wait_seconds"`
	}
	Repositories []struct {
		Repository, Error string
		Outcome           fleet.Outcome
		Result            T
	}
}

func (r roundOf[T]) outcomes() string {
	var words []string
	for _, visit := range r.Repositories {
		words = append(words, strings.TrimPrefix(visit.Repository, "acme/")+":"+string(visit.Outcome))
	}
	return strings.Join(words, " ")
}

type checkups = roundOf[struct{ Health doctor.Health }]

func TestDoctorCoversFortyRepositoriesWithinTheQuota(t *testing.T) {
	suite.SkipIfShort(t)
	e := newEstate(t)
	want := map[string]string{"acme/meadow": "no_gate unsafe"}
	add := func(name, verdict, commit string, changes ...func(*settings)) *fakegithub.Repo {
		want["acme/"+name] = verdict
		return e.add(name, commit, changes...)
	}
	add("unprotected", "done unsafe", e.gated)
	add("bypassed", "done unsafe", e.gated, required, func(a *settings) { a.Rulesets[0].Bypass = []string{"DeployKey"} })
	add("actions-off", "done stuck", e.gated, required, actionsOff)
	add("bad-policy", "done stuck", e.commit(e.gated, "Break", map[string]string{policy.Path: "gaet: all"}), required)
	add("inherited", "done unknown", e.gated, required, func(a *settings) { a.Rulesets[0].Org = true })
	add("locked", "no_gate stuck", e.bare, required)
	add("empty", "no_gate unsafe", e.bare).Empty()
	add("blocked", "failed ", e.gated, required)
	e.refuse("/acme/blocked", forbidden)
	work := e.commit(e.gated, "Work", map[string]string{"a": "a"})
	for len(want) < 40 {
		repo := add(fmt.Sprint("sound-", len(want)), "done warning", e.gated, required)
		repo.Open(fakegithub.Proposal{By: "dana", Branch: "topic", Head: work})
		repo.PostStatus(work, fakegithub.Status{Context: "taintgate", State: "success", By: "github-actions[bot]"})
	}
	add("old", "archived ", e.bare, archived)

	// The smallest quota that GitHub gives, that of a workflow's token.
	const quota = 1000
	e.hub.SetQuota(quota)
	e.hub.TakeRequests()
	var got checkups
	e.runJSON("doctor --org acme", ExitFailure, &got)
	spent := e.spent()
	t.Logf("40 repositories took %d of %d requests", len(spent), quota)
	if len(spent) > 40*20 || got.Stopped != nil || got.Version != 1 || len(got.Repositories) != len(want) {
		t.Errorf("it took %d requests, and gave %+v", len(spent), got)
	}
	for _, visit := range got.Repositories {
		if verdict := fmt.Sprint(visit.Outcome, " ", visit.Result.Health); verdict != want[visit.Repository] {
			t.Errorf("%s is %q, want %q", visit.Repository, verdict, want[visit.Repository])
		}
	}
	if slices.ContainsFunc(spent, func(r fakegithub.Request) bool { return strings.Contains(r.Path, "/acme/old") }) {
		t.Error("it read the archived repository")
	}
}

func TestDoctorOnAnOrganisationExitsByTheWorstRepository(t *testing.T) {
	e := newEstate(t)
	e.add("north", e.gated, required)
	south := e.add("south", e.gated, required)
	e.hub.TakeRequests()
	out := e.run("doctor --org acme", ExitFindings, "repository 2 of 3: acme/north",
		"No gate is installed (`taintgate init` installs one) acme/meadow", "2 warning, 1 without a gate")
	e.onlyRead()
	if n := strings.Count(out, "Any workflow can post it"); n != 1 {
		t.Errorf("a warning that both share is shown %d times", n)
	}
	e.repo.Administer(archived)
	e.run("doctor --org acme", ExitOK, "1 archived and skipped")
	e.run("doctor --org acme --strict", ExitFindings)
	south.Administer(func(a *settings) { a.Rulesets[0].Org = true })
	e.run("doctor --org acme", ExitFailure, "unknown acme/south bypass:", "not proven in 1 of 3")
	south.Administer(actionsOff)
	e.run("doctor --org acme", ExitFindings, "stuck acme/south", "Actions is turned off")
	e.refuse("/acme/north", forbidden)
	e.run("doctor --org acme", ExitFailure,
		"Failed acme/north reading acme/north", "stuck acme/south", "1 of 3 repositories failed")
}

func TestARoundStopsAtARateLimitAndCanBeResumed(t *testing.T) {
	e := newEstate(t)
	e.repo.Administer(archived)
	for _, name := range []string{"c", "B", "a"} {
		e.add(name, e.gated, required)
	}
	e.hub.TakeRequests()
	e.run("doctor --org acme --from c", ExitOK)
	// This ends midway through the second repository.
	quota := len(e.spent()) + 4
	e.hub.SetQuota(quota)
	var got checkups
	e.runJSON("doctor --org acme", ExitFailure, &got)
	if got.outcomes() != "a:done B:left c:left meadow:archived" ||
		got.Stopped.Reason != "rate_limit" || got.Stopped.Wait != 3600 {
		t.Errorf("got %s, stopped by %+v", got.outcomes(), got.Stopped)
	}
	if n := len(e.spent()); n != quota+1 {
		t.Errorf("it sent %d requests on a quota of %d", n, quota)
	}
	e.run("doctor --org acme", ExitFailure, "listing the repositories of acme: GitHub's rate limit is used up")

	e.hub.SetQuota(1000)
	mend := e.refuse("HasQueue", fakegithub.Fault{Status: http.StatusOK, Body: `{"errors": [{"type": "RATE_LIMITED"}]}`})
	e.run("doctor --org acme --from "+got.Stopped.Next, ExitFailure,
		"Left, because GitHub's rate limit is used up acme/B, acme/c", "again in 60 minutes with --from B")
	mend()
	e.run("doctor --org acme --from b", ExitOK, "2 warning")
}

func TestARoundSaysWhatIsLeftAfterAnInterrupt(t *testing.T) {
	e := newEstate(t)
	e.add("a", e.gated, required)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	e.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.Contains(r.Path, "/acme/meadow") {
			interrupt()
		}
		return nil
	})
	var out strings.Builder
	env := Env{Stdout: &out, Stderr: &out, Getenv: func(name string) string { return e.env[name] }}
	exit := Main(ctx, []string{"doctor", "--org", "acme"}, env)
	if exit != ExitFailure || !strings.Contains(out.String(), "interrupted; run this again with --from meadow") {
		t.Errorf("exit code %d after:\n%s", exit, &out)
	}
}

func TestARoundReadsEveryPageOfRepositories(t *testing.T) {
	s := newSite(t)
	s.repo.Administer(archived)
	for i := range 100 {
		s.hub.NewRepo(fmt.Sprint("acme/old-", i), s.git).Administer(archived)
	}
	s.hub.NewRepo("acme/newest", s.git)
	s.hub.NewRepo("other/elsewhere", s.git)
	s.run("doctor --org acme", ExitFindings, "acme/newest", "1 without a gate, 101 archived")
}

func TestOrgRefusesWhatItCannotDo(t *testing.T) {
	s := newSite(t)
	for command, words := range map[string]string{
		"doctor --org acme -R acme/meadow":        "--org goes only with",
		"doctor --org acme --drill":               "--org goes only with",
		"doctor --org acme/meadow":                "no organisation's name",
		"doctor --org=":                           "no organisation's name",
		"doctor --from meadow":                    "--from needs --org",
		"doctor --org acme --from nowhere":        `no repository "nowhere"`,
		"init --org acme":                         "--org needs --protect",
		"init --protect --org acme --mode report": "--org goes only with",
		"init --protect --org acme --hosted":      "--hosted needs it",
		"init --protect --format json":            "--format needs",
	} {
		s.run(command, ExitUsage, words)
	}
	s.run("doctor --org nobody", ExitFailure, "has no organisation nobody")
	mend := s.refuse("/orgs/acme/repos", fakegithub.Fault{Status: http.StatusOK, Body: "[]"})
	s.run("doctor --org acme", ExitFailure, "sees no repository")
	mend()
	s.env["GH_TOKEN"] = "expired"
	s.run("doctor --org acme", ExitFailure, "refused the token")
	s.env["GH_TOKEN"] = ""
	s.run("doctor --org acme", ExitUsage, "no token")
}

func TestProtectingAnOrganisationLocksNoRepository(t *testing.T) {
	e := newEstate(t)
	e.run("init --app-id 4242", ExitOK)
	asApp := e.git.Commit("Post as an App")
	untouched := []*fakegithub.Repo{
		e.repo,
		e.add("actions-off", e.gated, actionsOff),
		e.add("app-unproven", asApp, func(a *settings) {
			key := fakegithub.Environment{Branches: []string{"main"}, Secrets: []string{setup.KeySecret}}
			a.Environments = map[string]fakegithub.Environment{setup.Environment: key}
		}),
		e.add("disabled", e.gated, func(a *settings) {
			a.WorkflowStates = map[string]string{"taintgate.yml": "disabled_fork"}
		}),
		e.add("empty", e.bare),
		e.add("hidden", e.gated),
		e.add("no-events", e.gated, func(a *settings) { a.AllowedEvents = []string{"push"} }),
		e.add("old", e.gated, archived),
		e.add("reports", e.commit(e.gated, "Report", map[string]string{policy.Path: "mode: report"})),
	}
	untouched[4].Empty()
	e.refuse("/acme/hidden/actions/permissions", forbidden)
	e.add("before", e.gated, required)
	sound := e.add("sound", e.gated)

	var got roundOf[struct{ Created bool }]
	e.runJSON("init --protect --org acme", ExitFailure, &got)
	const want = "actions-off:failed app-unproven:failed before:done disabled:failed empty:no_gate hidden:failed " +
		"meadow:no_gate no-events:failed old:archived reports:failed sound:done"
	if got.outcomes() != want || got.Repositories[2].Result.Created || !got.Repositories[10].Result.Created {
		t.Errorf("got %+v", got)
	}
	for _, repo := range untouched {
		if sets := e.in(repo).rulesets(); len(sets) > 0 {
			t.Errorf("%s got %+v", repo.FullName, sets)
		}
	}
	if sets := e.in(sound).rulesets(); len(sets) != 1 || sets[0].Checks[0].AppID != fakegithub.ActionsAppID {
		t.Errorf("the sound repository has %+v", sets)
	}
	e.run("init --protect --org acme --from sound", ExitOK, "already acme/sound", "1 protected already")
}

func TestProtectingAnOrganisationNeedsProofOfAHostedRunnerOnEnterpriseServer(t *testing.T) {
	e := newEstate(t)
	e.hub.SetEnterpriseVersion("3.19.0")
	e.push()
	e.run("init --protect --org acme", ExitFailure, "has no hosted runners", "no pull request shows that the gate runs")
	if sets := e.rulesets(); len(sets) > 0 {
		t.Errorf("it got %+v", sets)
	}
	e.propose("topic", "Work", map[string]string{"a": "a"})
	e.sweep(nil)
	e.run("init --protect --org acme", ExitOK, "created acme/meadow")
}

func TestProtectingAnOrganisationNeedsProofOfAHostedApp(t *testing.T) {
	e := newEstate(t)
	app := map[string]string{"INPUT_APP_ID": "4242", "INPUT_PRIVATE_KEY": string(e.hub.InstallApp(fakegithub.Grant{}).Key)}
	served, removed, forged := e.in(e.add("served", e.bare)), e.in(e.add("removed", e.bare)), e.in(e.add("forged", e.bare))
	for _, s := range []*site{served, removed} {
		s.propose("topic", "Work", map[string]string{"a": "a"})
		s.sweep(app)
	}
	removed.propose("later", "Work", map[string]string{"b": "b"})
	head := forged.propose("topic", "Work", map[string]string{"c": "c"}).Head()
	forged.repo.PostStatus(head, fakegithub.Status{Context: "taintgate", State: "success", By: "dana"})

	const protect = "init --protect --org acme --hosted --app-id "
	e.run("init --protect --org acme", ExitFailure, "pass --hosted")
	e.run(protect+"7", ExitFailure, "from App 4242, not from App 7")
	e.run(protect+"4242", ExitFailure, "created acme/served", "acme/forged, acme/meadow", "#2, has no verdict")
	for s, want := range map[*site]int{served: 1, removed: 0, forged: 0, e.site: 0} {
		if sets := s.rulesets(); len(sets) != want {
			t.Errorf("%s has %+v", s.repo.FullName, sets)
		}
	}
	removed.sweep(app)
	e.run(protect+"4242", ExitFailure, "1 now protected, 1 protected already", "no gate in 2 of 4")
}
