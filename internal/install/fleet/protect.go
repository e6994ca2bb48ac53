package fleet

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/install/setup"
)

// Protect returns the job that requires the status. Whoever protects a single
// repository knows it, and nobody has looked at these, so the job asks for more
// proof that the status will come.
func Protect(appID int64, hosted bool) Job[setup.Protection] {
	return func(ctx context.Context, client *github.Client) (*setup.Protection, error) {
		protection, err := setup.ProtectIf(ctx, client, appID, hosted, func(installed setup.Installed, pin int64) error {
			if hosted {
				return hostedAppPosts(ctx, client, pin)
			}
			return workflowPosts(ctx, client, installed.Gates()[0], pin)
		})
		if errors.Is(err, setup.ErrNoGate) && !hosted && needGate(ctx, client) == nil {
			err = errors.New("an App posts the status here, and no workflow does; pass --hosted and its --app-id")
		}
		if err != nil {
			return nil, err
		}
		return &protection, nil
	}
}

// hostedAppPosts rests on a status, since no file shows where an App is installed.
func hostedAppPosts(ctx context.Context, client *github.Client, pin int64) error {
	if err := needGate(ctx, client); err != nil {
		return err
	}
	return postedOnNewest(ctx, client, pin)
}

func workflowPosts(ctx context.Context, client *github.Client, job setup.GateJob, pin int64) error {
	workflow := job.Workflow.Path
	// Doctor forgives a failure to read these two, and a ruleset would not.
	on, err := client.ActionsEnabled(ctx)
	if err != nil {
		return fmt.Errorf("reading %w; an administrator's token can", err)
	}
	if !on {
		return errors.New("the repository has Actions turned off; turn it on")
	}
	state, err := client.WorkflowState(ctx, path.Base(workflow))
	if err != nil {
		return fmt.Errorf("reading %w", err)
	}
	if state != "active" {
		return fmt.Errorf("the state of %s is %s; enable it", workflow, state)
	}

	checkup, err := doctor.Run(ctx, client)
	if err != nil {
		return err
	}
	for _, check := range checkup.Checks {
		if check.Health == doctor.Stuck {
			return fmt.Errorf("%s Mend: %s", check.Summary, strings.TrimSuffix(check.Mend, "."))
		}
	}
	// No setting that doctor reads shows whether the workflow's App is installed here.
	if _, asApp := job.App(); asApp {
		return postedOnNewest(ctx, client, pin)
	}
	doubt := slices.IndexFunc(checkup.Checks, func(c doctor.Check) bool { return c.Vital || c.MayStick })
	if doubt < 0 {
		return nil
	}
	if err := postedOnNewest(ctx, client, pin); err != nil {
		return fmt.Errorf("%s Also, %w", checkup.Checks[doubt].Summary, err)
	}
	return nil
}

// postedOnNewest checks that an App has posted a verdict on the newest pull
// request. An older one may be from before the App was removed.
func postedOnNewest(ctx context.Context, client *github.Client, app int64) error {
	pulls, err := recentPulls(ctx, client)
	if err != nil {
		return err
	}
	if len(pulls) == 0 {
		return errors.New("no pull request shows that the gate runs; open one, and run this again")
	}
	newest := slices.MaxFunc(pulls, func(a, b github.Pull) int { return a.Number - b.Number })
	statuses, err := client.Statuses(ctx, newest.Head)
	if err != nil {
		return err
	}
	statuses = github.InContext(statuses, gate.Context)
	if len(statuses) == 0 || !statuses[0].By.Bot || statuses[0].State == github.Error {
		return fmt.Errorf("the newest pull request, #%d, has no verdict from the gate; run this again once it has",
			newest.Number)
	}
	poster, err := client.AppIDOf(ctx, statuses[0].By.Login)
	if err != nil {
		return fmt.Errorf("reading %w", err)
	}
	if poster != app {
		return fmt.Errorf("the status on #%d is from App %d, not from App %d; check --app-id", newest.Number, poster, app)
	}
	return nil
}
