package github

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	api "github.com/google/go-github/v66/github"
	tokenapi "github.com/google/go-github/v75/github" // the version that ghinstallation speaks
)

// App is a GitHub App's own identity, from which installation tokens come.
type App struct {
	endpoints Endpoints
	transport *ghinstallation.AppsTransport
	rest      *api.Client
}

// NewApp reads an App's private key, in PEM. It makes no request.
func NewApp(e Endpoints, id int64, key []byte) (*App, error) {
	transport, err := ghinstallation.NewAppsTransport(newRetrier(time.Minute), id, key)
	if err != nil {
		return nil, fmt.Errorf("the App's private key is not an RSA key in PEM form; give the whole .pem file that GitHub generated: %w", err)
	}
	transport.BaseURL = e.API
	rest, err := newREST(e, transport)
	if err != nil {
		return nil, err
	}
	return &App{endpoints: e, transport: transport, rest: rest}, nil
}

// ForRepository returns the App's credentials for the repository "owner/name",
// and for no other.
func (a *App) ForRepository(ctx context.Context, repository string) (Credentials, error) {
	owner, name, _ := strings.Cut(repository, "/")
	installation, _, err := a.rest.Apps.FindRepositoryInstallation(ctx, owner, name)
	if err != nil {
		return Credentials{}, fmt.Errorf("finding the App's installation; check its id and key, and that it is installed on %s: %w", repository, err)
	}
	return Credentials{Token: a.Tokens(installation.GetID(), name), Login: installation.GetAppSlug() + "[bot]"}, nil
}

// Tokens returns a source of an installation's tokens, for the named repositories
// or else for all. It keeps each until it expires, and is safe for concurrent use.
func (a *App) Tokens(installation int64, repositories ...string) func(context.Context) (string, error) {
	source := ghinstallation.NewFromAppsTransport(a.transport, installation)
	source.InstallationTokenOptions = &tokenapi.InstallationTokenOptions{Repositories: repositories}
	return source.Token
}
