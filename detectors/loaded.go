package detectors

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/deps"
	"github.com/taintgate/taintgate/detectors/internal/readers"
	"github.com/taintgate/taintgate/internal/wildcard"
)

// Rules spare folders such as "fixtures". This pass takes that back for a file that
// the project loads: one that a loader names, or whose own folder it names.

// loaderNames are the files, besides manifests, scripts and pipelines, that bring a folder into a build.
var loaderNames = []string{
	"*.tf", "*.tofu", "*.tf.json", "*.tofu.json", "*.hcl", "kustomization.y*ml", "chart.yaml", "skaffold.y*ml", "*compose*.y*ml",
	"*makefile", "*justfile", "taskfile.y*ml", "tox.ini", "*mise.toml", "atlantis.y*ml",
}

// isLoader is asked about every file of a tree. watched spares it from looking up the rules of most.
func isLoader(watched *catalog.Filter, dir, name string) bool {
	name = catalog.Fold(name)
	file := path.Join(dir, name)
	return deps.IsManifest(file) || (path.Ext(name) != "" || watched.Match(dir, name)) && readers.IsScriptOrPipeline(file) ||
		slices.ContainsFunc(loaderNames, func(pattern string) bool { return wildcard.Match(pattern, name) })
}

// sparing returns the rules that would read a file but for its folder.
func sparing(file string) []*catalog.Rule {
	return append(catalog.For(catalog.Loaded(file)), catalog.ForChanged(catalog.Loaded(file))...)
}

// selectLoaded adds the views of the spared files that the project loads. It reads
// the project's loaders only if the change bears on a spared file.
func (c *comparison) selectLoaded(ctx context.Context) error {
	var spared, edited []Entry
	var watched catalog.Filter
	touched := map[string]bool{}
	for _, change := range c.Changes {
		if !isFile(change.Head) {
			continue
		}
		if len(sparing(change.Path)) > 0 {
			spared = append(spared, change.Head)
		}
		if dir, name := path.Split(change.Path); isLoader(&watched, strings.TrimSuffix(dir, "/"), name) {
			edited = append(edited, change.Head)
		}
		for dir := path.Dir(change.Path); dir != "." && !touched[dir]; dir = path.Dir(dir) {
			touched[dir] = true
		}
	}
	spared, err := c.withoutEmpty(ctx, spared)
	if err != nil {
		return err
	}
	unchanged := slices.DeleteFunc(slices.Clone(c.watched), func(file Entry) bool {
		_, changed := c.changed[file.Path]
		return changed || len(edited) == 0 && !touched[path.Dir(file.Path)] || len(catalog.For(catalog.Loaded(file.Path))) == 0
	})
	if len(spared)+len(unchanged) == 0 {
		return nil
	}
	named, sought := map[string][]string{}, slices.Concat(spared, unchanged)
	fresh, err := c.newMentions(ctx, edited, sought, named)
	if err != nil {
		return err
	}
	// An unchanged file matters if it may run a changed one beside it, or if one is newly named and may lead to it.
	anyFresh := slices.ContainsFunc(sought, func(file Entry) bool { return len(fresh.loadersOf(file.Path)) > 0 })
	for _, file := range unchanged {
		if anyFresh || touched[path.Dir(file.Path)] {
			spared = append(spared, file)
		}
	}
	if len(spared) == 0 {
		return nil
	}
	all, err := c.allMentions(ctx, named)
	if err != nil {
		return err
	}
	old := &mentions{exact: all.exact, links: all.links, globs: all.globs, except: fresh, routes: map[sparedFile][]Step{}}
	for _, file := range spared {
		c.watchIfLoaded(file.Path, all, old)
	}
	return ctx.Err()
}

