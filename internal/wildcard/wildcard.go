// Package wildcard matches patterns in which only "*" is special.
package wildcard

import "strings"

// Match reports whether name matches pattern, in which "*" stands for any text.
func Match(pattern, name string) bool {
	first, pattern, wild := strings.Cut(pattern, "*")
	if !wild {
		return first == name
	}
	name, ok := strings.CutPrefix(name, first)
	for ok {
		var piece string
		if piece, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(name, piece)
		}
		_, name, ok = strings.Cut(name, piece)
	}
	return false
}
