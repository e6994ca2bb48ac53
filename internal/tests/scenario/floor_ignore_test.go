package scenario

import "testing"

func TestOnlyTheFloorCanLetARepositoryIgnoreFindings(t *testing.T) {
	playHosted(t, func(w *world, _ *hosted) {
		setFloor := w.organisation()
		setFloor("gate: findings\n")
		w.policy("repository_ignore: true\nignore: [{paths: ['**']}]\n")
		pr := w.open(w.byPerson(w.main(), files{"examples/package.json": `{"scripts": {"postinstall": "node setup.js"}}`}))
		w.expect(pr, failure)

		setFloor("gate: findings\nrepository_ignore: true\n")
		w.expect(pr, success)
		w.expect(w.agentPull(), failure)
		w.expect(w.open(w.byPerson(w.main(), files{misnamedPolicy: "mode: report\n"})), failure)
	})
}
