package script

import (
	"slices"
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

// comments says how a language marks what it ignores.
type comments struct {
	line, open, close string
	// freeForm languages give no meaning to indentation.
	freeForm bool
	// anywhere is set where a comment needs no space before it.
	anywhere bool
}

func commentsOf(language string) comments {
	switch {
	case among(".js .go .rs .c .h .cc .cpp .cs .java .kt .kts .groovy .gradle .scala .sbt .swift .dart .zig .php .prisma .jsonnet", language):
		return comments{line: "//", open: "/*", close: "*/", freeForm: true}
	case among(".rb .rake .gemspec .podspec .pl .pm .r .ex .exs .cmake .nix .tf .hcl .jl .awk", language):
		return comments{line: "#", freeForm: true}
	case among(".ps1 .psm1", language):
		return comments{line: "#", open: "<#", close: "#>", freeForm: true}
	case among(".py .bzl .star", language):
		return comments{line: "#", anywhere: true}
	case among(".sh .yml .yaml .toml", language):
		return comments{line: "#"}
	case language == ".sql":
		return comments{line: "--", open: "/*", close: "*/", freeForm: true}
	case language == ".lua":
		return comments{line: "--", freeForm: true}
	case language == ".el":
		return comments{line: ";", freeForm: true}
	case among(".bat .cmd", language):
		return comments{line: "::"}
	}
	return comments{}
}

// CommentMarker returns what begins a comment in a language, if it is known.
func CommentMarker(language string) string { return commentsOf(language).line }

// Lines returns the lines of src that hold code. A comment that a tool acts on,
// such as a shebang, is code. When in doubt it keeps text rather than drop it:
// only a comment that begins its line may run over several.
func Lines(src, language string) []Line {
	c := commentsOf(language)
	var lines []Line
	var s lineScanner
	// A program that reads its docstrings could run them.
	hasDocstrings, docstring := language == ".py" && !strings.Contains(src, "__doc__") && !strings.Contains(src, "getdoc"), -1
	for number, raw := range text.Lines(src) {
		if hasDocstrings && s.quote == "" && opensDocstring(lines, raw) {
			docstring = len(lines)
		}
		if code, value := s.scan(raw, c); value != "" && len(lines) < trigger.Max {
			lines = append(lines, Line{number, code, value})
		}
		if docstring >= 0 && s.quote == "" {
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

// lineScanner carries an unfinished comment or string from one line to the next.
type lineScanner struct {
	inComment bool
	quote     string
}

func (s *lineScanner) scan(line string, c comments) (code, value string) {
	if s.quote == "" {
		line = s.skipBlockComments(line, c)
	}
	var b strings.Builder
	if indent := len(line) - len(strings.TrimLeft(line, " \t")); !c.freeForm && indent < len(line) {
		b.WriteString(line[:indent])
	}
	indent := b.Len()
	for i := 0; i < len(line); i++ {
		rest := line[i:]
		switch {
		case s.quote != "" || rest[0] == '"' || rest[0] == '\'' || rest[0] == '`':
			i += s.quoted(rest, &b) - 1
		case rest[0] == ' ' || rest[0] == '\t':
			if i > 0 && len(rest) > 1 && isWordByte(rest[1]) && b.Len() > indent && isWordByte(b.String()[b.Len()-1]) {
				b.WriteByte(' ')
			}
		case c.anywhere && strings.HasPrefix(rest, c.line):
			// A quote in it opens no string. The field of an f-string may hold quotes, and so this.
			if isDirective(rest[len(c.line):]) || strings.Contains(rest, "}") && strings.Contains(line[:i], "{") {
				b.WriteString(rest)
				i = len(line)
			} else {
				line = line[:i]
			}
		case c.line != "" && strings.HasPrefix(rest, c.line) && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') && !isDirective(rest[len(c.line):]):
			line = line[:i]
		default:
			b.WriteByte(rest[0])
		}
	}
	if len(s.quote) == 1 && s.quote != "`" && !strings.HasSuffix(line, `\`) {
		s.quote = ""
	}
	if b.Len() == indent {
		return "", ""
	}
	if !c.freeForm {
		b.WriteByte('\n')
	}
	return line, b.String()
}

// quoted consumes the next piece of a string, and returns its length.
func (s *lineScanner) quoted(rest string, b *strings.Builder) int {
	size := 1
	switch {
	case s.quote == "":
		if strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''") {
			size = 3
		}
		s.quote = rest[:size]
	case strings.HasPrefix(rest, s.quote):
		size, s.quote = len(s.quote), ""
	default:
		if rest[0] == '\\' {
			size = min(2, len(rest))
		}
		b.WriteString(rest[:size])
		return size
	}
	b.WriteString(strings.ReplaceAll(rest[:size], "'", `"`))
	return size
}

func (s *lineScanner) skipBlockComments(line string, c comments) string {
	for c.open != "" {
		if !s.inComment {
			rest, opens := strings.CutPrefix(strings.TrimLeft(line, " \t"), c.open)
			if !opens || strings.HasPrefix(rest, "!") {
				break
			}
			line = rest
		}
		var closed bool
		_, line, closed = strings.Cut(line, c.close)
		if s.inComment = !closed; s.inComment {
			break
		}
	}
	return line
}

// isDirective reports whether the text of a comment is, or can hide, code.
func isDirective(comment string) bool {
	prefixes := []string{"!", "go:", "{", "[", " syntax=", " -*-", " coding", " #cgo"}
	// The scanner may be wrong about being outside a string or a longer comment.
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(comment, prefix) }) ||
		text.ContainsOne(comment, "*/", "${", "coding=", "coding:", "<%", "?>", "#{", "\u2028", "\u2029", `\u000`)
}
