package readers

import (
	"slices"
	"strings"
)

// collectVariables finds each variable's last value, and those that it had before. Which one a
// recipe gets depends on conditions, on the target, and on when the variable is expanded.
func (m *makefile) collectVariables() {
	m.others, m.exported = map[string][]string{}, map[string]string{}
	parts := map[string][]string{}
	for _, l := range m.lines {
		if l.isRecipe {
			continue
		}
		name, operator, value, ok := assignment(l.text)
		if !ok {
			// What one target sets is only one more value that the variable may have.
			if _, own, _ := strings.Cut(l.text, ":"); name != "" && !strings.Contains(name, ";") {
				if name, operator, value, ok = assignment(strings.TrimLeft(own, ": \t")); ok && operator != "+=" {
					m.others[name] = append(m.others[name], value)
				}
			}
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
			m.exported[name] = value
		}
	}
	for name, values := range parts {
		m.variables[name] = abridged(strings.Join(values, " "))
	}
}

// abridged cuts short a long list of sources, which a makefile repeats in many rules and which runs nothing.
func abridged(value string) string {
	const most = 100
	if len(value) < 2*most {
		return value
	}
	words := strings.Fields(strings.ReplaceAll(value, "\\\n", " "))
	if len(words) <= most || slices.ContainsFunc(words, func(word string) bool { return !isSource(word) }) {
		return value
	}
	return strings.Join(words[:most], " ")
}

// maxTried bounds the bytes that the other values of one file's variables may produce.
const maxTried = 1 << 20

// expandEveryWay expands a command. It then tries it with what can be guessed, and with each other value of each variable in it.
func (m *makefile) expandEveryWay(command string) (expanded string, others []string) {
	m.met, m.metGuess = nil, len(m.exported) > 0 && strings.Contains(command, "$$")
	expanded = m.expand(command, 0)
	try := func() {
		before := m.expanded
		m.isTry = true
		others = append(others, m.expand(command, 0))
		m.isTry, m.tried, m.expanded = false, m.tried+callSize+len(command)+m.expanded-before, before
	}
	if m.metGuess && m.tried <= maxTried {
		try()
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(m.met))) {
		last, known := m.variables[name]
		for i := 0; i < len(m.others[name]) && m.tried <= maxTried; i++ {
			m.variables[name] = m.others[name][i]
			try()
		}
		if m.variables[name] = last; !known {
			delete(m.variables, name)
		}
	}
	return expanded, others
}
