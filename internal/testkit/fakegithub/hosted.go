package fakegithub

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// The code with which GitHub's manifest flow ends, and the secret that it buys.
const (
	ManifestCode  = "manifest-code"
	WebhookSecret = "webhook-secret"
)

// hostedRoutes are those that only an App's server uses.
func hostedRoutes() map[string]func(*call) reply {
	return map[string]func(*call) reply{
		"GET /app":                                  func(c *call) reply { return ok(c.appJSON()) },
		"GET /app/installations":                    func(c *call) reply { return ok([]any{c.installation().body}) },
		"GET /installation/repositories":            (*call).installedRepositories,
		"POST /app-manifests/{code}/conversions":    (*call).convertManifest,
		"POST /repos/{owner}/{repo}/check-runs":     (*call).createCheck,
		"GET /repos/{owner}/{repo}/contents/{path}": (*call).contents,
	}
}

func (c *call) appJSON() object {
	return object{
		"id": AppID, "slug": appSlug, "node_id": "A_1", "owner": userJSON("acme"), "name": appSlug, "description": "",
		"permissions": object{}, "events": []string{}, "html_url": c.server.URL + "/apps/" + appSlug, "external_url": link,
	}.with(stamp(c.server.now), "created_at updated_at")
}

func (c *call) convertManifest() reply {
	if c.PathValue("code") != ManifestCode {
		return notFound()
	}
	app := c.appJSON().with("unused", "client_id client_secret")
	app["pem"], app["webhook_secret"] = string(c.server.app.Key), WebhookSecret
	return created(app)
}

func (c *call) installedRepositories() reply {
	answer := page(c, slices.Sorted(maps.Keys(c.server.repos)), func(name string) object { return c.server.repos[name].json(name) })
	answer.body = object{"total_count": len(c.server.repos), "repositories": answer.body}
	return answer
}

func (c *call) contents() reply {
	path := c.PathValue("path")
	name := c.repo.tip(branchKey{c.repo.FullName, DefaultBranch}) + ":" + path
	text, err := c.repo.work.Try("cat-file", "blob", name)
	if err != nil {
		return notFound()
	}
	return ok(object{
		"type": "file", "encoding": "base64", "size": len(text), "name": path[strings.LastIndex(path, "/")+1:], "path": path, "sha": noCommit,
		"content": base64.StdEncoding.EncodeToString([]byte(text)), "_links": object{}.with(link, "git html self"),
	}.with(link, "url git_url html_url download_url"))
}

// CheckRun is one check run.
type CheckRun struct {
	Name       string
	HeadSHA    string `json:"head_sha"`
	Conclusion string
	Output     struct {
		Title, Summary string
		Annotations    []struct {
			Path           string
			Line           int    `json:"start_line"`
			Level          string `json:"annotation_level"`
			Title, Message string
		}
	}
	Actions []struct{ Identifier string }
}

func (c *call) createCheck() reply {
	var run CheckRun
	if c.grant.Login != AppLogin {
		return refuse(http.StatusForbidden, "You must authenticate via a GitHub App.")
	}
	if json.Unmarshal(c.body, &run) != nil {
		return refuse(http.StatusUnprocessableEntity, "Validation Failed")
	}
	c.repo.checks = append(c.repo.checks, run)
	return created(object{
		"id": c.server.nextID(), "node_id": "CR_1", "head_sha": run.HeadSHA, "name": run.Name, "status": "completed", "conclusion": run.Conclusion,
		"check_suite": object{"id": 1}, "pull_requests": []object{},
		"output": object{"annotations_count": len(run.Output.Annotations), "annotations_url": link}.with(nil, "title summary text"),
	}.with(link, "url html_url details_url").with(nil, "app external_id started_at completed_at"))
}

// CheckRuns returns the check runs on a commit, oldest first.
func (r *Repo) CheckRuns(sha string) []CheckRun {
	defer r.server.lock()()
	return slices.DeleteFunc(slices.Clone(r.checks), func(run CheckRun) bool { return run.HeadSHA != sha })
}

// PressButton presses one of a check run's own buttons, or GitHub's "Re-run" if
// the identifier is empty.
func (r *Repo) PressButton(by string, run CheckRun, identifier string) {
	defer r.server.lock()()
	action := map[bool]string{true: "rerequested", false: "requested_action"}[identifier == ""]
	r.emit("check_run", action, by, object{
		"check_run": object{"name": run.Name, "head_sha": run.HeadSHA, "pull_requests": []object{}}, "requested_action": object{"identifier": identifier},
	})
}

// Installed returns the event that tells an App of its installation.
func Installed() Event {
	return Event{Name: "installation", Payload: encode(object{"action": "created", "installation": object{"id": InstallationID}})}
}

// emitPush tells of a push to the default branch, the only kind that a gate needs.
func (r *Repo) emitPush(p push) {
	changed, _ := r.ask([]string{"diff", "--name-only", "--no-renames", "-z"}, p.before, p.after)
	r.emit("push", "", cmp.Or(p.by, "ghost"), object{
		"ref": "refs/heads/" + DefaultBranch, "before": p.before, "after": p.after, "forced": p.kind == "force_push",
		"commits": []object{{"added": []string{}, "removed": []string{}, "modified": strings.Split(strings.TrimSuffix(changed, "\x00"), "\x00")}},
	})
}
