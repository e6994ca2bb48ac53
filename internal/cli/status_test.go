package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

func TestStatusGivesTheGatesVerdictAndPostsNothing(t *testing.T) {
	s := newSite(t)
	pull := s.propose("topic", "Add set-up"+claudeMark, map[string]string{"package.json": postinstall})
	agrees := func(exit int, words ...string) {
		t.Helper()
		s.hub.TakeRequests()
		s.run("status 1", exit, words...)
		var got struct{ State, Description string }
		s.runJSON("status 1", exit, &got)
		s.onlyRead()
		s.sweep(nil)
		posted := s.repo.Statuses(pull.Head(), "taintgate")
		if last := posted[len(posted)-1]; last.State != got.State || last.Description != got.Description {
			t.Errorf("status says %v, and the gate posted %v", got, last)
		}
	}
	agrees(ExitFindings, "claude-code wrote it", "postinstall", "no status from the gate", "failure: Needs 1 approval")
	pull.Review("dana", fakegithub.Approved)
	agrees(ExitFindings, "dana's approval does not count")
	pull.Review("ravi", fakegithub.Approved)
	agrees(ExitOK, "That differs", "success: Approved by ravi")
	// The user's token could turn it off, and must not.
	pull.ArmAutoMerge("dana")
	if agrees(ExitFindings, "may not auto-merge"); !pull.Armed() {
		t.Error("status turned auto-merge off")
	}
	pull.DisarmAutoMerge("dana")
	s.run("status 1 --format markdown", ExitOK, "taintgate: approved by ravi")
	pull.Merge("ravi", fakegithub.Squash)
	s.run("status 1", ExitOK, "merged at", "claude-code wrote it", "Approved by ravi")
}

func TestStatusReadsWhatTheGatesAppRemembers(t *testing.T) {
	s := newSite(t)
	pull := s.repo.Open(fakegithub.Proposal{By: "dana", Branch: "topic", Body: "Generated with [Claude Code](https://claude.com/claude-code)",
		Head: s.commit("main", "Work", map[string]string{"a": "a"})})
	pull.EditBody("dana", "Mine")
	s.sweep(map[string]string{"INPUT_APP_ID": "4242", "INPUT_PRIVATE_KEY": string(s.hub.InstallApp(fakegithub.Grant{}).Key)})
	pull.DeleteFirstBody()
	for range 2 {
		var got struct{ Tainted bool }
		if s.runJSON("status 1", ExitFindings, &got); !got.Tainted {
			t.Error("the taint was forgotten")
		}
		pull.Push("dana", s.commit(pull.Head(), "More", map[string]string{"a": pull.Head()}))
	}
}

func TestStatusOfPullRequestsThatShareAHead(t *testing.T) {
	s := newSite(t)
	first := s.propose("topic", "Work", map[string]string{"a": "a"})
	s.run("status 1", ExitOK, "success: No agent's mark")
	second := s.repo.Open(fakegithub.Proposal{By: "Copilot", Branch: "other", Head: first.Head()})
	s.run("status 1", ExitFindings, "Held by #2")
	second.Close("dana")
	s.run("status 2", ExitFindings, "closed at")
}

func TestStatusFindsThePullRequestOrSaysWhyNot(t *testing.T) {
	s := newSite(t)
	s.propose("topic", "Work", map[string]string{"a": "a"})
	for _, name := range []string{"#1", "acme/meadow#1", s.hub.URL + "/acme/meadow/pull/1/files#diff", "1 -R acme/meadow"} {
		s.run("status "+name, ExitOK)
	}
	for name, words := range map[string]string{
		"1 2": "takes one pull request", "0": "no pull request", "topic": "no pull request", "9": "has no pull request 9",
		s.hub.URL + "/acme/meadow/issues/1": "no pull request", "https://git.example/acme/meadow/pull/1": "GH_HOST=git.example",
		"acme/a#1 -R acme/b": "leave --repo out", "1 -R acme/..": "no repository name", "1 -R meadow": "no repository name",
	} {
		s.run("status "+name, ExitUsage, words)
	}
	s.run("status 1 -R acme/other", ExitFailure, "no repository acme/other")
	mend := s.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.HasSuffix(r.Path, "/statuses") {
			return &fakegithub.Fault{Status: http.StatusForbidden, Body: "{}"}
		}
		return nil
	})
	s.run("status 1", ExitFailure, "no verdict on #1")
	mend()
	s.env["GH_TOKEN"] = "expired"
	s.run("status 1", ExitFailure, "refused the token")
}

func TestTokensComeFromTheEnvironmentThenFromGH(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for gh is a shell script")
	}
	s, bin := newSite(t), t.TempDir()
	s.propose("topic", "Work", map[string]string{"a": "a"})
	s.env["GITHUB_TOKEN"] = "expired"
	s.run("status 1", ExitOK)
	s.env["GH_TOKEN"], s.env["GITHUB_TOKEN"] = "", readerToken
	s.run("status 1", ExitOK)
	s.env["GITHUB_TOKEN"] = ""
	s.run("status 1", ExitUsage, "no token", "gh auth login")

	script := "#!/bin/sh\n[ \"$*\" = 'auth token --hostname " + strings.TrimPrefix(s.hub.URL, "http://") + "' ] && echo " + readerToken + "\n"
	if err := os.WriteFile(filepath.Join(bin, "gh"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	here, _ := os.Getwd()
	s.env["PATH"], _ = filepath.Rel(here, bin)
	s.run("status 1", ExitUsage, "no token")
	s.env["PATH"] = bin
	s.run("status 1", ExitOK)
}

// connect makes no request, so this reaches no host.
func TestARemoteNeverChoosesWhereTheTokenGoes(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct{ remote, host, want string }{
		{"https://github.com/acme/meadow.git", "", "https://api.github.com"},
		{"https://x:secret@github.com/acme/meadow/", "", "https://api.github.com"},
		{"git@github.com:acme/meadow.git", "", "https://api.github.com"},
		{"ssh://git@ssh.github.com:443/acme/meadow", "", "https://api.github.com"},
		{"git@alias:acme/meadow.git", "git.example", "https://git.example/api/v3"},
		{"https://x:secret@git.example/acme/meadow", "", "the remote is on git.example"},
		{"/srv/acme/meadow.git", "", "no remote here"},
		{`C:\acme\meadow`, "", "no remote here"},
	} {
		s.git.Git("remote", "set-url", "origin", c.remote)
		env := Env{Getenv: func(name string) string { return map[string]string{"GH_TOKEN": "t", "GH_HOST": c.host}[name] }}
		client, err := whereabouts{dir: s.git.Dir}.connect(t.Context(), env)
		if err != nil && (!strings.HasPrefix(err.Error(), c.want) || strings.Contains(err.Error(), "secret")) ||
			err == nil && (client.Endpoints.API != c.want || client.Owner+"/"+client.Name != "acme/meadow") {
			t.Errorf("%s: got %v, %v; want %s", c.remote, client, err, c.want)
		}
	}
}
