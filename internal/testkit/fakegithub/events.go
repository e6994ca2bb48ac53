package fakegithub

import (
	"encoding/json"
	"strings"
)

// Event is one webhook delivery.
type Event struct {
	Name    string
	Payload []byte
	// Sender is the account that caused it.
	Sender string
	// Head and Branch are what a workflow that it starts would run on.
	Head, Branch string
	// Pull is the pull request that it is about, if any.
	Pull int
}

// TakeEvents returns the events since the last call.
func (s *Server) TakeEvents() []Event {
	defer s.lock()()
	events := s.events
	s.events = nil
	return events
}

// Signalled returns the workflow_run event that ends a workflow started by e.
// As for a fork, it lists no pull request.
func (e Event) Signalled() Event {
	return Event{Name: "workflow_run", Sender: e.Sender, Payload: encode(object{"action": "completed", "workflow_run": object{
		"event": e.Name, "head_sha": e.Head, "head_branch": e.Branch, "pull_requests": []object{},
	}})}
}

func (r *Repo) emit(name, action, sender string, payload object) {
	payload["repository"], payload["sender"] = r.json(r.FullName), userJSON(sender)
	payload["installation"] = object{"id": InstallationID}
	if action != "" {
		payload["action"] = action
	}
	event := Event{Name: name, Sender: sender, Payload: encode(payload)}
	if group, ok := payload["merge_group"].(object); ok {
		event.Head, event.Branch = group.text("head_sha"), strings.TrimPrefix(group.text("head_ref"), "refs/heads/")
	} else if pull, ok := payload["pull_request"].(object); ok {
		head, _ := pull["head"].(object)
		event.Head, event.Branch = head.text("sha"), head.text("ref")
	}
	event.Pull, _ = payload["number"].(int)
	if issue, ok := payload["issue"].(object); ok {
		event.Pull, _ = issue["number"].(int)
	}
	r.server.events = append(r.server.events, event)
}

func (p *Pull) emit(name, action, sender string, payload object) {
	p.updated = p.repo.server.now
	if name == "issue_comment" {
		payload["issue"] = object{"number": p.Number, "pull_request": object{"url": p.url()}}
	} else {
		payload["number"], payload["pull_request"] = p.Number, p.json()
	}
	p.repo.emit(name, action, sender, payload)
}

func (r *Review) emit(action, sender string) {
	review := r.json()
	review["state"] = strings.ToLower(r.state)
	r.pull.emit("pull_request_review", action, sender, object{"review": review})
}

func (c *Comment) emit(action, sender string) {
	c.pull.emit("issue_comment", action, sender, object{"comment": c.json()})
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
