package catalog

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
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
	if err := node.Decode(&patterns); err != nil {
		return err
	}
	*g = compileGlobs(patterns)
	return nil
}

// Match reports whether any of the globs matches path.
func (g Globs) Match(path string) bool {
	parts := strings.Split(Fold(path), "/")
	return slices.ContainsFunc(g, func(pattern glob) bool { return pattern.match(parts) })
}

func compileGlobs(patterns []string) Globs {
	var globs Globs
	for _, pattern := range patterns {
		pattern, rooted := strings.CutPrefix(pattern, "/")
		if !rooted {
			pattern = "**/" + pattern
		}
		for _, plain := range expandBraces(Fold(pattern)) {
			if strings.HasSuffix(plain, "/**") {
				plain += "/*"
			}
			globs = append(globs, strings.Split(plain, "/"))
		}
	}
	return globs
}

func (g glob) match(parts []string) bool {
	states := start(g)
	for _, part := range parts {
		if states = step(g, states, part); states == 0 {
			return false
		}
	}
	return states&(1<<len(g)) != 0
}

// start and step run a list of segments as an automaton, which keeps "**"
// linear. Bit i of a state says that the first i segments have matched.
func start(segments []string) uint64 { return skipEmpty(segments, 1) }

func step(segments []string, states uint64, name string) uint64 {
	var next uint64
	for i, segment := range segments {
		switch {
		case states&(1<<i) == 0:
		case segment == "**":
			next |= 1 << i
		case segment == envSegment && LoadsCode(name), wildcard.Match(segment, name):
			next |= 1 << (i + 1)
		}
	}
	return skipEmpty(segments, next)
}

func skipEmpty(segments []string, states uint64) uint64 {
	for i, segment := range segments {
		if states&(1<<i) != 0 && segment == "**" {
			states |= 1 << (i + 1)
		}
	}
	return states
}

// Fold returns name as a case-insensitive file system sees it.
func Fold(name string) string {
	if !text.IsASCII(name) {
		name = strings.ToUpper(name) // This folds the long s as well.
	}
	return strings.ToLower(name)
}

func expandBraces(pattern string) []string {
	return appendExpanded(nil, make([]byte, 0, 128), pattern, "")
}

// appendExpanded adds done followed by each expansion of pattern and then rest.
// Every scan expands thousands of globs, so it makes few strings besides those.
func appendExpanded(all []string, done []byte, pattern, rest string) []string {
	open := strings.IndexByte(pattern, '{')
	switch {
	case open < 0 && rest == "":
		return append(all, string(append(done, pattern...)))
	case open < 0:
		return appendExpanded(all, append(done, pattern...), rest, "")
	}
	choices, depth, from := make([]string, 0, 16), 1, open+1
	for i := from; i < len(pattern) && depth > 0; i++ {
		c := pattern[i]
		if depth == 1 && (c == ',' || c == '}') {
			choices, from = append(choices, pattern[from:i]), i+1
		}
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	done, rest = append(done, pattern[:open]...), pattern[from:]+rest
	for _, choice := range choices {
		all = appendExpanded(all, done, choice, rest)
	}
	return all
}
