package readers

import (
	"go/build/constraint"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// readMagefile reads a Go file that Mage compiles because of its build tag.
func readMagefile(f *file) {
	for line := range strings.Lines(string(f.data)) {
		if expr, err := constraint.Parse(strings.TrimSpace(line)); err == nil && wantsTag(expr, "mage", true) {
			f.add(f.asProgram(trigger.Trigger{Label: "build script"}, ".go", f.dir())...)
			return
		}
	}
}

// wantsTag reports whether setting the tag can make expr take the given value.
func wantsTag(expr constraint.Expr, tag string, value bool) bool {
	switch e := expr.(type) {
	case *constraint.NotExpr:
		return wantsTag(e.X, tag, !value)
	case *constraint.AndExpr:
		return wantsTag(e.X, tag, value) || wantsTag(e.Y, tag, value)
	case *constraint.OrExpr:
		return wantsTag(e.X, tag, value) || wantsTag(e.Y, tag, value)
	}
	return value && expr.String() == tag
}
