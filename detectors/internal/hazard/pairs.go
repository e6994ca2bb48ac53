package hazard

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/doc"
)

// pairJobs finds the base's version of each job, by the head's name for it. A
// job that is gone was renamed to a new one with the same steps, or else to the first.
func pairJobs(base, head []*job) map[string]*job {
	earlier, kept := map[string]*job{}, map[string]bool{}
	for _, j := range head {
		kept[j.name] = true
	}
	var gone []*job
	for _, j := range base {
		if kept[j.name] {
			earlier[j.name] = j
		} else if len(gone) < maxRenamed {
			gone = append(gone, j)
		}
	}
	for _, exact := range []bool{true, false} {
		for _, j := range head {
			if earlier[j.name] != nil {
				continue
			}
			if i := slices.IndexFunc(gone, func(old *job) bool { return !exact || old.outline() == j.outline() }); i >= 0 {
				earlier[j.name] = gone[i]
				gone = slices.Delete(gone, i, i+1)
			}
		}
	}
	return earlier
}

// maxRenamed bounds the search for a job's earlier name.
const maxRenamed = 100

// pairSteps returns the base's version of each of the head's steps, or nil for a new one.
func pairSteps(base, head []*doc.Node) []*doc.Node {
	if slices.EqualFunc(base, head, (*doc.Node).Equal) {
		return base
	}
	paired, taken := make([]*doc.Node, len(head)), map[*doc.Node]bool{}
	work := func(step *doc.Node) string { return actionOf(step) + step.Get("run").Value() }
	for _, identify := range []func(*doc.Node) string{
		(*doc.Node).Canonical,
		func(step *doc.Node) string { return work(step) + step.Get("with").Canonical() },
		func(step *doc.Node) string { return step.Get("id").Value() },
		func(step *doc.Node) string { return step.Get("name").Value() },
		work,
	} {
		waiting := map[string][]*doc.Node{}
		for _, step := range base {
			if taken[step] {
				continue
			}
			if id := identify(step); id != "" {
				waiting[id] = append(waiting[id], step)
			}
		}
		for i, step := range head {
			if paired[i] != nil {
				continue
			}
			if id := identify(step); len(waiting[id]) > 0 {
				paired[i], waiting[id] = waiting[id][0], waiting[id][1:]
				taken[paired[i]] = true
			}
		}
	}
	return paired
}

// Edit is a change to some settings.
type Edit struct {
	// Sites are the new settings, or else the place that lost some. They are nil if nothing changed.
	Sites []Site
	// Before quotes the settings that are gone, one on each line.
	Before string
}

// editOf compares two lists of settings. line is where the head would have them.
func editOf(path string, line int, base, head []*doc.Node) (e Edit) {
	gained := map[string]int{}
	for _, n := range head {
		gained[quote(n)]++
	}
	var lost []string
	for _, n := range base {
		setting := quote(n)
		if gained[setting]--; n != nil && gained[setting] < 0 {
			lost = append(lost, setting)
		}
	}
	for _, n := range head {
		if n != nil && gained[quote(n)] > 0 && len(e.Sites) < maxSites {
			e.Sites = append(e.Sites, siteOf(path, n))
		}
	}
	if e.Before = strings.Join(lost, "\n"); e.Sites == nil && lost != nil {
		e.Sites = []Site{{Path: path, Line: line}}
	}
	return e
}

// settingsOf returns what governs a step.
func settingsOf(step *doc.Node) []*doc.Node {
	own := []*doc.Node{step.Get("if"), step.Get("continue-on-error"), step.Get("working-directory")}
	return slices.Concat(own, step.Get("with").Items(), step.Get("env").Items())
}

// blame gives the hazards in a job their Cause: an edit to a step that they pass, or else to the job's gates.
func (j *job) blame(old *job, paired []*doc.Node, hazards []Hazard) {
	if slices.ContainsFunc(j.events, func(event *doc.Node) bool { return old.event(event.Key) == nil }) {
		return // A new trigger explains more than any setting does.
	}
	steps := j.steps()
	for i, h := range hazards {
		passes := func(n *doc.Node) bool {
			return slices.ContainsFunc(h.Sites, func(s Site) bool { return s.Path == j.path && n.Line <= s.Line && s.Line <= n.EndLine })
		}
		if i == maxRenamed || !j.spend(1) {
			return
		}
		if h.Cause.Sites != nil || !passes(j.node) {
			continue
		}
		hazards[i].Cause = j.editedGates(old)
		for k, step := range steps {
			if paired[k] != nil && passes(step) {
				if e := editOf(j.path, step.Line, settingsOf(paired[k]), settingsOf(step)); e.Sites != nil {
					hazards[i].Cause = e
				}
			}
		}
	}
}
