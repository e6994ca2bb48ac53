package version

import (
	"cmp"
	"strings"
)

// Range is the outline of a requirement such as "^1.2", ">=1,<2" or "[1,2)".
type Range struct {
	// Floor is the lowest version named as allowed, and Top the highest.
	Floor, Top string
	// Ceiling is the highest stated upper bound.
	Ceiling string
	// Exact is true for a single version with no operator but equality.
	Exact bool
}

// ParseRange accepts any text. A wildcard, a tag or a branch has no bounds.
func ParseRange(spec string) Range {
	var r Range
	if strings.HasPrefix(spec, "dev-") || IsCommit(spec) {
		return r
	}
	interval := strings.HasPrefix(spec, "[") || strings.HasPrefix(spec, "(")
	r.Exact = !strings.ContainsAny(spec, "^~<>*|,") && !strings.HasSuffix(spec, ".x") && !strings.HasSuffix(spec, "+")
	const operators = "^~<>=!|,()[] \t"
	for rest := spec; rest != ""; {
		word := strings.TrimLeft(rest, operators)
		operator := rest[:len(rest)-len(word)]
		end := strings.IndexAny(strings.ReplaceAll(word[:min(len(word), maxLength)], "!=", "=="), "^~<>=|,()[] \t")
		if end < 0 {
			end = len(word)
		}
		word, rest = strings.TrimPrefix(word[:end], "v"), word[end:]
		switch {
		case word == "" || !isDigit(rune(word[0])) || strings.Contains(operator, "!"):
		case strings.Contains(operator, "<") || interval && strings.Contains(operator, ",") && !strings.ContainsAny(strings.TrimLeft(operator, "(["), "(["):
			r.Ceiling = higher(r.Ceiling, word)
		default:
			if r.Floor == "" || Compare(word, r.Floor) < 0 {
				r.Floor = word
			}
			r.Top = higher(r.Top, word)
		}
	}
	r.Exact = r.Exact && r.Floor != ""
	return r
}

// maxLength is longer than any version.
const maxLength = 128

func higher(a, b string) string {
	if a == "" || Compare(b, a) > 0 {
		return b
	}
	return a
}

// IsCommit reports whether s looks like a commit id, whole or shortened.
func IsCommit(s string) bool {
	return len(s) >= 7 && strings.Trim(s, "0123456789abcdef") == "" && (len(s) >= 40 || strings.ContainsAny(s, "abcdef"))
}

// Direction is the way in which a requirement moved.
type Direction int

// The directions.
const (
	Same Direction = iota
	Up
	Down
	// Adrift is a move to something with no order, such as "*" or a branch.
	Adrift
)

// Move compares two versions or ranges.
func Move(from, to string) Direction {
	if from == to {
		return Same
	}
	a, b := ParseRange(from), ParseRange(to)
	anything := func(spec string) bool { return spec == "" || spec == "*" }
	switch {
	case anything(from) && anything(to):
		return Same
	case IsCommit(to):
		return Up
	case b.Floor == "" && (a.Floor != "" || b.Ceiling == ""):
		return Adrift
	case a.Floor == "" && (b.Floor != "" || a.Ceiling == ""):
		return Up
	}
	order := cmp.Or(Compare(b.Floor, a.Floor), Compare(b.Top, a.Top))
	if order == 0 && a.Ceiling != "" && b.Ceiling != "" {
		order = Compare(b.Ceiling, a.Ceiling)
	}
	switch {
	case order < 0:
		return Down
	case order > 0 || a.Exact && !b.Exact || a.Ceiling != "" && b.Ceiling == "" && !b.Exact:
		return Up
	}
	return Same
}

// Admits reports whether an npm range surely allows v. It errs toward no.
func Admits(spec, v string) bool {
	r := ParseRange(spec)
	if r.Floor == "" || r.Ceiling != "" || strings.Contains(v, "-") {
		return spec == "*" || spec == "" || strings.TrimLeft(spec, "^~") == v
	}
	fixed := 1
	if r.Exact || strings.HasPrefix(r.Floor, "0.0.") {
		fixed = 3
	} else if strings.HasPrefix(r.Floor, "0.") || spec[0] != '^' {
		fixed = 2
	}
	lead := func(v string) string {
		parts := strings.Split(v, ".")
		return strings.Join(parts[:min(fixed, len(parts))], ".")
	}
	return Compare(r.Floor, v) <= 0 && (strings.HasPrefix(spec, ">=") || lead(r.Floor) == lead(v))
}
