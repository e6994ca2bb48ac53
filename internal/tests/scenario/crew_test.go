package scenario

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

// These are the tools of the scenarios in which work travels between pull requests.

var everyCourse = flag.Bool("every-course", false, "play each travel scenario with every merge method and every view")

const (
	halfAYear = 180 * 24 * time.Hour

	claudeAuthor = "claude[bot] <209825114+claude[bot]@users.noreply.github.com>"
)

// signatures holds what each person's git writes as the author.
var signatures = map[string]string{
	"dana": gittest.Person,
	"ravi": askedByRavi,
	"mei":  "Mei Lin <mei@example.com>",
	"lena": "Lena Vogel <lena@example.com>",
}

// clue is the one thing that shows an agent behind a pull request.
type clue string

const (
	noClue        clue = "no agent"
	byTrailer     clue = "a trailer"
	byOpener      clue = "an agent's account that opened it"
	byPusher      clue = "an agent's account that pushed it"
	byBranchName  clue = "the branch's name"
	byDescription clue = "the description"
)

var everyClue = map[string]clue{
	"trailer": byTrailer, "opener": byOpener, "pusher": byPusher, "branch": byBranchName, "description": byDescription,
}

// view is how much the gate saw of the earlier pull requests.
type view string

const (
	viewRecorded view = "recorded"
	viewSeen     view = "seen"
	viewLost     view = "events lost"
)

var (
	everyView    = []view{viewRecorded, viewSeen, viewLost}
	mergeButtons = []fakegithub.MergeMethod{fakegithub.MergeCommit, fakegithub.Squash, fakegithub.Rebase}
	buttonNames  = []string{"merged", "squashed", "rebased"}
)

// crew is a team of four that merges by one method, in a repository that also has
// the branches develop and release.
type crew struct {
	*world
	method fakegithub.MergeMethod
	view   view
}

func newCrew(w *world, method fakegithub.MergeMethod, v view) *crew {
	w.repo.Grant("lena", "write")
	w.hub.LinkEmail("lena@example.com", "lena")
	if v == viewRecorded {
		w.mayRecord()
	}
	w.repo.Push("mei", "develop", w.main())
	w.repo.Push("mei", "release", w.byPerson(w.main(), files{
		"VERSION": "1.0\n", "app.js": source(map[int]string{35: "released(35);"}),
	}))
	return &crew{w, method, v}
}

// playCrews plays each variant on some of the nine courses that pair a merge
// method with a view. Any three courses that a test takes together hold every
// method. -every-course plays all nine.
func playCrews[T any](t *testing.T, variants map[string]T, scenario func(*crew, T)) {
	const courses = 9
	each := max(suite.Size(1, 1, 3), suite.Size(3, 3, courses)/len(variants))
	if *everyCourse {
		each = courses
	}
	// The name spreads the tests over the courses.
	plays, next := map[string]func(*world){}, len(t.Name())
	for _, name := range slices.Sorted(maps.Keys(variants)) {
		for range each {
			button, v := next%3, everyView[(next+next/3)%3]
			next++
			plays[strings.TrimSpace(fmt.Sprintf("%s (%s, %s)", name, buttonNames[button], v))] = func(w *world) {
				scenario(newCrew(w, mergeButtons[button], v), variants[name])
			}
		}
	}
	playAll(t, plays, func(w *world, course func(*world)) { course(w) })
}

// playCrew is playCrews for a scenario with no variants.
func playCrew(t *testing.T, scenario func(*crew)) {
	playCrews(t, map[string]bool{"": true}, func(c *crew, _ bool) { scenario(c) })
}

// playViews plays a scenario that merges nothing. The variants take the views in turn.
func playViews[T any](t *testing.T, variants map[string]T, scenario func(*crew, T)) {
	plays := map[string]func(*world){}
	for i, name := range slices.Sorted(maps.Keys(variants)) {
		for j, v := range []view{viewSeen, viewLost} {
			if suite.Full() || *everyCourse || (i+j+len(t.Name()))%2 == 0 {
				plays[fmt.Sprintf("%s (%s)", name, v)] = func(w *world) {
					scenario(newCrew(w, fakegithub.Squash, v), variants[name])
				}
			}
		}
	}
	playAll(t, plays, func(w *world, course func(*world)) { course(w) })
}

// module is a new file of several lines, none of which another name's file has.
func module(name string) files {
	var b strings.Builder
	for i := 1; i <= 6; i++ {
		fmt.Fprintf(&b, "export const %s%d = compute(\"%s\", %d);\n", name, i, name, i)
	}
	return files{name + ".js": b.String()}
}

// reworked is a module with one line edited.
func reworked(name string) files {
	return files{name + ".js": strings.Replace(module(name)[name+".js"], ", 3);", ", 300);", 1)}
}

