package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	api "github.com/google/go-github/v66/github"
)

// Organisation hands out clients that share one token, and so one quota. Once a
// rate limit has stopped one of them, none sends the API another request.
type Organisation struct {
	Name string

	endpoints   Endpoints
	credentials Credentials
	patience    time.Duration
	limited     atomic.Pointer[RateLimitError]
}

// NewOrganisation makes no request. Each of its clients waits at most patience
// for rate limits to pass.
func NewOrganisation(e Endpoints, name string, credentials Credentials, patience time.Duration) *Organisation {
	return &Organisation{Name: name, endpoints: e, credentials: credentials, patience: patience}
}

// Limited returns the rate limit that stopped a request, or nil.
func (o *Organisation) Limited() *RateLimitError { return o.limited.Load() }

// Client returns a client for the repository "owner/name".
func (o *Organisation) Client(repository string) (*Client, error) {
	client, err := NewClient(o.endpoints, repository, o.credentials, o.patience)
	if err != nil {
		return nil, err
	}
	client.rest, err = o.rest(client.retry)
	return client, err
}

func (o *Organisation) rest(retry *retrier) (*api.Client, error) {
	return newREST(o.endpoints, limitWatch{o, &authorizer{next: retry, endpoints: o.endpoints, token: o.credentials.Token}})
}

// Listed is one repository of an organisation.
type Listed struct {
	Name, FullName string
	// Archived is set if nothing can merge in it: it is archived, or GitHub has disabled it.
	Archived bool
}

// Repositories lists those that the token can see, in no promised order.
func (o *Organisation) Repositories(ctx context.Context) ([]Listed, error) {
	rest, err := o.rest(newRetrier(o.patience))
	if err != nil {
		return nil, err
	}
	replies, _, err := list(func(page api.ListOptions) ([]*api.Repository, *api.Response, error) {
		// Sorting by age keeps pages still while repositories are added or renamed.
		options := api.RepositoryListByOrgOptions{Type: "all", Sort: "created", Direction: "asc", ListOptions: page}
		return rest.Repositories.ListByOrg(ctx, o.Name, &options)
	}, nil)
	switch server := o.endpoints.Server; {
	case statusOf(err) == http.StatusNotFound:
		return nil, fmt.Errorf("%s has no organisation %s; check the name, or for a person's repository pass --repo",
			server, o.Name)
	case statusOf(err) == http.StatusUnauthorized:
		return nil, fmt.Errorf("%s refused the token; it may have expired, so set GH_TOKEN or run `gh auth login`", server)
	case o.Limited() != nil:
		return nil, fmt.Errorf("listing the repositories of %s: %w; run this again after that", o.Name, o.Limited())
	case slices.ContainsFunc(replies, func(r *api.Repository) bool { return r.GetName() == "" || r.GetFullName() == "" }):
		err = errEmptyReply
	}
	if err != nil {
		return nil, fmt.Errorf("listing the repositories of %s: %w", o.Name, err)
	}
	listed := make([]Listed, len(replies))
	for i, reply := range replies {
		listed[i] = Listed{reply.GetName(), reply.GetFullName(), reply.GetArchived() || reply.GetDisabled()}
	}
	return listed, nil
}

// AppIDOf returns the App behind a bot's login, such as "name[bot]".
func (c *Client) AppIDOf(ctx context.Context, login string) (int64, error) {
	slug := strings.TrimSuffix(login, "[bot]")
	if slug == "" {
		return 0, errEmptyReply
	}
	app, _, err := c.rest.Apps.Get(ctx, slug)
	if err == nil && app.GetID() == 0 {
		err = errEmptyReply
	}
	return app.GetID(), settingError("the id of the App "+slug, err)
}

// limitWatch notes a rate limit for the organisation, since a caller such as
// doctor turns a failed request into an "unknown" and carries on.
type limitWatch struct {
	organisation *Organisation
	next         http.RoundTripper
}

func (w limitWatch) RoundTrip(request *http.Request) (*http.Response, error) {
	if limit := w.organisation.Limited(); limit != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, limit
	}
	response, err := w.next.RoundTrip(request)
	if err == nil && request.URL.String() == w.organisation.endpoints.GraphQL {
		err = graphQLLimit(response)
	}
	var limit *RateLimitError
	if errors.As(err, &limit) {
		w.organisation.limited.Store(limit)
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

// graphQLLimit finds the limit that GraphQL reports with the status 200. It
// leaves the body readable.
func graphQLLimit(response *http.Response) error {
	body, err := io.ReadAll(response.Body)
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	var reply struct{ Errors []queryError }
	_ = json.Unmarshal(body, &reply) // Whoever asked reports a malformed reply.
	if slices.ContainsFunc(reply.Errors, func(e queryError) bool { return strings.HasPrefix(e.Type, "RATE_LIMIT") }) {
		// The quota is by the hour, so this is the longest that it can take.
		return &RateLimitError{Wait: time.Hour}
	}
	return err
}
