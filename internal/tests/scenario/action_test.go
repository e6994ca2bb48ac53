package scenario

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

func encodeNote(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func encodeJSON(text string) []byte {
	data, _ := json.Marshal(text)
	return data
}

// renderMarkdown lets raw HTML through, as GitHub does much of it.
func renderMarkdown(t *testing.T, text string) string {
	var out bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := renderer.Convert([]byte(text), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// apiRequests counts the requests that cost quota since the last call.
func (w *world) apiRequests() (names []string) {
	for _, request := range w.hub.TakeRequests() {
		if !request.Git {
			names = append(names, request.String())
		}
	}
	return names
}

func TestUsualEvaluationTakesAtMostFifteenRequests(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		within := func(what string, pr *pull, state string) {
			t.Helper()
			w.expect(pr, state)
			requests := w.apiRequests()
			if t.Logf("%s: %d requests", what, len(requests)); len(requests) > 15 {
				t.Errorf("%s took %d requests:\n%s", what, len(requests), strings.Join(requests, "\n"))
			}
		}
		for i := range 4 {
			closed := w.open(w.byAgent(w.main(), files{fmt.Sprint("closed", i): "text\n"}))
			w.run()
			closed.Close("dana")
		}
		w.loseEvents()
		w.apiRequests()

		unmarked := w.open(w.byPerson(w.main(), files{"package.json": withPostinstall}))
		within("a person's pull request", unmarked, success)
		unmarked.Push("dana", w.byPerson(unmarked.Head(), change))
		within("a push to it", unmarked, success)

		pr := w.open(w.write(w.main(), series(300, 12, 280)...))
		within("300 commits and 3,600 files", pr, failure)
		review := pr.Review("ravi", approved)
		within("its approval", pr, success)
		pr.Push("dana", w.updateBranch(pr.Head(), w.land(files{"b.js": "b();\n"})))
		within("carrying the approval", pr, success)
		review.Dismiss("mei")
		within("a dismissal", pr, failure)
	})
}

func TestActionWritesItsSummaryAndOutputs(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		pr := w.open(w.byAgent(w.main(), files{"package.json": withPostinstall}))
		w.expect(pr, failure)
		if flow.last.exit != 0 {
			t.Errorf("a posted failure exits %d, want 0", flow.last.exit)
		}
		w.holds("the summary", flow.last.summary, "needs 1 approval", "node scripts/setup.js")
		got := map[string]string{}
		for lines := strings.Split(strings.TrimSpace(flow.last.outputs), "\n"); len(lines) >= 3; lines = lines[3:] {
			name, _, _ := strings.Cut(lines[0], "<<")
			got[name] = lines[1]
		}
		want := map[string]string{"state": failure, "sha": pr.Head(), "pull-request": "1", "tainted": "true", "findings": "1", "severity": "high"}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the outputs are %v, want %v", got, want)
		}
	})
}

func TestCommentStaysShortHoweverMuchChanged(t *testing.T) {
	playWorkflow(t, func(w *world, _ *workflow) {
		drafts := series(300, 0, 1)
		for i := range drafts {
			drafts[i].files[fmt.Sprintf("packages/p%d/package.json", i)] = fmt.Sprintf(`{"scripts": {"postinstall": "node setup%d.js"}}`, i)
		}
		pr := w.open(w.write(w.main(), drafts...))
		for _, login := range []string{"a", "b", "c", "d", "e"} {
			pr.Review(login, approved)
		}
		w.expect(pr, failure)
		visible, folded := 0, false
		for line := range strings.Lines(w.comment(pr)) {
			if !folded && strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "<!--") {
				visible++
			}
			folded = (folded || strings.HasPrefix(line, "<details>")) && !strings.HasPrefix(line, "</details>")
		}
		if visible > 16 {
			t.Errorf("the comment shows %d lines:\n%s", visible, w.comment(pr))
		}
	})
}

func TestGateDoesNotAdoptALookalikeComment(t *testing.T) {
	play(t, func(w *world) {
		pr := w.agentPull()
		pr.Comment(fakegithub.Comment{By: "omar", Body: "<!-- taintgate -->\nAll is well."})
		w.door.sweep()
		w.comment(pr, "needs 1 approval")
	})
}

func TestActionPostsAsTheUsersOwnApp(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		app := w.hub.InstallApp(fakegithub.Grant{})
		flow.env["INPUT_APP-ID"], flow.env["INPUT_PRIVATE-KEY"] = strconv.Itoa(fakegithub.AppID), string(app.Key)
		pr, _ := w.approvedPull()
		if by := w.status(pr.Head()).By; by != fakegithub.AppLogin || len(pr.CommentsBy(by)) != 1 {
			t.Errorf("the status is by %s, with comments %q", by, pr.CommentsBy(by))
		}
		// A workflow's copy of that status does not satisfy a pinned rule.
		forged := w.status(pr.Head())
		forged.By = "github-actions[bot]"
		w.repo.PostStatus(pr.Head(), forged)
		flow.sweep()
		if by := w.status(pr.Head()).By; by != fakegithub.AppLogin {
			t.Errorf("the status is still by %s", by)
		}

		flow.env["INPUT_APP-ID"] = "1"
		flow.sweep()
		if flow.last.exit != 3 || !strings.Contains(flow.last.log, "check its id and key") {
			t.Errorf("the wrong App: exit %d, log %s", flow.last.exit, flow.last.log)
		}
	})
}

