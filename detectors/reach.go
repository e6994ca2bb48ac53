package detectors

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/readers"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/internal/fault"
	"github.com/taintgate/taintgate/internal/wildcard"
	"github.com/taintgate/taintgate/rules"
)

const (
	// maxSteps bounds the work of following calls; passing it is a finding.
	maxSteps = 500_000
	// maxDirs bounds the working directories in which one script is followed, which
	// a script that changes directory and calls itself would make endless.
	maxDirs = 32
)

// route is a chain of calls, from its last step back.
type route struct {
	step   Step
	before *route
	// cause is the trigger at the start. It is nil while the chain holds only
	// includes, whose triggers each stand for themselves.
	cause *trigger.Trigger
}

func (r *route) steps() []Step {
	var steps []Step
	for ; r != nil; r = r.before {
		steps = append(steps, r.step)
	}
	slices.Reverse(steps)
	return slices.Compact(steps)
}

func (r *route) severity() rules.Severity {
	if r == nil || r.cause == nil {
		return 0
	}
	return r.cause.Severity
}

// visit is the running of some of a view's triggers.
type visit struct {
	view
	// name selects the triggers. The empty name selects those that have none.
	name string
	dir  string
	// entry is the file at which the tool started, where siblings are looked up.
	entry view
	route *route
}

// visitKey tells visits apart. One is repeated only for a graver cause.
type visitKey struct {
	view, entry        view
	name               string
	rooted, hasImports bool
}

// walker follows calls in waves, so that each wave is one batch of reads.
type walker struct {
	*comparison
	seen  map[visitKey]map[string]rules.Severity
	names map[*reading]*nameIndex
	// workspaces holds the globs of the packages of each workspace, by directory.
	workspaces map[string][]string
	// byName lists the changed paths by their last name.
	byName map[string][]string
	next   []visit
	globs  []pendingGlob
	steps  int
}

// reach finds the routes by which watched files run the changed ones.
func (c *comparison) reach(ctx context.Context) error {
	w := &walker{comparison: c, seen: map[visitKey]map[string]rules.Severity{}, names: map[*reading]*nameIndex{}, workspaces: map[string][]string{}}
	roots, err := callers(c.roots)
	if err != nil {
		return err
	}
	for _, r := range roots {
		v := visit{view: r.view, entry: r.view, name: trigger.Everything, dir: path.Dir(r.as)}
		for _, step := range r.via {
			v.route = &route{step: step, before: v.route}
		}
		w.enqueue(v)
	}
	for len(w.next) > 0 {
		wave := w.next
		w.next = nil
		views := make([]view, len(wave))
		for i, v := range wave {
			views[i] = v.view
		}
		if err := c.head.read(ctx, views); err != nil {
			return err
		}
		for _, v := range wave {
			if err := w.run(ctx, v); err != nil {
				return err
			}
			if w.steps > maxSteps || c.head.readings[v.view].err == errScanLimit { //nolint:errorlint // It is never wrapped.
				c.report(Finding{Rule: ruleUnreadable, Path: v.path, Message: "calls cannot be followed: " + errScanLimit.Error()})
				return nil
			}
		}
		if err := w.expandGlobs(ctx); err != nil {
			return err
		}
	}
	return nil
}

// callers returns the roots that could run another file. Asking parses their
// rules for the first time, so two cores share the work.
func callers(roots []root) ([]root, error) {
	keep := func(roots []root) []root {
		return slices.DeleteFunc(slices.Clone(roots), func(r root) bool { return !readers.MayCall(r.as) })
	}
	halves := [][]root{roots[:len(roots)/2], roots[len(roots)/2:]}
	var workers fault.Group
	for i := range halves {
		workers.Go(func() error {
			halves[i] = keep(halves[i])
			return nil
		})
	}
	err := workers.Wait()
	return slices.Concat(halves...), err
}

