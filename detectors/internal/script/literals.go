package script

import "strings"

// Literal is a string, a regular expression or the like, by its offsets in a program.
type Literal struct {
	// It runs from Start to End, and its text from From to To.
	Start, From, To, End int
}

// Literals returns the outermost literals of a program, in order. It leaves out one that
// never ends, and a here-document whose first line goes on after it.
func Literals(src, language string) []Literal {
	var found []Literal
	var open, heredoc Literal
	s, offset, heredocs := NewScanner(language), 0, 0
	s.passed = func(from, to int, wasOpen bool) {
		switch isOpen := len(s.literals) > 0; {
		case isOpen && !wasOpen:
			open = Literal{Start: offset + from, From: offset + to}
		case wasOpen && !isOpen:
			found = append(found, Literal{open.Start, open.From, offset + from, offset + to})
		case heredocs == 0 && len(s.heredocs) == 1 && !isOpen && strings.HasPrefix(src[offset+to:], "\n"):
			heredoc = Literal{Start: offset + from, From: offset + to}
		}
		heredocs = len(s.heredocs)
	}
	for line := range strings.Lines(src) {
		if heredoc.From > 0 {
			if end := s.heredocs[0].endIn(strings.TrimSuffix(line, "\n")); end > 0 {
				found, heredoc = append(found, Literal{heredoc.Start, heredoc.From, offset + end - len(s.heredocs[0].word), offset + end}), Literal{}
			}
		}
		s.Scan(strings.TrimSuffix(line, "\n"))
		offset, heredocs = offset+len(line), len(s.heredocs)
	}
	return found
}
