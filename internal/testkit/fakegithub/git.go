package fakegithub

import (
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	_, token, _ := r.BasicAuth()
	s.mu.Lock()
	grant := s.tokens[token]
	repo := s.repos[strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/"), ".git/git-upload-pack")]
	s.mu.Unlock()
	if grant == nil {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
		return
	}
	if strings.Contains(r.URL.String(), "git-receive-pack") && !grant.WriteContents {
		http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
		return
	}
	if repo != nil && isPlainCommand(r) {
		request, _ := io.ReadAll(r.Body)
		repo.uploadPack(w, request)
		return
	}
	git, err := exec.LookPath("git")
	if err != nil {
		s.t.Errorf("the fake GitHub needs git: %v", err)
		return
	}
	backend := cgi.Handler{Path: git, Args: []string{"http-backend"}, Dir: s.root, Stderr: io.Discard, Env: append(gittest.Env(),
		"GIT_PROJECT_ROOT="+s.root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER="+grant.Login, "GIT_PROTOCOL="+r.Header.Get("Git-Protocol"),
	)}
	s.runBackend(backend, w, r, grant.Login)
}

// isPlainCommand reports whether git http-backend would hand a request to git
// upload-pack as it is.
func isPlainCommand(r *http.Request) bool {
	return r.Method == http.MethodPost && r.Header.Get("Git-Protocol") == "version=2" &&
		r.Header.Get("Content-Type") == "application/x-git-upload-pack-request" && r.Header.Get("Content-Encoding") == ""
}

// initBare lays out the served repository. It borrows the objects of the test's
// own, so that a push costs no more than writing a ref.
func (r *Repo) initBare() {
	r.writeFile("HEAD", "ref: refs/heads/"+DefaultBranch)
	r.writeFile("refs/heads/.keep", "")
	r.writeFile("objects/info/alternates", filepath.Join(r.work.Dir, ".git", "objects"))
	r.writeFile("config", bareConfig)
}

const bareConfig = `[core]
bare = true
[pack]
threads = 1
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
[receive]
fsckObjects = true
autogc = false`

// GitDir is the served repository, which git can clone.
func (r *Repo) GitDir() string { return filepath.Join(r.server.root, r.FullName+".git") }

// writeFile replaces a file in one step, since git may be reading it.
func (r *Repo) writeFile(name, content string) {
	path, staged := filepath.Join(r.GitDir(), name), filepath.Join(r.GitDir(), "staged")
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(staged, []byte(content+"\n"), 0o644)
	}
	if err == nil {
		err = os.Rename(staged, path)
	}
	if err != nil {
		r.server.t.Errorf("fake GitHub: %v", err)
	}
}

func (r *Repo) deleteRef(name string) {
	if err := os.Remove(filepath.Join(r.GitDir(), name)); err != nil {
		r.server.t.Errorf("fake GitHub: %v", err)
	}
}
