package app

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/scorecard"
)

// SetupError is a fault in the settings, which starting again will not mend.
type SetupError struct{ error }

func setupErrorf(format string, args ...any) error { return SetupError{fmt.Errorf(format, args...)} }

// settings are the server's; docs/app.md describes each.
type settings struct {
	listen, database string
	secret           []byte
	endpoints        github.Endpoints
	app              *github.App
	advisor          *scorecard.Advisor
	workers          int
	sweepInterval    time.Duration
}

func readSettings(getenv func(string) string) (s settings, err error) {
	s.listen = cmp.Or(getenv("TAINTGATE_LISTEN"), "127.0.0.1:8080")
	if _, _, err := net.SplitHostPort(s.listen); err != nil {
		return s, setupErrorf("TAINTGATE_LISTEN is %q; write it as HOST:PORT, such as 127.0.0.1:8080", s.listen)
	}
	s.database = cmp.Or(getenv("TAINTGATE_DATABASE"), "taintgate.db")
	if s.secret = []byte(getenv("TAINTGATE_WEBHOOK_SECRET")); len(s.secret) == 0 {
		return s, setupErrorf("TAINTGATE_WEBHOOK_SECRET is not set, so anyone could send events; set it to the App's webhook secret, which `taintgate app create` saves")
	}
	if s.workers, err = strconv.Atoi(cmp.Or(getenv("TAINTGATE_WORKERS"), "8")); err != nil || s.workers < 2 || s.workers > 100 {
		return s, setupErrorf("TAINTGATE_WORKERS must be a number from 2 to 100")
	}
	if s.sweepInterval, err = time.ParseDuration(cmp.Or(getenv("TAINTGATE_SWEEP_INTERVAL"), "30m")); err != nil || s.sweepInterval != 0 && s.sweepInterval < time.Second {
		return s, setupErrorf("TAINTGATE_SWEEP_INTERVAL must be a time such as 30m, or 0 for no sweeps")
	}
	if s.endpoints, err = github.EndpointsFromEnv(getenv); err != nil {
		return s, SetupError{err}
	}
	if s.advisor, err = scorecard.FromEnv(getenv); err != nil {
		return s, SetupError{err}
	}
	id, err := strconv.ParseInt(getenv("TAINTGATE_APP_ID"), 10, 64)
	if err != nil || id <= 0 {
		return s, setupErrorf("TAINTGATE_APP_ID must be the number shown as App ID on the App's settings page")
	}
	key, err := os.ReadFile(getenv("TAINTGATE_PRIVATE_KEY_FILE"))
	if err != nil {
		// The path is not quoted: it may be the key itself, set by mistake.
		return s, setupErrorf("TAINTGATE_PRIVATE_KEY_FILE must name a readable file, the App's .pem: %s", reason(err))
	}
	if s.app, err = github.NewApp(s.endpoints, id, key); err != nil {
		return s, setupErrorf("TAINTGATE_PRIVATE_KEY_FILE: %w", err)
	}
	return s, nil
}

func reason(err error) string {
	if pathError, ok := errors.AsType[*os.PathError](err); ok {
		return pathError.Err.Error()
	}
	return err.Error()
}
