package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is the value of a flag that takes one of a few words.
type choice struct {
	value   *string
	options []string
}

// addChoice adds such a flag to command, with completion. The default is what
// value holds.
func addChoice(command *cobra.Command, value *string, name, usage string, options ...string) {
	c := choice{value, options}
	command.Flags().Var(c, name, usage+"\n"+c.list())
	// Registering fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp))
}

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return "string" }

func (c choice) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.options, word) {
		return errors.New("use " + c.list())
	}
	*c.value = word
	return nil
}

func (c choice) list() string {
	last := len(c.options) - 1
	return strings.Join(c.options[:last], ", ") + " or " + c.options[last]
}
