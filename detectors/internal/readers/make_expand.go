package readers

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxExpansionDepth bounds how deeply variables and functions may nest.
	maxExpansionDepth = 64
	// maxRecursion is how often a variable that names itself is unrolled, as a search of folders does.
	maxRecursion = 3
)

// expand fills in the variables that the file sets. Anything else becomes a
// shell variable, whose value is unknown.
func (m *makefile) expand(s string, depth int) string {
	var b strings.Builder
	for {
		before, rest, ok := strings.Cut(s, "$")
		b.WriteString(before)
		if !ok || rest == "" {
			return b.String()
		}
		if rest[0] == '$' {
			b.WriteByte('$')
			s = rest[1:]
			continue
		}
		var name string
		name, s = cutReference(rest)
		if depth >= maxExpansionDepth {
			m.fail(errExpandsTooFar)
		} else if m.afford(len(name) + 1) {
			b.WriteString(m.lookup(name, depth+1))
		}
	}
}

func (m *makefile) lookup(name string, depth int) string {
	function, arguments := cutWord(name)
	if value, ok := m.function(function, arguments, depth); ok {
		return value
	}
	variable := strings.TrimSpace(name)
	value, known := m.variables[variable]
	if len(m.others[variable]) > 0 {
		m.met = append(m.met, variable)
	}
	base, substitution, _ := strings.Cut(variable, ":")
	switch {
	case known && m.open[variable] >= maxRecursion:
		return ""
	case known:
		m.open[variable]++
		defer func() { m.open[variable]-- }()
		return m.expand(m.filled(value), depth)
	case function == "shell":
		return "$(" + m.expand(arguments, depth) + ")"
	case strings.Contains(substitution, "=") && m.variables[base] != "":
		from, to, _ := strings.Cut(substitution, "=")
		if !strings.Contains(from, "%") {
			from, to = "%"+from, "%"+to
		}
		return m.rewrite("patsubst", []string{from, to, "$(" + base + ")"}, depth)
	case function == "notdir", function == "firstword":
		return m.rewrite(function, []string{arguments}, depth)
	case function == "wildcard", function == "sort", function == "abspath", function == "realpath", function == "strip":
		return m.expand(arguments, depth)
	case name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "":
		return "${" + name + "}"
	}
	return "${_}"
}

// function expands the functions with which makefiles put commands together.
func (m *makefile) function(name, arguments string, depth int) (string, bool) {
	if !slices.Contains([]string{"call", "foreach", "if", "or", "addprefix", "subst", "patsubst"}, name) {
		return "", false
	}
	const most = 10
	var args []string
	for end := indexOutside(arguments, ","); end >= 0 && len(args) < most; end = indexOutside(arguments, ",") {
		args, arguments = append(args, arguments[:end]), arguments[end+1:]
	}
	args = append(args, arguments)
	switch {
	case name == "call":
		bound := map[string]string{}
		for i, arg := range args[1:] {
			bound[strconv.Itoa(i+1)] = m.expand(arg, depth)
		}
		return m.expandWith(bound, "$("+strings.TrimSpace(args[0])+")", depth), true
	case name == "or" || len(args) < 2:
		return m.expand(args[len(args)-1], depth), true
	case name == "if":
		// Either branch may run.
		return m.expand(strings.Join(args[1:], "\n"), depth), true
	}
	switch name {
	case "addprefix":
		prefix := m.expand(args[0], depth)
		return m.eachWord(m.expand(args[1], depth), func(word string) string { return prefix + word }), true
	case "foreach":
		return m.eachWord(m.expand(args[1], depth), func(word string) string {
			return m.expandWith(map[string]string{args[0]: word}, args[len(args)-1], depth)
		}), true
	}
	return m.rewrite(name, args, depth), true
}

// rewrite expands a function that changes a text. Its arguments may be guesses, so the result is
// unknown but in a try. Even then it is unknown if any part of an argument is.
func (m *makefile) rewrite(function string, args []string, depth int) string {
	if m.metGuess = true; !m.isTry {
		return "${_}"
	}
	for i, arg := range args {
		if args[i] = m.expand(arg, depth); strings.ContainsAny(args[i], "$*`") {
			return "${_}"
		}
	}
	switch subject := args[len(args)-1]; {
	case function == "notdir":
		return m.eachWord(subject, path.Base)
	case function == "firstword":
		word, _ := cutWord(strings.TrimSpace(subject))
		return word
	case function == "patsubst":
		return m.eachWord(subject, func(word string) string { return substituted(word, args[0], args[1]) })
	case args[0] != "" && m.afford(strings.Count(subject, args[0])*len(args[1])):
		return strings.ReplaceAll(subject, args[0], args[1])
	}
	return "${_}"
}

