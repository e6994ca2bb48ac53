// Package github asks GitHub's API for the gate's facts and posts its verdicts.
// A reply that is cut short, empty or malformed is an error, never a fact.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	api "github.com/google/go-github/v66/github"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

const (
	pageSize = 100
	// maxPages stops a list that never ends.
	maxPages = 100
)

var errEmptyReply = errors.New("GitHub sent an empty reply")

// Endpoints are the addresses of one GitHub instance.
type Endpoints struct {
	API, GraphQL, Server string
}

// EndpointsFromEnv reads the variables that a runner sets. Where only some are
// set, the rest are derived from them, so that a token meant for one instance
// is never sent to another.
func EndpointsFromEnv(getenv func(string) string) (Endpoints, error) {
	var values [3]string
	for i, name := range []string{"GITHUB_API_URL", "GITHUB_GRAPHQL_URL", "GITHUB_SERVER_URL"} {
		values[i] = strings.TrimRight(getenv(name), "/")
		if u, err := url.Parse(values[i]); values[i] != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http") {
			return Endpoints{}, fmt.Errorf("%s is %q, which is no http or https address", name, values[i])
		}
	}
	e := Endpoints{API: values[0], GraphQL: values[1], Server: values[2]}
	if e.Server == "" {
		e.Server = "https://github.com"
		if e.API != "" {
			e.Server = strings.Replace(strings.TrimSuffix(e.API, "/api/v3"), "://api.", "://", 1)
		}
	}
	if e.API == "" {
		e.API = e.Server + "/api/v3"
		if e.Server == "https://github.com" || strings.HasSuffix(e.Server, ".ghe.com") {
			e.API = strings.Replace(e.Server, "://", "://api.", 1)
		}
	}
	if e.GraphQL == "" {
		e.GraphQL = strings.TrimSuffix(e.API, "/v3") + "/graphql"
	}
	return e, nil
}

// Credentials are what a client acts with.
type Credentials struct {
	Token func(context.Context) (string, error)
	// Login is the account behind the token, or empty if that is not known.
	Login string
	// Foreign is set if the token is known not to be a workflow's own.
	Foreign bool
}

// StaticToken returns the credentials of a token whose owner is not known.
func StaticToken(token string) Credentials {
	return Credentials{Token: func(context.Context) (string, error) { return token, nil }}
}

// Client speaks for one repository. It is not safe for concurrent use.
type Client struct {
	Endpoints   Endpoints
	Owner, Name string

	credentials Credentials
	rest        *api.Client
	retry       *retrier
}

// NewClient returns a client for the repository "owner/name". Over its life it
// waits at most patience for rate limits to pass.
func NewClient(e Endpoints, repository string, credentials Credentials, patience time.Duration) (*Client, error) {
	owner, name, _ := strings.Cut(repository, "/")
	if owner == "" || name == "" || strings.ContainsAny(name, "/?# ") {
		return nil, fmt.Errorf("%q is no repository name: write it as OWNER/NAME", repository)
	}
	retry := newRetrier(patience)
	rest, err := newREST(e, &authorizer{next: retry, endpoints: e, token: credentials.Token})
	if err != nil {
		return nil, err
	}
	return &Client{Endpoints: e, Owner: owner, Name: name, credentials: credentials, rest: rest, retry: retry}, nil
}

func newREST(e Endpoints, transport http.RoundTripper) (*api.Client, error) {
	base, err := url.Parse(e.API + "/")
	if err != nil {
		return nil, fmt.Errorf("reading the API's address: %w", err)
	}
	rest := api.NewClient(&http.Client{Transport: transport, Timeout: 3 * time.Minute})
	rest.BaseURL, rest.UserAgent = base, "taintgate"
	return rest, nil
}

// FullName is "owner/name".
func (c *Client) FullName() string { return c.Owner + "/" + c.Name }

// WebURL is the repository's page.
func (c *Client) WebURL() string { return c.Endpoints.Server + "/" + c.FullName() }

