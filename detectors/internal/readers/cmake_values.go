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

// feeders returns, for each command, the one that runs something and that its arguments can reach, or nil. They
// may do so through a variable, or as those of one of the file's own functions.
func feeders(commands []cmakeCommand) []*cmakeCommand {
	// givers holds the commands that assign each variable, and under "name(" those that call a function.
	givers, within := map[string][]int{}, make([]*cmakeCommand, len(commands))
	var function *cmakeCommand
	var running []int
	for i, c := range commands {
		switch _, runs := c.rule(); {
		case (c.name == "function" || c.name == "macro") && len(c.args) > 0:
			function = &commands[i]
		case c.name == "endfunction" || c.name == "endmacro":
			function = nil
		case runs:
			running = append(running, i)
		case c.assigned() != "":
			givers[c.assigned()] = append(givers[c.assigned()], i)
		default:
			givers[c.name+"("] = append(givers[c.name+"("], i)
		}
		within[i] = function
	}
	// A step of the build comes last, since less of what it is given counts.
	slices.SortStableFunc(running, func(a, b int) int {
		return strings.Count(commands[a].name, buildStep) - strings.Count(commands[b].name, buildStep)
	})
	feeds := make([]*cmakeCommand, len(commands))
	for _, runs := range running {
		waiting := []int{runs}
		take := func(name string) {
			for _, i := range givers[name] {
				feeds[i], waiting = &commands[runs], append(waiting, i)
			}
			delete(givers, name)
		}
		for n := 0; n < len(waiting); n++ {
			function := within[waiting[n]]
			for _, arg := range commands[waiting[n]].executed() {
				os.Expand(arg, func(name string) string {
					if take(name); function != nil && function.takes(name) {
						take(strings.ToLower(function.args[0]) + "(")
					}
					return ""
				})
			}
		}
	}
	return feeds
}

// buildStep begins the names of the commands that add a step to the build.
const buildStep = "add_custom"

// takes reports whether a variable holds a function's arguments. With very many parameters any may, which spares a search.
func (c cmakeCommand) takes(name string) bool {
	return strings.HasPrefix(name, "ARG") || len(c.args) > maxGoverning || slices.Contains(c.args[1:], name)
}

// value adds a command that feeds another. To a step of the build, such as a formatter, the sources
// that come from further away than one "set" are data.
func (m *cmakeFile) value(c, fed cmakeCommand) {
	t, name := m.template(c), c.assigned()
	args := c.args[slices.Index(c.args, name)+1:]
	if c.name == "set" {
		m.variables[name] = strings.Join(args, " ")
	}
	if isDirect := c.name == "set" && slices.Contains(fed.args, "${"+name+"}"); !isDirect && strings.HasPrefix(fed.name, buildStep) {
		args = slices.DeleteFunc(slices.Clone(args), isCSource)
	}
	t.Value = strings.Join(args, " ")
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
