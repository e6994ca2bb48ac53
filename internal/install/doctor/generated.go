package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/install/setup"
)

// sameCondition compares a job's condition with that of a job which init writes.
func sameCondition(condition, generated, job string) bool {
	// The templates are tested to parse.
	w, _ := setup.ParseWorkflow("", []byte(generated))
	return slices.Equal(strings.Fields(condition), strings.Fields(w.Jobs[job].If))
}

// generatedCondition reports whether any release of init gives the gate this condition.
func generatedCondition(condition string) bool {
	private, public := setup.Workflows{Action: "./"}, setup.Workflows{Action: "./", Public: true}
	return slices.ContainsFunc([]string{private.Gate(), public.Gate(), private.FirstGate()}, func(generated string) bool {
		return sameCondition(condition, generated, "evaluate")
	})
}

// standsBy reports whether a signal leaves pull requests to pull_request_target,
// except in a public repository on github.com.
func standsBy(w setup.Workflow) bool {
	return len(w.Jobs) == 1 && sameCondition(w.Jobs[w.JobIDs()[0]].If, setup.Workflows{}.Signal(), "signal")
}

// schedule finds a schedule that would take the gate down with it.
func (e *exam) schedule() {
	for _, w := range e.chain() {
		if e.repository.Public && w.Has("schedule") && !w.OnlySweeps() {
			e.add(Warning, w.Path+" has a schedule, so GitHub disables all of it after 60 days without activity in this "+
				"public repository. No status would be posted, and no pull request could merge.", upgrade)
		}
	}
}

// repeats finds two ways by which one push reaches the gate.
func (e *exam) repeats() {
	byTarget := slices.ContainsFunc(e.chain(), func(w setup.Workflow) bool {
		return e.starts(w, pullTarget, "synchronize")
	})
	for _, w := range e.chain() {
		if byTarget && !standsBy(w) && e.starts(w, pullRequest, "synchronize") {
			e.add(Warning, fmt.Sprintf("Each push is evaluated twice: on %s, and after %s.", pullTarget, w.Path), upgrade)
		}
	}
}

// agreement checks that a sweep runs the gate as events do. Otherwise the two
// could overwrite each other's status, or one could send what the other withholds.
func (e *exam) agreement(sweep setup.GateJob) {
	gate := e.gates[0]
	same := sweep.Step.Uses == gate.Step.Uses && maps.Equal(sweep.Step.With, gate.Step.With)
	if sweep.Workflow.OnlySweeps() && !same {
		e.add(Warning, fmt.Sprintf("%s runs another Action, or passes other inputs, than %s.",
			sweep.Workflow.Path, gate.Workflow.Path), "give both steps the same `uses` and `with`.")
	}
}
