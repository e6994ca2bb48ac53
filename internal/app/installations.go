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
	self atomic.Value

	// sources holds a token source and paused a time, each by installation.
	sources, paused sync.Map
}

// knownLogin returns the App's login, or "" until GitHub has told it.
func (i *installations) knownLogin() string {
	login, _ := i.self.Load().(string)
	return login
}

func (i *installations) login(ctx context.Context) (string, error) {
	if login := i.knownLogin(); login != "" {
		return login, nil
	}
	login, err := i.app.Login(ctx)
	if err == nil {
		i.self.Store(login)
	}
	return login, err
}

func (i *installations) credentials(ctx context.Context, id int64) (github.Credentials, error) {
	login, err := i.login(ctx)
	return github.Credentials{Token: i.tokens(id), Login: login}, err
}

func (i *installations) tokens(id int64) func(context.Context) (string, error) {
	source, _ := i.sources.LoadOrStore(id, i.app.Tokens(id))
	return source.(func(context.Context) (string, error))
}

func (i *installations) dropToken(id int64) { i.sources.Delete(id) }

// pause returns how long an installation's work must still wait.
func (i *installations) pause(id int64) time.Duration {
	stored, _ := i.paused.Load(id)
	until, _ := stored.(time.Time)
	return max(0, time.Until(until))
}

func (i *installations) setPause(id int64, wait time.Duration) {
	i.paused.Store(id, time.Now().Add(wait))
}
