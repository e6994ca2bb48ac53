package github

import (
	"context"
	"fmt"
	"slices"
)

// QueueEntry is one pull request's place in a merge queue.
type QueueEntry struct {
	Number int
	// Head is the pull request's head.
	Head string
	// Commit holds this entry and all before it. It is empty until it is built.
	Commit string
}

// Queue lists a branch's merge queue, front first. It is empty if there is none.
func (c *Client) Queue(ctx context.Context, branch string) ([]QueueEntry, error) {
	const query = `query Queue($owner: String!, $name: String!, $branch: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    mergeQueue(branch: $branch) {
      entries(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { position headCommit { oid } pullRequest { number headRefOid } }
      }
    }
  }
}`
	type node struct {
		Position    int
		HeadCommit  commitRef
		PullRequest struct {
			Number     int
			HeadRefOID string
		}
	}
	var nodes []node
	vars := variables{Owner: c.Owner, Name: c.Name, Branch: branch}
	for page, more := 0, true; more && page < maxPages; page++ {
		var reply struct {
			Repository struct {
				MergeQueue struct{ Entries connection[node] }
			}
		}
		if err := c.graphQL(ctx, query, vars, &reply); err != nil {
			return nil, fmt.Errorf("reading the merge queue of %s: %w", branch, err)
		}
		entries := reply.Repository.MergeQueue.Entries
		nodes, more = append(nodes, entries.Nodes...), entries.PageInfo.HasNextPage
		entries.advance(&vars.After)
	}
	slices.SortStableFunc(nodes, func(a, b node) int { return a.Position - b.Position })
	queue := make([]QueueEntry, len(nodes))
	for i, node := range nodes {
		if node.PullRequest.Number == 0 {
			return nil, fmt.Errorf("reading the merge queue of %s: an entry has no pull request", branch)
		}
		queue[i] = QueueEntry{Number: node.PullRequest.Number, Head: node.PullRequest.HeadRefOID, Commit: node.HeadCommit.OID}
	}
	return queue, nil
}
