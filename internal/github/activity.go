package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	api "github.com/google/go-github/v66/github"

	"github.com/taintgate/taintgate/internal/gate"
)

// ErrNoPushes means that the token may not read a record of pushes, as for a
// private fork, or that the server keeps none.
var ErrNoPushes = errors.New("the record of pushes is out of the token's sight")

// Pushes reads one page of the record of who moved a branch of "owner/name",
// newest first. The empty branch stands for all. after is empty for the first
// page, and next is empty after the last.
func (c *Client) Pushes(ctx context.Context, repository, branch, after string) (pushes []gate.Push, next string, err error) {
	query := url.Values{"per_page": {strconv.Itoa(pageSize)}}
	if branch != "" {
		query.Set("ref", "refs/heads/"+branch)
	}
	if after != "" {
		query.Set("after", after)
	}
	var entries []struct {
		Before, After, Ref string
		Timestamp          time.Time
		Type               string `json:"activity_type"`
		Actor              *api.User
	}
	response, err := c.get(ctx, "repos/"+repository+"/activity", query, &entries)
	if after == "" && hidden(err) {
		return nil, "", ErrNoPushes
	}
	if err == nil && entries == nil {
		err = errEmptyReply
	}
	if err != nil {
		return nil, "", fmt.Errorf("reading who pushed to %s: %w", cmp.Or(branch, repository), err)
	}
	for _, entry := range entries {
		push := gate.Push{
			Before: entry.Before, After: entry.After, Branch: strings.TrimPrefix(entry.Ref, "refs/heads/"),
			By: account(entry.Actor), At: entry.Timestamp, Force: entry.Type == "force_push", Merge: strings.HasSuffix(entry.Type, "_merge"),
		}
		if entry.Type == "branch_creation" {
			push.Before = ""
		}
		if entry.Type != "branch_deletion" {
			pushes = append(pushes, push)
		}
	}
	return pushes, response.After, nil
}
