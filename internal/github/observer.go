package github

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	api "github.com/google/go-github/v66/github"
)

// ReadOnly makes the client refuse, as GitHub would a token without the right,
// every request that could change something. It cannot be undone.
func (c *Client) ReadOnly() { c.retry.next = readOnly{c.retry.next, c.Endpoints.GraphQL} }

// StandIn makes [Client.IsSelf] answer for another account, so that an onlooker
// reads what the gate remembers as the gate would. The empty login is a workflow's.
func (c *Client) StandIn(login string) {
	if c.credentials.Login = login; login == "" {
		c.credentials.Login = actionsLogin
	}
}

type readOnly struct {
	next    http.RoundTripper
	graphQL string
}

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || strings.HasSuffix(request.URL.Path, ".git/git-upload-pack") ||
		request.URL.String() == r.graphQL && isQuery(request) {
		return r.next.RoundTrip(request)
	}
	if request.Body != nil {
		request.Body.Close()
	}
	return &http.Response{
		StatusCode: http.StatusForbidden, Request: request, Header: http.Header{},
		Body: io.NopCloser(strings.NewReader(`{"message": "this command only reads"}`)),
	}, nil
}

func isQuery(request *http.Request) bool {
	if request.GetBody == nil {
		return false
	}
	body, err := request.GetBody()
	if err != nil {
		return false
	}
	defer body.Close()
	var sent struct{ Query string }
	return json.NewDecoder(body).Decode(&sent) == nil && strings.HasPrefix(sent.Query, "query ")
}

// IsNotFound reports whether GitHub has no such thing, or will not show it.
func IsNotFound(err error) bool { return statusOf(err) == http.StatusNotFound }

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
