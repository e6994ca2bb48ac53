package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/install/doctor"
	"github.com/taintgate/taintgate/internal/report"
)

func doctorCommand(env Env) *cobra.Command {
	var where whereabouts
	var drilling drillFlags
	format, strict := "text", false
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check that the gate on GitHub really holds",
		Long: `Doctor reads the default branch's protection, workflows and policy on GitHub,
and says how to mend each fault. It changes nothing. What the token cannot read
is "unknown", never "ok"; an administrator's token reads it all.

` + drillHelp + `

` + tokenHelp + `

Exit codes: 0 the gate holds, 1 an agent's pull request could merge unread or
the gate is stuck, 2 wrong usage, 3 too much is unknown to tell.`,
		Example: `  taintgate doctor
  taintgate doctor --repo acme/meadow --strict --format json
  taintgate doctor --org acme
  taintgate doctor --drill`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if drilling.given(command) {
				return drilling.run(command.Context(), env, where, format, strict)
			}
			client, err := where.connect(command.Context(), env)
			if err != nil {
				return err
			}
			checkup, err := doctor.Run(command.Context(), client)
			if err != nil {
				return err
			}
			if format == "json" {
				err = report.CheckupJSON(env.Stdout, checkup)
			} else {
				err = report.CheckupText(env.Stdout, checkup, env.style())
			}
			switch health := checkup.Health(); {
			case err != nil || health == doctor.Healthy || health == doctor.Warning && !strict:
				return err
			case health == doctor.Unknown:
				return errors.New("the gate is not proven")
			}
			return errFindings
		},
	}
	where.addFlags(command)
	drilling.addFlags(command)
	addChoice(command, &format, "format", "write the checks as `FORMAT`, one of", "text", "json")
	command.Flags().BoolVar(&strict, "strict", false, "exit 1 on a warning, or on anything unknown")
	addOrgToDoctor(command, env, &format, &strict)
	return command
}
