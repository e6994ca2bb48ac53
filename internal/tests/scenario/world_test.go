package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/dbtest"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

const (
	success = "success"
	failure = "failure"
	errored = "error"

	approved         = fakegithub.Approved
	changesRequested = fakegithub.ChangesRequested

	policyPath = ".github/taintgate.yml"
	agentMark  = "\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
	footer     = "Tidies up.\n\n🤖 Generated with [Claude Code](https://claude.com/claude-code)"

	manifest        = "{\n  \"name\": \"meadow\",\n  \"scripts\": {\n    \"test\": \"node test.js\"\n  }\n}\n"
	withPostinstall = "{\n  \"name\": \"meadow\",\n  \"scripts\": {\n    \"postinstall\": \"node scripts/setup.js\",\n    \"test\": \"node test.js\"\n  }\n}\n"

	// deleted, as a file's content, removes it.
	deleted = "\x00deleted"
	// executable, before a file's content, sets its mode.
	executable = "\x00executable"
)

type (
	files = map[string]string
	pull  = fakegithub.Pull
)

// door is one way for events to reach the gate.
type door interface {
	// deliver returns once the gate has dealt with the events.
	deliver(events []fakegithub.Event)
	sweep()
	// login is the account that the gate posts as.
	login() string
	// allow changes what the gate's token may do.
	allow(fakegithub.Grant)
	// shown returns, by name, the texts about a commit that only this door writes.
	shown(sha string) (plain, markdown map[string]string)
}

// The shares of a run that is not the full one. -short plays one scenario in
// shortShare. One in appShare also goes through the App, or with -short one in
// shortAppShare, which is a multiple of both.
const shortShare, appShare, shortAppShare = 10, 5, 30

// doors returns the Action and, for a scenario in the App's share, the App on
// each database that is at hand.
func doors(t *testing.T) map[string]func(*world) door {
	all := map[string]func(*world) door{"action": func(w *world) door { return newWorkflow(w) }}
	if !suite.InShare(t, suite.Size(shortAppShare, appShare, 1)) {
		return all
	}
	for name, database := range dbtest.Kinds() {
		all["app on "+name] = func(w *world) door { return newHosted(w, database(w.t)) }
	}
	return all
}

// world is a repository on a fake GitHub, with the gate installed.
type world struct {
	t    testing.TB
	hub  *fakegithub.Server
	repo *fakegithub.Repo
	git  *gittest.Repo
	door door
	// commits numbers the commits, so that no two are alike by accident.
	commits int
}

// play runs a scenario through its [doors].
func play(t *testing.T, scenario func(*world)) {
	suite.Sample(t, shortShare)
	t.Parallel()
	for name, open := range doors(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.door = open(w)
			scenario(w)
		})
	}
}

// playAll is play for each of several named variants.
func playAll[T any](t *testing.T, variants map[string]T, scenario func(*world, T)) {
	t.Parallel()
	for name, variant := range variants {
		t.Run(name, func(t *testing.T) { play(t, func(w *world) { scenario(w, variant) }) })
	}
}

func newWorld(t testing.TB) *world {
	w := &world{t: t, hub: fakegithub.New(t), git: gittest.Init(t)}
	w.git.CommitWith(gittest.Commit{Message: "Start", Files: files{"README.md": "# Meadow\n", "package.json": manifest, "app.js": source(nil)}})
	w.repo = w.hub.NewRepo("acme/meadow", w.git)
	for _, login := range []string{"dana", "ravi", "mei"} {
		w.repo.Grant(login, "write")
		w.hub.LinkEmail(login+"@example.com", login)
	}
	return w
}

// source is forty distinct lines, with some replaced.
func source(replaced map[int]string) string {
	var b strings.Builder
	for i := 1; i <= 40; i++ {
		if line, ok := replaced[i]; ok {
			b.WriteString(line + "\n")
		} else {
			fmt.Fprintf(&b, "step(%d);\n", i)
		}
	}
	return b.String()
}

// draft describes a commit. By default Dana writes it.
type draft struct {
	message           string
	files             files
	author, committer string
	date              int
	merge             string
}

// write makes a chain of commits on a parent, or on none, and returns the last.
func (w *world) write(parent string, drafts ...draft) string {
	w.t.Helper()
	hashes := w.importDrafts(parent, drafts, true)
	return hashes[len(hashes)-1]
}

// siblings makes commits that all have the same parent.
func (w *world) siblings(parent string, drafts []draft) []string {
	return w.importDrafts(parent, drafts, false)
}

