package script

import (
	"path"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// imports returns the calls for the relative imports on one line.
func (s *Session) imports(line, language string) []trigger.Call {
	var calls []trigger.Call
	add := func(name string) {
		if s.afford(callCost + len(name)) {
			calls = append(calls, trigger.Call{Runner: trigger.Import, Path: trigger.Join(trigger.Here, name), Language: language})
		}
	}
	switch {
	case language == ".js":
		javaScriptImports(line, add)
	case language == ".py" && strings.Contains(line, "import"):
		for statement := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ';' || r == ':' }) {
			pythonImports(strings.FieldsFunc(statement, func(r rune) bool { return strings.ContainsRune(" \t,()\\", r) }), add)
		}
		if _, call, ok := strings.Cut(strings.Replace(line, "__import__(", "import_module(", 1), "import_module("); ok {
			pythonImports([]string{"import", first(stringLiterals(call))}, add)
		}
	}
	return calls
}

func javaScriptImports(line string, add func(string)) {
	for _, keyword := range [...]string{"require", "import", "from"} {
		for rest := line; ; {
			i := indexWord(rest, keyword)
			if i < 0 {
				break
			}
			rest = rest[i+len(keyword):]
			argument := strings.TrimLeft(rest[:min(len(rest), maxLine)], " (")
			argument, _, _ = strings.Cut(argument, ")")
			literals := stringLiterals(argument)
			switch name := first(literals); {
			case len(literals) == 0:
			case strings.Contains(argument, "__dirname") || strings.Contains(argument, "import.meta.dirname"):
				add(path.Join(".", strings.Replace(path.Join(literals...), "${__dirname}", "", 1)))
			case strings.Index(argument, name) == 1 && (name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")):
				add(name)
			}
		}
	}
}

// pythonImports adds the modules that would be found beside the script, and
// the packages that hold them.
func pythonImports(words []string, add func(string)) {
	addModule := func(module string) string {
		module = module[:min(len(module), maxLine)]
		name := strings.TrimLeft(module, ".")
		at := strings.Repeat("../", max(0, len(module)-len(name)-1))
		for part := range strings.SplitSeq(name, ".") {
			if at = path.Join(at, part); part != "" {
				add(at)
			}
		}
		return at
	}
	names, parent := tail(words), ""
	switch {
	case first(words) == "import":
	case len(words) > 2 && words[0] == "from" && words[2] == "import":
		names, parent = words[3:], addModule(words[1])
	default:
		return
	}
	for i, name := range names {
		switch {
		case name == "as" || name == "*" || i > 0 && names[i-1] == "as":
		case words[0] == "import":
			addModule(name)
		default:
			add(path.Join(parent, name))
		}
	}
}

// openImport returns the start of a "from … import (" that line leaves open.
func openImport(open, line string) string {
	if head, _, ok := strings.Cut(line, " import "); ok && strings.HasPrefix(line, "from ") && strings.ContainsAny(line, `(\`) {
		open = head + " import "
	} else if !strings.Contains(line, ",") {
		return ""
	}
	if strings.Contains(line, ")") {
		return ""
	}
	return open
}
