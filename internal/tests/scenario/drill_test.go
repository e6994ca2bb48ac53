package scenario

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/install/drill"
	"github.com/taintgate/taintgate/internal/install/setup"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

const drillToken = "danas-own-token"

// driller is Dana at her terminal, about to run `taintgate doctor --drill`.
type driller struct {
	*world
	ctx       context.Context
	interrupt func()
	stdin     io.Reader
	// react plays what else happens while the drill runs. By default the gate answers.
	react func()
}

// newDriller also makes the default branch require the gate's status.
func newDriller(w *world) *driller {
	w.hub.SetToken(drillToken, fakegithub.Grant{Login: "dana", WriteContents: true, Admin: true})
	d := &driller{world: w, react: w.run}
	d.ctx, d.interrupt = context.WithCancel(w.t.Context())
	source := int64(fakegithub.ActionsAppID)
	if w.door.login() == fakegithub.AppLogin {
		source = fakegithub.AppID
	}
	d.require(fakegithub.Check{Context: "taintgate", AppID: source})
	return d
}

func (d *driller) require(checks ...fakegithub.Check) {
	d.repo.Administer(func(a *fakegithub.Administration) { a.Rulesets = []fakegithub.Ruleset{{Name: "gate", Checks: checks}} })
}

// command runs doctor with the flags, and returns what it wrote.
func (d *driller) command(exit int, flags string) (stdout, stderr string) {
	d.t.Helper()
	env := d.hub.Env()
	env["GH_TOKEN"] = drillToken
	var out, log strings.Builder
	ended := make(chan int, 1)
	go func() {
		args := strings.Fields("doctor --repo acme/meadow " + flags)
		ended <- cli.Main(d.ctx, args, cli.Env{Stdin: d.stdin, Stdout: &out, Stderr: &log, Getenv: func(name string) string { return env[name] }})
	}()
	for ; len(ended) == 0; time.Sleep(20 * time.Millisecond) {
		d.react()
	}
	d.t.Logf("%s%s", &log, &out)
	if got := <-ended; got != exit {
		d.t.Fatalf("the exit code is %d, want %d", got, exit)
	}
	if strings.Contains(out.String()+log.String(), drillToken) {
		d.t.Error("the output holds the token")
	}
	return out.String(), log.String()
}

func (d *driller) drill(exit int, flags string) (result drill.Result) {
	d.t.Helper()
	out, _ := d.command(exit, "--drill --yes --wait 3m --format json "+flags)
	if err := json.Unmarshal([]byte(out), &result); err != nil {
		d.t.Fatal(err)
	}
	return result
}

func (d *driller) found(result drill.Result, topic string, health doctor.Health, words ...string) {
	d.t.Helper()
	i := slices.IndexFunc(result.Checks, func(c doctor.Check) bool { return c.Topic == topic && c.Health == health })
	if i < 0 {
		d.t.Fatalf("no check of %q is %s", topic, health)
	}
	d.holds(topic, result.Checks[i].Summary+" "+result.Checks[i].Mend, words...)
}

func (d *driller) answered(result drill.Result, answer drill.Answer, ids ...string) {
	d.t.Helper()
	for _, id := range ids {
		if !slices.ContainsFunc(result.Questions, func(q drill.Question) bool { return q.ID == id && q.Answer == answer }) {
			d.t.Errorf("the answer to %s is not %s", id, answer)
		}
	}
}

// drillRefs lists the drill's refs that the server has.
func (d *driller) drillRefs() []string {
	return strings.Fields(gittest.At(d.t, d.repo.GitDir()).Git("for-each-ref", "--format=%(refname)", "refs/*/"+drill.Prefix+"*"))
}

func (d *driller) leftNothing(result drill.Result) {
	d.t.Helper()
	d.found(result, "clean-up", doctor.Healthy)
	if refs := d.drillRefs(); len(refs)+len(result.Left) > 0 {
		d.t.Errorf("the server still has %q, and the drill lists %v", refs, result.Left)
	}
	for _, pr := range d.repo.Pulls() {
		d.same("the state of a pull request", pr.State(), "CLOSED")
	}
}

