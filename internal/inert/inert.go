// Package inert makes untrusted text harmless to display. A file name, a
// command or a commit message goes through it on its way to a terminal, a
// workflow log or a comment, so that it stays text there.
package inert

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line for a terminal or a log. Control characters,
// invisible characters and invalid bytes become visible escapes, and no
// workflow command can form, wherever in a line the result is placed.
func Line(s string) string {
	s = strings.ReplaceAll(visible(s), "##[", `##\x5b`)
	if text := strings.TrimLeft(s, " "); strings.HasPrefix(text, "::") {
		return s[:len(s)-len(text)] + `\x3a` + text[1:]
	}
	return s
}

// Markdown returns s as inline prose for GitHub, also inside a table cell. No
// formatting, HTML, mention, reference, emoji or link survives.
func Markdown(s string) string {
	// GitHub looks for mentions and links after it has resolved escapes, so
	// only a character between the parts keeps them apart.
	const wordJoiner = "&#8288;"
	s = strings.TrimSpace(Line(s))
	var out strings.Builder
	for i, r := range s {
		before, after := s[:i], s[i+utf8.RuneLen(r):]
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '&':
			out.WriteString("&amp;")
		case strings.ContainsRune("\\`*_[]|~$#", r), startsBlock(before, r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
		if startsLink(before, r, after) {
			out.WriteString(wordJoiner)
		}
	}
	return out.String()
}

// startsBlock reports whether r would make a list, a rule or a heading of text
// that is placed at the start of a line.
func startsBlock(before string, r rune) bool {
	if before == "" {
		return r == '-' || r == '+' || r == '='
	}
	return (r == '.' || r == ')') && len(before) < 10 && strings.Trim(before, "0123456789") == ""
}

func startsLink(before string, r rune, after string) bool {
	if after == "" || after[0] == ' ' {
		return false
	}
	endsIn := func(word string) bool { return strings.EqualFold(before[max(0, len(before)-len(word)):], word) }
	return r == '@' || r == '#' || r == ':' || r == '.' && endsIn("www") || r == '-' && endsIn("gh")
}

// Code returns s as an inline code span that s cannot end. In a table cell the
// caller must also escape "|".
func Code(s string) string {
	s = Line(s)
	if s == "" {
		return "` `"
	}
	longest, run := 0, 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	if longest > 0 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// Clip shortens s to at most n characters, the last of which is then "…". Clip
// before escaping: cutting an escaped text can undo the escape.
func Clip(s string, n int) string {
	if n <= 0 {
		return ""
	}
	count, cut := 0, 0
	for i := range s {
		if count++; count == n {
			cut = i
		} else if count > n {
			return s[:cut] + "…"
		}
	}
	return s
}

func visible(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case size == 1 && (r < ' ' || r > '~'):
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case size > 1 && Hidden(r):
			fmt.Fprintf(&out, `\u{%04X}`, r)
		default:
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// Hidden reports whether r draws nothing, passes for a space, or changes how
// its neighbours are drawn.
func Hidden(r rune) bool {
	const brailleBlank = 0x2800
	return !unicode.IsPrint(r) || r == brailleBlank ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
