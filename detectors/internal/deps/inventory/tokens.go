package inventory

import (
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
)

// Some manifests are programs. Their readers look for the usual literal
// declarations among tokens, and leave the rest to rules that treat the file as code.

type tokenKind uint8

const (
	word tokenKind = iota
	quoted
	symbol
)

type token struct {
	text string
	line int
	kind tokenKind
}

type tokens []token

// tokens splits Ruby, Python, Elixir, Groovy, Kotlin or Swift, dropping comments.
func (f *File) tokens(comment string) (tokens, error) {
	if err := f.checkTreeSize(); err != nil {
		return nil, err
	}
	var all tokens
	source, cursor := text.View(f.data), text.Cursor{Data: f.data}
	for rest := source; ; {
		if rest = strings.TrimLeft(rest, " \t\r\n"); rest == "" {
			return all, nil
		}
		t := token{line: cursor.Line(len(source) - len(rest))}
		switch after := strings.TrimLeftFunc(rest, isWordRune); {
		case strings.HasPrefix(rest, comment):
			_, rest, _ = strings.Cut(rest, "\n")
			continue
		case comment == "//" && strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
			continue
		case rest[0] == '"' || rest[0] == '\'':
			t.kind = quoted
			t.text, rest = cutString(rest)
		case len(after) < len(rest):
			t.text, rest = rest[:len(rest)-len(after)], after
		default:
			t.kind, t.text, rest = symbol, rest[:1], rest[1:]
		}
		all = append(all, t)
	}
}

func isWordRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r|' ' && r|' ' <= 'z'
}

// cutString ends an unclosed string with its line, so that a quote inside syntax
// that is not understood cannot hide the rest of the file.
func cutString(s string) (value, rest string) {
	if strings.HasPrefix(s, `"""`) || strings.HasPrefix(s, "'''") {
		value, rest, _ = strings.Cut(s[3:], s[:3])
		return value, rest
	}
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case s[0], '\n':
			return s[1:i], s[i+1:]
		case '\\':
			i++
		}
	}
	return s[1:], ""
}

// startWith reports whether the tokens begin with these words and symbols.
func (ts tokens) startWith(texts ...string) bool {
	for i, want := range texts {
		if i >= len(ts) || ts[i].kind == quoted || ts[i].text != want {
			return false
		}
	}
	return true
}

// nesting is 1 for an opening bracket and -1 for a closing one.
func (t token) nesting() int {
	switch {
	case t.kind == symbol && strings.Contains("([{", t.text):
		return 1
	case t.kind == symbol && strings.Contains(")]}", t.text):
		return -1
	}
	return 0
}

// group returns what lies inside the bracket that the tokens start with.
func (ts tokens) group() tokens {
	depth := 0
	for i, t := range ts {
		if depth += t.nesting(); depth <= 0 {
			return ts[min(1, i):i]
		}
	}
	return ts
}

// statement returns the first statement: it ends at a semicolon, or with a line
// that does not end in a comma or an opening bracket.
func (ts tokens) statement() tokens {
	for i := 1; i < len(ts); i++ {
		open := ts[i-1].kind == symbol && strings.Contains(`,([\`, ts[i-1].text)
		if ts[i].line > ts[i-1].line && !open || ts[i-1:].startWith(";") {
			return ts[:i]
		}
	}
	return ts
}

// option returns the string given as `name: "…"`, `name = "…"`, `:name => "…"`
// or `name("…")`, for the first of the names that has one.
func (ts tokens) option(names ...string) string {
	for _, name := range names {
		for i, t := range ts {
			if t.text != name {
				continue
			}
			j := i + 1
			for j < len(ts) && ts[j].kind == symbol && strings.Contains(":=>(", ts[j].text) {
				j++
			}
			if j > i+1 && j < len(ts) && ts[j].kind == quoted {
				return ts[j].text
			}
		}
	}
	return ""
}

// arguments returns the strings that lead the tokens, before any word.
func (ts tokens) arguments() []string {
	var values []string
	for i, t := range ts {
		if t.kind == quoted && !ts[i+1:].startWith("=", ">") {
			values = append(values, t.text)
		} else if t.kind != symbol && t.text != "freeze" {
			break
		}
	}
	return values
}
