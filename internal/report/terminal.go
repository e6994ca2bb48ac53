package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/taintgate/taintgate/internal/inert"
	"github.com/taintgate/taintgate/rules"
)

// Style says what the output device can show. The zero Style suits a file.
type Style struct {
	Color bool
	// Width is the number of columns at which prose wraps, or 0 for none.
	Width int
}

// tone is the parameter of an SGR escape.
type tone string

const (
	plain  tone = ""
	bold   tone = "1"
	dim    tone = "2"
	red    tone = "31"
	green  tone = "32"
	yellow tone = "33"
	purple tone = "35"
	alarm  tone = "1;31"
	good   tone = "1;32"
	warn   tone = "1;33"
)

func severityTone(s rules.Severity) tone {
	return cmp.Or(map[rules.Severity]tone{rules.Critical: "1;7;31", rules.High: alarm, rules.Medium: yellow}[s], dim)
}

// span is text in one tone. The terminal escapes it, so it may be untrusted.
type span struct {
	tone tone
	text string
}

// terminal writes lines of spans, and keeps the first error for flush.
type terminal struct {
	out *bufio.Writer
	Style
}

func newTerminal(w io.Writer, style Style) terminal { return terminal{bufio.NewWriter(w), style} }

func (t terminal) flush() error { return t.out.Flush() }

// line writes the spans after indent spaces, two spaces apart.
func (t terminal) line(indent int, spans ...span) {
	text := strings.Repeat(" ", indent)
	for i, s := range spans {
		if s.text == "" {
			continue
		}
		if i > 0 {
			text += "  "
		}
		word := strings.TrimRight(s.text, " ")
		if t.Color && s.tone != plain {
			text += "\x1b[" + string(s.tone) + "m" + inert.Line(word) + "\x1b[0m"
		} else {
			text += inert.Line(word)
		}
		text += s.text[len(word):]
	}
	_, _ = t.out.WriteString(strings.TrimRight(text, " ") + "\n")
}

func (t terminal) blank() { t.line(0) }

// wrapped writes one span, broken at spaces to fit the width.
func (t terminal) wrapped(indent int, s span) {
	const narrowest = 30
	room := t.Width - indent
	for room >= narrowest && utf8.RuneCountInString(s.text) > room {
		// Converting to runes and back would lengthen text that is not valid UTF-8.
		end := 0
		for range room + 1 {
			_, size := utf8.DecodeRuneInString(s.text[end:])
			end += size
		}
		cut := strings.LastIndexByte(s.text[:end], ' ')
		if cut <= 0 {
			break
		}
		t.line(indent, span{s.tone, s.text[:cut]})
		s.text = s.text[cut+1:]
	}
	t.line(indent, s)
}

func padded(text string, width int) string { return fmt.Sprintf("%-*s", width, text) }
