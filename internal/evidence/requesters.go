package evidence

import (
	"context"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/scan"
)

const (
	webCommitter = "noreply@github.com"

	openerRole  = "opened this pull request"
	earlierRole = "asked the agent for part of this change, in an earlier pull request"
	authorRole  = "asked the agent for this change (they author or co-author its commits)"
)

// findRequesters names who asked for the change. Matching an address to an
// account costs a request, so that is done only if thorough is set.
func (q *Inquiry) findRequesters(ctx context.Context, c *Case, thorough bool) error {
	if q.Policy.SelfApproval {
		return nil
	}
	add := func(login, role string) {
		known := slices.ContainsFunc(c.Facts.Requesters, func(r gate.Requester) bool { return strings.EqualFold(r.Login, login) })
		if login != "" && !known {
			c.Facts.Requesters = append(c.Facts.Requesters, gate.Requester{Login: login, Role: role})
		}
	}
	if gate.NotAPerson(q.accounts, c.PR.Author) == "" {
		add(c.PR.Author.Login, openerRole)
	}
	if !thorough {
		return nil
	}
	recorded, err := q.recordedRequesters(ctx, c.agentCommits)
	if err != nil {
		return err
	}
	for _, login := range recorded {
		add(login, earlierRole)
	}
	for _, opener := range c.earlierOpeners {
		if gate.NotAPerson(q.accounts, opener) == "" {
			add(opener.Login, earlierRole)
		}
	}
	logins, err := q.loginsOf(ctx, c.agentCommits)
	if err != nil {
		return err
	}
	applied := q.appliedSuggestions(c, logins)
	for _, commit := range c.agentCommits {
		if applied[authorship(commit)] {
			continue
		}
		for _, person := range q.accounts.People(scan.Marks(commit.Commit)) {
			if login := logins[strings.ToLower(person.Email)]; login != "" {
				add(login, authorRole)
			} else if !strings.Contains(person.Name, " ") {
				// An address that GitHub links to nobody: the name may be the login.
				add(person.Name, authorRole)
			}
		}
	}
	return nil
}

// loginsOf maps the lower-case addresses of the people in commits to accounts.
func (q *Inquiry) loginsOf(ctx context.Context, commits []scan.Commit) (map[string]string, error) {
	stated := map[string]string{}
	var ask []string
	for _, commit := range commits {
		for _, person := range q.accounts.People(scan.Marks(commit.Commit)) {
			email := strings.ToLower(person.Email)
			if _, seen := stated[email]; seen {
				continue
			}
			// Even a noreply address is looked up: its login may have been renamed.
			if stated[email] = person.Login(); !slices.Contains(ask, commit.ID.String()) {
				ask = append(ask, commit.ID.String())
			}
		}
	}
	linked, err := q.github.AuthorLogins(ctx, ask)
	for email, login := range linked {
		stated[email] = login
	}
	return stated, err
}

// authorship is what a rebase keeps of a commit.
func authorship(c scan.Commit) string {
	return c.Author.Email + " " + c.Author.When.UTC().String() + " " + c.Message
}

// appliedSuggestions finds the commits in which a person applied an AI
// reviewer's suggestion with the web button, which asks no agent for anything.
// A message and a committer can be forged, so the server must also show that
// this person pushed that one commit.
func (q *Inquiry) appliedSuggestions(c *Case, logins map[string]string) map[string]bool {
	applied := map[string]bool{}
	for _, commit := range c.agentCommits {
		login := logins[strings.ToLower(commit.Author.Email)]
		if login == "" || len(commit.Parents) != 1 || commit.Committer.Email != webCommitter || !q.accounts.Suggestion(scan.Marks(commit.Commit)) {
			continue
		}
		if slices.ContainsFunc(c.Timeline.Pushes, func(push gate.Push) bool {
			return push.After == commit.ID.String() && push.Before == commit.Parents[0].String() && strings.EqualFold(push.By.Login, login)
		}) {
			applied[authorship(commit)] = true
		}
	}
	return applied
}
