package provenance

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxAskingLine bounds how much of one line is searched for a requester.
const maxAskingLine = 2000

var (
	askingPhrase = pattern(`(?i)\b(?:(?:requested|started|triggered|initiated)[ -]by|on[ -]behalf[ -]of|requester)` +
		`(?:[:*\s]|$)`)
	// handle matches "@login", or a team or an app with the rest of its name.
	handle = pattern(`(?:^|[^\pL\pN./+-])@([A-Za-z0-9][\w-]*(?:/[\w-]+|\\?\[bot)?)`)
	// profile matches a Markdown or HTML link to an account's own page.
	profile = pattern(`[("<]https://github\.com/([A-Za-z0-9][\w-]*)/?[)">]`)
	// call matches "@name" and "/command", and the path or domain that may follow.
	call = pattern(`(?:^|[^\pL\pN/])(@[a-z0-9][\w-]*(?:/\w)?)|(?:^|[\s*_(` + "`" + `])(/[a-z0-9][\w-]*(?:[/.]\w)?)`)
)

// pattern compiles an expression when it is first used.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Requesters returns the logins that an agent's fixed line names in a
// description or a commit message, as in "Requested by: @ravi". It leaves out
// teams, bots and agents, and gives each login once.
func (c *Classifier) Requesters(body string) []string {
	var logins []string
	seen := set{}
	wrapped := false
	for l := range ownLines(body) {
		text := withoutCode(l.text[:min(len(l.text), maxAskingLine)])
		named, found := c.afterAskingPhrase(text)
		if wrapped && !found {
			named = text
		}
		// A squash wraps long lines, so the name can be on the next one.
		wrapped = found && !strings.Contains(named, "@") && len(words(named)) == 0
		for _, login := range loginsIn(named) {
			if key := strings.ToLower(login); !seen[key] && c.Account(login).Origin == OriginUnmarked {
				seen[key] = true
				logins = append(logins, login)
			}
		}
	}
	return logins
}

// afterAskingPhrase returns what follows "requested by" or the like. The phrase
// must be a label, open the line or follow talk of an agent's task, which leaves
// out a sentence such as "Renamed, as requested by @mei".
func (c *Classifier) afterAskingPhrase(text string) (rest string, found bool) {
	aboutAgent := func(word string) bool {
		return len(c.known.aliases[word]) > 0 || slices.Contains([]string{"task", "session", "run", "agent"}, word)
	}
	for _, at := range askingPhrase().FindAllStringIndex(strings.ReplaceAll(text, "_", "*"), -1) {
		lead, _ := undecorate(text[:at[0]] + "x")
		before := words(text[:at[0]])
		label := strings.HasPrefix(strings.TrimLeft(text[at[1]-1:], "*_ "), ":")
		if label || lead == "x" || slices.ContainsFunc(before, aboutAgent) {
			return text[at[1]:], true
		}
	}
	return "", false
}

// loginsIn returns the accounts that text mentions or links to, but for teams and apps.
func loginsIn(text string) []string {
	var logins []string
	for _, match := range slices.Concat(handle().FindAllStringSubmatch(text, -1), profile().FindAllStringSubmatch(text, -1)) {
		if !strings.ContainsAny(match[1], "/[") {
			logins = append(logins, strings.TrimRight(match[1], "_"))
		}
	}
	return logins
}

// Mentions returns the agents that a comment calls, as "@claude" or "/oc" does,
// by their names in [Result.Agent]. A quoted line calls nobody.
func (c *Classifier) Mentions(comment string) []string {
	var agents []string
	for text := range strings.Lines(strings.ToLower(comment)) {
		if strings.HasPrefix(strings.TrimSpace(text), ">") {
			continue
		}
		for _, match := range call().FindAllStringSubmatch(text, -1) {
			for _, agent := range c.called(strings.TrimRight(match[1]+match[2], "_-")) {
				if !slices.Contains(agents, agent) {
					agents = append(agents, agent)
				}
			}
		}
	}
	return agents
}

// called returns the agents that answer to "@name" or "/name".
func (c *Classifier) called(word string) []string {
	answers := func(name string) bool { return strings.EqualFold(strings.TrimSuffix(name, appSuffix), word[1:]) }
	var agents []string
	for _, agent := range c.agents {
		if answers(agent.Name) || slices.ContainsFunc(agent.Logins, answers) {
			agents = append(agents, agent.Name)
		}
	}
	return slices.Concat(agents, c.known.calls[word], c.known.calls[word[1:]])
}
