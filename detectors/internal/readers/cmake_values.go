package readers

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// assigned returns the variable to which a command gives a value, or "".
func (c cmakeCommand) assigned() string {
	switch {
	case len(c.args) < 2:
	case c.name == "set" || c.name == "foreach":
		return c.args[0]
	case (c.name == "list" || c.name == "string") && slices.Contains([]string{"APPEND", "PREPEND", "INSERT", "CONCAT"}, c.args[0]):
		return c.args[1]
	}
	return ""
}

// feeders reports, for each command, whether its arguments can reach one that runs something: through
// a variable, or as those of one of the file's own functions.
func feeders(commands []cmakeCommand) []bool {
	// givers holds the commands that assign each variable, and under "name(" those that call a function.
	givers, within := map[string][]int{}, make([]*cmakeCommand, len(commands))
	var function *cmakeCommand
	var waiting []int
	for i, c := range commands {
		switch _, runs := c.rule(); {
		case (c.name == "function" || c.name == "macro") && len(c.args) > 0:
			function = &commands[i]
		case c.name == "endfunction" || c.name == "endmacro":
			function = nil
		case runs:
			waiting = append(waiting, i)
		case c.assigned() != "":
			givers[c.assigned()] = append(givers[c.assigned()], i)
		default:
			givers[c.name+"("] = append(givers[c.name+"("], i)
		}
		within[i] = function
	}
	feeds := make([]bool, len(commands))
	take := func(name string) {
		for _, i := range givers[name] {
			feeds[i], waiting = true, append(waiting, i)
		}
		delete(givers, name)
	}
	for n := 0; n < len(waiting); n++ {
		function := within[waiting[n]]
		for _, arg := range commands[waiting[n]].executed() {
			os.Expand(arg, func(name string) string {
				// A function with very many parameters is taken to use them, which spares a search.
				if take(name); function != nil && (strings.HasPrefix(name, "ARG") || len(function.args) > maxGoverning || slices.Contains(function.args[1:], name)) {
					take(strings.ToLower(function.args[0]) + "(")
				}
				return ""
			})
		}
	}
	return feeds
}

// value adds a command that feeds another. The sources that it lists are data for that one, such as a formatter.
func (m *cmakeFile) value(c cmakeCommand) {
	t, name := m.template(c), c.assigned()
	args := c.args[slices.Index(c.args, name)+1:]
	if c.name == "set" {
		m.variables[name] = strings.Join(args, " ")
	}
	t.Value = strings.Join(slices.DeleteFunc(slices.Clone(args), isCSource), " ")
	if t.Danger = dangerIn(t.Value); name != "" {
		t.Key, t.Label = name, "variable "+name
	}
	if isVersion(t.Value) {
		t.Kind, t.Value, t.Version = trigger.Reference, t.Key, t.Value
	}
	if t.Value != "" {
		m.add(t)
	}
}

func isCSource(arg string) bool {
	return slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"}, path.Ext(arg)) &&
		!strings.ContainsAny(arg, " ;:=")
}
