package script

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
)

// gitKeyRuns reports whether setting a git config key makes git run something.
// The rule for config files is the one list of such keys.
func gitKeyRuns(key, value string) bool {
	section, rest, _ := strings.Cut(key, ".")
	keys := []string{section, rest}
	if i := strings.LastIndexByte(rest, '.'); i >= 0 {
		keys = []string{section, rest[:i], rest[i+1:]}
	}
	return slices.ContainsFunc(catalog.Get("git-config-command").Watch, func(c catalog.Clause) bool {
		return c.Keys.Covers(keys) && !c.Unless.Match(value) && (c.Value == nil || c.Value.Match(value))
	})
}
