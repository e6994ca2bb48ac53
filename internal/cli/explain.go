package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/taintgate/taintgate/internal/report"
	"github.com/taintgate/taintgate/internal/suggest"
	"github.com/taintgate/taintgate/rules"
)

func explainCommand(env Env) *cobra.Command {
	return &cobra.Command{
		Use:     "explain RULE",
		Short:   "Show why a rule exists, with examples",
		Example: "  taintgate explain npm-lifecycle-script",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return ruleIDs(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("explain takes one rule; `taintgate rules` lists them")
			}
			rule, ok := rules.Lookup(strings.ToLower(args[0]))
			if !ok {
				return usagef("unknown rule %q; did you mean %q? `taintgate rules` lists them all",
					args[0], suggest.Nearest(args[0], ruleIDs()))
			}
			return report.Rule(env.Stdout, rule, env.style())
		},
	}
}

func ruleIDs() []string {
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	return ids
}
