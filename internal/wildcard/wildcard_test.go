package wildcard

import "testing"

func TestOnlyTheStarIsSpecial(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"a", "a", true},
		{"a", "ab", false},
		{"*", "", true},
		{"a*c*e", "ab/cde", true},
		{"ab*ba", "aba", false},
		{"*[bot]@*", "7+x[bot]@example.com", true},
		{"[ab]?", "ax", false},
	} {
		if got := Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.name, got)
		}
	}
}
