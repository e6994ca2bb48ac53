package app

import (
	"cmp"
	"errors"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/scorecard"
	"github.com/taintgate/taintgate/internal/usage"
)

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
		return s, usage.Errorf("TAINTGATE_LISTEN is %q; write it as HOST:PORT, such as 127.0.0.1:8080", s.listen)
	}
	s.database = cmp.Or(getenv("TAINTGATE_DATABASE"), "taintgate.db")
	if s.secret = []byte(getenv("TAINTGATE_WEBHOOK_SECRET")); len(s.secret) == 0 {
		return s, usage.Errorf("TAINTGATE_WEBHOOK_SECRET is not set, so anyone could send events; set it to the App's webhook secret, which `taintgate app create` saves")
	}
	if s.workers, err = strconv.Atoi(cmp.Or(getenv("TAINTGATE_WORKERS"), "8")); err != nil || s.workers < 2 || s.workers > 100 {
		return s, usage.Errorf("TAINTGATE_WORKERS must be a number from 2 to 100")
	}
	if s.sweepInterval, err = time.ParseDuration(cmp.Or(getenv("TAINTGATE_SWEEP_INTERVAL"), "30m")); err != nil || s.sweepInterval != 0 && s.sweepInterval < time.Second {
		return s, usage.Errorf("TAINTGATE_SWEEP_INTERVAL must be a time such as 30m, or 0 for no sweeps")
	}
	if s.endpoints, err = github.EndpointsFromEnv(getenv); err != nil {
		return s, usage.Errorf("%w", err)
	}
	if s.advisor, err = scorecard.New("", "", getenv); err != nil {
		return s, usage.Errorf("%w", err)
	}
	id, err := strconv.ParseInt(getenv("TAINTGATE_APP_ID"), 10, 64)
	if err != nil || id <= 0 {
		return s, usage.Errorf("TAINTGATE_APP_ID must be the number shown as App ID on the App's settings page")
	}
	key, err := os.ReadFile(getenv("TAINTGATE_PRIVATE_KEY_FILE"))
	if err != nil {
		// The path is not quoted: it may be the key itself, set by mistake.
		return s, usage.Errorf("TAINTGATE_PRIVATE_KEY_FILE must name a readable file, the App's .pem: %w", errors.Unwrap(err))
	}
	if s.app, err = github.NewApp(s.endpoints, id, key); err != nil {
		return s, usage.Errorf("TAINTGATE_PRIVATE_KEY_FILE: %w", err)
	}
	return s, nil
}
