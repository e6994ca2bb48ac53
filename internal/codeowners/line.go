package codeowners

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	account = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][\w-]*(/[\w.-]+)?$`) })
	address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.%+'-]+@[\w-]+(\.[\w-]+)+$`) })
)

// parseLine reads a line, unless it is blank or a comment. remedy is what to say
// if it has owners and none of them can be read.
func parseLine(line, remedy string) (rule Rule, ok bool) {
	pattern, rest := cutLine(fold(line))
	if pattern == "" {
		return Rule{}, false
	}
	rule = Rule{Pattern: pattern}
	written, writtenRest := cutLine(line)
	if isPlain(written) && fold(written) == pattern && !slices.ContainsFunc(fields(writtenRest), notOwner) {
		rule.exact = compile(literal(written))
		for _, owner := range fields(writtenRest) {
			rule.Owners = append(rule.Owners, strings.TrimPrefix(owner, "@"))
		}
		// The same accent can be spelled in two ways.
		if strings.ContainsFunc(written, func(r rune) bool { return r > unicode.MaxASCII }) {
			rule.loose = compile(literal(pattern))
		}
		return rule, true
	}
	if before, after, found := strings.Cut(pattern, `\ @`); found {
		// A Windows path ends in a backslash, which here escapes the space.
		rule.loose = readings(pattern)
		pattern, rest = before+`\`, "@"+after+rest
	}
	rule.loose = append(rule.loose, readings(pattern)...)
	// Words before the first owner may be more of a path that has spaces.
	for _, word := range fields(rest) {
		if strings.HasPrefix(word, "@") {
			break
		}
		pattern += "*" + word
		rule.loose = append(rule.loose, readings(pattern)...)
		if len(pattern) > maxSpacedPattern {
			break
		}
	}
	if rule.Owners = guessOwners(rest); len(rule.Owners) == 0 && len(fields(rest)) > 0 {
		rule.Owners = nobody(remedy)
	}
	return rule, true
}

// maxSpacedPattern keeps a long line of prose from giving a reading per word.
const maxSpacedPattern = 200

// cutLine returns a line's pattern, and what follows it up to a comment.
func cutLine(line string) (pattern, rest string) {
	line = strings.TrimLeft(line, " \t")
	if strings.HasPrefix(line, "#") {
		return "", ""
	}
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case ' ', '\t':
			rest, _, _ = strings.Cut(line[i:], "#")
			return line[:i], rest
		}
	}
	return line, ""
}

func fields(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' })
}

func notOwner(word string) bool {
	name, marked := strings.CutPrefix(word, "@")
	if marked {
		return !account().MatchString(name)
	}
	return !address().MatchString(word)
}

// guessOwners reads owners that are set off by commas or quotes. If it finds
// none, it takes names that lack their "@".
func guessOwners(text string) []string {
	var marked, bare []string
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,;\"`", r) }) {
		switch {
		case !notOwner(word):
			marked = append(marked, strings.TrimPrefix(word, "@"))
		case account().MatchString(word):
			bare = append(bare, word)
		}
	}
	if len(marked) == 0 && !strings.Contains(text, "@") {
		return bare
	}
	return marked
}

// fold removes the differences that an editor does not show: how an accent is
// spelled, the kind of a space, and invisible characters. A byte that is not
// UTF-8 becomes U+FFFD.
func fold(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf):
			return -1
		}
		return r
	}, text))
}
