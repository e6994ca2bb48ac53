package readers

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/script"
)

type tokenKind uint8

const (
	// A wordToken is a name, with its dots.
	wordToken tokenKind = iota
	stringToken
	// A constantToken is a number, a boolean or the like.
	constantToken
	markToken
)

// token is a piece of a program in any of the languages with C's brackets.
type token struct {
	kind tokenKind
	// text is without quotes.
	text string
	line int
	// starts is set on the first token of a line.
	starts bool
}

func (t token) is(marks ...string) bool { return t.kind == markToken && slices.Contains(marks, t.text) }

// lexer splits a program. Whatever it cannot make out becomes words and marks,
// which are compared, and never a string, which may be ignored.
type lexer struct {
	language string
	tokens   []token
	// unclosed holds the closers that the rest of the file is known to lack.
	unclosed map[string]bool
}

// joinLines returns the code of lines, each on the line that has its number.
func joinLines(lines []script.Line) string {
	var b strings.Builder
	number := 1
	for _, line := range lines {
		b.WriteString(strings.Repeat("\n", line.Number-number) + line.Code + " ")
		number = line.Number
	}
	return strings.ReplaceAll(b.String(), " \n", "\n")
}

// programTokens splits lines, from which the comments are gone already.
func (f *file) programTokens(lines []script.Line, language string) []token {
	l := lexer{language: language, unclosed: map[string]bool{}}
	number, starts := 1, true
	for src := joinLines(lines); src != ""; {
		if len(l.tokens) >= maxPieces {
			f.fail(errTooManyPieces)
			break
		}
		size := 1
		switch src[0] {
		case '\n':
			starts = true
			for _, closer := range [...]string{`"`, "'", "/"} {
				delete(l.unclosed, closer)
			}
		case ' ', '\t':
		default:
			t := token{line: number, starts: starts}
			if t.kind, t.text, size = l.next(src); t.kind == stringToken && src[0] == '`' && language == ".rb" {
				// Ruby runs what stands in backticks.
				l.tokens, t.starts = append(l.tokens, token{text: "system", line: number, starts: starts}), false
			}
			l.tokens, starts = append(l.tokens, t), false
		}
		number += strings.Count(src[:size], "\n")
		src = src[size:]
	}
	return l.tokens
}

var (
	constants = []string{"true", "false", "null", "nil", "undefined", "True", "False", "None"}
	operators = []string{"=>", "==", "!=", "<=", ">=", "+=", ":=", "::"}
)

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c == '.' || c == '@' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}

func nameLength(s string) int {
	n := 0
	for n < len(s) && isNameByte(s[n]) {
		n++
	}
	return n
}

func (l *lexer) next(src string) (kind tokenKind, text string, size int) {
	if text, size = l.quoted(src); size > 0 {
		return stringToken, text, size
	}
	unsigned := strings.TrimPrefix(src, "-")
	switch n := nameLength(src); {
	case unsigned != "" && unsigned[0] >= '0' && unsigned[0] <= '9':
		size = len(src) - len(strings.TrimLeft(unsigned, "0123456789_."))
		return constantToken, src[:size], size
	case n > 0 && slices.Contains(constants, src[:n]):
		return constantToken, src[:n], n
	case n > 0:
		return wordToken, src[:n], n
	case len(src) > 1 && slices.Contains(operators, src[:2]):
		return markToken, src[:2], 2
	case src[0] == '/' && l.expectsValue():
		// A quote inside a regular expression opens no string.
		if _, size = l.until(src, "/", "/", false); size > 0 {
			return wordToken, src[:size], size
		}
	}
	return markToken, src[:1], 1
}

func (l *lexer) expectsValue() bool {
	return len(l.tokens) > 0 && l.tokens[len(l.tokens)-1].is("(", "[", ",", ":", "=", "=>", "~")
}

// quoted reads a string, a symbol or a here-document. The size is 0 for none.
func (l *lexer) quoted(src string) (text string, size int) {
	ruby := l.language == ".rb"
	switch quote := src[:1]; {
	case l.language == ".nix" && strings.HasPrefix(src, "''"):
		return l.until(src, "''", "''", true)
	case l.language != ".js" && (strings.HasPrefix(src, `"""`) || strings.HasPrefix(src, "'''")):
		return l.until(src, src[:3], src[:3], true)
	case quote == `"` || quote == "'" || quote == "`" && (ruby || l.language == ".js"):
		return l.until(src, quote, quote, quote == "`")
	case ruby && len(src) > 3 && quote == "%" && strings.Contains("wiq", src[1:2]) && strings.Contains("([{", src[2:3]):
		return l.until(src, src[:3], closerOf(src[2:3]), true)
	case ruby && strings.HasPrefix(src, "<<"):
		header := strings.TrimLeft(src[2:min(len(src), 64)], "-~")
		if name := header[:nameLength(header)]; name != "" && name == strings.ToUpper(name) && strings.HasPrefix(header[len(name):], "\n") {
			return l.until(src, src[:strings.IndexByte(src, '\n')], name, true)
		}
	case quote == ":" && (ruby || l.language == ".exs") && nameLength(src[1:]) > 0:
		// Elixir's ":os.cmd" is a call.
		if name := src[1 : 1+nameLength(src[1:])]; !strings.Contains(name, ".") {
			return name, 1 + len(name)
		}
	}
	return "", 0
}

func closerOf(opener string) string {
	return map[string]string{"(": ")", "[": "]", "{": "}"}[opener]
}

const (
	// maxLiteral bounds the search for the end of a string.
	maxLiteral = 64 << 10
	// After maxUnclosed here-documents that never end, no more are looked for.
	maxUnclosed = 16
)

func (l *lexer) until(src, opener, closer string, multiline bool) (text string, size int) {
	for i := len(opener); i < min(len(src), maxLiteral) && !l.unclosed[closer] && (multiline || src[i] != '\n'); i++ {
		if strings.HasPrefix(src[i:], closer) {
			return src[len(opener):i], i + len(closer)
		}
		if src[i] == '\\' {
			i++
		}
	}
	if l.unclosed[closer] = true; len(l.unclosed) > maxUnclosed {
		l.language = ""
	}
	return "", 0
}
