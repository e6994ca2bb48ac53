package cli

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

type files = map[string]string

// numbered is twenty distinct lines, with some replaced.
func numbered(replaced map[int]string) string {
	var b strings.Builder
	for i := 1; i <= 20; i++ {
		line, found := replaced[i]
		if !found {
			line = fmt.Sprint("line ", i)
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}

// land puts files on the default branch.
func (s *site) land(f files) {
	for path, content := range f {
		s.git.Write(path, content)
	}
	s.push()
}

// expectDiff checks all that status --diff prints of the first pull request, apart
// from the lines of context and the lines that repeat a file's name or give a position.
func (s *site) expectDiff(want string, words ...string) {
	s.t.Helper()
	got := s.run("status 1 --diff", ExitFindings, words...)
	if got = regexp.MustCompile(`(?m)^( |@@ |--- |\+\+\+ ).*\n`).ReplaceAllString(got, ""); got != want {
		s.t.Errorf("the difference is:\n%s\nwant:\n%s", got, want)
	}
}

func TestDiffShowsOnlyWhatIsUnread(t *testing.T) {
	s := newSite(t)
	s.land(files{"app.js": numbered(nil)})
	pull := s.propose("topic", "Work"+claudeMark, files{"app.js": numbered(map[int]string{2: "read"}), "a.md": "a\n"})
	s.expectDiff("diff --git a/app.js b/app.js\n-line 2\n+read\ndiff --git a/a.md b/a.md\nnew file mode 100644\n+a\n")
	s.run("status 1 --diff --format json", ExitUsage, "leave --format out")

	pull.Review("ravi", fakegithub.Approved)
	s.sweep(nil)
	if out := s.run("status 1 --diff", ExitOK, "no file of #1 waits"); out != "" {
		t.Errorf("nothing is unread, and it printed %q", out)
	}

	const unread = "diff --git a/app.js b/app.js\n-line 10\n+unread\n"
	pull.Push("dana", s.commit(pull.Head(), "More", files{"app.js": numbered(map[int]string{2: "read", 10: "unread"})}))
	s.expectDiff(unread, "changed since ravi read")
	s.run("status 1", ExitFindings, "New since ravi read it", "other than dana")

	// The base changes the same file, and the branch is rebased.
	s.land(files{"app.js": numbered(map[int]string{18: "base"}), "other.js": "other\n"})
	rebased := files{"app.js": numbered(map[int]string{2: "read", 10: "unread", 18: "base"}), "a.md": "a\n"}
	pull.Push("dana", s.commit("main", "Work", rebased))
	s.expectDiff(unread)

	// A file leaves the change.
	delete(rebased, "a.md")
	pull.Push("dana", s.commit("main", "Work", rebased))
	s.expectDiff(unread + "diff --git a/a.md b/a.md\ndeleted file mode 100644\n-a\n")
}

func TestDiffSaysWhereWhatWasReadConflicts(t *testing.T) {
	s := newSite(t)
	both := func(line string) files {
		return files{"dropped.js": numbered(map[int]string{2: line}), "kept.js": numbered(map[int]string{2: line})}
	}
	s.land(both("old"))
	pull := s.propose("topic", "Work"+claudeMark, both("read"))
	pull.Review("ravi", fakegithub.Approved)
	s.sweep(nil)
	s.land(both("base"))
	pull.Push("dana", s.commit("main", "Work", files{"kept.js": numbered(map[int]string{2: "resolved"})}))
	s.expectDiff(`diff --git a/dropped.js b/dropped.js
What was read conflicts with the base, and was dropped: the file is as the base has it.
diff --git a/kept.js b/kept.js
What was read conflicts with the base, so this is the file's whole change.
-base
+resolved
`)
}

func TestDiffKeepsTheFilesThatTheEarlierReaderCannotApprove(t *testing.T) {
	s := newSite(t)
	s.land(files{policy.Path: `review: [{paths: ["infra/**"], approvers: [mei]}]`})
	pull := s.propose("topic", "Work"+claudeMark, files{"app.js": "read\n", "infra/dns": "zone\n"})
	pull.Review("ravi", fakegithub.Approved)
	pull.Push("dana", s.commit(pull.Head(), "More", files{"app.js": "read\nunread\n"}))
	s.expectDiff("diff --git a/app.js b/app.js\n+unread\ndiff --git a/infra/dns b/infra/dns\nnew file mode 100644\n+zone\n",
		"needs another reader")
	s.run("status 1", ExitFindings, "cannot approve all of it", "app.js (changed since) infra/dns (added)")
}

func TestDiffShowsEveryKindOfChange(t *testing.T) {
	s := newSite(t)
	s.land(files{"a-gone": "gone\n", "b-mode": "same\n", "d-end": "end\n", "e-crlf": "one\n", "h-folder": "file\n"})
	s.git.Git("checkout", "-q", "--detach")
	s.git.Remove("a-gone")
	s.git.WriteExecutable("b-mode", "same\n")
	s.git.Write("c-binary", "\x00\x01")
	s.git.Write("d-end", "end")
	s.git.Write("e-crlf", "one\r\n")
	s.git.Write("f-empty", "")
	s.git.Symlink("g-link", "d-end")
	s.git.Remove("h-folder")
	s.git.Write("h-folder/in", "\tindented\n")
	s.repo.Open(fakegithub.Proposal{By: "dana", Branch: "topic", Head: s.git.Commit("Work" + claudeMark)})
	s.expectDiff(`diff --git a/a-gone b/a-gone
deleted file mode 100644
-gone
diff --git a/b-mode b/b-mode
old mode 100644
new mode 100755
diff --git a/c-binary b/c-binary
new file mode 100644
Binary or very large files /dev/null and b/c-binary differ
diff --git a/d-end b/d-end
-end
+end
\ No newline at end of file
diff --git a/e-crlf b/e-crlf
-one
+one\r
diff --git a/f-empty b/f-empty
new file mode 100644
diff --git a/g-link b/g-link
new file mode 120000
+d-end
\ No newline at end of file
diff --git a/h-folder b/h-folder
deleted file mode 100644
-file
diff --git a/h-folder/in b/h-folder/in
new file mode 100644
+` + "\tindented\n")
}

func TestRepositoryTextStaysInertInStatus(t *testing.T) {
	s := newSite(t)
	const name = "::error::a\n::error::b ##[c] \x1b[2J\u202e.js"
	const context = "::error::kept\n\t::error::indented\n"
	s.land(files{name: context})
	s.propose("topic", "Work"+claudeMark, files{name: context + "\x1b]0;title\a ##[error]x \u202e\r::error::y\n\xff\n"})
	live := regexp.MustCompile(`(?m)^\s*::|##\[|[\x1b\a\r\x{202e}\x{fffd}]`)
	for _, flags := range []string{"", "--diff", "--format markdown"} {
		if out := s.run("status 1 "+flags, ExitFindings, `\x1b[2J\u{202E}.js`); live.MatchString(out) {
			t.Errorf("status %s prints %q", flags, live.FindString(out))
		}
	}
}
