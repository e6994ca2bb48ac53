package script

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
)

// powerShellWords are the sources and sinks that only PowerShell has, in lower case.
var powerShellWords = []string{"irm", "iwr", "iex", "invoke-restmethod", "invoke-webrequest", "invoke-expression"}

// isPowerShell reports whether a command that parsed as shell may be meant for PowerShell,
// whose assignments, calls and further lines of arguments look like unknown commands.
func isPowerShell(name, source string) bool {
	word := strings.TrimLeft(source, "(& \t\r\n")
	word = word[:strings.IndexAny(word+" ", " \t\r\n`(")]
	for _, known := range powerShellWords {
		if strings.EqualFold(word, known) || strings.EqualFold(name, known) {
			return true
		}
	}
	return strings.HasPrefix(name, "-") || strings.Contains(name, "://") || name == "" && strings.HasPrefix(source, "$")
}

// continuesPowerShell reports whether line belongs to the statement before it. A backtick
// and an open bracket mean other things elsewhere, so they count only beside PowerShell's words.
func continuesPowerShell(open, line string) bool {
	if strings.HasPrefix(strings.TrimLeft(line, "})] \t"), "|") {
		return true
	}
	return (strings.HasSuffix(open, "`") || hasOpenBracket(open)) && slices.ContainsFunc(tokens(strings.ToLower(open)), func(token string) bool {
		return slices.Contains(powerShellWords, token) || text.ContainsOne(token, "scriptblock", "downloadstring", "frombase64string")
	})
}

// hasOpenBracket reports whether a round bracket outside any string is still open.
func hasOpenBracket(code string) bool {
	var quote rune
	depth := 0
	for _, c := range code {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return depth > 0
}
