package doc

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// jsonParser reads JSON with comments, and JSON5. No library does both with
// positions and a bound on depth.
type jsonParser struct {
	*stream
	data   string
	json5  bool
	pos    int
	breaks int // line breaks before pos
}

func (p *jsonParser) line() int { return p.breaks + 1 }

func (p *jsonParser) fail(reason string) error { return &SyntaxError{p.line(), reason} }

func (p *jsonParser) document() (*Node, error) {
	if p.peek(); p.pos == len(p.data) {
		return nil, nil
	}
	root := &Node{Line: p.line()}
	if err := p.value(root, 0); err != nil {
		return nil, err
	}
	if p.peek(); p.pos < len(p.data) {
		return nil, p.fail("text after the end of the document")
	}
	return root, nil
}

// peek skips blanks and comments and returns the next byte, or 0 at the end.
func (p *jsonParser) peek() byte {
	for p.pos < len(p.data) {
		switch c := p.data[p.pos]; {
		case c == ' ' || c == '\t' || c == '\r':
			p.pos++
		case c == '\n':
			p.pos++
			p.breaks++
		case c == '/' || c >= utf8.RuneSelf || c < ' ':
			size := blankLength(p.data[p.pos:])
			if size == 0 {
				return c
			}
			p.breaks += strings.Count(p.data[p.pos:p.pos+size], "\n")
			p.pos += size
		default:
			return c
		}
	}
	return 0
}

// blankLength measures the comment or unusual space that starts rest. A line
// comment ends wherever JavaScript would end it.
func blankLength(rest string) int {
	if strings.HasPrefix(rest, "//") {
		if end := strings.IndexAny(rest, "\n\r\u2028\u2029"); end >= 0 {
			return end
		}
		return len(rest)
	}
	if strings.HasPrefix(rest, "/*") {
		if end := strings.Index(rest[2:], "*/"); end >= 0 {
			return end + len("/**/")
		}
	}
	if r, size := utf8.DecodeRuneInString(rest); unicode.IsSpace(r) || r == '\uFEFF' {
		return size
	}
	return 0
}

func (p *jsonParser) isQuote(c byte) bool { return c == '"' || p.json5 && c == '\'' }

func (p *jsonParser) value(n *Node, depth int) (err error) {
	c := p.peek()
	n.TextLine = p.line()
	switch {
	case depth > maxDepth:
		return tooDeep(p.line())
	case c == '{':
		n.Kind = Map
		err = p.members(n, '}', depth)
		p.keys.inspect(n.Children)
	case c == '[':
		n.Kind = List
		err = p.members(n, ']', depth)
	case p.isQuote(c):
		n.Kind = String
		n.Text, err = p.quoted()
	default:
		err = p.literal(n)
	}
	n.EndLine = p.line()
	return err
}

func (p *jsonParser) members(n *Node, closer byte, depth int) error {
	for p.pos++; p.peek() != closer; {
		mark := p.used
		child := p.node(p.line())
		if n.Kind == Map {
			if err := p.key(child); err != nil {
				return err
			}
		}
		if err := p.value(child, depth+1); err != nil {
			return err
		}
		if err := p.finish(n, child, depth+1, mark); err != nil {
			return err
		}
		if c := p.peek(); c == ',' {
			p.pos++
		} else if c != closer {
			return p.fail("expected , or " + string(closer))
		}
	}
	p.pos++
	return nil
}

func (p *jsonParser) key(n *Node) (err error) {
	if p.isQuote(p.peek()) {
		n.Key, err = p.quoted()
	} else if word := p.word(); p.json5 && word != "" {
		n.Key, err = p.unescape(word)
	} else {
		err = p.fail("expected a quoted key")
	}
	if err != nil {
		return err
	}
	if p.peek() != ':' {
		return p.fail("expected : after a key")
	}
	p.pos++
	return nil
}

// word consumes an unquoted token.
func (p *jsonParser) word() string {
	start := p.pos
	for p.pos < len(p.data) {
		r, size := utf8.DecodeRuneInString(p.data[p.pos:])
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`_$+-.\`, r) {
			break
		}
		p.pos += size
	}
	return p.data[start:p.pos]
}

func (p *jsonParser) literal(n *Node) error {
	switch word := p.word(); {
	case word == "null":
	case word == "true" || word == "false":
		n.Kind, n.Text = Bool, word
	case json.Valid([]byte(word)) || p.json5 && isJSON5Number(word):
		n.Kind, n.Text = Number, word
	default:
		return p.fail("expected a value")
	}
	return nil
}

func isJSON5Number(word string) bool {
	_, notFloat := strconv.ParseFloat(strings.TrimLeft(word, "+-"), 64)
	_, notInt := strconv.ParseInt(word, 0, 64)
	return notFloat == nil || notInt == nil
}

func (p *jsonParser) quoted() (string, error) {
	quote, start := p.data[p.pos], p.pos+1
	if end := strings.IndexByte(p.data[start:], quote); end >= 0 {
		if s := p.data[start : start+end]; strings.IndexByte(s, '\\') < 0 && strings.IndexByte(s, '\n') < 0 {
			p.pos = start + end + 1
			return s, nil
		}
	}
	for i := start; i < len(p.data) && p.data[i] != '\n'; i++ {
		switch p.data[i] {
		case quote:
			p.pos = i + 1
			return p.unescape(p.data[start:i])
		case '\\':
			if i++; i < len(p.data) && p.data[i] == '\n' {
				p.breaks++
			}
		}
	}
	return "", p.fail("unterminated string")
}

func (p *jsonParser) unescape(s string) (string, error) {
	if !strings.Contains(s, `\`) {
		return s, nil
	}
	var out []byte
	for {
		plain, rest, escaped := strings.Cut(s, `\`)
		out = append(out, plain...)
		if !escaped {
			return string(out), nil
		}
		r, size := p.escape(rest)
		if size == 0 {
			return "", p.fail("invalid escape in a string")
		}
		if r >= 0 {
			out = utf8.AppendRune(out, r)
		}
		s = rest[size:]
	}
}

// escape reads what follows a backslash. The size is 0 if that is invalid, and
// the rune is negative for a line continuation.
func (p *jsonParser) escape(s string) (rune, int) {
	r, size := utf8.DecodeRuneInString(s)
	if i := strings.IndexRune(`"\/bfnrt`, r); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), size
	}
	switch {
	case r == 'u':
		high, size := hexEscape(s, 4)
		if utf16.IsSurrogate(high) && strings.HasPrefix(s[size:], `\u`) {
			low, more := hexEscape(s[size+1:], 4)
			if pair := utf16.DecodeRune(high, low); pair != unicode.ReplacementChar {
				return pair, size + 1 + more
			}
		}
		return high, size
	case !p.json5:
		return 0, 0
	case r == 'x':
		return hexEscape(s, 2)
	case r == 'v':
		return '\v', size
	case r == '0':
		return 0, size
	case strings.ContainsRune("\n\r\u2028\u2029", r):
		return -1, size
	}
	return r, size
}

// hexEscape reads a letter and so many hexadecimal digits.
func hexEscape(s string, digits int) (rune, int) {
	if len(s) > digits {
		if n, err := strconv.ParseUint(s[1:1+digits], 16, 16); err == nil {
			return rune(n), 1 + digits
		}
	}
	return 0, 0
}
