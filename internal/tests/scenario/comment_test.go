package scenario

import (
	"regexp"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

var (
	foldedAway = regexp.MustCompile(`(?s)</summary>.*?</details>`)
	linked     = regexp.MustCompile(`\[([^]\n]*)\]\(http[^)]*\)`)
)

// glimpse runs the gate, and checks the words and the length of what its comment
// shows before any fold is opened. It returns that text.
func (w *world) glimpse(pr *pull, words ...string) string {
	w.t.Helper()
	w.run()
	text := linked.ReplaceAllString(foldedAway.ReplaceAllString(w.comment(pr), ""), "$1")
	text = strings.NewReplacer(`\`, "", "`", "", "**", "", "\n\n", "\n").Replace(text)
	w.holds("the visible comment", text, words...)
	if lines := strings.Count(text, "\n"); lines > 18 {
		w.t.Errorf("the comment shows %d lines:\n%s", lines, text)
	}
	return text
}

func TestSecondReadingListsOnlyWhatIsNew(t *testing.T) {
	play(t, func(w *world) {
		pr := w.open(w.byAgent(w.main(), together(module("search"), change, files{"package.json": withPostinstall})))
		w.glimpse(pr, "riskiest first)\n- package.json (high risk)", "- search.js (added)", "other than dana.")
		pr.Review("ravi", approved)
		if text := w.glimpse(pr, "approved by ravi"); strings.Contains(text, "must read") {
			w.t.Errorf("an approved comment asks for a reading:\n%s", text)
		}
		pr.Push("dana", w.byAgent(pr.Head(), reworked("search")))
		w.glimpse(pr, "New since ravi read it", "(1 file). See just the difference.\n- search.js\nNext", "3 files to read if this is your first")
		pr.Push("dana", w.rebase(pr.Head(), w.land(together(module("other"), files{"app.js": source(map[int]string{30: "base();"})}))))
		w.glimpse(pr, "(1 file). As the base changed since", "status 1 --diff to see just the difference.\n- search.js\nNext")
	})
}

func TestSecondReadingKeepsWhatTheFirstReaderAskedFor(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.Squash, viewSeen)
		c.mergeRead(c.commission("mei", byTrailer, "develop", module("export")), "lena")
		c.mergeAnyway(c.commission("dana", byTrailer, "develop", module("cache")))
		c.mergeAnyway(c.commission("ravi", byTrailer, "develop", module("audit")))
		release := c.promote()
		release.Review("dana", approved)
		c.glimpse(release, "Approved so far by dana", "(1 file)\n- cache.js (added, from #2)\nAlready read in #1 by lena.")
		c.mergeAnyway(c.commission("mei", byTrailer, "develop", module("late")))
		c.glimpse(release, "cannot approve all of it", "- late.js (changed since, from #5)\n- cache.js (added, from #2)\nAlready",
			"or separate approvals", "For audit.js: 1 approval from anyone with write access other than ravi.")
	})
}

func TestCommentSaysExactlyWhoCanApprove(t *testing.T) {
	type row struct{ policy, owners, want string }
	playAll(t, map[string]row{
		"named":          {"approvers: [dana, mei, ravi]", "", "Next: 1 approval from mei or ravi."},
		"a team":         {`approvers: [mei, "@acme/web"]`, "", "from mei or a member of acme/web other than dana."},
		"too few":        {"approvers: [dana, mei]\napprovals: 2", "", "2 approvals, but the policy names too few people"},
		"owners":         {"approvers: [codeowners]", "*.js @dana @mei", "Next: 1 approval from mei."},
		"owners or Ravi": {"approvers: [codeowners, ravi]", "*.js @mei", "Next: 1 approval from mei or ravi."},
		"no owner":       {"approvers: [codeowners]", "*.go @mei", "from anyone with write access other than dana."},
	}, func(w *world, r row) {
		w.land(files{policyPath: r.policy, ".github/CODEOWNERS": r.owners})
		w.glimpse(w.agentPull(), r.want)
	})
}

func TestFileNamesStayTextInTheReadingList(t *testing.T) {
	play(t, func(w *world) {
		const hostile = "a](https:evil.example) ``\n<img src=x> @acme <details> \x1b[0m"
		w.policy(`review: [{paths: ["infra/**"], approvers: [mei]}]`)
		pr := w.open(w.byAgent(w.main(), files{hostile: "a\n", "infra/" + hostile: "b\n"}))
		pr.Review("ravi", approved)
		w.run()
		pr.Push("dana", w.byAgent(pr.Head(), files{hostile: "c\n"}))
		w.run()
		rendered := renderMarkdown(t, w.comment(pr, "changed since", "1 approval from mei", "your first reading"))
		prose := regexp.MustCompile(`(?s)<code>.*?</code>`).ReplaceAllString(rendered, "")
		if regexp.MustCompile(`evil|<img|@acme`).MatchString(prose) || strings.Contains(rendered, "\x1b") ||
			strings.Count(rendered, "</details>") != strings.Count(rendered, "<details>") {
			w.t.Errorf("a name is live:\n%s", rendered)
		}
	})
}
