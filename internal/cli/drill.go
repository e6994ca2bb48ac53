package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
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
	command.Flags().BoolVar(&d.yes, "yes", false, "start the drill without asking")
	command.Flags().DurationVar(&d.wait, "wait", 10*time.Minute, "let the drill wait `DURATION` for each status")
}

// given reports whether the command line holds any of the drill's flags.
func (d *drillFlags) given(command *cobra.Command) bool {
	return d.wanted || d.yes || command.Flags().Changed("wait")
}

func (d *drillFlags) run(context.Context, Env, whereabouts, string, bool) error {
	if !d.wanted {
		return usagef("--yes and --wait belong to the drill; add --drill")
	}
	return errors.New("this build cannot run the drill; run doctor without --drill")
}
