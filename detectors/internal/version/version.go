// Package version orders the versions and ranges of every ecosystem with one
// scheme. It only has to tell up from down, on which SemVer, PEP 440, RubyGems,
// Maven and NuGet agree.
package version

import (
	"cmp"
	"strings"
)

// Compare orders two versions. Trailing zeros and a leading "v" mean nothing,
// and a pre-release sorts before its release.
func Compare(a, b string) int {
	if order := compareNumbers(epoch(&a), epoch(&b)); order != 0 {
		return order
	}
	a, buildA, _ := strings.Cut(strings.TrimPrefix(a, "v"), "+")
	b, buildB, _ := strings.Cut(strings.TrimPrefix(b, "v"), "+")
	coreA, coreB := core(a), core(b)
	return cmp.Or(compareParts(coreA, coreB), compareSuffixes(a[len(coreA):], b[len(coreB):]), compareParts(buildA, buildB))
}

func epoch(v *string) string {
	number, rest, found := strings.Cut(*v, "!")
	if !found {
		return ""
	}
	*v = rest
	return number
}

// core is the leading run of numbers and dots.
func core(v string) string { return v[:len(v)-len(strings.TrimLeft(v, "0123456789."))] }

// compareSuffixes treats "-0" and the like, which start Go's pseudo-versions,
// as pre-releases.
func compareSuffixes(a, b string) int {
	stage := func(suffix string) int {
		if part, _ := next(suffix); part != "" {
			return rank(part)
		}
		return release
	}
	return cmp.Or(cmp.Compare(stage(a), stage(b)), compareParts(a, b))
}

func compareParts(a, b string) int {
	for a != "" || b != "" {
		var x, y string
		x, a = next(a)
		y, b = next(b)
		var order int
		switch {
		case isNumber(x) && isNumber(y):
			order = compareNumbers(x, y)
		case x != "" && isNumber(x):
			order = 1
		case y != "" && isNumber(y):
			order = -1
		default:
			if order = cmp.Compare(rank(x), rank(y)); order == 0 && rank(x) == unknown {
				order = cmp.Compare(strings.ToLower(x), strings.ToLower(y))
			}
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// next cuts off the first run of digits or of letters.
func next(s string) (part, rest string) {
	s = strings.TrimLeftFunc(s, func(r rune) bool { return !isDigit(r) && !isLetter(r) })
	if rest = strings.TrimLeftFunc(s, isDigit); rest == s {
		rest = strings.TrimLeftFunc(s, isLetter)
	}
	return s[:len(s)-len(rest)], rest
}

func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isLetter(r rune) bool { return 'a' <= r|' ' && r|' ' <= 'z' }

// isNumber is true of a missing part, which counts as zero.
func isNumber(part string) bool { return part == "" || isDigit(rune(part[0])) }

func compareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// The stages of a version, earliest first.
const (
	numbered = iota
	development
	alpha
	beta
	unknown
	candidate
	snapshot
	release
	patched
)

func rank(word string) int {
	switch strings.ToLower(word) {
	case "dev":
		return development
	case "a", "alpha":
		return alpha
	case "b", "beta":
		return beta
	case "c", "cr", "rc":
		return candidate
	case "snapshot":
		return snapshot
	case "", "final", "ga", "release", "x":
		return release
	case "post", "p", "patch", "pl", "sp":
		return patched
	}
	if isNumber(word) {
		return numbered
	}
	return unknown
}