func (w *walker) enqueue(v visit) {
	w.steps++
	severity := v.route.severity()
	key := visitKey{v.view, v.entry, v.name, severity == 0, severity != 0 && trigger.Automatic(v.route.cause.Runs)}
	dirs := w.seen[key]
	if dirs == nil {
		dirs = map[string]rules.Severity{}
		w.seen[key] = dirs
	}
	if _, known := dirs[v.dir]; !known && len(dirs) >= maxDirs {
		v.dir = trigger.Unknown
	}
	if best, known := dirs[v.dir]; known && best >= severity {
		return
	}
	dirs[v.dir] = severity
	w.next = append(w.next, v)
	if v.name != "" && v.name != trigger.Everything {
		v.name = ""
		w.enqueue(v)
	}
}

func (w *walker) run(ctx context.Context, v visit) error {
	r := w.head.readings[v.view]
	var s *changedView
	if _, ok := w.changed[v.path]; ok {
		s = w.changedView(v.view)
		s.reached(nil, v.route)
		if v.route.severity() == 0 && s.via == nil && v.as != v.path {
			s.via = v.route.steps()
		}
	}
	selected, includes := w.selectTriggers(r, v.name)
	for _, t := range selected {
		if w.steps += len(t.Calls); s != nil {
			s.reached(t, v.route)
		}
		for _, call := range t.Calls {
			if err := w.follow(ctx, v, t, call); err != nil || w.steps > maxSteps {
				return err
			}
		}
	}
	// The name may belong to an included file.
	for _, t := range includes {
		for _, call := range t.Calls {
			if call.Runner != trigger.Include {
				continue
			}
			if err := w.follow(ctx, v, t, call); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// nameIndex finds a reading's triggers by name.
type nameIndex struct {
	all, patterned, includes []*trigger.Trigger
	named                    map[string][]*trigger.Trigger
}

func indexNames(r *reading) *nameIndex {
	x := &nameIndex{named: map[string][]*trigger.Trigger{}}
	for i := range r.triggers {
		t := &r.triggers[i]
		x.all = append(x.all, t)
		if len(t.Names) == 0 {
			x.named[""] = append(x.named[""], t)
		}
		for _, name := range t.Names {
			x.named[name] = append(x.named[name], t)
		}
		if slices.ContainsFunc(t.Names, isGlob) {
			x.patterned = append(x.patterned, t)
		}
		if slices.ContainsFunc(t.Calls, func(call trigger.Call) bool { return call.Runner == trigger.Include }) {
			x.includes = append(x.includes, t)
		}
	}
	return x
}

func isGlob(s string) bool { return strings.Contains(s, "*") }

func (w *walker) selectTriggers(r *reading, name string) (selected, includes []*trigger.Trigger) {
	x := w.names[r]
	if x == nil {
		x = indexNames(r)
		w.names[r] = x
	}
	switch name {
	case trigger.Everything:
		return x.all, nil
	case "":
		return x.named[""], nil
	}
	candidates := x.patterned
	if isGlob(name) {
		candidates = x.all
	}
	selected = slices.Clip(x.named[name])
	w.steps += len(candidates) / 16
	for _, t := range candidates {
		if name[0] != '$' && slices.ContainsFunc(t.Names, func(n string) bool { return wildcard.Match(n, name) || wildcard.Match(name, n) }) {
			selected = append(selected, t)
		}
	}
	return selected, x.includes
}

// gitHook is the cause of whatever a script installs as a hook.
var gitHook = trigger.Trigger{Severity: rules.High, Runs: rules.OnGit, Label: "hook installation"}

// follow takes one call of t, which the visit from runs.
func (w *walker) follow(ctx context.Context, from visit, t *trigger.Trigger, call trigger.Call) error {
	to := visit{name: trigger.Everything, route: &route{step: Step{Path: from.path, Line: t.Line}, before: from.route}}
	switch {
	case call.Hook:
		to.route.cause = &gitHook
	case from.route.severity() != 0:
		to.route.cause = from.route.cause
	case call.Runner != trigger.Include:
		to.route.cause = t
	}
	if to.route.severity() == rules.Low || (call.Runner == trigger.Import || call.Indirect) && !trigger.Automatic(to.route.cause.Runs) {
		return nil
	}
	if call.Runner == trigger.Sibling {
		to.view, to.entry, to.dir, to.name = from.entry, from.entry, from.dir, call.Name
		w.enqueue(to)
		return nil
	}
	return w.locate(ctx, from, to, call)
}
