package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"

	api "github.com/google/go-github/v66/github"

	"github.com/taintgate/taintgate/internal/gate"
)

func stanceOf(state string) gate.Stance {
	switch state {
	case "APPROVED":
		return gate.Approve
	case "CHANGES_REQUESTED":
		return gate.RequestChanges
	}
	return gate.StanceUnknown
}

// Reviews lists the reviews that take a stance, or took one before they were
// dismissed. Only a [Dossier] tells what a dismissed one had said.
func (c *Client) Reviews(ctx context.Context, number int) ([]gate.Review, error) {
	replies, _, err := list(func(page api.ListOptions) ([]*api.PullRequestReview, *api.Response, error) {
		return c.rest.PullRequests.ListReviews(ctx, c.Owner, c.Name, number, &page)
	}, nil)
	if err != nil {
		return nil, fmt.Errorf("reading the reviews of pull request %d: %w", number, err)
	}
	var reviews []gate.Review
	for _, reply := range replies {
		review := gate.Review{
			ID: reply.GetID(), By: account(reply.GetUser()), At: reply.GetSubmittedAt().Time, Commit: reply.GetCommitID(),
			Stance: stanceOf(reply.GetState()), Dismissed: reply.GetState() == "DISMISSED",
		}
		if review.Stance != gate.StanceUnknown || review.Dismissed {
			reviews = append(reviews, review)
		}
	}
	return reviews, nil
}

// Comments lists a pull request's conversation. Only a [Dossier] tells which were
// edited: here an unedited one can seem updated a second after it was written.
func (c *Client) Comments(ctx context.Context, number int) ([]gate.Comment, error) {
	type reply struct {
		api.IssueComment
		App *json.RawMessage `json:"performed_via_github_app"`
	}
	replies, _, err := list(func(page api.ListOptions) (replies []reply, response *api.Response, err error) {
		query := url.Values{"per_page": {strconv.Itoa(page.PerPage)}, "page": {strconv.Itoa(max(page.Page, 1))}}
		response, err = c.get(ctx, fmt.Sprintf("repos/%s/%s/issues/%d/comments", c.Owner, c.Name, number), query, &replies)
		return replies, response, err
	}, nil)
	if err != nil {
		return nil, fmt.Errorf("reading the comments on pull request %d: %w", number, err)
	}
	comments := make([]gate.Comment, len(replies))
	for i, r := range replies {
		comments[i] = gate.Comment{
			ID: r.GetID(), By: account(r.GetUser()), At: r.GetCreatedAt().Time, Body: r.GetBody(),
			ViaApp: r.App != nil,
		}
	}
	return comments, nil
}

// PutComment replaces the comment with the given id, or adds one if it is 0.
func (c *Client) PutComment(ctx context.Context, number int, id int64, body string) error {
	var err error
	if comment := (&api.IssueComment{Body: &body}); id == 0 {
		_, _, err = c.rest.Issues.CreateComment(once(ctx), c.Owner, c.Name, number, comment)
	} else {
		_, _, err = c.rest.Issues.EditComment(ctx, c.Owner, c.Name, id, comment)
	}
	if err != nil {
		return fmt.Errorf("commenting on pull request %d: %w", number, err)
	}
	return nil
}
