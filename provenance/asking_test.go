package provenance

import (
	"strings"
	"testing"
)

var withRobo = []Agent{{Name: "Robo", Logins: []string{"acme-robo[bot]"}}}

func TestRequestersComeFromAnAgentsFixedLine(t *testing.T) {
	const jules = "*PR created automatically by Jules for task [17](https://jules.google.com/task/17)"
	for body, want := range map[string]string{
		"Requested by: @ravi":                                           "ravi",
		"Fix it\r\n\r\nRequested by: Ravi Menon (@ravi)\r\n":            "ravi",
		"Requested by: Ravi Menon (ravi@acme.example) (@ravi-m)":        "ravi-m",
		"**Requested by:** @Ravi, @mei and @ravi":                       "Ravi mei",
		"- __Requested by__: _@ravi_acme_":                              "ravi_acme",
		"Requested-by: @ravi.":                                          "ravi",
		"<sub>Requested by @ravi</sub>":                                 "ravi",
		"> Requested by: [@ravi](https://github.com/ravi)":              "ravi",
		"Requested by: [Ravi Menon](https://github.com/ravi)":           "ravi",
		`Requested by: <a href="https://github.com/ravi">Ravi</a>`:      "ravi",
		"Link: https://app.devin.ai/sessions/1 Requested by: @ravi":     "ravi",
		jules + " started by @ravi*":                                    "ravi",
		jules + "\nstarted by @ravi*":                                   "ravi",
		jules + " started by\n@ravi*\nThanks, @mei":                     "ravi",
		"This PR was created by an AI agent on behalf of @ravi.":        "ravi",
		"Requested by: ravi@acme.example":                               "",
		"Requested by: Ravi Menon\n@mei, please look":                   "",
		"Requested by: @acme/platform":                                  "",
		"Requested by: @tidy[bot], @dependabot, @copilot or @acme-robo": "",
		"Requested by: [an issue](https://github.com/acme/app)":         "",
		"Renamed, as requested by @mei":                                 "",
		"Finishes the migration started by @mei.":                       "",
		"It writes `Requested by: @mei`":                                "",
		"```\nRequested by: @mei\n```":                                  "",
	} {
		if got := strings.Join(NewClassifier(withRobo, nil).Requesters(body), " "); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestMentionsNameTheAgentsThatACommentCalls(t *testing.T) {
	for comment, want := range map[string]string{
		"@claude fix this":                          "claude-code",
		"Could you, @Copilot? Or **@cursor**.":      "copilot cursor",
		"@codex @jules @devin @openhands @codex":    "codex jules devin openhands",
		"_@cursoragent_ and @devin-ai-integration.": "cursor devin",
		"@claude[bot] again":                        "claude-code",
		"/oc fix":                                   "opencode",
		"Looks wrong.\r\n/gemini review":            "gemini-cli gemini-code-assist",
		"/q dev":                                    "amazon-q",
		"@coderabbitai autofix":                     "coderabbit",
		"@acme-robo go":                             "Robo",
		"/robo go":                                  "Robo",
		"> @claude fix this\n\nDone by @codex":      "codex",
		"@claude-dunmere, @ravi, @dependabot":       "",
		"Write to help@cursor.com":                  "",
		"@cursor/maintainers":                       "",
		"See docs/oc, /oc/bin and /claude.md":       "",
		"Claude wrote this":                         "",
	} {
		if got := strings.Join(NewClassifier(withRobo, nil).Mentions(comment), " "); got != want {
			t.Errorf("%q: got %q, want %q", comment, got, want)
		}
	}
}

func TestAnAgenticWorkflowsDescriptionIsAnAgents(t *testing.T) {
	for body, want := range map[string]Origin{
		"Tidy\n\n<!-- gh-aw-agentic-workflow: Docs, engine: copilot, id: 4 -->": OriginAgent,
		"Tidy\r\n<!-- gh-aw-workflow-id: docs -->\r\n":                          OriginAgent,
		"Look for `<!-- gh-aw-workflow-id: docs -->`":                           OriginUnmarked,
	} {
		if got := NewClassifier(nil, nil).Body(body).Origin; got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}

func FuzzAsking(f *testing.F) {
	f.Add("__Requested by__: [@ravi](https://github.com/ravi) /oc")
	f.Fuzz(func(t *testing.T, text string) {
		c := NewClassifier(withRobo, nil)
		for _, name := range append(c.Requesters(text), c.Mentions(text)...) {
			if name == "" || strings.ContainsAny(name, "@/ ") {
				t.Fatalf("%q is no name", name)
			}
		}
	})
}