// instead has someone other than the gate answer each head of the drill.
func (d *driller) instead(answer func(pr *pull)) {
	d.react = func() {
		for _, event := range d.hub.TakeEvents() {
			if event.Name == "pull_request" && d.repo.Pulls()[0].State() == "OPEN" {
				answer(d.repo.Pulls()[0])
			}
		}
	}
}

func TestDrillPassesAndTaintsNoLaterWork(t *testing.T) {
	play(t, func(w *world) {
		d, before := newDriller(w), w.main()
		result := d.drill(cli.ExitOK, "--strict")
		d.found(result, "failed status", doctor.Healthy, w.door.login()+" posted failure")
		d.found(result, "blocked merge", doctor.Healthy)
		d.found(result, "memory", doctor.Healthy)
		d.found(result, "amend", doctor.Healthy, "force-pushed away")
		d.answered(result, drill.Yes, "link-fragment", "link-length", "status-creator", "git-bare-requests", "git-have-tree",
			"git-push-notes", "activity-lag", "query-history", "query-survey")
		d.answered(result, drill.Open, "actions-pin", "query-sweep", "queue-head")
		d.leftNothing(result)
		w.same("the default branch", w.main(), before)

		text, _ := d.command(cli.ExitOK, "--drill --yes")
		w.holds("the report", text, "Drill of acme/meadow", "Opened #2", "accept the History query", "The drill passed")
		if strings.Contains(w.status(w.repo.Pulls()[1].Head()).Description, "repeats") {
			w.t.Error("the second drill is taken for a copy of the first")
		}
		w.expect(w.personPull(), success, "No agent's mark")
		w.expect(w.open(w.byPerson(w.main(), files{drill.Prefix + "notes.txt": drill.Prefix + "\n"})), success, "No agent's mark")
	})
}

func TestDrillNamesTheCause(t *testing.T) {
	type variant struct {
		arrange func(*driller)
		topic   string
		health  doctor.Health
		words   string
	}
	configured := func(s fakegithub.Settings) func(*driller) { return func(d *driller) { d.repo.Configure(s) } }
	requiring := func(c ...fakegithub.Check) func(*driller) { return func(d *driller) { d.require(c...) } }
	playAll(t, map[string]variant{
		"nothing is required":       {requiring(), "blocked merge", doctor.Unsafe, "is not required on main"},
		"another check is required": {requiring(fakegithub.Check{Context: "build"}), "blocked merge", doctor.Unsafe, "some other rule"},
		"another App is pinned":     {requiring(fakegithub.Check{Context: "taintgate", AppID: 7}), "blocked merge", doctor.Stuck, "from App 7"},
		"administrators are exempt": {func(d *driller) {
			d.require()
			d.repo.Administer(func(a *fakegithub.Administration) {
				a.Classic = &fakegithub.Classic{Checks: []fakegithub.Check{{Context: "taintgate"}}}
			})
		}, "blocked merge", doctor.Unsafe, "may bypass"},
		"the ruleset can be bypassed": {func(d *driller) {
			d.repo.Administer(func(a *fakegithub.Administration) { a.Rulesets[0].Bypass = []string{"RepositoryRole"} })
		}, "blocked merge", doctor.Unsafe, "may bypass"},
		"GitHub would merge":   {configured(fakegithub.Settings{MergeState: "UNSTABLE"}), "blocked merge", doctor.Unsafe, "would let this account merge"},
		"the base has moved":   {configured(fakegithub.Settings{MergeState: "BEHIND"}), "blocked merge", doctor.Unknown, "BEHIND"},
		"the fragment is lost": {configured(fakegithub.Settings{LinkLength: -1}), "memory", doctor.Stuck, "has lost its fragment"},
		"the fragment is cut":  {configured(fakegithub.Settings{LinkLength: 80}), "memory", doctor.Stuck, "cut or changed, at 80"},
		"the creator is lost":  {configured(fakegithub.Settings{NoStatusCreator: true}), "memory", doctor.Unsafe, "does not know its own status"},
		"the policy reports":   {func(d *driller) { d.policy("mode: report\n") }, "failed status", doctor.Unsafe, "mode: enforce"},
		"the gate errs":        {func(d *driller) { d.policy("mode: [\n") }, "failed status", doctor.Stuck, "posted error"},
		"a success comes": {func(d *driller) {
			d.instead(func(pr *pull) {
				d.repo.PostStatus(pr.Head(), fakegithub.Status{Context: "taintgate", State: success, By: "ravi"})
			})
		}, "failed status", doctor.Unsafe, "ravi posted success"},
		"the amend passes": {func(d *driller) {
			d.instead(func(pr *pull) {
				marked := strings.Contains(d.git.Git("log", "-1", "--format=%B", pr.Head()), "AI-assisted")
				state := map[bool]string{true: failure, false: success}[marked]
				d.repo.PostStatus(pr.Head(), fakegithub.Status{Context: "taintgate", State: state, By: d.door.login()})
			})
		}, "amend", doctor.Unsafe, "The amended commit passed"},
	}, func(w *world, v variant) {
		d, exit := newDriller(w), cli.ExitFindings
		if v.health == doctor.Unknown {
			exit = cli.ExitFailure
		}
		v.arrange(d)
		result := d.drill(exit, "")
		d.found(result, v.topic, v.health, v.words)
		d.leftNothing(result)
	})
}