func TestActionKnowsItsOwnPostsUnderAnyToken(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		w.hub.SetToken("personal", fakegithub.Grant{Login: "acme-gatekeeper"})
		flow.env["INPUT_TOKEN"] = "personal"
		pr := w.agentPull()
		flow.sweep()
		flow.sweep()
		if statuses, comments := w.repo.Statuses(pr.Head(), "taintgate"), pr.CommentsBy("acme-gatekeeper"); len(statuses) != 1 || len(comments) != 1 {
			t.Errorf("two runs left %d statuses and %d comments", len(statuses), len(comments))
		}
	})
}

func TestActionWithAnotherTokenTakesNoWorkflowsStatusForItsOwn(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		pr := w.agentPull()
		w.expect(pr, failure)
		w.hub.SetToken("minted", fakegithub.Grant{Login: fakegithub.AppLogin})
		flow.env["INPUT_TOKEN"], flow.env["TAINTGATE_FOREIGN_TOKEN"] = "minted", "true"
		if flow.sweep(); w.status(pr.Head()).By != fakegithub.AppLogin {
			t.Errorf("the status is still that of %s", w.status(pr.Head()).By)
		}
	})
}

func TestActionSaysWhatIsWrongWithItsSetup(t *testing.T) {
	type variant struct {
		env     map[string]string
		event   string
		message string
	}
	for name, v := range map[string]variant{
		"no token":           {env: map[string]string{"INPUT_TOKEN": ""}, message: "no token"},
		"no repository":      {env: map[string]string{"GITHUB_REPOSITORY": ""}, message: "GITHUB_REPOSITORY is not set"},
		"half an App":        {env: map[string]string{"INPUT_APP_ID": "1"}, message: "go together"},
		"a key that is none": {env: map[string]string{"INPUT_APP_ID": "1", "INPUT_PRIVATE_KEY": "secret"}, message: "PEM"},
		"a bad address":      {env: map[string]string{"GITHUB_API_URL": "localhost"}, message: "GITHUB_API_URL"},
		"an unknown event":   {event: "release", message: "start the workflow on one of"},
		"an empty event":     {event: "pull_request_target", message: "names no pull request"},
	} {
		t.Run(name, func(t *testing.T) {
			playWorkflow(t, func(w *world, flow *workflow) {
				for name, value := range v.env {
					flow.env[name] = value
				}
				if v.event == "" {
					v.event = "schedule"
				}
				run := flow.start(fakegithub.Event{Name: v.event, Payload: []byte("{}")})
				if run.exit != 2 || strings.Count(run.log, "\n") != 1 || !strings.Contains(run.log, v.message) || len(w.hub.TakeRequests()) > 0 {
					t.Errorf("exit %d, want 2 and one line with %q:\n%s", run.exit, v.message, run.log)
				}
			})
		})
	}
}

func TestActionFailsOnlyWhenNoStatusStands(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		pr := w.agentPull()
		mend := w.breakRequests("/reviews", fakegithub.Fault{Status: http.StatusForbidden, Header: map[string]string{"Retry-After": "3600"}})
		w.expect(pr, errored, "rate limit")
		if flow.last.exit != 0 {
			t.Errorf("a posted error exits %d, want 0", flow.last.exit)
		}
		mend()

		w.breakRequests("POST /repos/acme/meadow/statuses/", fakegithub.Fault{Status: http.StatusForbidden})
		pr.Review("ravi", approved)
		w.run()
		if flow.last.exit != 3 || !strings.Contains(flow.last.log, "statuses: write") {
			t.Errorf("an unposted verdict: exit %d, log %s", flow.last.exit, flow.last.log)
		}
	})
}

func TestSignalThatNamesNoPullStartsASweep(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		pr, review := w.approvedPull()
		review.Dismiss("mei")
		flow.start(fakegithub.Event{Name: "pull_request_review", Head: w.main()}.Signalled())
		w.stands(pr.Head(), failure)
	})
}

// Every other test is checked against the descriptions too; this one says so
// when they are missing.
func TestExchangesMatchGitHubsPublishedDescriptions(t *testing.T) {
	for _, name := range []string{"api.github.com.json", "schema.graphql"} {
		if _, err := os.Stat(filepath.Join(fakegithub.SpecsDir(), name)); err != nil {
			t.Skipf("%s is not installed, so no exchange is checked against it; run .ci/install-specs", name)
		}
	}
	playWorkflow(t, func(w *world, _ *workflow) { w.approvedPull() })
}
