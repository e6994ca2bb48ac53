package scenario

import (
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

const misnamedPolicy = ".github/taintgate.yaml"

func TestMisplacedPolicyStopsAllButItsMend(t *testing.T) {
	type variant struct {
		mend files
		then string
	}
	playAll(t, map[string]variant{
		"renamed": {files{misnamedPolicy: deleted, policyPath: "gate: all\n"}, failure},
		"deleted": {files{misnamedPolicy: deleted}, success},
	}, func(w *world, v variant) {
		w.land(files{misnamedPolicy: "gate: all\n"})
		pr := w.personPull()
		w.expect(pr, errored, misnamedPolicy, "rename it")
		w.expect(w.open(w.byPerson(w.main(), files{misnamedPolicy: deleted, "taintgate.yml": "gate: all\n"})), errored)

		mend := w.open(w.byPerson(w.main(), v.mend))
		w.expect(mend, failure, "policy file")
		mend.Review("ravi", approved)
		w.expect(mend, success)
		mend.Merge("ravi", fakegithub.Squash)
		w.door.sweep()
		w.stands(pr.Head(), v.then)
	})
}

func TestMisplacedFloorStopsEveryVerdict(t *testing.T) {
	playHosted(t, func(w *world, _ *hosted) {
		git := gittest.Init(w.t)
		git.CommitWith(gittest.Commit{Message: "Start", Files: files{"README.md": "# Acme\n"}})
		organisation := w.hub.NewRepo("acme/.github", git)
		save := func(changed files) {
			git.CommitWith(gittest.Commit{Message: "Set the policy", Files: changed})
			organisation.Push("mei", fakegithub.DefaultBranch, git.Rev("HEAD"))
		}
		w.expect(w.open(w.byPerson(w.main(), files{"b.js": "b();\n"})), success)
		save(files{"taintgate.yml": "gate: all\n"})
		pr := w.personPull()
		w.expect(pr, errored, "acme/.github", "rename it")
		save(files{policyPath: "gate: all\n"})
		w.expect(pr, failure)
	})
}
