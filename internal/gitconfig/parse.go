// Package gitconfig parses the syntax of git's configuration files, which
// .gitmodules and .lfsconfig share. It reads no files and follows no includes.
package gitconfig

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Entry is one assignment.
type Entry struct {
	// Section and Name are in lower case. Subsection keeps its case, unless it
	// was written in the old form [section.subsection].
	Section, Subsection, Name string
	Value                     string
	// NoValue is set for a name without "=", which git reads as true.
	NoValue bool
	// Line and EndLine count from 1, and differ when the value is continued.
	Line, EndLine int
}

// Key returns the name as `git config --list` prints it.
func (e Entry) Key() string {
	switch {
	case e.Subsection != "":
		return e.Section + "." + e.Subsection + "." + e.Name
	case e.Section != "":
		return e.Section + "." + e.Name
	}
	return e.Name
}

// Bool reads the value as git reads a boolean; ok is false if it is not one.
func (e Entry) Bool() (value, ok bool) {
	if e.NoValue {
		return true, true
	}
	switch strings.ToLower(e.Value) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off", "":
		return false, true
	}
	n, err := strconv.ParseInt(strings.TrimRight(e.Value, "kKmMgG"), 0, 64)
	return n != 0, err == nil
}

// MaxEntries bounds the assignments of one file. Git keeps two for each branch.
const MaxEntries = 50_000

// SyntaxError is a line that git refuses too, or the first beyond [MaxEntries].
type SyntaxError struct {
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Parse returns the assignments in file order. With a [*SyntaxError] it also
// returns those that came before the fault.
func Parse(data []byte) ([]Entry, error) {
	p := parser{rest: bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), line: 1}
	var (
		entries []Entry
		header  Entry
	)
	for !p.eof {
		switch c := p.next(); {
		case isSpace(c):
		case c == '#' || c == ';':
			p.skipLine()
		case c == '[':
			var err error
			if header, err = p.header(); err != nil {
				return entries, err
			}
		case len(entries) == MaxEntries:
			return entries, p.fail(fmt.Sprintf("more than %d settings", MaxEntries))
		case isLetter(c):
			entry, err := p.assignment(header, c)
			if err != nil {
				return entries, err
			}
			entries = append(entries, entry)
		default:
			return entries, p.fail(fmt.Sprintf("a name cannot start with %q", c))
		}
	}
	return entries, nil
}

type parser struct {
	rest    []byte
	line    int // of the byte that next returned last
	newline bool
	eof     bool
}

// next folds CRLF to LF, and returns LF for ever at the end of the input.
func (p *parser) next() byte {
	if len(p.rest) == 0 {
		p.eof = true
		return '\n'
	}
	if p.newline {
		p.line++
	}
	if bytes.HasPrefix(p.rest, []byte("\r\n")) {
		p.rest = p.rest[1:]
	}
	c := p.rest[0]
	p.rest, p.newline = p.rest[1:], c == '\n'
	return c
}

func (p *parser) skipLine() {
	for c := p.next(); c != '\n'; {
		c = p.next()
	}
}

func (p *parser) fail(reason string) error { return &SyntaxError{Line: p.line, Reason: reason} }

// header returns the part of a key that the entries below it share.
func (p *parser) header() (Entry, error) {
	var name []byte
	c := p.next()
	for ; isKeyByte(c) || c == '.'; c = p.next() {
		name = append(name, c)
	}
	prefix := strings.ToLower(string(name))
	if isSpace(c) {
		subsection, err := p.subsection(c)
		if err != nil {
			return Entry{}, err
		}
		prefix += "." + subsection
		c = p.next()
	}
	if c != ']' || prefix == "" {
		return Entry{}, p.fail("malformed section header")
	}
	var header Entry
	// Git holds a key as a C string, so a NUL in the header ends it there and
	// the header's last word becomes the name of every entry below.
	if key, _, cut := strings.Cut(prefix, "\x00"); cut {
		dot := strings.LastIndexByte(key, '.')
		prefix, header.Name = key[:dot], strings.ToLower(key[dot+1:])
	}
	header.Section, header.Subsection, _ = strings.Cut(prefix, ".")
	return header, nil
}

func (p *parser) subsection(c byte) (string, error) {
	for isSpace(c) && c != '\n' {
		c = p.next()
	}
	if c != '"' {
		return "", p.fail("malformed section header")
	}
	var name []byte
	for c = p.next(); c != '"'; c = p.next() {
		if c == '\\' {
			c = p.next()
		}
		if c == '\n' {
			return "", p.fail("unterminated subsection name")
		}
		name = append(name, c)
	}
	return string(name), nil
}

func (p *parser) assignment(entry Entry, c byte) (Entry, error) {
	entry.Line = p.line
	var name []byte
	for ; isKeyByte(c); c = p.next() {
		name = append(name, c)
	}
	entry.Name = cmp.Or(entry.Name, strings.ToLower(string(name)))
	for c == ' ' || c == '\t' {
		c = p.next()
	}
	var err error
	switch c {
	case '\n':
		entry.NoValue = true
	case '=':
		entry.Value, err = p.value()
		entry.Value, _, _ = strings.Cut(entry.Value, "\x00")
	default:
		err = p.fail(fmt.Sprintf("expected \"=\" after %q", name))
	}
	entry.EndLine = p.line
	return entry, err
}

func (p *parser) value() (string, error) {
	var (
		value  []byte
		kept   int // length without trailing, unquoted space
		quoted bool
	)
	for {
		c := p.next()
		switch {
		case c == '\n' && quoted:
			return "", p.fail("unterminated quote")
		case c == '\n':
			return string(value[:kept]), nil
		case !quoted && (c == '#' || c == ';'):
			p.skipLine()
			return string(value[:kept]), nil
		case !quoted && isSpace(c):
			if len(value) > 0 {
				value = append(value, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\':
			if c = p.next(); c == '\n' {
				break
			}
			i := strings.IndexByte(`tbn\"`, c)
			if i < 0 {
				return "", p.fail(fmt.Sprintf("unknown escape of %q", c))
			}
			value = append(value, "\t\b\n\\\""[i])
		default:
			value = append(value, c)
		}
		kept = len(value)
	}
}

func isSpace(c byte) bool   { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isLetter(c byte) bool  { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isKeyByte(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' || c == '-' }
