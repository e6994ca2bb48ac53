package provenance

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const gh = "@users.noreply.github.com"

var dana = Identity{"Dana Reyes", "dana@example.com"}

// outcome writes a result as the tables below do: an agent's slug, "agent" for
// one with no name, or the origin.
func outcome(r Result) string {
	if r.Agent != "" {
		return r.Agent
	}
	return string(r.Origin)
}

func TestIdentityCountsInEveryRole(t *testing.T) {
	c := NewClassifier(nil, nil)
	for _, tc := range []struct{ name, email, want string }{
		{"Mei Tan", "NoReply@Anthropic.com", "claude-code"},
		{"Claude Saga 6", "me@example.com", "claude-code"},
		{"Claude (glm-5)", "me@example.com", "claude-code"},
		{"Claude", "helper@anthropic.com", "claude-code"},
		{"Claude", "mei@example.com", "claude-code"},
		{"Codex Worker 12", "mei@example.com", "codex"},
		{"Claude Code", "41898282+github-actions[bot]" + gh, "claude-code"},
		{"claude[bot]", "41898282+github-actions[bot]" + gh, "claude-code"},
		{"anthropic-code-agent[bot]", "242468646+Claude" + gh, "claude-code"},
		{"Mei Tan + Claude", "mei@example.com", "claude-code"},
		{"Claude Sonnet 4", "noreply@opencode.ai", "opencode"},
		{"claude-sonnet-4-6 via Crush", "someone" + gh, "crush"},
		{"Claude Martin (aider)", "cm@example.com", "aider"},
		{"aider (openai/gpt-5)", "me@example.com", "aider"},
		{"GPT-5 Codex", "me@example.com", "codex"},
		{"Gemini", "noreply@google.com", "gemini-cli"},
		{"Antigravity (Google DeepMind)", "noreply@google.com", "antigravity"},
		{"Devin AI", "devin@example.com", "devin"},
		{"Kiro Agent", "244629292+kiro-agent" + gh, "kiro"},
		{"sentry[bot]", "39604003+sentry[bot]" + gh, "seer"},
		{"acme-codex[bot]", "1+acme-codex[bot]" + gh, "codex"},
		{"acme-ai[bot]", "1+acme-ai[bot]" + gh, "agent"},
		{"Acme Agent", "hello@acme.example", "agent"},
		{"ChatGPT", "me@example.com", "agent"},

		{"renovate[bot]", "29139614+renovate[bot]" + gh, "bot"},
		{"acme-labeler[bot]", "1+acme-labeler[bot]" + gh, "bot"},
		{"codex-release[bot]", "1+codex-release[bot]" + gh, "bot"},
		{"warp-repo-sync[bot]", "270220925+warp-repo-sync[bot]" + gh, "bot"},
		{"gemini-cli-robot", "gemini-cli-robot@google.com", "bot"},
		{"OpenHands Bot", "contact@all-hands.dev", "bot"},
		{"getsentry-bot", "bot@sentry.io", "bot"},

		{"Claude", "claude@example.org", "unmarked"},
		{"Claude Martin", "cm@anthropic.com", "unmarked"},
		{"Claude", "1+cmartin" + gh, "unmarked"},
		{"codex-mei", "mei@example.com", "unmarked"},
		{"Jean-Claude Roy", "jc@example.com", "unmarked"},
		{"claude-1987", "c@example.com", "unmarked"},
		{"Devin", "1+devin" + gh, "unmarked"},
		{"Wei Zhang (Devin)", "wei@example.com", "unmarked"},
		{"Trae Jones", "trae@example.com", "unmarked"},
		{"Ai Sato", "ai.sato@example.com", "unmarked"},
		{"Anna Bot", "anna@cline.bot", "unmarked"},
		{"A Googler", "noreply@google.com", "unmarked"},
		{"Build Agent", "build@example.com", "unmarked"},
		{"Mei Tan", "copilot", "unmarked"},
		{"GitHub", "noreply@github.com", "unmarked"},
	} {
		id := Identity{tc.name, tc.email}
		roles := map[string]Commit{
			"author":    {Author: id, Committer: dana},
			"committer": {Author: dana, Committer: id},
			"trailer":   {Author: dana, Committer: dana, Message: "Fix\n\nCo-authored-by: " + id.String()},
		}
		if !strings.Contains(tc.email, "@") {
			delete(roles, "trailer")
		}
		for kind, commit := range roles {
			got := c.Commit(commit)
			if outcome(got) != tc.want || tc.want != "unmarked" && got.Evidence[0].Kind != kind {
				t.Errorf("%v as %s: got %+v, want %s", id, kind, got, tc.want)
			}
		}
	}
}

