package detectors

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/rules"
)

// isPlain reports whether a difference would be worded as "changed job".
func (w difference) isPlain() bool {
	return w.Op == trigger.Added && w.Message == "" && !w.danger && (w.Kind == trigger.Command || w.Kind == trigger.Setting)
}

// withoutEchoes shows a setting, or a step that only uses an action, within the finding that its line has anyway.
func withoutEchoes(differences []difference) []difference {
	isEcho := func(w difference) bool { return w.isPlain() && (w.Kind == trigger.Setting || w.Key == "uses") }
	leads := map[int][]*difference{}
	for i, w := range differences {
		if w.Op == trigger.Added && w.Kind != trigger.Policy && !isEcho(w) && len(leads[w.Line]) < maxCompared {
			leads[w.Line] = append(leads[w.Line], &differences[i])
		}
	}
	for i, w := range differences {
		at := slices.IndexFunc(leads[w.Line], func(lead *difference) bool {
			return lead.severity >= max(w.severity, rules.High) && lead.Text != "" && strings.Contains(w.Text, lead.Text)
		})
		if at >= 0 && isEcho(w) {
			leads[w.Line][at].edit().Text, differences[i].severity = w.Text, 0
		}
		// A hook whose only new setting is a new repository adds nothing to that one's finding.
		if w.Op == trigger.Regoverned && !w.danger {
			now, old := missingFacts(w.Trigger, w.Old), missingFacts(w.Old, w.Trigger)
			if len(now) == 1 && len(old) == 1 && slices.ContainsFunc(leads[now[0].Line], func(lead *difference) bool {
				return lead.Kind == trigger.Reference && lead.severity >= max(w.severity, rules.High) && strings.HasSuffix(now[0].Text, ": "+lead.Value)
			}) {
				differences[i].severity = 0
			}
		}
	}
	return slices.DeleteFunc(differences, func(w difference) bool { return w.severity == 0 })
}

// withoutRepeats makes a workflow's differences say each thing once, and quote only lines that changed.
func withoutRepeats(differences []difference) []difference {
	differences = withoutEchoes(withoutNeighbours(differences))
	// A high finding covers its job, or the inputs of its action.
	jobs, actions := map[string]*difference{}, map[[2]string]*difference{}
	for i, w := range differences {
		if w.severity == rules.High && w.Op == trigger.Added && w.Kind == trigger.Reference {
			actions[[2]string{w.Scope, strings.ToLower(w.Value)}] = &differences[i]
		}
	}
	for i, w := range differences {
		_, name, _ := strings.Cut(w.Key, " ")
		action := actions[[2]string{w.Scope, name}]
		// An input with a danger or a script of its own is more than a detail of its action.
		isDetail := w.isPlain() && w.severity <= rules.High && len(w.Calls) == 0 && !strings.Contains(w.Effect, ", and ")
		if action != nil && isDetail && strings.Count(action.Text+w.Text, "\n") < mostTelling-1 {
			t := action.edit()
			t.Text, t.EndLine, differences[i].severity = t.Text+"\n"+w.Text, max(t.EndLine, w.EndLine), 0
		} else if w.severity == rules.High && w.isPlain() {
			jobs[w.Label] = &differences[i]
		}
	}
	for i := range differences {
		if w, job := &differences[i], jobs[differences[i].Label]; job != nil && w.severity == rules.Medium && w.isPlain() {
			w.rule, w.severity, w.runs, w.route, w.via = job.rule, job.severity, job.runs, job.route, job.via
			w.edit().Effect = job.Effect
		}
	}
	return slices.DeleteFunc(differences, func(w difference) bool { return w.severity == 0 })
}

// withoutNeighbours leaves out, from a job that has something else to show, the
// lines that it had before, and from a new job what it is bound to have: a runner,
// and the privileges that its workflow already gave to every job.
func withoutNeighbours(differences []difference) []difference {
	if len(differences) == 0 {
		return differences
	}
	type line struct{ label, text string }
	gained, existed, given := map[line]int{}, map[string]bool{}, map[string]bool{}
	for _, t := range differences[0].head.triggers {
		gained[line{t.Label, t.Text}]++
	}
	for _, t := range differences[0].base.triggers {
		gained[line{t.Label, t.Text}]--
		existed[t.Label], existed[t.Scope] = true, true
		given[t.Value] = given[t.Value] || t.Inherited
	}
	isNeighbour := func(w difference) bool {
		return w.isPlain() && (gained[line{w.Label, w.Text}] <= 0 || !existed[w.Label] &&
			strings.HasPrefix(w.Key, "runs-on"))
	}
	gravest := map[string]rules.Severity{}
	for i, w := range differences {
		if w.isPlain() && !isNeighbour(w) {
			gravest[w.Label] = max(gravest[w.Label], w.severity)
		}
		if w.Op == trigger.Regoverned && len(missingFacts(w.Trigger, w.Old)) > 0 && !w.danger {
			differences[i].edit().Text = ""
		}
	}
	return slices.DeleteFunc(differences, func(w difference) bool {
		isGiven := w.Inherited && given[w.Value] && !existed[w.Scope]
		return isGiven || isNeighbour(w) && gravest[w.Label] >= w.severity
	})
}
