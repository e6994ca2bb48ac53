package github

import (
	"context"
	"fmt"
	"time"

	api "github.com/google/go-github/v66/github"
)

// Login returns the account that the App posts as.
func (a *App) Login(ctx context.Context) (string, error) {
	app, _, err := a.rest.Apps.Get(ctx, "")
	if err == nil && app.GetSlug() == "" {
		err = errEmptyReply
	}
	if err != nil {
		return "", fmt.Errorf("asking GitHub about the App; check its id and key: %w", err)
	}
	return app.GetSlug() + "[bot]", nil
}

// Installations lists the installations that are not suspended.
func (a *App) Installations(ctx context.Context) ([]int64, error) {
	replies, _, err := list(func(page api.ListOptions) ([]*api.Installation, *api.Response, error) {
		return a.rest.Apps.ListInstallations(ctx, &page)
	}, nil)
	if err != nil {
		return nil, fmt.Errorf("listing the App's installations: %w", err)
	}
	var ids []int64
	for _, reply := range replies {
		if reply.SuspendedAt == nil {
			ids = append(ids, reply.GetID())
		}
	}
	return ids, nil
}

// Installed is a repository that an App is installed on. Its ID outlives a
// change of name.
type Installed struct {
	ID       int64  `json:"id"`
	FullName string `json:"full_name"`
}

// Repositories lists what an installation's tokens reach, leaving out the
// repositories in which nothing can merge.
func (a *App) Repositories(ctx context.Context, token func(context.Context) (string, error)) ([]Installed, error) {
	rest, err := newREST(a.endpoints, &authorizer{next: newRetrier(time.Second), endpoints: a.endpoints, token: token})
	if err != nil {
		return nil, err
	}
	replies, _, err := list(func(page api.ListOptions) ([]*api.Repository, *api.Response, error) {
		reply, response, err := rest.Apps.ListRepos(ctx, &page)
		if err != nil {
			return nil, nil, err
		}
		return reply.Repositories, response, nil
	}, nil)
	if err != nil {
		return nil, fmt.Errorf("listing an installation's repositories: %w", err)
	}
	var repositories []Installed
	for _, reply := range replies {
		if !reply.GetArchived() && !reply.GetDisabled() {
			repositories = append(repositories, Installed{reply.GetID(), reply.GetFullName()})
		}
	}
	return repositories, nil
}

// Registration is what GitHub hands out, once, for a new App.
type Registration struct {
	ID                        int64
	Slug, Page                string
	PrivateKey, WebhookSecret string
}

// Register trades the code that ends GitHub's manifest flow for the new App.
func Register(ctx context.Context, e Endpoints, code string) (Registration, error) {
	rest, err := newREST(e, newRetrier(time.Minute))
	if err != nil {
		return Registration{}, err
	}
	reply, _, err := rest.Apps.CompleteAppManifest(ctx, code)
	if err == nil && (reply.GetID() == 0 || reply.GetPEM() == "") {
		err = errEmptyReply
	}
	if err != nil {
		// The error quotes the address, and with it the code, which buys the key.
		return Registration{}, fmt.Errorf("fetching the new App's key: %s", Brief(err))
	}
	return Registration{reply.GetID(), reply.GetSlug(), reply.GetHTMLURL(), reply.GetPEM(), reply.GetWebhookSecret()}, nil
}
