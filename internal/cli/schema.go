package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/policy"
)

func schemaCommand(env Env) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the policy file's JSON Schema, for editors",
		Long: `Schema prints a JSON Schema for .github/taintgate.yml. Save it beside the
policy, and start the policy with this line to have an editor check it:

  # yaml-language-server: $schema=taintgate.schema.json`,
		Example: "  taintgate schema > .github/taintgate.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := io.WriteString(env.Stdout, policy.Schema)
			return err
		},
	}
}
