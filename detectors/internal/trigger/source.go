package trigger

import "strings"

// Source returns what a trigger downloads. A Terraform module such as "org/net/aws//modules/vpc" is a folder of that.
func (t *Trigger) Source() string {
	start := 0
	if at := strings.Index(t.Value, "://"); at >= 0 {
		start = at + len("://")
	}
	if at := strings.Index(t.Value[start:], "//"); at > 0 && t.Label == "module" &&
		strings.Count(t.Value[start:start+at], "/") >= 2 && !strings.Contains(t.Value, "?") && !strings.Contains(t.Value, "..") {
		return t.Value[:start+at]
	}
	return t.Value
}

// SameSource reports whether now names the source that old, in another file, names
// for the same purpose, and gives it no more power. Their versions may differ.
func SameSource(old, now *Trigger) bool {
	// A package is itself under any label. Other values mean what their clause says.
	samePurpose := old.Ecosystem == now.Ecosystem && (old.Ecosystem != "" || old.Label == now.Label)
	return old.Source() == now.Source() && old.Kind == now.Kind && old.Rule == now.Rule && old.Key == now.Key &&
		samePurpose && context(old) == context(now) && noWorse(old, now)
}