var texts = []struct{ text, want string }{
	{"CO-AUTHORED-BY: X &lt;noreply@anthropic.com&gt;", "claude-code"},
	{"Co-authored-by: X [amp@ampcode.com](mailto:amp@ampcode.com)", "amp"},
	{"Co-authored-by: X <[amp@ampcode.com](mailto:amp@ampcode.com)>", "amp"},
	{"\t * Co-authored-by:X crush@charm.land\r\n\r\nMore text", "crush"},
	{"Co-authored-by: cursor[bot]", "cursor"},
	{`One\r\n\r\nCo-authored-by: X <codex@openai.com>`, "codex"},
	{"Done Co-authored-by: Mei <mei@example.com> Co-authored-by: X <codex@openai.com> (#4)", "codex"},
	{"Done 🤖 Generated with [Claude Code](https://claude.com/claude-code)", "claude-code"},
	{"```\nnever closed\n\nCo-authored-by: Claude", "claude-code"},
	{"Signed-off-by: Claude <noreply@anthropic.com>", "claude-code"},
	{"Assisted-by: Claude:claude-3-opus coccinelle sparse", "claude-code"},
	{"Assisted-by: Claude via Crush", "crush"},
	{"Assisted by: Claude Opus 4.6", "claude-code"},
	{"Co-authored-by:\n Claude <noreply@anthropic.com>", "claude-code"},
	{"Done Co-authored-by: X codex@openai.com", "codex"},
	{":robot: Generated with [Claude Code](https://claude.com/claude-code)", "claude-code"},
	{"Assisted-by: GitHub Copilot (model: claude-opus-4.5, supervised)", "copilot"},
	{"Assisted-by: Claude Opus 4.5 (OpenCode)", "opencode"},
	{"Assisted-by: Newtool:big-model-7", "agent"},
	{"Assisted-by: Newtool (model: unknown)", "agent"},
	{"Assisted-by: generic LLM chatbot", "agent"},
	{"Assisted-by: ChatGPTv5", "agent"},
	{"Generated-by: Cursor", "cursor"},
	{"AI-assisted: yes", "agent"},
	{"Entire-Checkpoint: 0123456789ab\nEntire-Agent: Gemini CLI", "gemini-cli"},
	{"Amp-Thread-ID: T-1", "amp"},
	{"Replit-Commit-Author: Agent", "replit"},
	{"🤖 Assisted by [Amazon Q Developer](https://aws.amazon.com/q/developer)", "amazon-q"},
	{"<sub>Made with [Cursor](https://cursor.com)</sub>", "cursor"},
	{"🐈 Generated with Crush", "crush"},
	{"_This PR was created by an AI agent (OpenHands) on behalf of Mei._", "openhands"},
	{"> [!NOTE]\n> This pull request was written by an AI assistant.", "agent"},
	{"*PR created automatically by Jules for task 12*", "jules"},
	{"This fix was generated by Seer in Sentry, triggered by Mei.", "seer"},
	{"- [x] Generated with AI", "agent"},
	{"[Codex Task](https://chatgpt.com/codex/tasks/task_e_0a1b)", "codex"},
	{"Link to Devin run: https://app.devin.ai/sessions/0a1b", "devin"},
	{"https://claude.ai/code/session_01AB", "claude-code"},
	{"<!-- START COPILOT CODING AGENT TIPS -->", "copilot"},
	{"<!-- CURSOR_AGENT_PR_BODY_BEGIN -->\nText\n<!-- CURSOR_AGENT_PR_BODY_END -->", "cursor"},
	{"<details>\nNotes\n</details>\n\nGenerated with Claude Code", "claude-code"},

	{"Assisted-by: Claude Martin", "unmarked"},
	{"Assisted by: Claude Martin", "unmarked"},
	{"Drop `Generated with [Claude Code](https://claude.com/claude-code)`", "unmarked"},
	{"Assisted-by: Rafa Cline\nAssisted-by: Ai Sato\nAssisted-by: jules on github", "unmarked"},
	{"Assisted-by: https://example.com/forum/123", "unmarked"},
	{"Generated-by: scripts/protoc.sh", "unmarked"},
	{"Reported-by: Codex Security\nReviewed-by: Copilot\nSpotted by Copilot", "unmarked"},
	{"AI-assisted: no", "unmarked"},
	{"Accept `Co-authored-by: Claude <noreply@anthropic.com>`", "unmarked"},
	{"Strip Co-authored-by: Claude <noreply@anthropic.com> from subjects", "unmarked"},
	{"`Generated with Claude Code` is now optional", "unmarked"},
	{"The fixtures were\ngenerated with Codex last year.", "unmarked"},
	{"Written by Jules\nCreated by Claude Martin\nGenerated by codegen", "unmarked"},
	{"This PR description was generated by Copilot.", "unmarked"},
	{"Hide https://claude.ai/code/session_ links", "unmarked"},
	{"- [ ] Generated with AI", "unmarked"},
	{"<!--\nIf so, add\nAssisted-by: Claude Code\n-->", "unmarked"},
	{"```text\nCo-authored-by: Claude <noreply@anthropic.com>\n```", "unmarked"},
	{"> 🤖 Generated with Claude Code\n> Co-authored-by: Claude <noreply@anthropic.com>", "unmarked"},
	{"<details>\n<details>\nv2\n</details>\n<p>🤖 Generated with Claude Code</p>\n</details>", "unmarked"},
	{"<!-- CURSOR_SUMMARY -->\n<sup>Written by [Cursor Bugbot](https://cursor.com/dashboard) for commit 1</sup>", "unmarked"},
	{"## Summary by CodeRabbit\n* Faster start", "unmarked"},
}

