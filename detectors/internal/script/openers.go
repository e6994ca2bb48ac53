package script

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/taintgate/taintgate/detectors/internal/memo"
)

// Each function here that "opens" is some language's [dialect.opens].

// opener returns the groups of a pattern that begins with "^". It looks at no more than an opener can take.
func opener(pattern func() *regexp.Regexp, rest string) []string {
	const longest = 100
	return pattern().FindStringSubmatch(rest[:min(len(rest), longest)])
}

// expectsValue reports whether what follows this code is an operand, and so no operator.
func expectsValue(before string) bool {
	before = strings.TrimRight(before, " \t")
	start := len(before)
	for start > 0 && isWordByte(before[start-1]) {
		start--
	}
	return before == "" || strings.IndexByte("(,=:[!&|?{;~>+", before[len(before)-1]) >= 0 ||
		among("return typeof case when if elsif unless while and or not split grep map", before[start:]) && strings.TrimRight(before[:start], "$.") == before[:start]
}

// opensPattern knows a regular expression between slashes.
func opensPattern(s *Scanner, line string, i int) int {
	if line[i] != '/' || !expectsValue(line[:i]) {
		return 0
	}
	// A line may begin with a division, and in "i++ / 2" or "a! / 2" the mark ends an operand.
	if before := strings.TrimRight(line[:i], " \t"); (before == "" || strings.IndexByte("+!>", before[len(before)-1]) >= 0 ||
		s.line != "#" && isWordByte(before[len(before)-1])) &&
		(strings.HasPrefix(line[i:], "/ ") || strings.HasSuffix(before, "++")) {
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
	heredocStart = memo.Regexp("^<<([-~]?)(?:([A-Za-z_]\\w*)|[\"'`]([^\"'`]+)[\"'`])")
	rubyLiteral  = memo.Regexp(`^(?:/|%([qQwWiIrsx]?)[^\w\s=])`)
	perlLiteral  = memo.Regexp(`^(q[qwrx]?|m|s|y|tr)(?:[#,]|\s*[/{(\[<|!~%'"^@])`)
	phpHeredoc   = memo.Regexp(`^<<<\s*["']?(\w+)["']?`)
	elixirSigil  = memo.Regexp(`^~[a-zA-Z]+([/|(\[{<])`)
	swiftRaw     = memo.Regexp(`^(#+)("""|")`)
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
		s.heredocs = append(s.heredocs, heredoc{word: manual, goesOn: true})
		return len(rest)
	case strings.HasPrefix(rest, "<<"):
		groups := opener(heredocStart, rest)
		if groups == nil {
			break
		}
		// After an operand, a word in lower case is what is appended or shifted by.
		h := heredoc{word: groups[2] + groups[3], isIndented: groups[1] != ""}
		if h.isIndented || h.word == strings.ToUpper(h.word) || expectsValue(line[:i]) || groups[3] != "" && line[i-1] == ' ' {
			s.heredocs = append(s.heredocs, h)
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
	case strings.HasPrefix(rest, ":/)"):
		return 2
	case (rest[0] == '/' || rest[0] == '%') && isOperand():
		if groups := opener(rubyLiteral, rest); groups != nil {
			l := delimited(groups[0][len(groups[0])-1])
			if !among("q w i s", groups[1]) {
				l.hole = s.hole
			}
			s.push(l)
			return len(groups[0])
		}
	}
	return opensLikePerl(s, line, i, "=end")
}

func opensPerl(s *Scanner, line string, i int) int {
	if strings.IndexByte("qmsyt", line[i]) < 0 || i > 0 && (isWordByte(line[i-1]) || strings.IndexByte("$@%&*#>-:", line[i-1]) >= 0) {
		return opensLikePerl(s, line, i, "=cut")
	}
	groups := opener(perlLiteral, line[i:])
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

// phpPage is the text around PHP's code.
var phpPage = literal{closer: "<?", spans: true}

func opensPHP(s *Scanner, line string, i int) int {
	switch rest := line[i:]; {
	case strings.HasPrefix(rest, "?>"):
		s.push(phpPage)
		return 2
	case rest[0] == '#' && !strings.HasPrefix(rest, "#["):
		return len(rest)
	case strings.HasPrefix(rest, "<<<"):
		if groups := opener(phpHeredoc, rest); groups != nil {
			s.heredocs = append(s.heredocs, heredoc{word: groups[1], isIndented: true, goesOn: true})
			return len(groups[0])
		}
	}
	return 0
}

func opensPowerShell(s *Scanner, line string, i int) int {
	switch rest := line[i:]; {
	case rest[0] == '`':
		return min(2, len(rest))
	case among(`@" @'`, rest[:min(2, len(rest))]) && strings.TrimLeft(rest[2:], " \t") == "":
		s.heredocs = append(s.heredocs, heredoc{word: rest[1:2] + "@", goesOn: true})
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
	groups := opener(luaBrackets, line[i:])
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
	groups := opener(rustLiteral, line[i:])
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

// opensElixir knows the sigils that no quote delimits.
func opensElixir(s *Scanner, line string, i int) int {
	if line[i] != '~' {
		return 0
	}
	groups := opener(elixirSigil, line[i:])
	if groups == nil {
		return 0
	}
	sigil := delimited(groups[1][0])
	sigil.opener = 0 // Its brackets do not nest.
	s.push(sigil)
	return len(groups[0])
}

// opensSwift knows raw strings.
func opensSwift(s *Scanner, line string, i int) int {
	if line[i] != '#' {
		return 0
	}
	groups := opener(swiftRaw, line[i:])
	if groups == nil {
		return 0
	}
	s.push(literal{closer: groups[2] + groups[1], spans: true})
	return len(groups[0])
}
