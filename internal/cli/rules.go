package cli

import (
	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/rules"
)

func rulesCommand(env Env) *cobra.Command {
	format := "text"
	command := &cobra.Command{
		Use:   "rules",
		Short: "List the rules that say what runs later",
		Example: `  taintgate rules
  taintgate rules --format json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if format == "json" {
				return report.RuleListJSON(env.Stdout, rules.All())
			}
			return report.RuleList(env.Stdout, rules.All(), env.style())
		},
	}
	addChoice(command, &format, "format", "write the list as `FORMAT`, one of", "text", "json")
	return command
}
