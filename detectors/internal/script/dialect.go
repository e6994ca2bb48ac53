package script

import (
	"strings"
	"unicode/utf8"

	"github.com/taintgate/taintgate/detectors/internal/memo"
)

// dialect says how a language marks what it ignores, and the literals in which those marks mean nothing.
type dialect struct {
	line, open, close string
	// freeForm languages give no meaning to indentation.
	freeForm bool
	// anywhere is set where a comment needs no space before it.
	anywhere bool

	// spanning lists the quotes that may stay open over a line break, and verbatim those in which nothing is escaped.
	spanning, verbatim string
	// escape is a backslash if it is empty.
	escape string
	// hole begins code inside the quotes that holeIn lists. Its last byte is a bracket.
	hole, holeIn string
	// live lists the bytes that mean more between double quotes than between single ones.
	live      string
	noTriples bool
	// opens knows the language's other literals. It returns the length of what opens one at line[i], or 0.
	opens func(s *Scanner, line string, i int) int
}

func dialectOf(language string) dialect {
	c, script := dialect{line: "//", open: "/*", close: "*/", freeForm: true}, dialect{line: "#", freeForm: true}
	script.spanning, script.noTriples = "\"'`", true
	switch {
	case language == ".js":
		c.spanning, c.hole, c.holeIn, c.noTriples, c.opens = "`", "${", "`", true, opensPattern
	case language == ".go":
		c.spanning, c.verbatim, c.noTriples = "`", "`", true
	case language == ".rs":
		c.spanning, c.noTriples, c.opens = `"`, true, opensRust
	case language == ".php":
		c.spanning, c.live, c.noTriples, c.opens = "\"'`", `$\`, true, opensPHP
	case among(".groovy .gradle", language):
		c.hole, c.holeIn, c.live, c.opens = "${", `"`, "$", opensPattern
	case among(".kt .kts .scala .sbt", language):
		c.hole, c.holeIn = "${", `"`
	case among(".c .h .cc .cpp .cs .java .swift .dart .zig .prisma .jsonnet", language):
	case among(".rb .rake .gemspec .podspec", language):
		script.hole, script.holeIn, script.live, script.opens = "#{", "\"`", `#\`, opensRuby
		return script
	case among(".pl .pm", language):
		script.live, script.opens = `$@\`, opensPerl
		return script
	case among(".ps1 .psm1", language):
		script.open, script.close, script.escape, script.verbatim = "<#", "#>", "`", "'"
		script.hole, script.holeIn, script.live, script.opens = "$(", `"`, "$`", opensPowerShell
		return script
	case language == ".nix":
		return dialect{line: "#", freeForm: true, spanning: `"`, hole: "${", holeIn: `"`, noTriples: true, opens: opensNix}
	case among(".r .ex .exs .cmake .jl", language):
		return dialect{line: "#", freeForm: true, spanning: `"`}
	case language == ".just":
		return dialect{line: "#", spanning: "\"'`", verbatim: "'`"}
	case among(".tf .hcl .awk", language):
		return dialect{line: "#", freeForm: true}
	case among(".py .bzl .star", language):
		return dialect{line: "#", anywhere: true}
	case among(".sh .yml .yaml .toml", language):
		return dialect{line: "#", spanning: "`"}
	case language == ".sql":
		c.line, c.spanning = "--", "`"
	case language == ".lua":
		return dialect{line: "--", freeForm: true, opens: opensLua}
	case language == ".el":
		return dialect{line: ";", freeForm: true, spanning: `"`}
	case among(".bat .cmd", language):
		return dialect{line: "::", spanning: "`"}
	default:
		return dialect{spanning: "`"}
	}
	return c
}

// CommentMarker returns what begins a comment in a language, if it is known.
func CommentMarker(language string) string { return dialectOf(language).line }

// expectsValue reports whether what follows this code is an operand, and so no operator.
func expectsValue(before string) bool {
	before = strings.TrimRight(before, " \t")
	start := len(before)
	for start > 0 && isWordByte(before[start-1]) {
		start--
	}
	return before == "" || strings.IndexByte("(,=:[!&|?{;~>+", before[len(before)-1]) >= 0 ||
		among("return typeof case when if elsif unless while and or not split grep map", before[start:]) && !strings.HasSuffix(before[:start], "$")
}

