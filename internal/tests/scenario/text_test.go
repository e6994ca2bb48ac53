package scenario

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

func TestRepositoryTextStaysText(t *testing.T) {
	play(t, func(w *world) {
		const hostile = "::error::x ##[error]y @acme/team <img src=x> [a](https://evil.example) \x1b[31m `` </details> 🎉"
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "codex/@acme/team-##-<b>🎉", Head: w.write(w.main(), draft{
			message: hostile + "\n::warning::z" + agentMark,
			files: files{
				"a\n::error::b ##[c] @acme <i>)\x1b[0m/package.json": fmt.Sprintf(`{"scripts": {"postinstall": %s}}`, encodeJSON("echo '"+hostile+"'\n::error::w")),
				"package.json": withPostinstall,
			},
		})})
		w.expect(pr, failure)
		pr.Review("ravi", approved)
		pr.Push("dana", w.byAgent(pr.Head(), files{"::error::@acme\n<b>.md": "text\n"}))
		w.expect(pr, failure)

		plain, markdown := w.door.shown(pr.Head())
		plain["status"], markdown["comment"] = w.status(pr.Head()).Description, w.comment(pr, "echo", "package.json")
		for name, text := range plain {
			if regexp.MustCompile(`(?m)^\s*::|##\[|\x1b`).MatchString(text) {
				t.Errorf("the %s holds a command or an escape:\n%s", name, text)
			}
		}
		for name, text := range markdown {
			rendered := renderMarkdown(t, text)
			for _, live := range []string{"<img", "<b>", "<i>", `href="https://evil`, "\x1b"} {
				if strings.Contains(rendered, live) {
					t.Errorf("the %s renders %q:\n%s", name, live, text)
				}
			}
			if strings.Count(rendered, "</details>") != strings.Count(rendered, "<details>") {
				t.Errorf("the %s has a fold closed early:\n%s", name, text)
			}
			if prose := regexp.MustCompile(`(?s)<code>.*?</code>`).ReplaceAllString(rendered, ""); strings.Contains(prose, "@acme") {
				t.Errorf("the %s mentions a team:\n%s", name, text)
			}
		}
	})
}