// eachWord changes each word of a list.
func (m *makefile) eachWord(list string, change func(string) string) string {
	var results []string
	for word := range strings.FieldsSeq(list) {
		if !m.afford(len(word)) {
			break
		}
		results = append(results, m.filled(change(word)))
	}
	return strings.Join(results, " ")
}

// substituted is Make's patsubst for one word.
func substituted(word, from, to string) string {
	prefix, suffix, _ := strings.Cut(strings.TrimSpace(from), "%")
	rest, starts := strings.CutPrefix(word, prefix)
	if stem, ends := strings.CutSuffix(rest, suffix); starts && ends && (stem == "" || strings.Contains(from, "%")) {
		return strings.Replace(strings.TrimSpace(to), "%", stem, 1)
	}
	return word
}

// expandWith expands s while some variables have other values.
func (m *makefile) expandWith(bound map[string]string, s string, depth int) string {
	for name, value := range bound {
		if old, known := m.variables[name]; known {
			defer func() { m.variables[name] = old }()
		} else {
			defer delete(m.variables, name)
		}
		m.variables[name] = strings.ReplaceAll(value, "$", "$$")
	}
	return m.expand(s, depth)
}

// cutReference splits the text after a "$" into what it refers to and the rest.
func cutReference(s string) (inside, rest string) {
	if s[0] != '(' && s[0] != '{' {
		return s[:1], s[1:]
	}
	closer, depth := byte(')'), 0
	if s[0] == '{' {
		closer = '}'
	}
	for i := range len(s) {
		switch s[i] {
		case s[0]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return s[1:i], s[i+1:]
			}
		}
	}
	return s[1:], ""
}

// references returns the variables that s mentions, at any depth. Of a name that
// is computed it gives the known start and a "$".
func references(s string) []string {
	var names []string
	for {
		var found bool
		if _, s, found = strings.Cut(s, "$"); !found || s == "" {
			return names
		}
		name := s[:1]
		switch name {
		case "$":
			continue
		case "(", "{":
			name = s[1:min(len(s), maxTrail)]
			if words := strings.Fields(name); len(words) > 1 && (words[0] == "call" || words[0] == "value") {
				name = words[1]
			}
			end := strings.IndexAny(name+")", ")}:, \t$")
			if strings.HasPrefix(name[end:], "$") {
				end++
			}
			name = name[:end]
		}
		names = append(names, name)
	}
}

// functionCalls returns the arguments of the outermost calls of a function.
func functionCalls(s, function string) []string {
	var calls []string
	for {
		_, rest, ok := strings.Cut(s, "$")
		if !ok || rest == "" {
			return calls
		}
		s = rest[1:]
		if rest[0] != '(' && rest[0] != '{' {
			continue
		}
		// "call" reaches the built-in functions too.
		name, separators := s, " \t\\"
		if after, isCall := strings.CutPrefix(s, "call"); isCall {
			name, separators = strings.TrimLeft(after, separators+"\n"), separators+","
		}
		if after, named := strings.CutPrefix(name, function); named && strings.IndexAny(after[:min(1, len(after))], separators) == 0 {
			var inside string
			inside, s = cutReference(rest)
			_, arguments, _ := strings.Cut(inside, function)
			calls = append(calls, strings.TrimSpace(strings.TrimLeft(arguments, ", \t")))
		}
	}
}

// indexOutside finds one of chars where it is neither escaped nor in a reference.
func indexOutside(s, chars string) int {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == '$' && i+1 < len(s):
			_, rest := cutReference(s[i+1:])
			i = len(s) - len(rest) - 1
		case strings.IndexByte(chars, s[i]) >= 0:
			return i
		}
	}
	return -1
}

// fieldsOutside splits s at the spaces that are not inside a reference.
func fieldsOutside(s string) []string {
	var fields []string
	for s = strings.TrimSpace(s); s != ""; {
		end := indexOutside(s, " ")
		if end < 0 {
			end = len(s)
		}
		fields, s = append(fields, s[:end]), strings.TrimSpace(s[end:])
	}
	return fields
}