// opensPattern knows a regular expression between slashes.
func opensPattern(s *Scanner, line string, i int) int {
	if line[i] != '/' || !expectsValue(line[:i]) {
		return 0
	}
	s.push(literal{closer: "/", escape: `\`, spans: s.line == "#", hasClasses: s.line != "#"})
	return 1
}

// delimited returns a literal that its writer has opened with a mark of their choice.
func delimited(mark byte) literal {
	if i := strings.IndexByte("([{<", mark); i >= 0 {
		return literal{opener: mark, closer: ")]}>"[i : i+1], escape: `\`, spans: true}
	}
	return literal{closer: string(mark), escape: `\`, spans: true}
}

var (
	heredocStart = memo.Regexp("^<<(?:[-~]([A-Za-z_]\\w*)|([A-Z_]\\w*)|[-~]?[\"'`]([^\"'`]+)[\"'`])")
	rubyLiteral  = memo.Regexp(`^%[qQwWiIrsx]?[^\w\s=]`)
	perlLiteral  = memo.Regexp(`^(q[qwrx]?|m|s|y|tr)(?:#|\s*[/{(\[<|!~%'"^@])`)
	phpHeredoc   = memo.Regexp(`^<<<\s*["']?(\w+)["']?`)
	luaBrackets  = memo.Regexp(`^\[(=*)\[`)
	rustLiteral  = memo.Regexp(`^(?:r(#*)"|'\w+\b'?)`)
)

// opensLikePerl knows what Perl and Ruby share. manual ends the documentation that a line such as "=begin" opens.
func opensLikePerl(s *Scanner, line string, i int, manual string) int {
	switch rest := line[i:]; {
	case len(rest) < 2:
	case rest[0] == '$' && strings.IndexByte("'\"`#/", rest[1]) >= 0:
		return 2
	case rest[0] == '=' && i == 0 && isWordByte(rest[1]) && !strings.HasPrefix(rest, manual):
		s.heredocs = append(s.heredocs, manual)
		return len(rest)
	case strings.HasPrefix(rest, "<<"):
		if groups := heredocStart().FindStringSubmatch(rest); groups != nil {
			s.heredocs = append(s.heredocs, strings.Join(groups[1:], ""))
			return len(groups[0])
		}
	}
	return opensPattern(s, line, i)
}

func opensRuby(s *Scanner, line string, i int) int {
	// After a name and a space, what no space follows is the name's argument.
	isOperand := func() bool {
		return expectsValue(line[:i]) || i > 1 && line[i-1] == ' ' && isWordByte(line[i-2]) && line[i+1] != ' ' && line[i+1] != '='
	}
	switch rest := line[i:]; {
	case len(rest) < 2:
	case rest[0] == '?' && strings.IndexByte("'\"`#/%", rest[1]) >= 0 && expectsValue(line[:i]):
		return 2
	case rest[0] == '/' && isOperand():
		s.push(delimited('/'))
		return 1
	case rest[0] == '%' && isOperand():
		if opener := rubyLiteral().FindString(rest); opener != "" {
			s.push(delimited(opener[len(opener)-1]))
			return len(opener)
		}
	}
	return opensLikePerl(s, line, i, "=end")
}

func opensPerl(s *Scanner, line string, i int) int {
	if strings.IndexByte("qmsyt", line[i]) < 0 || i > 0 && (isWordByte(line[i-1]) || strings.IndexByte("$@%&*#>-:", line[i-1]) >= 0) {
		return opensLikePerl(s, line, i, "=cut")
	}
	groups := perlLiteral().FindStringSubmatch(line[i:])
	if groups == nil {
		return 0
	}
	part := delimited(groups[0][len(groups[0])-1])
	if among("s y tr", groups[1]) {
		replacement := part
		if part.opener != 0 {
			replacement.depth = -1 // It has yet to open.
		}
		s.push(replacement)
	}
	s.push(part)
	return len(groups[0])
}

func opensPHP(s *Scanner, line string, i int) int {
	switch rest := line[i:]; {
	case rest[0] == '#' && !strings.HasPrefix(rest, "#["):
		return len(rest)
	case strings.HasPrefix(rest, "<<<"):
		if groups := phpHeredoc().FindStringSubmatch(rest); groups != nil {
			s.heredocs = append(s.heredocs, groups[1])
			return len(groups[0])
		}
	}
	return 0
}

func opensPowerShell(s *Scanner, line string, i int) int {
	switch rest := line[i:]; {
	case rest[0] == '`':
		return min(2, len(rest))
	case rest[0] == '@' && among(`@" @'`, strings.TrimRight(rest, " \t")):
		s.heredocs = append(s.heredocs, rest[1:2]+"@")
		return len(rest)
	case rest[0] >= utf8.RuneSelf && strings.ContainsAny(rest[:min(len(rest), len("“"))], "“”„‘’‚‛"):
		// Typographic quotes open and close a string in any pairing, so no later comment is certain.
		s.push(literal{closer: "\n", spans: true})
		return len("“")
	}
	return 0
}

func opensLua(s *Scanner, line string, i int) int {
	if line[i] != '[' {
		return 0
	}
	groups := luaBrackets().FindStringSubmatch(line[i:])
	if groups == nil {
		return 0
	}
	s.push(literal{closer: "]" + groups[1] + "]", spans: true})
	return len(groups[0])
}

// opensRust knows raw strings, and passes over a lifetime.
func opensRust(s *Scanner, line string, i int) int {
	if line[i] != '\'' && !strings.HasPrefix(line[i:], `r"`) && !strings.HasPrefix(line[i:], "r#") {
		return 0
	}
	groups := rustLiteral().FindStringSubmatch(line[i:])
	if groups == nil {
		return 0
	}
	if line[i] == 'r' {
		s.push(literal{closer: `"` + groups[1], spans: true})
	}
	return len(groups[0])
}

// opensNix knows indented strings. A lone single quote is part of a name.
func opensNix(s *Scanner, line string, i int) int {
	switch {
	case strings.HasPrefix(line[i:], "''") && (i == 0 || !isWordByte(line[i-1])):
		s.push(literal{closer: "''", notBefore: `'$\`, hole: s.hole, spans: true})
		return 2
	case line[i] == '\'':
		return 1
	}
	return 0
}
