package detectors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/detectors"
)

func TestACallToAFileBeyondTheScansLimitIsReported(t *testing.T) {
	// Twelve of these leave room for the workflow, but not for z.md.
	filler, long := strings.Repeat("a", 4<<20-50), strings.Repeat("./", 400)+"b.sh"
	for kind, last := range map[string]string{"a script": "#!/bin/sh\nsh " + long + "\n", "a link": symlink + long} {
		base := files{
			".github/workflows/lint.yml": "on: push\njobs:\n  lint:\n    steps:\n      - uses: docker://alpine:3\n        with:\n          args: ./*.md\n",
			"z.md":                       last,
			"b.sh":                       "#!/bin/sh\n",
		}
		for i := range 12 {
			base[fmt.Sprint(i, ".md")] = filler
		}
		got := compare(t, input(t, base, files{"b.sh": "#!/bin/sh\nwork\n"})).Findings
		if !slices.ContainsFunc(got, func(f detectors.Finding) bool { return f.Limit }) {
			t.Errorf("%s: got %v, want a finding that names the limit", kind, got)
		}
	}
}
