package readers

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/text"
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
	// text is without quotes, and opener is the quote that a string begins with.
	text, opener string
	line         int
	// starts is set on the first token of a line.
	starts bool
}

func (t token) is(marks ...string) bool { return t.kind == markToken && slices.Contains(marks, t.text) }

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

// programTokens splits lines, from which the comments are gone already. Whatever it cannot
// make out becomes words and marks, which are compared, and never a string, which may be ignored.
func (f *file) programTokens(lines []script.Line, language string) []token {
	var tokens []token
	src := joinLines(lines)
	literals := script.Literals(src, language)
	for at, number, starts := 0, 1, true; at < len(src); {
		if len(tokens) >= maxPieces {
			f.fail(errTooManyPieces)
			break
		}
		t, size, plain := token{line: number, starts: starts}, 1, src[at:]
		if len(literals) > 0 {
			plain = src[at:literals[0].Start]
		}
		switch {
		case plain == "":
			l := literals[0]
			opener := src[l.Start:l.From]
			if opener == "`" && text.Among(".rb .pl .php", language) {
				// Ruby, Perl and PHP run what stands in backticks.
				tokens, t.starts = append(tokens, token{text: "system", line: number, starts: starts}), false
			}
			if t.text, size, literals = src[l.Start:l.End], l.End-l.Start, literals[1:]; opensString(opener) {
				t.kind, t.text, t.opener = stringToken, src[l.From:l.To], opener
			}
			tokens, starts = append(tokens, t), false
		case plain[0] == '\n':
			starts = true
		case plain[0] != ' ' && plain[0] != '\t':
			t.kind, t.text, size = plainToken(plain, language)
			tokens, starts = append(tokens, t), false
		}
		number += strings.Count(src[at:at+size], "\n")
		at += size
	}
	return tokens
}

// opensString tells a string from a regular expression, a comment or a command.
func opensString(opener string) bool {
	return opener != "" && strings.Trim(opener, "\"'`") == "" || strings.HasPrefix(opener, "<<") && !strings.Contains(opener, "`") ||
		opener == "~s(" || opener == "~w(" ||
		len(opener) == len("%w[") && opener[0] == '%' && strings.IndexByte("wiq", opener[1]) >= 0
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

// plainToken returns the token with which code that holds no literal begins.
func plainToken(src, language string) (kind tokenKind, text string, size int) {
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
	case src[0] == ':' && (language == ".rb" || language == ".exs"):
		// A symbol is as good as a string, but Elixir's ":os.cmd" is a call.
		if name := src[1 : 1+nameLength(src[1:])]; name != "" && !strings.Contains(name, ".") {
			return stringToken, name, 1 + len(name)
		}
	}
	return markToken, src[:1], 1
}
