package detectors

import (
	"slices"
	"strconv"
	"strings"
)

// isUpgrade reports whether a version moved forward, or to a fixed commit or
// digest. Dropping such a pin is neither, and nor is a move to a branch.
func isUpgrade(from, to string) bool {
	oldName, oldPin := cutPin(from)
	name, pin := cutPin(to)
	switch {
	case oldPin != "" && pin == "" || isDowngrade(from, to):
		return false
	case name == "":
		return pin != ""
	}
	release := strings.TrimLeft(withoutNumbers(name), "v^~=-+_")
	return name != withoutNumbers(name) && (withoutNumbers(name) == withoutNumbers(oldName) || slices.Contains(prereleases, strings.ToLower(release))) ||
		name == oldName && pin != ""
}

// prereleases are what a version number may hold besides its numbers.
var prereleases = []string{"", "x", "a", "b", "rc", "alpha", "beta", "pre", "post", "dev"}

// cutPin splits a version from the commit or digest that fixes it.
func cutPin(version string) (name, pin string) {
	const shortestHash = 12
	if len(version) >= shortestHash && strings.Trim(version, "0123456789abcdef") == "" {
		return "", version
	}
	for _, mark := range []string{"sha256:", "+sha", "sha512:"} {
		if name, pin, ok := strings.Cut(version, mark); ok {
			return strings.TrimSuffix(name, "@"), pin
		}
	}
	return version, ""
}

func withoutNumbers(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '.' || r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, s)
}

func isDowngrade(from, to string) bool {
	a, b := versionNumbers(from), versionNumbers(to)
	shared := min(len(a), len(b))
	return slices.Compare(b[:shared], a[:shared]) < 0
}

// versionNumbers returns the leading numbers of a version, and none for a hash.
func versionNumbers(version string) []int {
	version, _ = cutPin(version)
	var numbers []int
	for part := range strings.FieldsFuncSeq(strings.TrimLeft(version, "v^~"), func(r rune) bool { return r == '.' || r == '-' }) {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}
