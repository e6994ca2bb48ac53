package provenance

import (
	"slices"
	"strings"
	"unicode"
)

// maxName is how much of a name or a credit is read.
const maxName = 300

// alias is one name of an agent.
type alias struct {
	agent *knownAgent
	words []string
	// shared is set if people bear this name too.
	shared bool
	model  bool
}

func (a alias) claim() claim {
	return claim{origin: OriginAgent, agent: a.agent.Name, model: a.model}
}

// words splits text into lower-case runs of letters and digits. A version such
// as "4.5" stays one word.
func words(text string) []string {
	var all []string
	fields := strings.FieldsFunc(strings.ToLower(text[:min(len(text), maxName)]), func(r rune) bool {
		return r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for _, field := range fields {
		if isVersion(field) {
			all = append(all, field)
		} else {
			all = append(all, strings.FieldsFunc(field, func(r rune) bool { return r == '.' })...)
		}
	}
	return all
}

// isVersion accepts "5", "4.5", "4o" and "1m", but not the year in a handle.
func isVersion(word string) bool {
	digits := len(word) - len(strings.TrimLeft(word, "0123456789"))
	return digits == 1 || digits == len("20250514")
}

// aliasAt returns the longest alias that ws starts with.
func (c *catalog) aliasAt(ws []string) (best alias, ok bool) {
	if len(ws) == 0 {
		return best, false
	}
	for _, a := range c.aliases[ws[0]] {
		if len(a.words) > len(best.words) && len(a.words) <= len(ws) && slices.Equal(a.words, ws[:len(a.words)]) {
			best, ok = a, true
		}
	}
	if digit := strings.IndexAny(ws[0], "0123456789"); !ok && digit > 0 {
		// A model may run into its version, as in "GPT4o" and "ChatGPTv5".
		best, ok = c.aliasAt([]string{strings.TrimSuffix(ws[0][:digit], "v")})
		ok = ok && best.agent.Name == ""
	}
	return best, ok
}

// reading is what the words of a name amount to.
type reading struct {
	// aliases are in order of appearance.
	aliases []alias
	// certain is set if some alias cannot be a person's name where it stands.
	certain bool
	// other counts the words that have nothing to do with agents.
	other int
}

func (c *catalog) read(ws []string) reading {
	var r reading
	for i := 0; i < len(ws); {
		a, ok := c.aliasAt(ws[i:])
		if !ok {
			if !c.qualifiers[ws[i]] && !isVersion(ws[i]) {
				r.other++
			}
			i++
			continue
		}
		r.aliases = append(r.aliases, a)
		before, after := ws[:i], ws[i+len(a.words):]
		i += len(a.words)
		if a.model && len(after) >= 2 && isVersion(after[1]) {
			// A family that is newer than our list, as in "Claude Saga 6".
			r.certain = true
			if _, known := c.aliasAt(after); !known {
				i++
			}
		}
		r.certain = r.certain || !a.shared || c.qualified(a, before, after)
	}
	return r
}

func (c *catalog) qualified(a alias, before, after []string) bool {
	if len(before) > 0 && (c.qualifiers[before[len(before)-1]] || before[len(before)-1] == "via") {
		return true
	}
	return len(after) > 0 && (c.qualifiers[after[0]] || a.model && isVersion(after[0]))
}

// best prefers a tool to a model, and otherwise the first name.
func (r reading) best() claim {
	var best claim
	for _, a := range r.aliases {
		best = best.or(a.claim())
	}
	return best
}

// only reports whether the words name an agent and nothing else.
func (r reading) only() bool { return len(r.aliases) > 0 && r.other == 0 }

// identityName returns the agent that an identity's name stands for. A name
// that people bear too needs a second sign, in the name or in the address.
func (c *catalog) identityName(id Identity) claim {
	name, note, _ := strings.Cut(id.Name, "(")
	r := c.read(words(name))
	if r.only() && (r.certain || c.read(words(note)).certain || isToolAddress(r.aliases[0], id)) {
		return r.best()
	}
	// No person's full name starts as "Codex Worker" does, but a handle may.
	if a, ok := c.aliasAt(words(name)); ok && !a.shared && strings.Contains(name, " ") && !isBotName(strings.ToLower(name)) {
		return r.best()
	}
	if len(r.aliases) > 1 && strings.Contains(name, " via ") {
		return c.credit(name, false)
	}
	if _, found, ok := c.jointName(id.Name); ok {
		return found
	}
	if callsItselfAgent(name, id.Email) {
		return r.best().or(agentClaim(""))
	}
	return claim{}
}

// callsItselfAgent recognises an agent that is on no list, such as "Acme
// Agent". A handle that ends in "-agent" may be a person's, and the machines
// of a CI system are called agents too.
func callsItselfAgent(name, email string) bool {
	ws := words(name)
	if len(ws) < 2 || ws[len(ws)-1] != "agent" || hasAny(ws, "build", "ci", "release", "jenkins", "pipeline", "pipelines", "devops") {
		return false
	}
	return strings.Contains(strings.TrimSpace(name), " ") || strings.HasPrefix(email, "agent@")
}

func hasAny(ws []string, wanted ...string) bool {
	return slices.ContainsFunc(ws, func(w string) bool { return slices.Contains(wanted, w) })
}

// isToolAddress reports whether an identity whose whole name is a has an address
// that a person of that name would not have. A model often signs with the
// address of whoever runs it.
func isToolAddress(a alias, id Identity) bool {
	local, domain, _ := strings.Cut(strings.ToLower(id.Email), "@")
	return slices.Contains(a.agent.Domains, domain) || a.model && (domain == "localhost" || domain == "local") ||
		slices.Contains([]string{"noreply", "no-reply", "agent", "assistant", "ai", "bot"}, local) ||
		a.model && id.Login() == "" && !strings.Contains(local, a.words[0])
}

// jointName splits a name that a person shares with an agent, such as
// "Dana (aider)" or "Dana + Claude".
func (c *catalog) jointName(name string) (person string, agent claim, ok bool) {
	for _, joint := range []string{" (", " + ", " via ", " with ", " using "} {
		person, tool, cut := strings.Cut(name, joint)
		if !cut {
			continue
		}
		ws := slices.DeleteFunc(words(tool), func(w string) bool { return w == "via" || w == "with" })
		if r := c.read(ws); r.only() && (r.certain || r.aliases[0].model) {
			return person, r.best(), true
		}
	}
	return "", claim{}, false
}

// unlistedApp classifies a GitHub App that is on no list by its name. Vendors
// name their housekeeping apps after their agents, so those words come first.
func (c *catalog) unlistedApp(app string) claim {
	ws := words(app)
	if hasAny(ws, "release", "releases", "releaser", "sync", "ci", "deps", "publish", "publisher") {
		return botClaim
	}
	if r := c.read(ws); r.certain || r.only() || r.best().model {
		return r.best()
	}
	if hasAny(ws, "ai", "agent") {
		return agentClaim("")
	}
	return botClaim
}

// credit returns the agent that free text such as "Claude Sonnet 4.5 via
// Crush" credits. With declared set, the text is known to be about an agent
// and only the name is in question.
func (c *catalog) credit(text string, declared bool) claim {
	head := text
	if end := strings.IndexAny(text, ":(,/"); end >= 0 {
		head = text[:end]
	}
	ws := words(text)
	r := c.read(ws)
	if !declared && !r.certain && !c.read(words(head)).only() && !namesModel(text) {
		return claim{}
	}
	if via := slices.Index(ws, "via"); via >= 0 {
		if tool := c.read(ws[via+1:]).best(); tool.agent != "" {
			return tool
		}
	}
	return r.best().or(agentClaim(""))
}

// namesModel recognises the conventions "TOOL:MODEL" and "TOOL (model: MODEL)",
// and a plain "AI", whatever the tool is called.
func namesModel(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	_, model, _ := strings.Cut(first, ":")
	return !strings.HasPrefix(model, "//") && strings.ContainsAny(model, "0123456789") ||
		strings.Contains(strings.ToLower(text), "(model") ||
		text == "AI" || strings.HasSuffix(text, " AI")
}
