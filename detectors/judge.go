package detectors

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/readers"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/detectors/internal/version"
	"github.com/taintgate/taintgate/rules"
)

const (
	ruleReached    = "reached-file"
	ruleUnreadable = "unreadable-file"
	ruleDuplicate  = "duplicate-key"
)

// subject is a view of a changed file.
type subject struct {
	// via leads to a file that is watched under another name.
	via []Step
	// routes holds the gravest route to each trigger, and under nil to the file.
	routes map[*trigger.Trigger]*route
}

func (c *comparison) subject(v view) *subject {
	if c.subjects[v] == nil {
		c.subjects[v] = &subject{routes: map[*trigger.Trigger]*route{}}
	}
	return c.subjects[v]
}

// views returns the subjects by path, with a file's watched views first.
func (c *comparison) views() []view {
	return slices.SortedFunc(maps.Keys(c.subjects), func(a, b view) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(b.as, a.as), cmp.Compare(b.language, a.language))
	})
}

func (s *subject) reached(t *trigger.Trigger, r *route) {
	if r.severity() > s.routes[t].severity() {
		s.routes[t] = r
	}
}

// verdict is a difference, with the weight that it was given.
type verdict struct {
	trigger.Delta
	rule     string
	severity rules.Severity
	runs     rules.When
	// route is set when the weight comes from a caller.
	route  *route
	via    []Step
	danger bool
	// base and head are the two versions of the view.
	base, head *reading
}

// compareTriggers turns the differences in each subject into findings.
func (c *comparison) compareTriggers(ctx context.Context) error {
	views := c.views()
	if err := c.head.read(ctx, views); err != nil {
		return err
	}
	if err := c.base.read(ctx, views); err != nil {
		return err
	}
	var verdicts []verdict
	for i, v := range views {
		verdicts = append(verdicts, c.judge(v)...)
		if i+1 == len(views) || views[i+1].path != v.path {
			c.findings = append(c.findings, summarise(v.path, verdicts)...)
			verdicts = nil
		}
	}
	return ctx.Err()
}

func (c *comparison) judge(v view) []verdict {
	s, base, head := c.subjects[v], c.base.readings[v], c.head.readings[v]
	if head.err != nil {
		c.reportUnreadable(v, head.err)
		if len(head.triggers) == 0 {
			return nil
		}
	}
	deltas := trigger.Diff(base.triggers, head.triggers)
	if change := c.changed[v.path]; change.Base.Mode == ModeFile && change.Head.Mode == ModeExecutable && (v.as == "" || readers.IsProgram(v.as)) {
		deltas = append(deltas, madeExecutable(head)...)
	}
	c.listReferences(v.path, base, head, deltas)
	known := map[trigger.Danger]rules.Severity{}
	for _, t := range base.triggers {
		known[t.Danger] = max(known[t.Danger], t.Severity)
	}
	var verdicts []verdict
	for _, d := range deltas {
		w := verdict{Delta: d, rule: d.Rule, severity: d.Severity, runs: d.Runs, via: s.via, base: base, head: head}
		if s.weigh(&w); d.Op == trigger.Moved && (w.route == nil || slices.Equal(d.Names, d.Old.Names)) {
			continue
		}
		if severity, old := known[d.Danger]; d.Op != trigger.Removed && (!old || severity < d.Severity) {
			w.escalate()
		}
		if d.Op == trigger.Switched {
			w.severity = min(w.severity, rules.Medium)
		}
		if w.severity != 0 {
			verdicts = append(verdicts, w)
		}
	}
	return verdicts
}

