package codeowners

import (
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// globs are in doublestar's syntax. A path matches if it matches any.
type globs []string

func (g globs) match(path string) bool {
	return slices.ContainsFunc(g, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
}

// isPlain reports whether a pattern has only one meaning. GitHub has no "!",
// "[ ]" or "\#", and a backslash before a letter is likely a Windows path.
func isPlain(pattern string) bool {
	if strings.Trim(pattern, "/") == "" || strings.ContainsAny(pattern[:1], "!\"'`") ||
		strings.ContainsAny(pattern, "#\ufffd") || strings.Contains(pattern, "***") ||
		strings.Contains(pattern, "//") || strings.Contains(pattern, `\ @`) {
		return false
	}
	escaped := false
	for _, r := range pattern {
		switch {
		case unicode.In(r, unicode.Cc, unicode.Cf), r != ' ' && unicode.IsSpace(r):
			return false
		case escaped && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '/'), !escaped && (r == '[' || r == ']'):
			return false
		}
		escaped = !escaped && r == '\\'
	}
	return !escaped
}

// literal escapes the brackets and braces of a pattern.
func literal(pattern string) string { return escape(pattern, "[]{}") }

// escape puts a backslash before each of special that has none.
func escape(pattern, special string) string {
	var b strings.Builder
	escaped := false
	for _, r := range pattern {
		if !escaped && strings.ContainsRune(special, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
		escaped = !escaped && r == '\\'
	}
	return b.String()
}

// readings returns the globs for all that a doubtful pattern may mean.
func readings(pattern string) globs {
	// Bytes from another encoding stood for letters outside ASCII.
	foreign := strings.NewReplacer("\ufffd", "[^ -~]*")
	bare := strings.Trim(strings.TrimPrefix(pattern, "!"), "\"'`")
	var all globs
	for _, form := range []string{pattern, bare, strings.ReplaceAll(bare, `\`, "/")} {
		for _, doubled := range [][2]string{{"***", "**"}, {"//", "/"}, {"\ufffd\ufffd", "\ufffd"}} {
			for strings.Contains(form, doubled[0]) {
				form = strings.ReplaceAll(form, doubled[0], doubled[1])
			}
		}
		if form != "" {
			all = slices.Concat(all, compile(foreign.Replace(literal(form))), compile(foreign.Replace(escape(form, "{}"))))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// compile gives a pattern the meaning that it has in a CODEOWNERS file. It
// returns nothing for one that is no valid glob.
func compile(pattern string) globs {
	const below = "/**/*"
	glob, isDirectory := strings.CutSuffix(pattern, "/")
	// Only a slash before the end ties a pattern to the root.
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = "/" + strings.TrimPrefix(glob, "/")
	for strings.HasSuffix(glob, "/**") || strings.HasSuffix(glob, "/") {
		glob, isDirectory = glob[:strings.LastIndexByte(glob, '/')], true
	}
	switch {
	case !doublestar.ValidatePattern(glob):
		return nil
	case isDirectory:
		return globs{(glob + below)[1:]}
	case strings.HasSuffix(glob, "/*"):
		// Unlike in .gitignore, "docs/*" leaves out the directories in docs.
		return globs{glob[1:]}
	}
	return globs{glob[1:], glob[1:] + below}
}
