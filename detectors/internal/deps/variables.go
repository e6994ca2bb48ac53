package deps

import (
	"maps"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/deps/inventory"
)

// maxExpansions stops a property that refers to itself.
const maxExpansions = 8

// expandVariables replaces each ${name} in the compared manifests. A changed
// variable also brings in the unchanged manifests below it, which may use it.
func (c *comparison) expandVariables() {
	var sources []*pair
	for _, p := range c.pairs {
		sameValue := func(a, b inventory.Variable) bool { return a.Value == b.Value }
		sameValues := func(a, b []inventory.Variable) bool { return slices.EqualFunc(a, b, sameValue) }
		if scopeOf(p) != "" && !maps.EqualFunc(p.base.Variables, p.head.Variables, sameValues) {
			sources = append(sources, p)
		}
	}
	if len(sources) > 0 {
		c.addPairs(c.manifests(func(name string, format *inventory.Format) bool {
			return c.byPath[name] == nil && slices.ContainsFunc(sources, func(p *pair) bool {
				return p.ecosystem() == format.Ecosystem && contains(scopeOf(p), name)
			})
		}), true)
	}
	for _, p := range c.pairs {
		if p.ecosystem().VariableFiles != nil {
			c.expand(Base, p.base)
			p.definedAt = c.expand(Head, p.head)
		}
	}
}

// scopeOf returns a path in the directory that sees p's variables, or "".
func scopeOf(p *pair) string {
	for _, name := range p.ecosystem().VariableFiles {
		if dir, ok := strings.CutSuffix("/"+p.path, "/"+name); ok {
			return strings.TrimPrefix(dir+"/*", "/")
		}
	}
	return ""
}

// scope is the files whose variables a manifest sees, nearest first.
type scope []*file

func (c *comparison) scope(side Side, f *file) scope {
	return append(scope{f}, c.load(side, inAncestors(f.Path, f.Format.Ecosystem.VariableFiles...))...)
}

func (c *comparison) expand(side Side, f *file) map[*inventory.Package]inventory.Variable {
	var visible scope
	definedAt := map[*inventory.Package]inventory.Variable{}
	expanded := map[string][]*inventory.Package{}
	for _, key := range slices.Sorted(maps.Keys(f.Packages)) {
		for _, p := range f.Packages[key] {
			if !strings.Contains(p.Name+p.Version, "${") {
				expanded[key] = append(expanded[key], p)
				continue
			}
			if visible == nil {
				visible = c.scope(side, f)
			}
			name := visible.values(inventory.Variable{Value: p.Name})[0].Value
			key := f.Format.Ecosystem.Key(name)
			for _, version := range visible.values(inventory.Variable{Value: p.Version, Path: f.Path, Line: p.Line}) {
				variant := *p
				variant.Name, variant.Version = name, version.Value
				expanded[key], definedAt[&variant] = append(expanded[key], &variant), version
			}
		}
	}
	f.Packages = expanded
	return definedAt
}

// values returns what a text may expand to, each with the place that decides it.
// An unknown variable stays as it is written.
func (s scope) values(text inventory.Variable) []inventory.Variable {
	const maxValues, maxLength = 32, 512
	values := []inventory.Variable{text}
	for range maxExpansions {
		var next []inventory.Variable
		for _, v := range values {
			before, rest, _ := strings.Cut(v.Value, "${")
			name, after, _ := strings.Cut(rest, "}")
			definitions := s.lookup(name)
			if len(definitions) == 0 || len(v.Value) > maxLength {
				next = append(next, v)
				continue
			}
			for _, definition := range definitions {
				definition.Value = before + definition.Value[:min(len(definition.Value), maxLength)] + after
				next = append(next, definition)
			}
		}
		values = next[:min(len(next), maxValues)]
	}
	return values
}

func (s scope) lookup(name string) []inventory.Variable {
	for _, f := range s {
		if definitions := f.Variables[name]; name != "" && len(definitions) > 0 {
			return definitions
		}
	}
	return nil
}
