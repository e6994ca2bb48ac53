package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	api "github.com/google/go-github/v66/github"
)

// OpenPull proposes a branch of the repository for its base. It never asks twice,
// so after an error the pull request may exist all the same.
func (c *Client) OpenPull(ctx context.Context, branch, base, title, body string) (Pull, error) {
	proposal := &api.NewPullRequest{Head: &branch, Base: &base, Title: &title, Body: &body}
	reply, _, err := c.rest.PullRequests.Create(once(ctx), c.Owner, c.Name, proposal)
	if hidden(err) {
		return Pull{}, fmt.Errorf("opening a pull request (the token needs Pull requests: write): %w", err)
	}
	if err != nil {
		return Pull{}, fmt.Errorf("opening a pull request: %w", err)
	}
	return pullFrom(reply)
}

// ClosePull closes a pull request without merging it.
func (c *Client) ClosePull(ctx context.Context, number int) error {
	reply, _, err := c.rest.PullRequests.Edit(ctx, c.Owner, c.Name, number, &api.PullRequest{State: new("closed")})
	if err == nil && reply.GetState() != "closed" {
		err = errEmptyReply
	}
	if err != nil {
		return fmt.Errorf("closing pull request %d: %w", number, err)
	}
	return nil
}

// DeleteRef deletes a ref by its full name. One that does not exist is an error.
func (c *Client) DeleteRef(ctx context.Context, ref string) error {
	if _, err := c.rest.Git.DeleteRef(ctx, c.Owner, c.Name, ref); err != nil {
		return fmt.Errorf("deleting %s: %w", ref, err)
	}
	return nil
}

// MergeBox is what GitHub shows beside a pull request's merge button.
type MergeBox struct {
	// State is GraphQL's MergeStateStatus, such as BLOCKED. It is UNKNOWN until
	// GitHub has worked it out.
	State string
	// Status is the latest on the head in one context, as GraphQL shows it. Its
	// State is empty if there is none.
	Status Status
	// Required is set if the merge waits for that status.
	Required bool
	// MayBypass is set if the token's account could merge in spite of a block.
	MayBypass bool
}

// MergeBox asks whether a pull request could merge, and changes nothing. It shows
// no status until GitHub takes head for the pull request's head.
func (c *Client) MergeBox(ctx context.Context, number int, head, statusContext string) (MergeBox, error) {
	query := fmt.Sprintf(`query MergeBox($owner: String!, $name: String!, $context: String!) {
  repository(owner: $owner, name: $name) { pullRequest(number: %d) {
    mergeStateStatus viewerCanMergeAsAdmin
    commits(last: 1) { nodes { commit {
      ...status
      rule: status { context(name: $context) { isRequired(pullRequestNumber: %[1]d) } }
    } } }
  } }
}`, number) + statusFragment
	type commitNode struct {
		statusNode
		Rule struct{ Context struct{ IsRequired bool } }
	}
	var reply struct {
		Repository struct {
			PullRequest struct {
				MergeStateStatus      string
				ViewerCanMergeAsAdmin bool
				Commits               connection[struct{ Commit commitNode }]
			}
		}
	}
	err := c.graphQL(ctx, query, variables{Owner: c.Owner, Name: c.Name, Context: statusContext}, &reply)
	pull := reply.Repository.PullRequest
	if err == nil && pull.MergeStateStatus == "" {
		err = errEmptyReply
	}
	if err != nil {
		return MergeBox{}, fmt.Errorf("asking whether pull request %d could merge: %w", number, err)
	}
	box := MergeBox{State: pull.MergeStateStatus, MayBypass: pull.ViewerCanMergeAsAdmin}
	if last := pull.Commits.Nodes; len(last) == 1 && last[0].Commit.OID == head {
		box.Status, box.Required = last[0].Commit.status(), last[0].Commit.Rule.Context.IsRequired
	}
	return box, nil
}

// Inconclusive reports whether a request failed for want of a connection, a
// permission or quota, so that nothing is known of how the server would answer it.
func Inconclusive(err error) bool {
	return errors.As(err, new(*url.Error)) || errors.Is(err, ErrRateLimited) || errors.Is(err, errForbidden) ||
		hidden(err) || statusOf(err) == http.StatusUnauthorized
}
