package pattern

import (
	"slices"
	"strconv"
	"strings"
)

// The states of an attribute that has no value. No value holds a space.
const (
	Unspecified = ""
	Set         = " set"
	Unset       = " unset"
)

// Attributes is the attribute files that apply in one directory. Nil specifies
// nothing.
type Attributes struct {
	outer  *Attributes
	dir    string
	rules  []attributeRule
	macros map[string][]string
}

type attributeRule struct {
	glob
	states []string
}

// With returns the rules with one more file, in dir, which takes precedence.
func (a *Attributes) With(dir string, data []byte) *Attributes {
	const maxLine = 2048 // Git skips longer lines.
	inner := &Attributes{outer: a, dir: dir, macros: map[string][]string{}}
	for _, line := range lines(data) {
		fields := splitAttributes(line)
		if len(fields) < 2 || len(line) >= maxLine {
			continue
		}
		if macro, ok := strings.CutPrefix(fields[0], "[attr]"); !ok {
			inner.rules = append(inner.rules, attributeRule{parseGlob(fields[0]), fields[1:]})
		} else if dir == "" {
			inner.macros[macro] = fields[1:]
		}
	}
	if len(inner.rules)+len(inner.macros) == 0 {
		return a
	}
	return inner
}

// splitAttributes returns the pattern, which may be quoted, and then the states.
func splitAttributes(line string) []string {
	line = strings.TrimLeft(line, " \t")
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "!") {
		return nil
	}
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
		if text, err := strconv.Unquote(quoted); err == nil {
			return append([]string{text}, strings.Fields(line[len(quoted):])...)
		}
	}
	return strings.Fields(line)
}

// stateSteps is what assigning one state costs, next to matching one byte.
const stateSteps = 8

// Of returns the attributes of a file. A name that is absent is [Unspecified].
func (a *Attributes) Of(path string, budget *Budget) map[string]string {
	m, lent := budget.lend()
	defer budget.settle(&m, lent)
	found := map[string]string{}
	for file := a; file != nil && m.left > 0; file = file.outer {
		for _, rule := range slices.Backward(file.rules) {
			if m.match(&rule.glob, below(file.dir, path), false) {
				m.left -= stateSteps * int64(len(rule.states))
				a.assign(found, rule.states)
			}
		}
	}
	return found
}

// assign settles each name once, which also ends a cycle of macros.
func (a *Attributes) assign(found map[string]string, states []string) {
	for _, state := range slices.Backward(states) {
		name, value, valued := strings.Cut(state, "=")
		switch {
		case state[0] == '-':
			name, value = name[1:], Unset
		case state[0] == '!':
			name, value = name[1:], Unspecified
		case !valued:
			value = Set
		}
		if _, settled := found[name]; !settled {
			if found[name] = value; value == Set {
				a.assign(found, a.macro(name))
			}
		}
	}
}

func (a *Attributes) macro(name string) []string {
	for ; a != nil; a = a.outer {
		if states, ok := a.macros[name]; ok {
			return states
		}
	}
	if name == "binary" {
		return []string{"-diff", "-merge", "-text"}
	}
	return nil
}
