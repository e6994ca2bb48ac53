package script

import (
	"path"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// Language returns the extension that stands for a file's language: that of its
// shebang, else its own, else fallback.
func Language(name, src, fallback string) string {
	if line, ok := strings.CutPrefix(src, "#!"); ok {
		line, _, _ = strings.Cut(line[:min(len(line), maxLine)], "\n")
		for word := range strings.FieldsSeq(line) {
			if it, ok := interpreterNamed(programName(word)); ok && it.language != "" {
				return it.language
			}
		}
	}
	switch ext := strings.ToLower(path.Ext(name)); {
	case among(".sh .bash .zsh .ksh .command .envrc", ext):
		return ".sh"
	case among(".js .mjs .cjs .jsx .ts .mts .cts .tsx", ext):
		return ".js"
	case commentsOf(ext).line != "":
		return ext
	}
	return fallback
}

// Program returns the triggers of a whole file in the given language, each a
// copy of template.
func Program(template trigger.Trigger, src, language, dir string) []trigger.Trigger {
	var found []trigger.Trigger
	template.Line, template.EndLine = 1, 0
	if language == ".sh" {
		if shebang, _, _ := strings.Cut(src, "\n"); strings.HasPrefix(shebang, "#!") {
			t := template
			t.Kind, t.Value, t.Text, t.EndLine = trigger.Command, strings.Join(strings.Fields(shebang[2:]), " "), shebang, 1
			found = append(found, t)
		}
		return append(found, new(Session).Shell(template, src, dir)...)
	}
	sh := new(Session).start(dir)
	template.Kind = trigger.Code
	var statement string
	for _, line := range Lines(src, language) {
		t := template
		t.Line, t.EndLine, t.Text, t.Value = line.Number, line.Number, strings.TrimSpace(line.Code), line.Value
		sh.current = trigger.Trigger{}
		sh.programLine(t.Text, language)
		// The names that Python imports may stand on lines of their own.
		if t.Calls = append(imports(statement+t.Text, language), sh.current.Calls...); language == ".py" {
			statement = openImport(statement, t.Text)
		}
		found = append(found, t)
		if danger := sh.current.Danger; danger.Rule != "" {
			// A trigger of its own, since an edit elsewhere can make an old line dangerous.
			t.Kind, t.Key, t.Value, t.Calls, t.Danger = trigger.Command, danger.Rule, danger.Source, nil, danger
			found = append(found, t)
		}
	}
	return found
}

// programLine follows one line of a program in a language other than shell.
func (sh *shell) programLine(line, language string) {
	switch sh.inline(line); {
	case among(".ps1 .psm1 .bat .cmd", language):
		sh.windowsLine(line)
	case (language != ".py" && language != ".js" || sh.foreign.inCommand) && startsLikeShell(line):
		// Build files and pipelines keep shell in strings of many lines.
		sh.dangersOf(line)
	}
}

func startsLikeShell(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return among("curl wget sh bash zsh sudo echo printf eval source . chmod", word) || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "/tmp/")
}

// windowsLine follows a line of PowerShell or batch as far as it reads like shell.
func (sh *shell) windowsLine(line string) {
	line = strings.ReplaceAll(line, "%~dp0", "$PSScriptRoot/")
	for statement := range strings.SplitSeq(line, ";") {
		if name, value, ok := strings.Cut(statement, " = "); ok && strings.HasPrefix(name, "$") {
			statement = name[1:] + "=" + value
		}
		sh.nested(strings.TrimLeft(statement, "& \t"), stream{})
	}
}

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
}

func commentsOf(language string) comments {
	switch {
	case among(".js .go .rs .c .h .cc .cpp .cs .java .kt .kts .groovy .gradle .scala .sbt .swift .dart .zig .php .prisma .jsonnet", language):
		return comments{"//", "/*", "*/", true}
	case among(".rb .rake .gemspec .podspec .pl .pm .r .ex .exs .cmake .nix .tf .hcl .jl .awk", language):
		return comments{line: "#", freeForm: true}
	case among(".ps1 .psm1", language):
		return comments{"#", "<#", "#>", true}
	case among(".sh .py .bzl .star .yml .yaml .toml", language):
		return comments{line: "#"}
	case language == ".sql":
		return comments{"--", "/*", "*/", true}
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
	for number, raw := range text.Lines(src) {
		if code, value := s.scan(raw, c); value != "" && len(lines) < trigger.Max {
			lines = append(lines, Line{number, code, value})
		}
	}
	return lines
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
		case c.line != "" && strings.HasPrefix(rest, c.line) && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') && !isDirective(rest[len(c.line):]):
			line = line[:i]
		default:
			b.WriteByte(rest[0])
		}
	}
	if len(s.quote) == 1 && s.quote != "`" {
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
	for _, prefix := range [...]string{"!", "go:", "{", "[", " ///", " syntax=", " -*-", " coding", " #cgo"} {
		if strings.HasPrefix(comment, prefix) {
			return true
		}
	}
	return strings.Contains(comment, "<%") || strings.Contains(comment, "?>") || strings.Contains(comment, "#{") ||
		strings.Contains(comment, "\u2028") || strings.Contains(comment, "\u2029") || strings.Contains(comment, `\u000`)
}