func (w *world) importDrafts(parent string, drafts []draft, chained bool) []string {
	w.t.Helper()
	var b strings.Builder
	b.WriteString("reset refs/drafts/tip\n")
	for i, d := range drafts {
		w.commits++
		if d.author == "" {
			d.author = gittest.Person
		}
		if d.committer == "" {
			d.committer = d.author
		}
		if d.date == 0 {
			d.date = 1_772_000_000 + w.commits
		}
		fmt.Fprintf(&b, "commit refs/drafts/tip\nmark :1\nauthor %s %d +0000\ncommitter %s %d +0000\ndata %d\n%s\n",
			d.author, d.date, d.committer, d.date, len(d.message), d.message)
		if (i == 0 || !chained) && parent != "" {
			fmt.Fprintf(&b, "from %s\n", parent)
		}
		if d.merge != "" {
			fmt.Fprintf(&b, "merge %s\n", d.merge)
		}
		for _, path := range slices.Sorted(maps.Keys(d.files)) {
			quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
			content, mode := d.files[path], "100644"
			if rest, ok := strings.CutPrefix(content, executable); ok {
				content, mode = rest, "100755"
			}
			if content == deleted {
				fmt.Fprintf(&b, "D %s\n", quoted)
			} else {
				fmt.Fprintf(&b, "M %s inline %s\ndata %d\n%s\n", mode, quoted, len(content), content)
			}
		}
		b.WriteString("\nget-mark :1\n")
	}
	return strings.Fields(w.git.Pipe(b.String(), "fast-import", "--quiet", "--force"))
}

func (w *world) byPerson(parent string, f files) string {
	return w.write(parent, draft{message: "Tidy up", files: f})
}

func (w *world) byAgent(parent string, f files) string {
	return w.write(parent, draft{message: "Tidy up" + agentMark, files: f})
}

func (w *world) main() string { return w.repo.Tip(fakegithub.DefaultBranch) }

// land puts a commit on the default branch.
func (w *world) land(f files) string {
	w.repo.Push("mei", fakegithub.DefaultBranch, w.byPerson(w.main(), f))
	return w.main()
}

func (w *world) policy(text string) { w.land(files{policyPath: text}) }

// open has Dana propose a commit from a branch of her own.
func (w *world) open(head string) *pull {
	w.commits++
	return w.repo.Open(fakegithub.Proposal{By: "dana", Branch: fmt.Sprint("topic-", w.commits), Head: head})
}

var change = files{"app.js": source(map[int]string{5: "fixed(5);"})}

func (w *world) personPull() *pull { return w.open(w.byPerson(w.main(), change)) }
func (w *world) agentPull() *pull  { return w.open(w.byAgent(w.main(), change)) }

// approvedPull is an agent's pull request that the gate held, and then opened on
// Ravi's approval.
func (w *world) approvedPull() (*pull, *fakegithub.Review) {
	w.t.Helper()
	pr := w.agentPull()
	w.expect(pr, failure)
	review := pr.Review("ravi", approved)
	w.expect(pr, success)
	return pr, review
}

// rebase and updateBranch leave the work to real git.
func (w *world) rebase(head, onto string) string {
	w.git.Git("checkout", "-q", "--detach", head)
	w.git.Git("rebase", "-q", onto)
	return w.git.Rev("HEAD")
}

func (w *world) updateBranch(head, base string) string {
	w.git.Git("checkout", "-q", "--detach", head)
	w.git.Git("merge", "-q", "--no-edit", "--no-ff", base)
	return w.git.Rev("HEAD")
}

// run delivers what has happened since the last run.
func (w *world) run() {
	w.t.Helper()
	w.door.deliver(w.hub.TakeEvents())
}

func (w *world) loseEvents() { w.hub.TakeEvents() }

func (w *world) status(sha string) fakegithub.Status {
	statuses := w.repo.Statuses(sha, "taintgate")
	if len(statuses) == 0 {
		return fakegithub.Status{}
	}
	return statuses[len(statuses)-1]
}

// expect runs the gate, and checks the status on the pull request's head.
func (w *world) expect(pr *pull, state string, words ...string) {
	w.t.Helper()
	w.run()
	w.stands(pr.Head(), state, words...)
}

func (w *world) stands(sha, state string, words ...string) {
	w.t.Helper()
	status := w.status(sha)
	if status.State != state {
		w.t.Fatalf("the status is %q (%s), want %q", status.State, status.Description, state)
	}
	w.holds("the status", status.Description, words...)
}

func (w *world) neverSucceeded(sha string) {
	w.t.Helper()
	for _, status := range w.repo.Statuses(sha, "taintgate") {
		if status.State == success {
			w.t.Fatalf("a success was posted: %s", status.Description)
		}
	}
}

// comment returns the gate's one comment, checking that it holds the words as a
// reader would see them.
func (w *world) comment(pr *pull, words ...string) string {
	w.t.Helper()
	comments := pr.CommentsBy(w.door.login())
	if len(comments) != 1 {
		w.t.Fatalf("the gate has %d comments, want 1: %q", len(comments), comments)
	}
	w.holds("the comment", strings.NewReplacer(`\`, "", "`", "", "<!-- -->", "").Replace(comments[0]), words...)
	return comments[0]
}

func (w *world) holds(what, text string, words ...string) {
	w.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			w.t.Errorf("%s lacks %q:\n%s", what, word, text)
		}
	}
}

func (w *world) approveByComment(pr *pull, by string) {
	pr.Comment(fakegithub.Comment{By: by, Body: "/taintgate approve " + pr.Head()})
}

// breakRequests answers every request whose name holds the text with a fault.
func (w *world) breakRequests(text string, fault fakegithub.Fault) (mend func()) {
	return w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.Contains(r.String(), text) {
			return &fault
		}
		return nil
	})
}
