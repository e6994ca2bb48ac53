package catalog

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/taintgate/taintgate/internal/wildcard"
	"go.yaml.in/yaml/v3"
)

// Globs match paths at any depth and in any letter case. A leading slash ties
// one to the root.
type Globs []glob

// glob is a pattern without braces, in lower case, cut at its slashes.
type glob []string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (g *Globs) UnmarshalYAML(node *yaml.Node) error {
	var patterns Strings
	if err := patterns.UnmarshalYAML(node); err != nil {
		return err
	}
	*g = compileGlobs(patterns)
	return nil
}

// Match reports whether any of the globs matches path.
func (g Globs) Match(path string) bool {
	if len(g) == 0 {
		return false
	}
	parts := appendSplit(make([]string, 0, 16), Fold(path), '/')
	return slices.ContainsFunc(g, func(pattern glob) bool { return pattern.match(parts) })
}

func compileGlobs(patterns []string) Globs {
	whole := make([]string, len(patterns))
	for i, pattern := range patterns {
		pattern, rooted := strings.CutPrefix(Fold(pattern), "/")
		if whole[i] = pattern; !rooted {
			whole[i] = "**/" + pattern
		}
	}
	globs := expand[glob](whole, '/')
	for i, g := range globs {
		if len(g) > 1 && g[len(g)-1] == "**" {
			globs[i] = append(g, "*")
		}
	}
	return globs
}

func (g glob) match(parts []string) bool {
	// What follows the last "**" has only one place, and dismisses most paths.
	for ; len(g) > 0 && g[len(g)-1] != "**"; g, parts = g[:len(g)-1], parts[:len(parts)-1] {
		if len(parts) == 0 || !matchSegment(g[len(g)-1], parts[len(parts)-1]) {
			return false
		}
	}
	if len(g) == 1 {
		return true
	}
	states := start(g)
	for _, part := range parts {
		if states = step(g, states, part); states == 0 {
			return false
		}
	}
	return states&(1<<len(g)) != 0
}

func matchSegment(segment, name string) bool {
	return wildcard.Match(segment, name) || segment == envSegment && LoadsCode(name)
}

// start and step run a list of segments as an automaton, which keeps "**"
// linear. Bit i of a state says that the first i segments have matched.
func start(segments []string) uint64 { return skipEmpty(segments, 1) }

func step(segments []string, states uint64, name string) uint64 {
	var next uint64
	for states &= 1<<len(segments) - 1; states != 0; states &= states - 1 {
		if i := bits.TrailingZeros64(states); segments[i] == "**" {
			next |= 1 << i
		} else if matchSegment(segments[i], name) {
			next |= 1 << (i + 1)
		}
	}
	return skipEmpty(segments, next)
}

func skipEmpty(segments []string, states uint64) uint64 {
	for i := bits.TrailingZeros64(states); i < len(segments) && states>>i != 0; i++ {
		if states&(1<<i) != 0 && segments[i] == "**" {
			states |= 1 << (i + 1)
		}
	}
	return states
}

// Fold returns name as a case-insensitive file system sees it.
func Fold(name string) string {
	hasUpper := false
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return strings.ToLower(strings.ToUpper(name)) // This folds the long s as well.
		}
		hasUpper = hasUpper || name[i]-'A' <= 'Z'-'A'
	}
	if hasUpper {
		return strings.ToLower(name)
	}
	return name
}
