package provenance

import (
	"slices"
	"strings"
)

// textMarks appends the marks in a commit message or a pull request's body.
func (c *Classifier) textMarks(marks []mark, text string) []mark {
	for l := range ownLines(text) {
		if m := c.lineMark(l); m.found() {
			m.Text = l.text
			marks = append(marks, m)
		}
	}
	return marks
}

func (c *Classifier) lineMark(l line) mark {
	if key, value := splitTrailer(l.text); value != "" && !l.aside {
		if found := c.trailer(key, value); found.found() {
			return mark{claim: found, Evidence: Evidence{Kind: "trailer"}, coAuthor: isCoAuthorKey(key)}
		}
	}
	link := c.known.link(l)
	if found := c.known.footer(l); found.found() {
		return mark{claim: found.or(link), Evidence: Evidence{Kind: "footer"}}
	}
	if link.found() {
		return mark{claim: link, Evidence: Evidence{Kind: "link"}}
	}
	return mark{claim: c.known.comment(l.text), Evidence: Evidence{Kind: "comment"}}
}

// splitTrailer splits "Key: value", ignoring a bullet or emphasis around the
// key. A trailer may stand anywhere, since a squash buries it in the body.
func splitTrailer(text string) (key, value string) {
	const longestKey = 40
	colon := strings.IndexByte(text[:min(len(text), longestKey)], ':')
	if colon < 0 {
		return "", ""
	}
	return strings.Trim(text[:colon], " \t*_-"), strings.Trim(text[colon+1:], " \t*_")
}

func isCoAuthorKey(key string) bool {
	return slices.ContainsFunc([]string{"co-authored-by", "co-authored by", "coauthored-by", "co-author", "co-authored-with"},
		func(spelling string) bool { return len(key) == len(spelling) && strings.EqualFold(key, spelling) })
}

func (c *Classifier) trailer(key, value string) claim {
	if isCoAuthorKey(key) {
		return c.credited(value)
	}
	for _, rule := range c.known.trailers[trailerKey(key)] {
		switch {
		case rule.credit:
			// A bot that signs off a person's work has not written it.
			if found := c.credited(value); found.origin == OriginAgent {
				return found
			}
		case rule.value != "":
			if strings.EqualFold(value, rule.value) {
				return rule.claim
			}
		case !isDenial(value):
			return rule.claim.or(c.known.credit(value, true))
		}
	}
	return claim{}
}

// trailerKey reads "Assisted by" as "assisted-by".
func trailerKey(key string) string {
	key = strings.ToLower(key)
	if verb, word, ok := strings.Cut(key, " "); ok && (word == "by" || word == "with") {
		return verb + "-" + word
	}
	return key
}

func isDenial(value string) bool {
	ws := words(value)
	return len(ws) == 0 || slices.Contains([]string{"no", "none", "false", "n", "human"}, ws[0])
}

// credited classifies the value of a trailer that can name a person or a tool.
func (c *Classifier) credited(value string) claim {
	id := parseIdentity(value)
	if id.Email != "" {
		return c.identity(id)
	}
	if found := c.known.credit(id.Name, false); found.found() && !strings.HasSuffix(id.Name, appSuffix) {
		return found
	}
	return c.identity(id)
}

// link finds the address of an agent's session.
func (c *catalog) link(l line) claim {
	const shortestID = 2
	if l.aside || !strings.Contains(l.text, "://") {
		return claim{}
	}
	text := strings.ToLower(withoutCode(l.text))
	for _, agent := range c.agents {
		for _, prefix := range agent.Links {
			_, id, ok := strings.Cut(text, prefix)
			if ok && len(id)-len(strings.TrimLeft(id, "abcdefghijklmnopqrstuvwxyz0123456789_-")) >= shortestID {
				return agentClaim(agent.Name)
			}
		}
	}
	return claim{}
}

// comment finds the HTML comment with which an agent frames its text.
func (c *catalog) comment(text string) claim {
	if !strings.Contains(text, "<!--") {
		return claim{}
	}
	text = strings.ToLower(withoutCode(text))
	for _, agent := range c.agents {
		for _, start := range agent.Comments {
			if strings.Contains(text, "<!-- "+start) {
				return agentClaim(agent.Name)
			}
		}
	}
	return claim{}
}
