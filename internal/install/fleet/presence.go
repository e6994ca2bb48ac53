package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/setup"
)

// HasGate reports whether a workflow on the default branch runs the gate or, since
// a hosted App needs no file, whether an App has posted its status on a recent
// pull request.
func HasGate(ctx context.Context, client *github.Client) (bool, error) {
	installed, err := setup.ReadInstalled(ctx, client)
	if err != nil || len(installed.Gates()) > 0 {
		return err == nil, err
	}
	pulls, err := recentPulls(ctx, client)
	if err != nil {
		return false, err
	}
	byApp := func(g github.Glance) bool { return g.Status.By.Bot && g.Status.By.Key() != github.ActionsLogin }
	// An organisation's floor may set the mode, so the repository's policy does not tell the name.
	for _, name := range []string{gate.Context, gate.ReportContext} {
		glances, err := client.Glances(ctx, pulls, name)
		if err != nil || slices.ContainsFunc(glances, byApp) {
			return err == nil, err
		}
	}
	return false, nil
}

// recentPulls lists the latest updated page of open pull requests, and that of closed ones.
func recentPulls(ctx context.Context, client *github.Client) ([]github.Pull, error) {
	open, _, err := client.RecentPulls(ctx)
	if err != nil {
		return nil, err
	}
	closed, err := client.ClosedPulls(ctx, func() time.Time { return time.Time{} }, 1)
	return append(open, closed...), err
}
