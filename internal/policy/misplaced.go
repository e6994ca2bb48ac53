package policy

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// NearMisses lists the paths at which someone may save a policy by mistake. The
// rule gate-policy watches the same ones.
func NearMisses() []string {
	var paths []string
	for _, dir := range []string{".github/", ".GitHub/", ".Github/", ""} {
		for _, name := range []string{"taintgate", "Taintgate", "TaintGate", "TAINTGATE"} {
			for _, stem := range []string{name, "." + name, name + "/config", name + "/policy"} {
				for _, extension := range []string{".yml", ".yaml", ".YML", ".YAML"} {
					paths = append(paths, dir+stem+extension)
				}
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == Path })
}

// IsFile reports whether a path is [Path] or one of [NearMisses], in any case.
func IsFile(path string) bool {
	path = strings.TrimPrefix(strings.ToLower(path), ".github/")
	stem, extension, _ := strings.Cut(path, ".y")
	return (extension == "ml" || extension == "aml") &&
		slices.Contains([]string{"taintgate", ".taintgate", "taintgate/config", "taintgate/policy"}, stem)
}

// Misplaced reports whether the file at one of [NearMisses] was meant as the
// policy. Outside .github the name may have another use, such as a manifest that
// deploys the App, so a file there that has only other keys is left alone.
func Misplaced(path string, data []byte) bool {
	var keys map[string]yaml.Node
	if strings.HasPrefix(strings.ToLower(path), ".github/") || yaml.Unmarshal(data, &keys) != nil || len(keys) == 0 {
		return true
	}
	for key := range new(Policy).fields() {
		if _, has := keys[key]; has {
			return true
		}
	}
	return false
}

// MisplacedError is the fault of a repository whose only policy is at path.
func MisplacedError(path string) *Error {
	return &Error{Misplaced: path, Line: 1, Message: "rename it to " + Path}
}