// weigh lowers a mere bump, and raises whatever a graver trigger calls.
func (s *subject) weigh(w *verdict) {
	r := cmp.Or(s.routes[w.Trigger], s.routes[nil])
	if w.Op == trigger.Bumped {
		if w.rule == "" && r.severity() != 0 {
			w.rule, w.severity, w.runs, w.via = ruleReached, r.cause.Severity, r.cause.Runs, r.steps()
		}
		// A move to a branch hands the choice of code to whoever can push there.
		if version.IsUpgrade(w.Old.Version, w.Version) {
			w.severity = min(w.severity, rules.Low)
		} else if version.IsNumbered(w.Version) {
			w.severity = min(w.severity, rules.Medium)
		}
		return
	}
	if len(w.Names) > 0 {
		r = s.routes[w.Trigger]
	}
	if r.severity() > w.severity {
		w.rule, w.severity, w.runs, w.route, w.via = cmp.Or(w.rule, ruleReached), r.cause.Severity, r.cause.Runs, r, r.steps()
	}
}

// escalate gives a new danger its own rule.
func (w *verdict) escalate() {
	switch w.Danger.Rule {
	case "":
		return
	case trigger.Unpinned:
		if w.severity == 0 {
			return
		}
	case trigger.WritesGit:
		// A runner's checkout is thrown away.
		if w.runs == rules.OnCI {
			return
		}
	}
	rule := catalog.Get(w.Danger.Rule)
	// A policy that ignores a common danger must not thereby ignore new hooks.
	if rule.Severity > w.severity || rule.Severity == rules.Critical {
		w.rule, w.severity = rule.ID, rule.Severity
	}
	w.runs, w.danger = cmp.Or(w.runs, rules.OnInvoke), true
}

// madeExecutable stands for a script that could not be run before.
func madeExecutable(head *reading) []trigger.Delta {
	if len(head.triggers) == 0 {
		return nil
	}
	t := head.triggers[0]
	t.Message, t.Text, t.Danger = t.Label+" becomes executable", "mode 100755", trigger.Danger{}
	return []trigger.Delta{{Op: trigger.Added, Trigger: &t}}
}

func (c *comparison) reportUnreadable(v view, err error) {
	s := c.subjects[v]
	f := Finding{Rule: ruleUnreadable, Path: v.path, Line: readers.ErrorLine(err), Message: "cannot be read: " + err.Error(), Via: s.via}
	if r, watching := s.routes[nil], v.rules(); len(watching) > 0 {
		f.Runs = watching[0].Runs
	} else if r != nil {
		f.Severity, f.Runs, f.Via = r.cause.Severity, r.cause.Runs, r.steps()
	} else {
		f.Severity, f.Runs = rules.Medium, rules.OnInvoke
	}
	if duplicate, ok := errors.AsType[*doc.DuplicateKeyError](err); ok {
		// Both values are compared, so one that the base had already hides nothing new.
		if old, had := errors.AsType[*doc.DuplicateKeyError](c.base.readings[v].err); had && old.Key == duplicate.Key {
			f.Severity = rules.Medium
		}
		f.Rule, f.After = ruleDuplicate, duplicate.Key
		f.Message = "key " + strconv.Quote(duplicate.Key) + " has two values, and tools may use the one that a reader misses"
	}
	c.report(f)
}

// listReferences adds the actions and images that changed to the dependencies.
func (c *comparison) listReferences(file string, base, head *reading, deltas []trigger.Delta) {
	row := func(t *trigger.Trigger, change DependencyChange) Dependency {
		return Dependency{Ecosystem: t.Ecosystem, Name: t.Value, Version: t.Version, Change: change, Direct: true, Path: file}
	}
	for _, d := range deltas {
		if d.Ecosystem == "" {
			continue
		}
		dependency := row(d.Trigger, Added)
		if d.Op == trigger.Bumped {
			dependency.Previous, dependency.Change = d.Old.Version, Upgraded
			if version.IsDowngrade(d.Old.Version, d.Version) {
				dependency.Change = Downgraded
			}
		}
		c.dependencies = append(c.dependencies, dependency)
	}
	present := map[string]bool{}
	for _, t := range head.triggers {
		if t.Ecosystem != "" {
			present[t.Value] = true
		}
	}
	for i, t := range base.triggers {
		if t.Ecosystem != "" && !present[t.Value] {
			present[t.Value] = true
			c.dependencies = append(c.dependencies, row(&base.triggers[i], Removed))
		}
	}
}
