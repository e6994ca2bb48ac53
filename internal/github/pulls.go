package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	api "github.com/google/go-github/v66/github"

	"github.com/taintgate/taintgate/internal/gate"
)

// Pull is a pull request.
type Pull struct {
	Number int
	NodeID string
	Author gate.Account
	Title  string
	Body   string
	Open   bool

	Head, HeadRef string
	// HeadRepo is "owner/name", or empty if the fork was deleted.
	HeadRepo               string
	Fork                   bool
	BaseRef, DefaultBranch string
	AutoMerge              bool
	// MergeCommit means nothing until the pull request is merged. It is then the
	// commit that the base branch moved to.
	MergeCommit string
	// BaseCommit is some commit of the base from before that.
	BaseCommit string

	CreatedAt, UpdatedAt, ClosedAt, MergedAt time.Time
}

// Merged reports whether the pull request was merged.
func (p Pull) Merged() bool { return !p.MergedAt.IsZero() }

func pullFrom(p *api.PullRequest) (Pull, error) {
	head, base := p.GetHead(), p.GetBase()
	pull := Pull{
		Number: p.GetNumber(), NodeID: p.GetNodeID(), Author: account(p.GetUser()), Body: p.GetBody(),
		Title: p.GetTitle(), Open: p.GetState() == "open",
		Head: head.GetSHA(), HeadRef: head.GetRef(), HeadRepo: head.GetRepo().GetFullName(),
		Fork:    !strings.EqualFold(head.GetRepo().GetFullName(), base.GetRepo().GetFullName()),
		BaseRef: base.GetRef(), DefaultBranch: base.GetRepo().GetDefaultBranch(),
		AutoMerge: p.AutoMerge != nil, MergeCommit: p.GetMergeCommitSHA(), BaseCommit: base.GetSHA(),
		CreatedAt: p.GetCreatedAt().Time, UpdatedAt: p.GetUpdatedAt().Time,
		ClosedAt: p.GetClosedAt().Time, MergedAt: p.GetMergedAt().Time,
	}
	return pull, pull.check(p.GetState())
}

func (p Pull) check(state string) error {
	if p.Number == 0 || p.Head == "" || p.BaseRef == "" || p.DefaultBranch == "" || state == "" {
		return errors.New("GitHub sent a pull request without its number, state, head or base")
	}
	return nil
}

// Pull reads one pull request.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	reply, _, err := c.rest.PullRequests.Get(ctx, c.Owner, c.Name, number)
	if err != nil {
		return Pull{}, fmt.Errorf("reading pull request %d: %w", number, err)
	}
	return pullFrom(reply)
}

// OpenPulls lists every open pull request.
func (c *Client) OpenPulls(ctx context.Context) ([]Pull, error) {
	// Sorting by age keeps pages still while pull requests are updated.
	pulls, _, err := c.pulls(ctx, api.PullRequestListOptions{State: "open", Sort: "created", Direction: "asc"}, nil)
	return pulls, err
}

// RecentPulls lists one page of open pull requests, latest updated first, and
// reports whether there are more.
func (c *Client) RecentPulls(ctx context.Context) (pulls []Pull, more bool, err error) {
	return c.pulls(ctx, latestFirst("open"), func([]*api.PullRequest) bool { return true })
}

// ClosedPulls lists the pull requests closed or merged since a time,
// looking at no more than the given number of latest updated ones. since is
// called after a reply, so it may use [Client.Now].
func (c *Client) ClosedPulls(ctx context.Context, since func() time.Time, most int) ([]Pull, error) {
	old := func(t time.Time) bool { return t.Before(since()) }
	pulls, _, err := c.pulls(ctx, latestFirst("closed"), func(all []*api.PullRequest) bool {
		return len(all) == 0 || len(all) >= most || old(all[len(all)-1].GetUpdatedAt().Time)
	})
	return slices.DeleteFunc(pulls, func(p Pull) bool { return p.Open || old(p.ClosedAt) }), err
}

