package detectors

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/readers"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/internal/wildcard"
	"github.com/taintgate/taintgate/rules"
)

const (
	// The work of following calls is bounded; passing a bound is a finding. A walk
	// may take baseSteps, and stepsPerRoot for each watched file, up to maxSteps.
	baseSteps    = 500_000
	stepsPerRoot = 500
	maxSteps     = 5_000_000
	// maxKept bounds the visits and patterns that a walk remembers.
	maxKept = 500_000
	// maxDirs bounds the working directories in which one script is followed, which
	// a script that changes directory and calls itself would make endless.
	maxDirs = 32
)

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
	isImport           bool
	// privileges are those of a workflow's caller, since its jobs inherit only some.
	privileges string
}

// walker follows calls in waves, so that each wave is one batch of reads.
type walker struct {
	*comparison
	seen  map[visitKey]map[string]rules.Severity
	names map[*reading]*nameIndex
	// manifests are the head's package.json files, by path. They are listed, like
	// the workspaces at each directory, when a call first needs them.
	manifests  []Entry
	workspaces map[string]*workspace
	spreads    map[spread]rules.Severity
	// byName lists the changed paths by their last name.
	byName map[string][]string
	// imported holds the modules that unchanged files lead to.
	imported map[importer]map[string]bool
	// importers holds who imports each changed module.
	importers map[string][]importer
	next      []visit
	globs     []pendingGlob

	stepsLeft, kept int
}

func (w *walker) exhausted() bool { return w.stepsLeft < 0 || w.kept > maxKept }

// reach finds the routes by which watched files run the changed ones.
func (c *comparison) reach(ctx context.Context) error {
	w := &walker{
		comparison: c, seen: map[visitKey]map[string]rules.Severity{}, names: map[*reading]*nameIndex{},
		workspaces: map[string]*workspace{}, spreads: map[spread]rules.Severity{}, imported: map[importer]map[string]bool{},
		importers: map[string][]importer{}, stepsLeft: min(baseSteps+stepsPerRoot*len(c.roots), maxSteps),
	}
	if err := c.head.ahead.Wait(); err != nil {
		return err
	}
	for _, r := range c.roots {
		if !readers.MayCall(r.as) || r.isStored() || r.isVendored() {
			continue
		}
		v := visit{view: r.view, entry: r.view, name: trigger.Everything, dir: path.Dir(r.as)}
		for _, step := range r.via {
			v.route = v.route.then(step)
		}
		w.enqueue(v)
	}
	for len(w.next) > 0 {
		wave := w.next
		w.next = nil
		views := make([]view, len(wave))
		for i, v := range wave {
			views[i] = w.needed(v.view)
		}
		if err := c.head.read(ctx, views); err != nil {
			return err
		}
		for _, v := range wave {
			if err := w.run(ctx, v); err != nil {
				return err
			}
			if w.exhausted() || w.reading(v.view).err == errScanLimit { //nolint:errorlint // It is never wrapped.
				w.giveUp(v)
				return nil
			}
		}
		globs := w.globs
		if err := w.expandGlobs(ctx); err != nil {
			return err
		}
		if w.exhausted() {
			w.giveUp(globs[0].from)
			return nil
		}
	}
	w.markApplication()
	return nil
}

// needed returns a view as the walk reads it: in full only if it is compared too.
func (c *comparison) needed(v view) view {
	_, changed := c.changed[v.path]
	v.callsOnly = !changed
	return v
}

func (w *walker) reading(v view) *reading { return w.head.readings[w.needed(v)] }

func (w *walker) giveUp(at visit) {
	w.report(Finding{Rule: ruleUnreadable, Path: at.path, Message: "calls cannot be followed: " + errScanLimit.Error(), Limit: true})
}

// enqueue adds a visit. Running a name also runs the triggers that have none.
func (w *walker) enqueue(v visit) {
	w.enqueueOne(v)
	if v.name != "" && v.name != trigger.Everything {
		v.name = ""
		w.enqueueOne(v)
	}
}

func (w *walker) enqueueOne(v visit) {
	w.stepsLeft--
	if w.isIdle(v) {
		return
	}
	severity := v.route.severity()
	key := visitKey{v.view, v.entry, v.name, severity == 0, v.route.isAutomatic(), severity != 0 && v.route.isImport, ""}
	if severity != 0 && path.Base(path.Dir(v.as)) == "workflows" {
		key.privileges = strings.Join(v.route.cause.Place, "\n")
	}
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
	w.kept++
}

// isIdle reports whether a visit is already known to lead nowhere, as most do
// that ask for a script's "pre" or "post".
func (w *walker) isIdle(v visit) bool {
	r := w.reading(v.view)
	if _, changed := w.changed[v.path]; changed || r == nil || r.err != nil || isGlob(v.name) {
		return false
	}
	x := w.namesOf(r)
	return len(x.patterned)+len(x.includes)+len(x.named[v.name]) == 0
}

func (w *walker) run(ctx context.Context, v visit) error {
	r := w.reading(v.view)
	var s *changedView
	if _, ok := w.changed[v.path]; ok {
		s = w.changedView(v.view)
		s.reached(nil, v.route)
		s.isIncluded = s.isIncluded || v.route != nil
		if v.route.severity() == 0 && s.via == nil && v.as != v.path {
			s.via = v.route.steps()
		}
	}
	selected, includes := w.selectTriggers(r, v.name)
	for _, t := range selected {
		if v.route != nil && !t.Inherits(v.route.cause) {
			continue // It is followed from its own file.
		}
		from := v
		from.route = v.route.into(t)
		if w.stepsLeft -= len(t.Calls); s != nil {
			s.reached(t, from.route)
		}
		for _, call := range t.Calls {
			if err := w.follow(ctx, from, t, call); err != nil || w.exhausted() {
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

func (w *walker) namesOf(r *reading) *nameIndex {
	if x := w.names[r]; x != nil {
		return x
	}
	x := &nameIndex{named: map[string][]*trigger.Trigger{}}
	w.names[r] = x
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
	x := w.namesOf(r)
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
	w.stepsLeft -= len(candidates) / 16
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
	to := visit{name: trigger.Everything, route: from.route.then(Step{Path: from.path, Line: t.Line})}
	// A hook's settings change with every new version of another hook, and an edit of its own command is a finding.
	_, isEdited := w.changed[from.path]
	isEdited = isEdited && (from.as == "" || readers.IsProgram(from.as))
	to.route.isImport, to.route.isEdited = call.Runner == trigger.Import, to.route.isEdited || isEdited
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
