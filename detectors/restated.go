package detectors

import (
	"path"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/rules"
)

// lowerRestated lowers each setting that its folder already had, under another key or in another changed file.
// pnpm, for one, has moved its settings from package.json to pnpm-workspace.yaml.
func (c *comparison) lowerRestated(views []view, judged [][]difference) {
	type setting struct{ dir, means string }
	had := map[setting]string{}
	for _, v := range views {
		for _, t := range c.base.readings[v].triggers {
			// A moved file is compared with its old self, which was in another folder.
			if t.Means != "" && c.changed[v.path].Base.Exists() && !c.ignores(t.Rule, v.path, "") {
				had[setting{path.Dir(v.path), t.Means}] = v.path
			}
		}
	}
	for i, v := range views {
		for j, w := range judged[i] {
			dir := path.Dir(v.path)
			if file := had[setting{dir, w.Means}]; file != "" && had[setting{dir, w.Means + " false"}] == "" && w.Op == trigger.Added && !w.danger {
				judged[i][j].severity = rules.Low
				judged[i][j].edit().Message = w.Label + " says what " + file + " said before"
			}
		}
	}
}
