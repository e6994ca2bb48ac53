package script

import (
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// Line is a line of a program, without its comments.
type Line struct {
	Number int
	Code   string
	// Value is Code without the spacing and quoting that mean nothing.
	Value string
}

// Lines returns the lines of src that hold code. A comment that a tool acts on,
// such as a shebang, is code. When in doubt it keeps text rather than drop it:
// only a comment that begins its line may run over several.
func Lines(src, language string) []Line {
	var lines []Line
	s := NewScanner(language)
	// A program that reads its docstrings could run them.
	hasDocstrings, docstring := language == ".py" && !strings.Contains(src, "__doc__") && !strings.Contains(src, "getdoc"), -1
	for number, raw := range text.Lines(src) {
		if hasDocstrings && !s.IsOpen() && opensDocstring(lines, raw) {
			docstring = len(lines)
		}
		if code, value := s.Scan(raw); value != "" && len(lines) < trigger.Max {
			lines = append(lines, Line{number, code, value})
		}
		if docstring >= 0 && !s.IsOpen() {
			if isDocstring(lines[docstring:]) {
				lines = lines[:docstring]
			}
			docstring = -1
		}
	}
	return lines
}

// opensDocstring reports whether line begins a string where Python keeps the
// description of a module, a class or a function.
func opensDocstring(earlier []Line, line string) bool {
	if !strings.HasPrefix(strings.TrimLeft(line, " \t"), `"""`) {
		return false
	}
	if len(earlier) == 0 {
		return true
	}
	before := strings.TrimSpace(earlier[len(earlier)-1].Code)
	word, _, _ := strings.Cut(before, " ")
	return earlier[len(earlier)-1].Number == 1 && strings.HasPrefix(before, "#!") ||
		strings.HasSuffix(before, ":") && (among("def class async", word) || strings.HasPrefix(before, ") ->"))
}

// isDocstring reports whether the lines hold one string and nothing else.
func isDocstring(lines []Line) bool {
	quotes := 0
	for _, line := range lines {
		quotes += strings.Count(line.Code, `"""`)
	}
	return quotes == 2 && strings.HasSuffix(strings.TrimSpace(lines[len(lines)-1].Code), `"""`)
}
