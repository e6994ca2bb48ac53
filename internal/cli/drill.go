package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/install/drill"
	"github.com/taintgate/taintgate/internal/report"
)

const drillHelp = `With --drill it tries the gate instead. After asking, it opens a pull request
that is marked as an agent's, checks that GitHub blocks it, and then closes it
and deletes its branch. It never tries to merge.`

// drillFlags are the flags of doctor --drill.
type drillFlags struct {
	wanted, yes bool
	wait        time.Duration
}

func (d *drillFlags) addFlags(command *cobra.Command) {
	command.Flags().BoolVar(&d.wanted, "drill", false, "prove the gate with a throwaway pull request")
	command.Flags().BoolVarP(&d.yes, "yes", "y", false, "start the drill without asking")
	command.Flags().DurationVar(&d.wait, "wait", 10*time.Minute, "let the drill wait `DURATION` for each status")
}

// given reports whether the command line holds any of the drill's flags.
func (d *drillFlags) given(command *cobra.Command) bool {
	return d.wanted || d.yes || command.Flags().Changed("wait")
}

func (d *drillFlags) run(ctx context.Context, env Env, where whereabouts, format string, strict bool) error {
	input, isFile := env.Stdin.(*os.File)
	switch {
	case !d.wanted:
		return usagef("--yes and --wait belong to the drill; add --drill")
	case d.wait <= 0:
		return usagef("--wait is %s; give the gate some time, such as --wait 10m", d.wait)
	case !d.yes && (!isFile || !term.IsTerminal(int(input.Fd()))):
		return usagef("the drill pushes a branch and opens a pull request, and there is no terminal to ask on; pass --yes to agree")
	}
	client, err := where.connect(ctx, env)
	if err != nil {
		return err
	}
	if !d.yes && !agreesToDrill(ctx, env, client) {
		return errors.New("the drill was not started; nothing was written")
	}

	// Neither a closed terminal nor a closed pipe may end the process before it has cleaned up.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)

	result, err := drill.Run(ctx, client, drill.Options{Wait: d.wait, Progress: env.tell})
	if err != nil {
		return err
	}
	if format == "json" {
		err = report.DrillJSON(env.Stdout, result, version())
	} else {
		err = report.DrillText(env.Stdout, result, version(), env.style())
	}
	refuted := slices.ContainsFunc(result.Questions, func(q drill.Question) bool { return q.Answer == drill.No })
	switch health := result.Health(); {
	case err != nil || health == doctor.Healthy && (!strict || !refuted):
		return err
	case health == doctor.Unknown && len(result.Left) > 0:
		return errors.New("the drill could not clean up; its report lists what is left")
	case health == doctor.Unknown:
		return errors.New("the gate is not proven")
	}
	return errFindings
}

func agreesToDrill(ctx context.Context, env Env, client *github.Client) bool {
	fmt.Fprintf(env.Stderr, `In %s, the drill will:
  - push one new text file to a branch %s..., in a commit marked as an agent's
  - open a pull request, which starts your workflows and may notify people
  - force-push that branch once
  - push a notes ref of the same name, and post statuses on its own commit
  - close the pull request, and delete the branch and the notes ref
It never tries to merge. The closed pull request stays in GitHub's list.
`, client.WebURL(), drill.Prefix)
	answer, err := env.asker().choose(ctx, "Start the drill?", "no", "yes")
	return err == nil && answer == "yes"
}
