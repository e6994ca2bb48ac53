package object

import (
	"slices"
	"strings"
)

// Ref is a name for an object.
type Ref struct {
	Name string
	// ID is zero for a symbolic ref to a branch that has no commit yet.
	ID Hash
	// Target is the ref at which a symbolic ref ends, and otherwise "".
	Target string
}

// Selected reports whether a listing by prefixes includes the ref called name.
// No prefix selects everything under refs/.
func Selected(name string, prefixes []string) bool {
	if len(prefixes) == 0 {
		return strings.HasPrefix(name, "refs/")
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// ValidRefName reports whether name is a full ref name that git would accept:
// one under refs/, or one like HEAD. No such name leaves the git directory.
func ValidRefName(name string) bool {
	if !strings.HasPrefix(name, "refs/") {
		return strings.HasSuffix(name, "HEAD") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return !strings.Contains(name, "..") && !strings.Contains(name, "@{") &&
		!strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || strings.ContainsRune("~^:?*[\\\x7f", c) })
}
