package provenance

import (
	"slices"
	"strings"
	"unicode"
)

// footer reads a line in which a change says what made it: "Generated with
// TOOL", or "This PR was created by TOOL".
func (c *catalog) footer(l line) claim {
	text, decorated := undecorate(l.text)
	first, _, _ := strings.Cut(text, " ")
	if !opensFooter(first, decorated) {
		return claim{}
	}
	fields := strings.Fields(withoutCode(text[:min(len(text), maxName)]))
	fields, stated := cutOpening(fields)
	if l.aside && !stated {
		return claim{}
	}
	fields, byMachine := cutVerb(fields)
	if len(fields) > 1 && (fields[0] == "a" || fields[0] == "an" || fields[0] == "the") {
		fields = fields[1:]
	}
	return c.maker(fields, byMachine)
}

// undecorate strips the emoji, emphasis and tags that a footer starts with, and
// reports whether there was an emoji. Of a quotation or an unticked box it
// leaves nothing.
func undecorate(text string) (rest string, emoji bool) {
	for {
		start := strings.IndexFunc(text, unicode.IsLetter)
		if start <= 0 {
			return text, emoji
		}
		lead := text[:start]
		if strings.ContainsAny(lead, "`\"'“") || strings.Contains(lead, "[ ]") || strings.Contains(lead, "<!--") {
			return "", false
		}
		emoji = emoji || strings.ContainsFunc(lead, func(r rune) bool { return unicode.Is(unicode.So, r) })
		closer := ">"
		if strings.HasSuffix(lead, "[") && strings.HasPrefix(strings.ToLower(text[start:min(len(text), start+2)]), "x]") {
			closer = "]"
		} else if !strings.HasSuffix(lead, "<") {
			return text[start:], emoji
		}
		_, text, _ = strings.Cut(text[start:], closer)
	}
}

// opensFooter is the cheap test that most lines fail. A lower-case word with no
// emoji before it continues a wrapped sentence.
func opensFooter(word string, emoji bool) bool {
	if word == "" || !emoji && !unicode.IsUpper(rune(word[0])) {
		return false
	}
	return word == "This" || word == "PR" || isVerb(word)
}

func isVerb(word string) bool {
	return slices.ContainsFunc([]string{
		"generated", "made", "created", "built", "written", "authored", "co-authored",
		"assisted", "ai-assisted", "implemented", "developed", "drafted", "ultraworked",
	}, func(verb string) bool { return len(word) == len(verb) && strings.EqualFold(word, verb) })
}

// cutOpening removes "This PR was" and the like. Any other opening stays, and
// then fails as a verb: a generated description says nothing about the code.
func cutOpening(fields []string) (rest []string, found bool) {
	rest = fields
	for len(rest) > 0 && slices.Contains([]string{
		"this", "pr", "pull", "request", "commit", "change", "fix", "patch", "code", "was", "is", "has", "been",
		"partly", "partially", "mostly", "primarily", "entirely", "fully", "automatically",
	}, strings.ToLower(rest[0])) {
		rest = rest[1:]
	}
	return rest, len(rest) < len(fields)
}

// cutVerb removes "generated with" and the like, or returns nil. byMachine is
// false where a person could follow, as after "written by".
func cutVerb(fields []string) (rest []string, byMachine bool) {
	if len(fields) < 3 || !isVerb(fields[0]) {
		return nil, false
	}
	byMachine = strings.EqualFold(fields[0], "generated")
	if fields = fields[1:]; fields[0] == "automatically" {
		fields, byMachine = fields[1:], true
	}
	switch strings.ToLower(fields[0]) {
	case "with", "using", "via":
		rest = fields[1:]
		for len(rest) > 0 && slices.Contains([]string{"the", "help", "assistance", "of", "from"}, rest[0]) {
			rest = rest[1:]
		}
		return rest, true
	case "by":
		return fields[1:], byMachine
	}
	return nil, false
}

// maker returns the agent whose name fields start with. The name runs to the
// first plain word or punctuation, and all of it must be an agent's: neither
// "Claude Dunmere" nor the reviewer "Cursor Bugbot" is.
func (c *catalog) maker(fields []string, byMachine bool) claim {
	var name []string
	for i, field := range fields {
		label, _, linked := strings.Cut(field, "](")
		if i > 0 && (label == "" || !unicode.IsUpper(rune(label[0])) && c.read(words(label)).other > 0 || label[0] == '(') {
			break
		}
		name = append(name, words(label)...)
		if byMachine = byMachine || linked; linked || strings.ContainsAny(field[len(field)-1:], ".,;:!") {
			break
		}
	}
	r := c.read(name)
	switch {
	case r.only() && r.best().agent != "" && !r.best().model && (r.certain || byMachine):
		return r.best()
	case r.only() && (r.certain || byMachine || r.best().model), slices.Equal(name, []string{"ai"}):
		return c.credit(strings.Join(fields, " "), true)
	}
	return claim{}
}
