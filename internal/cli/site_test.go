package cli

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

const (
	pinnedAction = "acme/taintgate@0123456789abcdef0123456789abcdef01234567"
	adminToken   = "admin-token"
	readerToken  = "reader-token"
	claudeMark   = "\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
	postinstall  = `{"scripts": {"postinstall": "node setup.js"}}`
)

// site is a clone whose remote is on a fake GitHub, and an administrator at its
// command line.
type site struct {
	t     *testing.T
	git   *gittest.Repo
	hub   *fakegithub.Server
	repo  *fakegithub.Repo
	env   map[string]string
	stdin string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{t: t, git: gittest.Init(t), hub: fakegithub.New(t)}
	s.git.CommitWith(gittest.Commit{Message: "Start", Files: map[string]string{"package.json": "{}\n"}})
	s.git.Git("remote", "add", "origin", s.hub.URL+"/acme/meadow.git")
	s.repo = s.hub.NewRepo("acme/meadow", s.git)
	s.repo.Grant("dana", "admin")
	s.repo.Grant("ravi", "write")
	s.hub.SetToken(adminToken, fakegithub.Grant{Login: "dana", Admin: true, WriteContents: true})
	s.hub.SetToken(readerToken, fakegithub.Grant{Login: "ravi"})
	s.env = s.hub.Env()
	s.env["GH_TOKEN"] = adminToken
	return s
}

// run runs a command in the clone, and checks its exit code and that its two
// streams hold the words, however they were wrapped. It returns standard output.
func (s *site) run(command string, exit int, words ...string) string {
	s.t.Helper()
	args := strings.Fields(command)
	if args[0] != "action" {
		args = append([]string{args[0], "-C", s.git.Dir}, args[1:]...)
	}
	var stdout, stderr strings.Builder
	code := Main(s.t.Context(), args, Env{Stdin: strings.NewReader(s.stdin), Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return s.env[name] }})
	s.t.Logf("$ taintgate %s\n%s%s", command, &stdout, &stderr)
	if code != exit {
		s.t.Fatalf("exit code %d, want %d", code, exit)
	}
	said := strings.Join(strings.Fields(stdout.String()+" "+stderr.String()), " ")
	for _, word := range words {
		if !strings.Contains(said, word) {
			s.t.Errorf("the output lacks %q", word)
		}
	}
	return stdout.String()
}

func (s *site) runJSON(command string, exit int, into any) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.run(command+" --format json", exit)), into); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) read(path string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.git.Path(path))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func (s *site) edit(path, old, replacement string) {
	s.t.Helper()
	if !strings.Contains(s.read(path), old) {
		s.t.Fatalf("%s lacks %q", path, old)
	}
	s.git.Write(path, strings.Replace(s.read(path), old, replacement, 1))
}

// push puts the working tree on the default branch.
func (s *site) push() { s.repo.Push("dana", fakegithub.DefaultBranch, s.git.Commit("Set up")) }

// commit makes a commit on a parent, and leaves the clone on main.
func (s *site) commit(parent, message string, files map[string]string) string {
	s.git.Git("checkout", "-q", "--detach", parent)
	defer s.git.Git("checkout", "-q", "main")
	return s.git.CommitWith(gittest.Commit{Message: message, Files: files})
}

func (s *site) propose(branch, message string, files map[string]string) *fakegithub.Pull {
	return s.repo.Open(fakegithub.Proposal{By: "dana", Branch: branch, Head: s.commit(s.repo.Tip("main"), message, files)})
}

// sweep runs the real gate, with the workflow's token unless inputs say otherwise.
func (s *site) sweep(inputs map[string]string) {
	s.t.Helper()
	own := s.env
	s.env = s.hub.Env()
	maps.Copy(s.env, map[string]string{"GITHUB_EVENT_NAME": "schedule", "GITHUB_REPOSITORY": s.repo.FullName, "INPUT_TOKEN": fakegithub.Token, "INPUT_TASK": "gate"})
	maps.Copy(s.env, inputs)
	s.run("action", ExitOK)
	s.env = own
}

// onlyRead fails if a request since the last call could have changed anything.
func (s *site) onlyRead() {
	s.t.Helper()
	for _, r := range s.hub.TakeRequests() {
		if r.Method != http.MethodGet && filepath.Base(r.Path) != "git-upload-pack" && (r.Operation == "" || r.Operation == "Disarm") {
			s.t.Errorf("it sent %s", r)
		}
	}
}
