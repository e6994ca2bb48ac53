package doc

import (
	"encoding/json"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
)

// iniParser builds a map of the keys that precede any section, and the
// sections. A value that spans lines keeps an empty line for each blank or
// comment inside it, so that line i of its text is line TextLine+i of the file.
type iniParser struct {
	root, section *Node
	sections      map[string]*Node
	// open is the key that a line indented by more than indent continues.
	open   *Node
	indent int
	value  strings.Builder
}

func parseINI(data string, flat bool) (*Node, error) {
	root := &Node{Kind: Map, Line: 1, EndLine: 1, TextLine: 1}
	p := iniParser{root: root, section: root, sections: map[string]*Node{}}
	for number, raw := range text.Lines(data) {
		line := strings.TrimSpace(raw)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		indent := strings.Index(raw, line)
		switch end := strings.LastIndexByte(line, ']'); {
		case p.open != nil && indent > p.indent:
			p.continueValue(line, number)
		case line[0] == '[' && end > 0 && (!flat || end == len(line)-1 && indent == 0):
			p.openSection(line[1:end], number)
		case flat:
			key, value, _ := strings.Cut(line, "=")
			p.add(unquoteINI(key), unquoteINI(value), number)
		case line[0] == '[':
			return nil, &SyntaxError{number, "section has no closing ]"}
		default:
			key, value := line, ""
			if i := strings.IndexAny(line, "=:"); i >= 0 {
				key, value = strings.TrimSpace(line[:i]), strings.TrimSpace(line[i+1:])
			}
			p.open, p.indent = p.add(key, value, number), indent
			p.value.Reset()
			p.value.WriteString(value)
		}
		root.EndLine, p.section.EndLine = number, number
	}
	return root, nil
}

func (p *iniParser) add(key, value string, line int) *Node {
	n := &Node{Kind: String, Key: key, Text: value, Line: line, EndLine: line, TextLine: line}
	p.section.Children = append(p.section.Children, n)
	return n
}

// openSection reopens a section that the file has named before.
func (p *iniParser) openSection(name string, line int) {
	if p.sections[name] == nil {
		p.sections[name] = &Node{Kind: Map, Key: name, Line: line, TextLine: line}
		p.root.Children = append(p.root.Children, p.sections[name])
	}
	p.section, p.open = p.sections[name], nil
}

func (p *iniParser) continueValue(line string, number int) {
	if p.value.Len() == 0 {
		p.open.TextLine = number
	} else {
		p.value.WriteString(strings.Repeat("\n", max(1, number-p.open.EndLine)))
	}
	p.value.WriteString(line)
	p.open.Text, p.open.EndLine = p.value.String(), number
}

// unquoteINI reads a key or a value as npm does: quoted as in JSON, or running
// to the first unescaped ";" or "#".
func unquoteINI(s string) string {
	s = strings.TrimSpace(s)
	if last := len(s) - 1; last > 0 && s[0] == s[last] && (s[0] == '"' || s[0] == '\'') {
		if s[0] == '\'' {
			s = s[1:last]
		}
		var decoded string
		if json.Unmarshal([]byte(s), &decoded) == nil {
			return decoded
		}
		return s
	}
	var out []byte
	for i := 0; i < len(s) && s[i] != ';' && s[i] != '#'; i++ {
		if s[i] == '\\' && i+1 < len(s) && strings.IndexByte(`\;#`, s[i+1]) >= 0 {
			i++
		}
		out = append(out, s[i])
	}
	return strings.TrimSpace(string(out))
}
