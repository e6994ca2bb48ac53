package fakegithub

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// writeRoutes are those with which a person's token proposes a change and
// withdraws it. There is no route to merge, so a try fails the test.
func writeRoutes() map[string]func(*call) reply {
	const repo = " /repos/{owner}/{repo}"
	return map[string]func(*call) reply{
		"POST" + repo + "/pulls":                forWriters((*call).createPull),
		"PATCH" + repo + "/pulls/{pull_number}": forWriters((*call).closePull),
		"DELETE" + repo + "/git/refs/{ref}":     forWriters((*call).deleteRef),
	}
}

func forWriters(handle func(*call) reply) func(*call) reply {
	return func(c *call) reply {
		if !c.grant.WriteContents {
			return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
		}
		return handle(c)
	}
}

func (c *call) createPull() reply {
	var input struct{ Head, Base, Body string }
	err := json.Unmarshal(c.body, &input)
	branch := branchKey{c.repo.FullName, input.Head}
	taken := slices.ContainsFunc(c.repo.pulls, func(p *Pull) bool { return p.open() && p.branch == branch })
	if err != nil || taken || c.repo.tip(branch) == noCommit || c.repo.tip(branchKey{c.repo.FullName, input.Base}) == noCommit {
		return refuse(http.StatusUnprocessableEntity, "Validation Failed")
	}
	return created(c.repo.open(Proposal{By: c.grant.Login, Branch: input.Head, Base: input.Base, Body: input.Body}).fullJSON())
}

func (c *call) closePull() reply {
	if strings.TrimSpace(string(c.body)) != `{"state":"closed"}` {
		c.server.t.Errorf("the fake GitHub can only close a pull request, not set %s", c.body)
	}
	if c.pull.open() {
		c.pull.close(c.grant.Login)
	}
	return ok(c.pull.fullJSON())
}

// deleteRef also closes the pull requests of a branch, as GitHub does.
func (c *call) deleteRef() reply {
	ref := "refs/" + c.PathValue("ref")
	if _, err := os.Stat(filepath.Join(c.repo.GitDir(), ref)); err != nil {
		return refuse(http.StatusUnprocessableEntity, "Reference does not exist")
	}
	name, isBranch := strings.CutPrefix(ref, "refs/heads/")
	if !isBranch {
		c.repo.deleteRef(ref)
		return reply{status: http.StatusNoContent}
	}
	for _, pull := range c.repo.pulls {
		if pull.open() && pull.branch == (branchKey{c.repo.FullName, name}) {
			pull.close(c.grant.Login)
		}
	}
	c.repo.deleteBranch(c.grant.Login, name)
	return reply{status: http.StatusNoContent}
}

// branchUpdate matches the first command of a push, if that moves a branch.
var branchUpdate = regexp.MustCompile(`^[0-9a-f]{44} ([0-9a-f]{40}) refs/heads/([^\x00]+)\x00`)

// runBackend hands a request to git. If that moves a branch, the API learns of it
// before the client does.
func (s *Server) runBackend(backend cgi.Handler, w http.ResponseWriter, r *http.Request, by string) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.mu.Lock()
	repo := s.repos[strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/"), ".git/git-receive-pack")]
	s.mu.Unlock()
	update := branchUpdate.FindStringSubmatch(string(body))
	if repo == nil || update == nil {
		backend.ServeHTTP(w, r)
		return
	}
	// The API reads commits from the test's own repository.
	backend.Env = append(backend.Env, "GIT_OBJECT_DIRECTORY="+filepath.Join(repo.work.Dir, ".git", "objects"))
	answer := httptest.NewRecorder()
	backend.ServeHTTP(answer, r)
	if sha, branch := update[1], update[2]; strings.Contains(answer.Body.String(), "ok refs/heads/"+branch+"\n") {
		repo.Push(by, branch, sha)
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

// Pulls returns every pull request, oldest first.
func (r *Repo) Pulls() []*Pull {
	defer r.server.lock()()
	return slices.Clone(r.pulls)
}

// State is OPEN, CLOSED or MERGED.
func (p *Pull) State() string {
	defer p.repo.server.lock()()
	return p.state()
}