// LatestMerges lists the n pull requests last merged into the default branch,
// latest first, among the latest updated 10,000 closed ones.
func (c *Client) LatestMerges(ctx context.Context, n int) ([]Pull, error) {
	elsewhere := func(p Pull) bool { return !p.Merged() || p.BaseRef != p.DefaultBranch }
	pulls, _, err := c.pulls(ctx, latestFirst("closed"), func(all []*api.PullRequest) bool {
		seen, err := pullsFrom(all)
		if err != nil || len(seen) == 0 || len(seen) >= maxPages*pageSize {
			return true
		}
		// The list is by last update, and nothing is merged after its last update.
		horizon := seen[len(seen)-1].UpdatedAt
		return len(slices.DeleteFunc(seen, func(p Pull) bool { return elsewhere(p) || p.MergedAt.Before(horizon) })) >= n
	})
	pulls = slices.DeleteFunc(pulls, elsewhere)
	slices.SortStableFunc(pulls, func(a, b Pull) int { return b.MergedAt.Compare(a.MergedAt) })
	pulls = slices.CompactFunc(pulls, func(a, b Pull) bool { return a.Number == b.Number })
	return pulls[:min(len(pulls), n)], err
}

// PullsFrom lists the latest pull requests, open or not, that came from a branch
// of the repository "owner/name".
func (c *Client) PullsFrom(ctx context.Context, repository, branch string) ([]Pull, error) {
	owner, _, _ := strings.Cut(repository, "/")
	options := latestFirst("all")
	options.Head = owner + ":" + branch
	pulls, _, err := c.pulls(ctx, options, func([]*api.PullRequest) bool { return true })
	return slices.DeleteFunc(pulls, func(p Pull) bool {
		return p.HeadRef != branch || !strings.EqualFold(p.HeadRepo, repository)
	}), err
}

// PullsWithCommit lists the pull requests that GitHub associates with a commit.
func (c *Client) PullsWithCommit(ctx context.Context, sha string) ([]Pull, error) {
	replies, _, err := list(func(page api.ListOptions) ([]*api.PullRequest, *api.Response, error) {
		return c.rest.PullRequests.ListPullRequestsWithCommit(ctx, c.Owner, c.Name, sha, &page)
	}, nil)
	if err != nil {
		return nil, fmt.Errorf("listing the pull requests of %s: %w", gate.Short(sha), err)
	}
	return pullsFrom(replies)
}

func latestFirst(state string) api.PullRequestListOptions {
	return api.PullRequestListOptions{State: state, Sort: "updated", Direction: "desc"}
}

func (c *Client) pulls(ctx context.Context, options api.PullRequestListOptions, enough func([]*api.PullRequest) bool) ([]Pull, bool, error) {
	replies, more, err := list(func(page api.ListOptions) ([]*api.PullRequest, *api.Response, error) {
		options.ListOptions = page
		return c.rest.PullRequests.List(ctx, c.Owner, c.Name, &options)
	}, enough)
	if err != nil {
		return nil, false, fmt.Errorf("listing %s pull requests: %w", options.State, err)
	}
	pulls, err := pullsFrom(replies)
	return pulls, more, err
}

func pullsFrom(replies []*api.PullRequest) ([]Pull, error) {
	pulls := make([]Pull, len(replies))
	for i, reply := range replies {
		var err error
		if pulls[i], err = pullFrom(reply); err != nil {
			return nil, err
		}
	}
	return pulls, nil
}

// DisarmAutoMerge turns a pull request's auto-merge off.
func (c *Client) DisarmAutoMerge(ctx context.Context, p Pull) error {
	const mutation = `mutation Disarm($id: ID!) {
  disablePullRequestAutoMerge(input: {pullRequestId: $id}) { pullRequest { number } }
}`
	var reply struct {
		DisablePullRequestAutoMerge struct{ PullRequest struct{ Number int } }
	}
	err := c.graphQL(ctx, mutation, variables{ID: p.NodeID}, &reply)
	if err == nil && reply.DisablePullRequestAutoMerge.PullRequest.Number != p.Number {
		err = errEmptyReply
	}
	if err != nil {
		return fmt.Errorf("turning off auto-merge: %w", err)
	}
	return nil
}
