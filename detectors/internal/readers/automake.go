package readers

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// readAutomake reads Makefile.am as Make. Most of its variables list sources,
// so one counts only if it holds an option or a command, or a recipe names it.
func readAutomake(f *file) {
	first := len(f.triggers)
	readMakefile(f)
	inRecipes := map[string]bool{}
	for line := range strings.Lines(string(f.data)) {
		if strings.HasPrefix(line, "\t") && strings.ContainsAny(strings.TrimSpace(line), " \t") {
			for _, name := range references(line) {
				inRecipes["$"+name] = true
			}
		}
	}
	f.triggers = append(f.triggers[:first], slices.DeleteFunc(f.triggers[first:], func(t trigger.Trigger) bool {
		isVariable := len(t.Names) == 1 && strings.HasPrefix(t.Names[0], "$")
		namesProgram := text.ContainsOne(t.Key, "COMPILE", "DRIVER", "ENVIRONMENT", "LINK")
		return isVariable && !inRecipes[t.Names[0]] && !namesProgram && !strings.ContainsAny(t.Value, "`;|&")
	})...)
}
