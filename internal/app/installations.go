package app

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taintgate/taintgate/internal/github"
)

// installations holds what workers share of each installation: its token, and
// how long its rate limit lasts.
type installations struct {
	app  *github.App
	self atomic.Pointer[string]

	mu      sync.Mutex
	sources map[int64]func(context.Context) (string, error)
	paused  map[int64]time.Time
}

func newInstallations(app *github.App) *installations {
	return &installations{app: app, sources: map[int64]func(context.Context) (string, error){}, paused: map[int64]time.Time{}}
}

// knownLogin returns the App's login, or "" until GitHub has told it.
func (i *installations) knownLogin() string {
	if login := i.self.Load(); login != nil {
		return *login
	}
	return ""
}

func (i *installations) login(ctx context.Context) (string, error) {
	if login := i.knownLogin(); login != "" {
		return login, nil
	}
	login, err := i.app.Login(ctx)
	if err == nil {
		i.self.Store(&login)
	}
	return login, err
}

func (i *installations) credentials(ctx context.Context, id int64) (github.Credentials, error) {
	login, err := i.login(ctx)
	return github.Credentials{Token: i.tokens(id), Login: login}, err
}

func (i *installations) tokens(id int64) func(context.Context) (string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.sources[id] == nil {
		i.sources[id] = i.app.Tokens(id)
	}
	return i.sources[id]
}

func (i *installations) dropToken(id int64) {
	i.mu.Lock()
	defer i.mu.Unlock()
	delete(i.sources, id)
}

// pause returns how long an installation's work must still wait.
func (i *installations) pause(id int64) time.Duration {
	i.mu.Lock()
	defer i.mu.Unlock()
	return max(0, time.Until(i.paused[id]))
}

func (i *installations) setPause(id int64, wait time.Duration) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.paused[id] = time.Now().Add(wait)
}
