package cli

import (
	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/app"
)

func serveCommand(env Env) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the gate as a GitHub App",
		Long: `Serve takes a GitHub App's webhooks and posts the commit status "taintgate" in
every repository where the App is installed. "taintgate app create" makes the
App and saves the first three settings.

  TAINTGATE_APP_ID            the App's id
  TAINTGATE_PRIVATE_KEY_FILE  its .pem file
  TAINTGATE_WEBHOOK_SECRET    its webhook secret
  TAINTGATE_LISTEN            default 127.0.0.1:8080
  TAINTGATE_DATABASE          a SQLite file or a postgres:// URL; default taintgate.db
  TAINTGATE_WORKERS           evaluations at once; default 8
  TAINTGATE_SWEEP_INTERVAL    how often to repair missed webhooks; default 30m
  TAINTGATE_SCORECARD         on (default), offline or off
  GITHUB_SERVER_URL           for GitHub Enterprise

Its routes are POST /webhook, GET /healthz and GET /metrics.`,
		Example: `  set -a; . ./taintgate.env; set +a
  taintgate serve`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return app.Serve(command.Context(), env.Getenv, env.Stderr)
		},
	}
}