func together(parts ...files) files {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// glance lets the gate see what has happened, if its view allows.
func (c *crew) glance() {
	c.t.Helper()
	if c.view == viewLost {
		c.loseEvents()
	} else {
		c.run()
	}
}

// commitAs commits in a person's name. Only a trailer shows in the commit itself.
func (c *crew) commitAs(who string, s clue, parent string, f files) string {
	message := fmt.Sprint("Write part ", c.commits)
	if s == byTrailer {
		message += agentMark
	}
	return c.write(parent, draft{message: message, author: signatures[who], files: f})
}

// submit opens a pull request for a person, with the clue that shows their agent.
func (c *crew) submit(who string, s clue, base, head string) (pr *pull, branch string) {
	c.commits++
	proposal, pusher := fakegithub.Proposal{By: who, Base: base, Branch: fmt.Sprint("topic-", c.commits)}, who
	switch s {
	case byOpener:
		proposal.By, pusher = "Copilot", "Copilot"
	case byPusher:
		pusher = "claude[bot]"
	case byBranchName:
		proposal.Branch = "codex/" + proposal.Branch
	case byDescription:
		proposal.Body = footer
	}
	c.repo.Push(pusher, proposal.Branch, head)
	return c.repo.Open(proposal), proposal.Branch
}

// offer has a person propose a commit as their own work.
func (c *crew) offer(who, base, head string) *pull {
	pr, _ := c.submit(who, noClue, base, head)
	return pr
}

// commission has a person's agent write a commit for each set of files, and propose them.
func (c *crew) commission(who string, s clue, base string, commits ...files) *pull {
	head := c.repo.Tip(base)
	for _, f := range commits {
		head = c.commitAs(who, s, head, f)
	}
	pr, _ := c.submit(who, s, base, head)
	return pr
}

// mergeRead has a person approve and merge. It returns the base's new tip.
func (c *crew) mergeRead(pr *pull, reader string) string {
	c.t.Helper()
	pr.Review(reader, approved)
	if c.view != viewLost {
		c.expect(pr, success)
	}
	tip := pr.Merge(reader, c.method)
	c.glance()
	return tip
}

// mergeAnyway merges whatever the gate says. It returns the base's new tip.
func (c *crew) mergeAnyway(pr *pull) string {
	c.t.Helper()
	c.glance()
	tip := pr.Merge("mei", c.method)
	c.glance()
	return tip
}

// abandon closes a pull request unmerged.
func (c *crew) abandon(pr *pull) {
	c.t.Helper()
	c.glance()
	pr.Close("dana")
	c.glance()
}

// promote has Mei propose develop to the default branch.
func (c *crew) promote() *pull { return c.repo.Open(fakegithub.Proposal{By: "mei", Branch: "develop"}) }

// attempt has a person run git on a commit. It returns the commit that results,
// or "" after a conflict.
func (c *crew) attempt(who, on string, args ...string) string {
	c.git.Git("checkout", "-q", "--force", "--detach", on)
	if !c.gitAs(who, args...) {
		// Git refuses this if the command left nothing to abort.
		_, _ = c.git.Try(args[0], "--abort")
		return ""
	}
	return c.git.Rev("HEAD")
}

func (c *crew) gitAs(who string, args ...string) (ok bool) {
	name, email, _ := strings.Cut(strings.TrimSuffix(signatures[who], ">"), " <")
	cmd := c.git.Command(args...)
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		cmd.Env = append(cmd.Env, "GIT_"+role+"_NAME="+name, "GIT_"+role+"_EMAIL="+email)
	}
	return cmd.Run() == nil
}

// perform is attempt for a command that must succeed.
func (c *crew) perform(who, on string, args ...string) string {
	c.t.Helper()
	result := c.attempt(who, on, args...)
	if result == "" {
		c.t.Fatalf("git %s failed on %s", strings.Join(args, " "), on)
	}
	return result
}

// backport has Mei cherry-pick a commit, or a merge, onto the release branch.
func (c *crew) backport(commit string, flags ...string) string {
	c.t.Helper()
	args := slices.Concat([]string{"cherry-pick", "-m1"}, flags, []string{commit})
	return c.perform("mei", c.repo.Tip("release"), args...)
}

// undo has Mei revert a commit, or a merge, on the default branch.
func (c *crew) undo(commit string) string {
	c.t.Helper()
	return c.perform("mei", c.main(), "revert", "--no-edit", "-m1", commit)
}

// amendWith has a person change a commit's files. Its author, date and message stay.
func (c *crew) amendWith(who, commit string, f files) string {
	c.t.Helper()
	c.git.Git("checkout", "-q", "--force", "--detach", commit)
	for path, content := range f {
		c.git.Write(path, content)
	}
	if !c.gitAs(who, "commit", "-q", "--all", "--amend", "--no-edit") {
		c.t.Fatalf("git could not amend %s", commit)
	}
	return c.git.Rev("HEAD")
}

// refuses checks that a requester's approval leaves the pull request held, and
// that the status or the comment says why.
func (w *world) refuses(pr *pull) {
	w.t.Helper()
	w.expect(pr, failure)
	said := w.status(pr.Head()).Description + "\n" + w.comment(pr)
	if !strings.Contains(said, "asked the agent") && !strings.Contains(said, "opened this pull request") {
		w.t.Errorf("nothing says that the approver is a requester:\n%s", said)
	}
}

// heldUntilReadBy checks that the pull request is held, and that one approval opens it.
func (w *world) heldUntilReadBy(pr *pull, reader string) {
	w.t.Helper()
	w.expect(pr, failure)
	w.neverSucceeded(pr.Head())
	pr.Review(reader, approved)
	w.expect(pr, success)
}
