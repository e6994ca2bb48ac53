package readers

import (
	"slices"
	"strings"
)

// collectVariables finds each variable's last value, and those that it had before. Which one a
// recipe gets depends on conditions, on the target, and on when the variable is expanded.
func (m *makefile) collectVariables() {
	m.others = map[string][]string{}
	parts, exported := map[string][]string{}, map[string]string{}
	for _, l := range m.lines {
		if l.isRecipe {
			continue
		}
		name, operator, value, ok := assignment(l.text)
		if _, own, _ := strings.Cut(l.text, ":"); !ok && name != "" && !strings.Contains(name, ";") {
			name, operator, value, ok = assignment(strings.TrimLeft(own, ": \t")) // It is one target's.
		}
		if !ok {
			continue
		}
		if earlier, known := parts[name]; known && operator != "+=" {
			old := strings.Join(earlier, " ")
			m.others[name], parts[name] = append(m.others[name], old), nil
			if self := "$(" + name + ")"; strings.Count(value, self) == 1 && m.afford(len(old)) {
				value = strings.Replace(value, self, old, 1)
			}
		}
		parts[name] = append(parts[name], value)
		if _, isExported := cutModifiers(l.text); isExported && !strings.Contains(value, "$") {
			exported[name] = value
		}
	}
	for name, values := range parts {
		m.variables[name] = strings.Join(values, " ")
	}
	m.session.Env = []map[string]string{exported}
}

// maxTried bounds the bytes that the other values of one file's variables may produce.
const maxTried = 256 << 10

// expandEveryWay expands a command, and then again for each other value of each variable in it.
func (m *makefile) expandEveryWay(command string) (expanded string, others []string) {
	m.met = nil
	expanded = m.expand(command, 0)
	met := slices.Compact(slices.Sorted(slices.Values(m.met)))
	for _, name := range met {
		last := m.variables[name]
		for _, value := range m.others[name] {
			if m.tried > maxTried {
				break
			}
			before := m.expanded
			m.variables[name] = value
			other := m.expand(command, 0)
			m.tried, m.expanded = m.tried+len(other)+m.expanded-before, before
			if other != expanded {
				others = append(others, other)
			}
		}
		m.variables[name] = last
	}
	return expanded, others
}
