package scenario

import (
	"fmt"
	"strings"
	"testing"
)

func TestThreeHundredTransitiveAdditionsAreOneLineOfTheComment(t *testing.T) {
	lockfile := func(packages int) files {
		var b strings.Builder
		for i := range packages {
			fmt.Fprintf(&b, "part%d@^1.0.0:\n  version \"1.0.0\"\n\n", i)
		}
		return files{"yarn.lock": b.String()}
	}
	playWorkflow(t, func(w *world, _ *workflow) {
		pr := w.open(w.byAgent(w.land(lockfile(5)), lockfile(305)))
		w.expect(pr, failure)
		comment := w.comment(pr, "300 new transitive dependencies")
		if t.Log(comment); strings.Count(comment, "[`yarn.lock") != 1 || strings.Contains(comment, "Scorecard") {
			t.Errorf("the comment is:\n%s", comment)
		}
	})
}
