package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
)

// Scanner tells code from comments, and carries what is unfinished from one line to the next.
// All of a literal is code, so taking something for one by mistake hides nothing in it.
type Scanner struct {
	dialect
	inComment bool
	// literals are those that are open, outermost first.
	literals []literal
	// heredocs are those whose lines come next.
	heredocs []heredoc
	// passed, if set, is told of each piece of a line, and whether a literal was open before it.
	passed func(from, to int, wasOpen bool)
}

// literal is a string, a regular expression or the like, or a hole for code in one.
type literal struct {
	closer, escape, hole string
	// opener is the bracket that nests in it, depth times so far.
	opener byte
	depth  int
	// spans is set if a line break does not end it.
	spans, isHole bool
	// hasClasses is set if the closer means nothing in square brackets.
	hasClasses bool
	// notBefore lists the bytes that the closer escapes, and so does not close before.
	notBefore string
}

// heredoc is a here-document, or a like run of lines that ends with a word.
type heredoc struct {
	word string
	// isIndented lets white space precede that word, and goesOn lets code follow it.
	isIndented, goesOn bool
}

// NewScanner returns a Scanner for a language, which is named by its extension.
func NewScanner(language string) *Scanner {
	s := &Scanner{dialect: dialectOf(language)}
	if language == ".php" {
		s.push(phpPage)
	}
	return s
}

// IsOpen reports whether the next line begins inside a literal.
func (s *Scanner) IsOpen() bool { return len(s.literals)+len(s.heredocs) > 0 }

// maxOpen bounds the literals within literals. The one past it never ends.
const maxOpen = 200

func (s *Scanner) push(l literal) {
	if len(s.literals) >= maxOpen {
		l = literal{closer: "\n", spans: true}
	}
	s.literals = append(s.literals, l)
}

// Scan returns the next line as the Code and the Value of a [Line].
func (s *Scanner) Scan(line string) (code, value string) {
	from := 0
	if len(s.heredocs) > 0 {
		if from = s.heredocs[0].endIn(line); from == 0 {
			return line, line + "\n"
		}
		s.heredocs = s.heredocs[1:]
	}
	if from == 0 && len(s.literals) == 0 {
		line = s.skipBlockComments(line)
	}
	var b strings.Builder
	b.Grow(len(line) + 1)
	if indent := len(line) - len(strings.TrimLeft(line, " \t")); !s.freeForm && indent < len(line) {
		b.WriteString(line[:indent])
	}
	indent := b.Len()
	b.WriteString(line[:from])
	for i := from; i < len(line); {
		size, wasOpen := 1, len(s.literals) > 0
		switch c := line[i]; {
		case wasOpen && !s.literals[len(s.literals)-1].isHole:
			size = s.inLiteral(line[i:], &b)
		case isWordByte(c) && i > 0 && isWordByte(line[i-1]) && line[i-1] != 'b':
			// Nothing begins in the middle of a word, but for Rust's br"…".
			for i+size < len(line) && isWordByte(line[i+size]) {
				size++
			}
			b.WriteString(line[i : i+size])
		case c == ' ' || c == '\t':
			if i > 0 && i+1 < len(line) && isWordByte(line[i+1]) && b.Len() > indent && isWordByte(b.String()[b.Len()-1]) {
				b.WriteByte(' ')
			}
		case s.line != "" && c == s.line[0] && s.isComment(line, i):
			line = line[:i]
		default:
			size = s.inCode(line, i, &b)
		}
		if s.passed != nil {
			s.passed(i, i+size, wasOpen)
		}
		i += size
	}
	for n := len(s.literals); n > 0 && !s.literals[n-1].spans && !strings.HasSuffix(line, `\`); n-- {
		s.literals = s.literals[:n-1]
	}
	if b.Len() == indent {
		return "", ""
	}
	if !s.freeForm || s.IsOpen() {
		b.WriteByte('\n')
	}
	return line, b.String()
}

// endIn returns where the code goes on in a line that ends the here-document, or 0 for a line of its text.
func (h heredoc) endIn(line string) int {
	rest := line
	if h.isIndented {
		rest = strings.TrimLeft(line, " \t")
	}
	rest, ends := strings.CutPrefix(rest, h.word)
	if !ends || rest != "" && (!h.goesOn || isWordByte(rest[0])) {
		return 0
	}
	return len(line) - len(rest)
}

// isComment reports whether the line from i on is certainly a comment, and one that no tool acts on.
func (s *Scanner) isComment(line string, i int) bool {
	comment, marked := strings.CutPrefix(line[i:], s.line)
	if !marked || len(s.literals) > 0 {
		return false
	}
	if s.anywhere {
		// The field of an f-string may hold quotes, and so this.
		return !isDirective(comment) && (!strings.Contains(comment, "}") || !strings.Contains(line[:i], "{"))
	}
	return (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') && !isDirective(comment)
}

// inCode consumes the piece of code at i, and returns its length.
func (s *Scanner) inCode(line string, i int, b *strings.Builder) (size int) {
	switch rest := line[i:]; {
	case s.open != "" && strings.HasPrefix(rest, s.open):
		// Only a comment that begins its line is dropped.
		s.push(literal{closer: s.close, spans: true})
		size = len(s.open)
	case s.line != "" && !s.inWords && strings.HasPrefix(rest, s.line):
		size = len(rest) // A quote in a comment that is kept opens no string.
	case s.opens != nil:
		size = s.opens(s, line, i)
	}
	switch c := line[i]; {
	case size > 0:
	case c == '"' || c == '\'' || c == '`':
		return s.openQuote(line[i:], b)
	case len(s.literals) > 0:
		size = s.advance(line[i:])
	default:
		b.WriteByte(c)
		return 1
	}
	b.WriteString(line[i : i+size])
	return size
}