// withoutEmpty leaves out the spared files that lack the text which all their rules ask
// for, as [comparison.selectChanged] does with others. Most edits to YAML end here.
func (c *comparison) withoutEmpty(ctx context.Context, spared []Entry) ([]Entry, error) {
	candidates := slices.DeleteFunc(slices.Clone(spared), func(file Entry) bool {
		return len(catalog.For(catalog.Loaded(file.Path))) > 0 ||
			slices.ContainsFunc(sparing(file.Path), func(r *catalog.Rule) bool { return len(r.Contains) == 0 })
	})
	empty := map[string]bool{}
	err := c.head.examine(ctx, candidates, maxParsed, func(file Entry, content Content) func() {
		data, err := readers.Decode(file.Path, content.Data, "")
		holds := func(r *catalog.Rule) bool { return readers.Holds(data, err, r.Contains) }
		if content.Truncated || content.Problem != "" || slices.ContainsFunc(sparing(file.Path), holds) {
			return nil
		}
		return func() { empty[file.Path] = true }
	})
	return slices.DeleteFunc(spared, func(file Entry) bool { return empty[file.Path] }), err
}

func (c *comparison) watchIfLoaded(file string, all, old *mentions) {
	via := all.anyRoute(file)
	if via == nil {
		return
	}
	as := catalog.Loaded(file)
	c.addRoot(file, as, via)
	// What was a sample until now is all new.
	isNew := old.anyRoute(file) == nil
	if _, changed := c.changed[file]; !changed && !isNew {
		return
	}
	for _, v := range []view{{path: file, as: as}, {path: file, as: as, language: changedOnly}} {
		if len(v.rules()) == 0 {
			continue
		}
		c.changedView(v).via = via
		if isNew {
			c.base.readings[v] = &reading{}
		}
	}
}

// mentions tells which loaders name a path.
type mentions struct {
	// exact and links are keyed by folded path. A link also leads to all below its target.
	exact, links map[string][]string
	globs        []memberGlob
	// except, if set, holds those to leave out.
	except *mentions
	// routes holds what searches have settled, so that a chain is walked once.
	routes map[sparedFile][]Step
}

type sparedFile struct {
	path string
	rule *catalog.Rule
}

type memberGlob struct{ pattern, loader string }

func emptyMentions() *mentions {
	return &mentions{exact: map[string][]string{}, links: map[string][]string{}, routes: map[sparedFile][]Step{}}
}

func (m *mentions) add(loader string, targets []string) {
	for _, target := range targets {
		if target = catalog.Fold(target); strings.Contains(target, "*") {
			m.globs = append(m.globs, memberGlob{target, loader})
		} else {
			m.exact[target] = append(m.exact[target], loader)
		}
	}
}

// loadersOf returns the loaders that name a file or its folder.
func (m *mentions) loadersOf(file string) []string {
	var leftOut []string
	if m.except != nil {
		leftOut = m.except.loadersOf(file)
	}
	file = catalog.Fold(file)
	loaders := slices.Concat(m.exact[file], m.exact[path.Dir(file)])
	for _, g := range m.globs {
		if doublestar.MatchUnvalidated(g.pattern, path.Dir(file)) {
			loaders = append(loaders, g.loader)
		}
	}
	for ; file != "."; file = path.Dir(file) {
		loaders = append(loaders, m.links[file]...)
	}
	slices.Sort(loaders)
	return slices.DeleteFunc(slices.Compact(loaders), func(loader string) bool {
		_, isLeftOut := slices.BinarySearch(leftOut, loader)
		return isLeftOut
	})
}

// anyRoute is route for the first of the rules that spare a file and that has one.
func (m *mentions) anyRoute(file string) []Step {
	for _, rule := range sparing(file) {
		if via := m.route(file, rule); via != nil {
			return via
		}
	}
	return nil
}

// route returns the loaders that lead to a file from one that rule does not spare,
// outermost first, or nil.
func (m *mentions) route(file string, rule *catalog.Rule) []Step {
	seen := map[string]bool{}
	via := m.search(file, rule, seen)
	if via == nil {
		// Every loader that it met was a dead end.
		for loader := range seen {
			m.routes[sparedFile{loader, rule}] = nil
		}
	}
	return via
}

