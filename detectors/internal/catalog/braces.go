package catalog

import (
	"slices"
	"strings"
)

// expand returns each expansion of the patterns' braces, cut at every separator.
// Every scan makes thousands, so they share one string and one list of segments.
func expand[List ~[]string](patterns []string, separator byte) []List {
	buffer, done := make([]byte, 0, 4096), make([]byte, 0, 128)
	for _, pattern := range patterns {
		buffer = appendExpanded(buffer, done, pattern, "")
	}
	plain := string(buffer)
	count := strings.Count(plain, "\x00")
	lists := make([]List, count)
	segments := make([]string, 0, count+strings.Count(plain, string(separator)))
	for i := range lists {
		end, from := strings.IndexByte(plain, 0), len(segments)
		segments, plain = appendSplit(segments, plain[:end], separator), plain[end+1:]
		lists[i] = slices.Clip(segments[from:])
	}
	return lists
}

func appendSplit(parts []string, s string, separator byte) []string {
	for i := strings.IndexByte(s, separator); i >= 0; i = strings.IndexByte(s, separator) {
		parts, s = append(parts, s[:i]), s[i+1:]
	}
	return append(parts, s)
}

// appendExpanded adds done followed by each expansion of pattern and then rest,
// and ends each with a NUL.
func appendExpanded(all, done []byte, pattern, rest string) []byte {
	open := strings.IndexByte(pattern, '{')
	switch {
	case open < 0 && rest == "":
		return append(append(append(all, done...), pattern...), 0)
	case open < 0:
		return appendExpanded(all, append(done, pattern...), rest, "")
	}
	choices, depth, from := make([]string, 0, 16), 1, open+1
	for i := from; i < len(pattern) && depth > 0; i++ {
		c := pattern[i]
		if depth == 1 && (c == ',' || c == '}') {
			choices, from = append(choices, pattern[from:i]), i+1
		}
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	done, rest = append(done, pattern[:open]...), pattern[from:]+rest
	for _, choice := range choices {
		all = appendExpanded(all, done, choice, rest)
	}
	return all
}
