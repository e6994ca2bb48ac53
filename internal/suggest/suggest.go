// Package suggest finds the word that a user probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the first of known that takes the fewest edits to reach from
// word. One that contains word, or that word contains, beats any that does not.
func Nearest(word string, known []string) string {
	const longest = 100
	word = strings.ToLower(word[:min(len(word), longest)])
	nearest, least := "", 0
	for _, candidate := range known {
		cost := levenshtein.ComputeDistance(word, candidate)
		if cost > 2 && !strings.Contains(candidate, word) && !strings.Contains(word, candidate) {
			cost += longest
		}
		if nearest == "" || cost < least {
			nearest, least = candidate, cost
		}
	}
	return nearest
}