func (m *mentions) search(file string, rule *catalog.Rule, seen map[string]bool) []Step {
	if via, known := m.routes[sparedFile{file, rule}]; known {
		return via
	}
	// An exception such as "src/**/build.rs" holds unless the file begins a package.
	ownOnly := !rule.Spares(path.Dir(file) + "/_")
	for _, loader := range m.loadersOf(file) {
		if seen[loader] || ownOnly && path.Dir(loader) != path.Dir(file) {
			continue
		}
		seen[loader] = true
		if !rule.Spares(loader) {
			return []Step{{Path: loader}}
		}
		if via := m.search(loader, rule, seen); via != nil {
			via = withStep(via, Step{Path: loader})
			m.routes[sparedFile{file, rule}] = via
			return via
		}
	}
	return nil
}

// newMentions returns what the head of an edited loader names and its base did not, if it names
// one of the sought files. It puts all that each head names in named.
func (c *comparison) newMentions(ctx context.Context, edited, sought []Entry, named map[string][]string) (*mentions, error) {
	heads := emptyMentions()
	if err := c.head.examine(ctx, edited, maxParsed, func(file Entry, content Content) func() {
		targets := readers.Mentions(file.Path, content.Data)
		return func() {
			named[file.Path] = targets
			heads.add(file.Path, targets)
		}
	}); err != nil {
		return nil, err
	}
	naming, kinds := map[string]bool{}, map[string]bool{}
	for _, file := range sought {
		for _, loader := range heads.loadersOf(file.Path) {
			naming[loader], kinds[path.Ext(loader)] = true, true
		}
	}
	// A line that moves from another file of the same kind names nothing new, unless that was a sample.
	var bases []Entry
	var watched catalog.Filter
	for _, change := range c.Changes {
		dir, name := path.Split(change.Path)
		if isFile(change.Base) && kinds[path.Ext(name)] && isLoader(&watched, strings.TrimSuffix(dir, "/"), name) &&
			(naming[change.Path] || len(sparing(change.Path)) == 0) {
			bases = append(bases, change.Base)
		}
	}
	had := map[[2]string]bool{}
	err := c.base.examine(ctx, bases, maxParsed, func(file Entry, content Content) func() {
		targets, by := readers.Mentions(file.Path, content.Data), path.Ext(file.Path)
		if len(sparing(file.Path)) > 0 {
			by = file.Path
		}
		return func() {
			for _, target := range targets {
				had[[2]string{by, target}] = true
			}
		}
	})
	fresh := emptyMentions()
	for loader := range naming {
		fresh.add(loader, slices.DeleteFunc(slices.Clone(named[loader]), func(target string) bool {
			return had[[2]string{loader, target}] || had[[2]string{path.Ext(loader), target}]
		}))
	}
	return fresh, err
}

// allMentions reads every loader and symlink of the head. named holds those already read.
func (c *comparison) allMentions(ctx context.Context, named map[string][]string) (*mentions, error) {
	var watched catalog.Filter
	loaders, err := c.Head.Files(ctx, func(dir, name string, mode Mode) bool {
		return mode != ModeSubmodule && isLoader(&watched, dir, name)
	})
	if err != nil {
		return nil, err
	}
	all := emptyMentions()
	loaders = append(slices.DeleteFunc(loaders, func(e Entry) bool { return !isFile(e) }), c.links...)
	return all, c.head.examine(ctx, loaders, maxParsed, func(file Entry, content Content) func() {
		if file.Mode == ModeSymlink {
			target := catalog.Fold(linkTarget(file.Path, content))
			return func() { all.links[target] = append(all.links[target], file.Path) }
		}
		targets, known := named[file.Path]
		if !known {
			targets = readers.Mentions(file.Path, content.Data)
		}
		return func() {
			if deps.IsManifest(file.Path) {
				all.add(file.Path, []string{path.Dir(file.Path)})
			}
			if path.Base(file.Path) == "Chart.yaml" {
				all.add(file.Path, []string{path.Join(path.Dir(file.Path), "templates/**")})
			}
			all.add(file.Path, targets)
		}
	})
}
