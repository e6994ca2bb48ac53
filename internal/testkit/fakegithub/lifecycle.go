package fakegithub

import (
	"strings"
	"time"
)

// Reopen opens a closed pull request again, at the tip of its branch.
func (p *Pull) Reopen(by string) {
	defer p.repo.server.lock()()
	p.repo.server.tick()
	p.closed = time.Time{}
	p.setHead(p.repo.tip(p.branch))
	p.emit("pull_request", "reopened", by, object{})
}

// DeleteFork deletes the repository that the pull request came from, and its
// record of pushes with it.
func (p *Pull) DeleteFork() {
	defer p.repo.server.lock()()
	delete(p.repo.branches, p.branch)
	p.forkDeleted = true
}

// DeleteAuthor deletes the account that opened the pull request.
func (p *Pull) DeleteAuthor() {
	defer p.repo.server.lock()()
	p.author = "ghost"
}

// Remove takes the pull request out of every reply, as GitHub does with spam.
func (p *Pull) Remove() {
	defer p.repo.server.lock()()
	p.removed = true
}

// LoseHeadsBeforeOpening makes the commits that were force-pushed away before
// the pull request was opened impossible to fetch.
func (p *Pull) LoseHeadsBeforeOpening() {
	defer p.repo.server.lock()()
	pushes := p.repo.branches[p.branch]
	for i := range pushes {
		if pushes[i].kind == "force_push" && pushes[i].at.Before(p.created) {
			pushes[i].before = strings.Repeat("1", len(noCommit))
			pushes[i-1].after = pushes[i].before
		}
	}
}

// FollowParent retargets the pull request as GitHub does by itself when its base
// is merged and deleted.
func (p *Pull) FollowParent(by, base string) {
	defer p.repo.server.lock()()
	p.repo.server.tick()
	p.note("AutomaticBaseChangeSucceededEvent", by, object{"oldBase": p.base})
	p.repo.deleteRef("refs/heads/" + p.base)
	p.setBase(by, base)
}

// StartCopilot records that someone set Copilot to work. app is the slug of its
// coding agent, or of its reviewer.
func (p *Pull) StartCopilot(by, app string) {
	defer p.repo.server.lock()()
	at := p.repo.server.tick()
	p.starts = append(p.starts, object{
		"id": p.repo.server.nextID(), "node_id": "E_1", "url": link, "event": "copilot_work_started", "actor": userJSON(by),
		"created_at": stamp(at), "performed_via_github_app": appJSON(app, at),
	}.with(nil, "commit_id commit_url"))
}
