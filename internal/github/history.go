package github

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/google/go-github/v66/github"

	"github.com/taintgate/taintgate/internal/gate"
)

// History is what a pull request's own timeline remembers. Lists are oldest
// first.
type History struct {
	// Bodies are earlier versions of the description.
	Bodies []string
	// BodyLost is set if someone deleted one of them.
	BodyLost    bool
	ForcePushes []gate.Push
	BaseMoves   []gate.BaseMove
	// Dismissals is keyed by review.
	Dismissals map[int64]Dismissal
	AutoMerge  *gate.AutoMerge
	Queued     bool
}

// Dismissal is who dismissed a review, and what the review had said.
type Dismissal struct {
	By  gate.Account
	Was gate.Stance
}

const historyQuery = `query History($owner: String!, $name: String!, $number: Int!, $after: String, $afterEdit: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      isInMergeQueue
      isMergeQueueEnabled
      autoMergeRequest { enabledAt enabledBy { __typename login } }
      userContentEdits(first: 100, after: $afterEdit) {
        pageInfo { hasNextPage endCursor }
        nodes { diff deletedAt }
      }
      timelineItems(first: 100, after: $after, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT, BASE_REF_CHANGED_EVENT,
          BASE_REF_FORCE_PUSHED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, REVIEW_DISMISSED_EVENT]) {
        pageInfo { hasNextPage endCursor }
        nodes {
          __typename
          ... on HeadRefForcePushedEvent { createdAt actor { __typename login } beforeCommit { oid } afterCommit { oid } }
          ... on BaseRefChangedEvent { createdAt previousRefName }
          ... on BaseRefForcePushedEvent { createdAt }
          ... on AutomaticBaseChangeSucceededEvent { createdAt oldBase }
          ... on ReviewDismissedEvent { actor { __typename login } previousReviewState review { fullDatabaseId } }
        }
      }
    }
  }
}`

type timelineItem struct {
	Type                      string `json:"__typename"`
	CreatedAt                 time.Time
	Actor                     actor
	BeforeCommit, AfterCommit commitRef
	PreviousRefName, OldBase  string
	PreviousReviewState       string
	Review                    reviewRef
}

type reviewRef struct {
	FullDatabaseID string
	State          string
}

func (r reviewRef) id() int64 {
	id, _ := strconv.ParseInt(r.FullDatabaseID, 10, 64)
	return id
}

type historyPage struct {
	IsInMergeQueue, IsMergeQueueEnabled bool
	AutoMergeRequest                    *struct {
		EnabledAt time.Time
		EnabledBy actor
	}
	UserContentEdits connection[struct {
		Diff      string
		DeletedAt *time.Time
	}]
	TimelineItems connection[timelineItem]
}

// History reads a pull request's timeline.
func (c *Client) History(ctx context.Context, number int) (History, error) {
	history := History{Dismissals: map[int64]Dismissal{}}
	vars := variables{Owner: c.Owner, Name: c.Name, Number: number}
	for range maxPages {
		var reply struct {
			Repository struct{ PullRequest historyPage }
		}
		err := c.graphQL(ctx, historyQuery, vars, &reply)
		page := reply.Repository.PullRequest
		if err == nil && (page.TimelineItems.Nodes == nil || page.UserContentEdits.Nodes == nil) {
			err = errEmptyReply
		}
		if err != nil {
			return History{}, fmt.Errorf("reading the history of pull request %d: %w", number, err)
		}
		history.add(page)
		if !page.TimelineItems.PageInfo.HasNextPage && !page.UserContentEdits.PageInfo.HasNextPage {
			return history, nil
		}
		page.TimelineItems.advance(&vars.After)
		page.UserContentEdits.advance(&vars.AfterEdit)
	}
	return History{}, fmt.Errorf("pull request %d has more than %d events", number, maxPages*pageSize)
}

func (h *History) add(page historyPage) {
	h.Queued = page.IsInMergeQueue
	if armed := page.AutoMergeRequest; armed != nil {
		h.AutoMerge = &gate.AutoMerge{By: armed.EnabledBy.account(), At: armed.EnabledAt, Queue: page.IsMergeQueueEnabled}
	}
	for _, edit := range page.UserContentEdits.Nodes {
		h.Bodies = append(h.Bodies, edit.Diff)
		h.BodyLost = h.BodyLost || edit.DeletedAt != nil
	}
	for _, item := range page.TimelineItems.Nodes {
		switch item.Type {
		case "HeadRefForcePushedEvent":
			h.ForcePushes = append(h.ForcePushes, gate.Push{
				Before: item.BeforeCommit.OID, After: item.AfterCommit.OID, By: item.Actor.account(), At: item.CreatedAt, Force: true,
			})
		case "BaseRefChangedEvent", "BaseRefForcePushedEvent", "AutomaticBaseChangeSucceededEvent":
			h.BaseMoves = append(h.BaseMoves, gate.BaseMove{At: item.CreatedAt, From: item.PreviousRefName + item.OldBase})
		case "ReviewDismissedEvent":
			h.Dismissals[item.Review.id()] = Dismissal{By: item.Actor.account(), Was: stanceOf(item.PreviousReviewState)}
		}
	}
}

// Activity is the record of who moved a branch, oldest first.
type Activity struct {
	Pushes []gate.Push
	// Cut is set if there are older pushes that were not read.
	Cut bool
	// Hidden is set if the token may not read the record, as for a private fork.
	Hidden bool
}

const maxActivityPages = 10

// Activity reads the pushes to a pull request's branch, back to the creation of
// the branch that it was opened from.
func (c *Client) Activity(ctx context.Context, p Pull) (Activity, error) {
	if p.HeadRepo == "" {
		return Activity{Hidden: true}, nil
	}
	activity := Activity{Cut: true}
	query := url.Values{"ref": {"refs/heads/" + p.HeadRef}, "per_page": {strconv.Itoa(pageSize)}}
	for page := 0; page < maxActivityPages && activity.Cut; page++ {
		var entries []struct {
			Before, After string
			Timestamp     time.Time
			Type          string `json:"activity_type"`
			Actor         *api.User
		}
		response, err := c.get(ctx, "repos/"+p.HeadRepo+"/activity", query, &entries)
		if page == 0 && hidden(err) {
			return Activity{Hidden: true}, nil
		}
		if err == nil && entries == nil {
			err = errEmptyReply
		}
		if err != nil {
			return Activity{}, fmt.Errorf("reading who pushed to pull request %d: %w", p.Number, err)
		}
		activity.Cut = response.After != ""
		query.Set("after", response.After)
		for _, entry := range entries {
			if entry.Type == "branch_deletion" || !p.Open && entry.Timestamp.After(p.ClosedAt) {
				continue
			}
			push := gate.Push{
				Before: entry.Before, After: entry.After, By: account(entry.Actor), At: entry.Timestamp,
				Force: entry.Type == "force_push", Merge: strings.HasSuffix(entry.Type, "_merge"),
			}
			if entry.Type == "branch_creation" {
				push.Before = ""
			}
			activity.Pushes = append(activity.Pushes, push)
			// A branch that was deleted and restored under the pull request has an earlier life.
			if push.Before == "" && !push.At.After(p.CreatedAt) {
				activity.Cut = false
				break
			}
		}
	}
	slices.Reverse(activity.Pushes)
	return activity, nil
}