// openQuote begins a string. Which quotes it has is left out of the value, unless that changes its meaning.
func (s *Scanner) openQuote(rest string, b *strings.Builder) int {
	quote := rest[:1]
	l := literal{closer: quote, escape: cmp.Or(s.escape, `\`), spans: strings.Contains(s.spanning, quote)}
	if len(rest) > 2 && rest[1] == rest[0] && rest[2] == rest[0] && !s.noTriples {
		l.closer, l.spans = rest[:3], true
	}
	if strings.Contains(s.verbatim, quote) {
		l.escape = ""
	}
	if strings.Contains(s.holeIn, quote) {
		l.hole = s.hole
	}
	s.push(l)
	b.WriteString(strings.ReplaceAll(l.closer, "'", `"`))
	return len(l.closer)
}

// inLiteral consumes the next piece of the innermost literal, and returns its length.
func (s *Scanner) inLiteral(rest string, b *strings.Builder) int {
	open := len(s.literals)
	isSingle := s.literals[open-1].closer[0] == '\''
	size := s.advance(rest)
	switch {
	case isSingle && len(s.literals) < open:
		b.WriteString(`"""`[:size])
		return size
	case isSingle && strings.IndexByte(s.live, rest[0]) >= 0:
		b.WriteByte('\'')
	}
	b.WriteString(rest[:size])
	return size
}

// advance follows the innermost literal over its next piece, and returns that piece's length.
func (s *Scanner) advance(rest string) int {
	l := &s.literals[len(s.literals)-1]
	switch c := rest[0]; {
	case l.hole != "" && strings.HasPrefix(rest, l.hole):
		size, hole := len(l.hole), delimited(l.hole[len(l.hole)-1])
		hole.escape, hole.isHole = "", true
		s.push(hole)
		return size
	case l.escape != "" && c == l.escape[0]:
		return min(2, len(rest))
	case l.hasClasses && c == '[':
		s.push(literal{closer: "]", escape: l.escape})
	case l.opener != 0 && c == l.opener:
		l.depth++
	case c != l.closer[0] || !strings.HasPrefix(rest, l.closer):
	case len(rest) > len(l.closer) && strings.IndexByte(l.notBefore, rest[len(l.closer)]) >= 0:
		return len(l.closer) + 1
	case l.depth > 0:
		l.depth--
	default:
		s.literals = s.literals[:len(s.literals)-1]
		return len(l.closer)
	}
	return 1
}

func (s *Scanner) skipBlockComments(line string) string {
	for s.open != "" {
		if !s.inComment {
			rest, opens := strings.CutPrefix(strings.TrimLeft(line, " \t"), s.open)
			if !opens || strings.HasPrefix(rest, "!") {
				break
			}
			line = rest
		}
		var closed bool
		_, line, closed = strings.Cut(line, s.close)
		if s.inComment = !closed; s.inComment {
			break
		}
	}
	return line
}

// isDirective reports whether the text of a comment is, or can hide, code.
func isDirective(comment string) bool {
	prefixes := []string{"!", "go:", "Requires ", "requires ", "{", "[", " syntax=", " -*-", " coding", " #cgo"}
	// The scanner may be wrong about being outside a string or a longer comment.
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(comment, prefix) }) ||
		text.ContainsOne(comment, "*/", "${", "coding=", "coding:", "<%", "?>", "#{", "\u2028", "\u2029", `\u000`)
}