// Git returns what it takes to speak git's protocol with the repository. The
// HTTP client retries as the API's does, and adds no credentials of its own.
func (c *Client) Git() gitrepo.RemoteOptions {
	client := &http.Client{Transport: c.retry, Timeout: 5 * time.Minute}
	return gitrepo.RemoteOptions{URL: c.WebURL() + ".git", Token: c.credentials.Token, Client: client}
}

// Now is the time by the server's clock, as of its latest reply.
func (c *Client) Now() time.Time { return c.retry.observed().now }

// Quota is how many REST requests are left of the hour's limit. Both are 0 on a
// server that sets no limit.
func (c *Client) Quota() (remaining, limit int) {
	seen := c.retry.observed()
	return seen.remaining, seen.limit
}

// ActionsLogin is the account behind a workflow's own token.
const ActionsLogin = "github-actions[bot]"

// IsSelf reports whether an account is the one this client posts as. A bare
// token is taken to be a workflow's until another account turns up, which
// spares the usual run a request.
func (c *Client) IsSelf(ctx context.Context, a gate.Account) (bool, error) {
	if c.credentials.Login == "" {
		if a.Key() == ActionsLogin && !c.credentials.Foreign {
			return true, nil
		}
		var reply struct{ Viewer actor }
		if err := c.graphQL(ctx, `query Viewer { viewer { login } }`, variables{}, &reply); err != nil {
			return false, fmt.Errorf("asking whose token this is: %w", err)
		}
		c.credentials.Login = reply.Viewer.Login
		if reply.Viewer.Login == strings.TrimSuffix(ActionsLogin, "[bot]") {
			c.credentials.Login = ActionsLogin
		}
	}
	return a.Login != "" && strings.EqualFold(a.Login, c.credentials.Login), nil
}

// list follows a REST list until it ends or enough says so. more reports
// whether pages were left.
func list[T any](page func(api.ListOptions) ([]T, *api.Response, error), enough func([]T) bool) (all []T, more bool, err error) {
	options := api.ListOptions{PerPage: pageSize}
	for range maxPages {
		items, response, err := page(options)
		if err != nil {
			return nil, false, err
		}
		if items == nil {
			return nil, false, errEmptyReply
		}
		all = append(all, items...)
		if options.Page = response.NextPage; options.Page == 0 || enough != nil && enough(all) {
			return all, options.Page != 0, nil
		}
	}
	return nil, false, fmt.Errorf("the list has more than %d entries", maxPages*pageSize)
}

// get reads a REST path for which go-github has no method, or too few fields.
func (c *Client) get(ctx context.Context, path string, query url.Values, into any) (*api.Response, error) {
	request, err := c.rest.NewRequest(http.MethodGet, path+"?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	return c.rest.Do(ctx, request, into)
}

// statusOf returns the HTTP status with which GitHub refused a request, or 0.
func statusOf(err error) int {
	var refusal *api.ErrorResponse
	if errors.As(err, &refusal) && refusal.Response != nil {
		return refusal.Response.StatusCode
	}
	return 0
}

// hidden reports whether GitHub will not show a thing to this token, or has no
// such thing: it answers both alike.
func hidden(err error) bool {
	return statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusForbidden
}

// IsNotFound reports whether GitHub has no such thing, or will not show it.
func IsNotFound(err error) bool { return statusOf(err) == http.StatusNotFound }

// Brief describes a failed request in a few words that do not change from one
// run to the next, for places where a changed text would be posted again.
func Brief(err error) string {
	switch status := statusOf(err); {
	case errors.Is(err, ErrRateLimited):
		return ErrRateLimited.Error()
	case status == http.StatusUnauthorized:
		return "GitHub refused the token"
	case errors.Is(err, errQuery):
		return errQuery.Error()
	case status == http.StatusForbidden, errors.Is(err, errForbidden):
		return "the token lacks a permission"
	case status != 0:
		return fmt.Sprintf("GitHub answered %d", status)
	}
	return "a request to GitHub failed"
}

func account(user *api.User) gate.Account {
	if user.GetLogin() == "ghost" {
		return gate.Account{}
	}
	return gate.Account{Login: user.GetLogin(), Bot: user.GetType() == "Bot"}
}