func TestTextMarksCountInMessagesAndBodies(t *testing.T) {
	c := NewClassifier(nil, nil)
	for _, tc := range texts {
		if got := c.Commit(Commit{dana, dana, "Fix\n\n" + tc.text + "\n"}); outcome(got) != tc.want {
			t.Errorf("message %q: got %+v, want %s", tc.text, got, tc.want)
		}
		if got := c.Body(tc.text); outcome(got) != tc.want {
			t.Errorf("body %q: got %+v, want %s", tc.text, got, tc.want)
		}
	}
}

func TestAnAuthoringAgentOutranksBotsAndReviewers(t *testing.T) {
	got := NewClassifier(nil, nil).Commit(Commit{
		Author:  Identity{"github-actions[bot]", "actions@github.com"},
		Message: "Fix\n\nCo-authored-by: coderabbitai[bot]\nMade-with: Cursor\nMade-with: Cursor\n",
	})
	want := []Evidence{{"trailer", "Co-authored-by: coderabbitai[bot]"}, {"trailer", "Made-with: Cursor"}}
	if got.Agent != "cursor" || !slices.Equal(got.Evidence, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAccountsAndBranchesFollowTheLists(t *testing.T) {
	c := NewClassifier(
		[]Agent{{Name: "robo", Logins: []string{"Robo"}, Emails: []string{"*@robo.example"}, Branches: []string{"robo/", "*/by-robo"}}},
		[]string{"Tidy[bot]", "cursor[bot]"},
	)
	for login, want := range map[string]string{
		"Copilot": "copilot", "cursoragent": "cursor", "cursor[bot]": "cursor", "robo": "robo", "robo[bot]": "robo",
		"dependabot[bot]": "bot", "tidy[bot]": "bot",
		"tidy": "unmarked", "stranger[bot]": "unmarked", "devin": "unmarked", "": "unmarked",
	} {
		if got := outcome(c.Account(login)); got != want {
			t.Errorf("account %q: got %s, want %s", login, got, want)
		}
	}
	for branch, want := range map[string]string{
		"codex/fix": "codex", "Claude/fix": "claude-code", "devin/1760000000-fix": "devin", "jules-123456789012345": "jules",
		"robo/a/b": "robo", "mei/x/by-robo": "robo",
		"devin/fix-1234": "unmarked", "fix/codex/x": "unmarked", "cursor-position": "unmarked", "x/by-robot": "unmarked",
	} {
		if got := outcome(c.Branch(branch)); got != want {
			t.Errorf("branch %q: got %s, want %s", branch, got, want)
		}
	}
	if got := outcome(c.Commit(Commit{Author: Identity{"R", "w1@Robo.example"}})); got != "robo" {
		t.Errorf("listed address: got %s", got)
	}
}

func TestPeopleLeavesOutAgentsAndBots(t *testing.T) {
	got := NewClassifier(nil, nil).People(Commit{
		Author: Identity{"Dana Reyes (aider)", dana.Email},
		Message: "Fix\n\nCo-authored-by: Claude\nCo-authored-by: dependabot[bot] <support@github.com>\n" +
			"Co-authored-by: Ravi <7+ravi" + gh + ">\nCo-authored-by: D <DANA@example.com>\n" +
			"Co-authored-by: Claude Opus 4 (1M context) <noreply@anthropic.com>\nCo-authored-by: aider (gpt-5) <a@example.com>\n",
	})
	if want := []Identity{dana, {"Ravi", "7+ravi" + gh}}; !slices.Equal(got, want) || got[1].Login() != "ravi" || got[0].Login() != "" {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSuggestionNeedsReviewersAlone(t *testing.T) {
	const review = "Co-authored-by: Copilot <175728472+Copilot" + gh + ">\n"
	c := NewClassifier(nil, nil)
	for _, tc := range []struct {
		commit Commit
		want   bool
	}{
		{Commit{Author: dana, Message: review}, true},
		{Commit{Author: dana, Message: "Co-authored-by: Copilot <223556219+Copilot" + gh + ">"}, false},
		{Commit{Author: dana, Message: review + "Made-with: Cursor"}, false},
		{Commit{Author: Identity{"coderabbitai[bot]", ""}, Message: review}, false},
		{Commit{Author: dana, Message: "Fix"}, false},
	} {
		if got := c.Suggestion(tc.commit); got != tc.want {
			t.Errorf("%+v: got %v", tc.commit, got)
		}
	}
}

func TestAutomationOverridesOnlyAReviewer(t *testing.T) {
	c := NewClassifier(nil, []string{"graphite-app[bot]", "cursor[bot]"})
	for login, want := range map[string]string{"graphite-app[bot]": "bot", "cursor[bot]": "cursor", "cubic-dev-ai[bot]": "cubic"} {
		commit := Commit{Author: dana, Committer: Identity{login, "1+" + login + gh}}
		if account, committer := outcome(c.Account(login)), outcome(c.Commit(commit)); account != want || committer != want {
			t.Errorf("%s: the account is %s and the committer %s, want %s", login, account, committer, want)
		}
	}
}

func FuzzCommit(f *testing.F) {
	for _, tc := range texts {
		f.Add("Dana", tc.text)
	}
	f.Add(strings.Repeat("Codex ", 100), strings.Repeat("Entire-Agent: x", 100))
	c := NewClassifier(nil, nil)
	f.Fuzz(func(t *testing.T, name, message string) {
		commit := Commit{Author: Identity{name, name}, Message: message}
		got := c.Commit(commit)
		c.People(commit)
		if (got.Origin == OriginUnmarked) != (len(got.Evidence) == 0) || len(got.Evidence) > maxEvidence {
			t.Fatalf("origin and evidence disagree: %+v", got)
		}
		for _, e := range got.Evidence {
			if utf8.RuneCountInString(e.Text) > maxEvidenceText {
				t.Fatalf("unbounded evidence: %q", e.Text)
			}
		}
		commit.Message += "\n\nCo-authored-by: Claude <noreply@anthropic.com>\n"
		if c.Commit(commit).Origin != OriginAgent {
			t.Fatal("the text before a trailer hid it")
		}
	})
}

func BenchmarkCommit(b *testing.B) {
	c := NewClassifier(nil, nil)
	commit := Commit{dana, dana, "http: keep the connection\n\nThe server may answer late, and\nthen the next request failed.\n\nReported-by: Mei Tan\nCloses #12\n"}
	for b.Loop() {
		c.Commit(commit)
	}
}
