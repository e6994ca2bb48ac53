// Package pattern evaluates .gitignore and .gitattributes files. Their globs
// are not those of any library: braces are literal, matching is by byte, and a
// malformed glob matches nothing.
package pattern

import (
	"strings"
)

// glob is one line's pattern.
type glob struct {
	// parts are the components of a pattern that is anchored at its file's
	// directory. Otherwise name is matched at any depth.
	parts []string
	name  string
	// suffix is the plain text at the end, which rules most paths out at once.
	suffix  string
	dirOnly bool
}

func parseGlob(text string) glob {
	var g glob
	text, g.dirOnly = strings.CutSuffix(text, "/")
	g.suffix = text[strings.LastIndexAny(text, `*?]\/`)+1:]
	if !strings.Contains(text, "/") {
		g.name = text
		return g
	}
	g.parts = strings.Split(strings.TrimPrefix(text, "/"), "/")
	if last := len(g.parts) - 1; anyDepth(g.parts[last]) {
		g.parts = append(g.parts[:last], "*", "**") // What is inside, not the directory itself.
	}
	return g
}

func anyDepth(part string) bool { return len(part) > 1 && strings.Trim(part, "*") == "" }

// match takes a path below the directory of the glob's file.
func (m *matcher) match(g *glob, path string, isDir bool) bool {
	if m.left--; m.left < 0 || g.dirOnly && !isDir || !strings.HasSuffix(path, g.suffix) {
		return false
	}
	if g.parts == nil {
		return m.matchName(g.name, path[strings.LastIndexByte(path, '/')+1:])
	}
	// Only the latest ** is ever retried, so no pattern takes exponential time.
	i, retry, retryPath := 0, -1, ""
	for path != "" {
		name, rest, _ := strings.Cut(path, "/")
		switch m.left--; {
		case i < len(g.parts) && anyDepth(g.parts[i]):
			i++
			retry, retryPath = i, path
		case i < len(g.parts) && m.matchName(g.parts[i], name):
			i, path = i+1, rest
		case retry < 0:
			return false
		default:
			_, retryPath, _ = strings.Cut(retryPath, "/")
			i, path = retry, retryPath
		}
	}
	for i < len(g.parts) && anyDepth(g.parts[i]) {
		i++
	}
	return i == len(g.parts)
}

func (m *matcher) matchName(pattern, name string) bool {
	var (
		starred                 bool
		retryPattern, retryName string
	)
	for name != "" {
		if m.left--; strings.HasPrefix(pattern, "[") {
			m.left -= int64(len(pattern))
		}
		if m.left < 0 {
			return false
		}
		if rest, ok := strings.CutPrefix(pattern, "*"); ok {
			pattern, starred, retryPattern, retryName = rest, true, rest, name
		} else if rest, ok := matchByte(pattern, name[0]); ok {
			pattern, name = rest, name[1:]
		} else if starred {
			retryName = retryName[1:]
			pattern, name = retryPattern, retryName
		} else {
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}

// matchByte matches the pattern's first item, and returns what follows it.
func matchByte(pattern string, c byte) (string, bool) {
	switch {
	case pattern == "":
		return "", false
	case pattern[0] == '?':
		return pattern[1:], true
	case pattern[0] == '[':
		return matchSet(pattern[1:], c)
	}
	want, rest, ok := literal(pattern)
	return rest, ok && want == c
}

func literal(pattern string) (c byte, rest string, ok bool) {
	if pattern = strings.TrimPrefix(pattern, `\`); pattern == "" {
		return 0, "", false
	}
	return pattern[0], pattern[1:], true
}

func matchSet(set string, c byte) (string, bool) {
	negated := strings.HasPrefix(set, "!") || strings.HasPrefix(set, "^")
	if negated {
		set = set[1:]
	}
	for found, first := false, true; set != ""; first = false {
		if set[0] == ']' && !first {
			return set[1:], found != negated
		}
		if item, rest, _ := strings.Cut(set, "]"); len(item) > 2 && strings.HasPrefix(item, "[:") && strings.HasSuffix(item, ":") {
			class, known := classes[item[2:len(item)-1]]
			if !known {
				break
			}
			_, in := matchSet(class, c)
			found, set = found || in, rest
			continue
		}
		low, rest, _ := literal(set)
		high := low
		if len(rest) > 1 && rest[0] == '-' && rest[1] != ']' {
			high, rest, _ = literal(rest[1:])
		}
		found, set = found || c == low || low <= c && c <= high, rest
	}
	return "", false
}

// classes spells each named class as the rest of a set. As in git, they hold only ASCII.
var classes = map[string]string{
	"alnum":  "0-9A-Za-z]",
	"alpha":  "A-Za-z]",
	"blank":  " \t]",
	"cntrl":  "\x00-\x1f\x7f]",
	"digit":  "0-9]",
	"graph":  `\!-~]`,
	"lower":  "a-z]",
	"print":  " -~]",
	"punct":  "\\!-/:-@[-`{-~]",
	"space":  " \t\n\r]",
	"upper":  "A-Z]",
	"xdigit": "0-9A-Fa-f]",
}

// lines splits a file, without its byte-order mark and line ends.
func lines(data []byte) []string {
	return strings.Split(strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff")+"\n", "\r\n", "\n"), "\n")
}

// below returns a path relative to dir, which holds it.
func below(dir, path string) string {
	if dir == "" {
		return path
	}
	return path[len(dir)+1:]
}