func TestDrillSaysWhyNoStatusCame(t *testing.T) {
	t.Parallel()
	install := func(d *driller) {
		d.land(files{setup.GatePath: "on: pull_request_target\njobs:\n  evaluate:\n    runs-on: ubuntu-latest\n" +
			"    permissions: {contents: write, pull-requests: write, statuses: write}\n    steps:\n      - uses: acme/taintgate@v1\n"})
	}
	for cause, arrange := range map[string]func(*driller){
		"No workflow on main runs the gate": func(*driller) {},
		"Actions": func(d *driller) {
			install(d)
			d.repo.Administer(func(a *fakegithub.Administration) { a.ActionsOff = true })
		},
		"own token does starts no workflow": func(d *driller) {
			install(d)
			d.hub.SetToken(drillToken, fakegithub.Grant{Login: d.door.login(), WriteContents: true})
		},
	} {
		t.Run(cause, func(t *testing.T) {
			playWorkflow(t, func(w *world, _ *workflow) {
				d := newDriller(w)
				d.react = w.loseEvents
				arrange(d)
				result := d.drill(cli.ExitFindings, "--wait 300ms")
				d.found(result, "failed status", doctor.Stuck, `No status "taintgate" came`, cause)
				d.found(result, "amend", doctor.Unknown, "Not tried")
				d.answered(result, drill.Open, "link-fragment")
				d.leftNothing(result)
			})
		})
	}
}

func TestDrillReportsWhatTheServerRefuses(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		d := newDriller(w)
		w.repo.Configure(fakegithub.Settings{LinkLength: 600})
		w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
			if r.Operation != "Glances" {
				return nil
			}
			return &fakegithub.Fault{Status: http.StatusOK, Body: `{"errors":[{"message":"No such field, ` + drillToken + `"}]}`}
		})
		result := d.drill(cli.ExitFindings, "--strict")
		w.same("the health", result.Health(), doctor.Healthy)
		d.answered(result, drill.No, "link-length", "query-sweep")
		d.answered(result, drill.Yes, "link-fragment", "workflow-body-edits")
	})
}

func TestDrillNeedsConsent(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		d := newDriller(w)
		d.stdin = strings.NewReader("yes\n")
		for flags, words := range map[string]string{
			"--drill": "pass --yes", "--yes": "add --drill", "--drill --yes --wait 0s": "--wait is 0s",
		} {
			_, log := d.command(cli.ExitUsage, flags)
			w.holds("the refusal", log, words)
		}
		w.same("the requests", len(w.hub.TakeRequests()), 0)
	})
}
