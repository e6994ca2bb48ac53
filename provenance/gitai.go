package provenance

import (
	"encoding/json"
	"strings"

	"github.com/taintgate/taintgate/internal/inert"
)

// GitAIRef is the notes ref in which git-ai says who wrote which lines.
const GitAIRef = "refs/notes/ai"

// gitAIMetadata is the JSON after a note's divider. Newer keys name a session,
// and older ones a prompt.
type gitAIMetadata struct {
	Prompts, Sessions map[string]struct {
		AgentID struct{ Tool, Model string } `json:"agent_id"`
	}
}

// GitAINote classifies a commit by its note under [GitAIRef], which follows the
// Git AI Standard 3.0.0. The tool also annotates the work of people, so only a
// note that gives lines to another kind of key shows an agent. The start of a
// note is enough for that, though not for the agent's name.
func (c *Classifier) GitAINote(note []byte) Result {
	var keys []string
	seen := set{}
	rest := string(note)
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if line = strings.TrimSuffix(line, "\r"); line == "---" && (strings.HasPrefix(strings.TrimSpace(rest), "{") || rest == "") {
			break // Otherwise it is the name of a file.
		}
		if key := attestedKey(line); key != "" && !strings.HasPrefix(key, "h_") && !seen[key] {
			seen[key], keys = true, append(keys, key)
		}
	}
	var metadata gitAIMetadata
	if len(keys) > 0 {
		_ = json.Unmarshal([]byte(rest), &metadata) // Without it the agent has no name.
	}
	var marks []mark
	for _, key := range keys {
		session, found := metadata.Sessions[key]
		if !found {
			session = metadata.Prompts[key]
		}
		text, tool := GitAIRef+": lines by an agent", session.AgentID.Tool
		if tool != "" {
			text = GitAIRef + ": lines by " + tool
		}
		if model := session.AgentID.Model; model != "" && model != "unknown" {
			text += " (" + model + ")"
		}
		marks = append(marks, mark{claim: c.tool(tool), Evidence: Evidence{"note", text}})
	}
	return conclude(marks...)
}

// attestedKey returns the session of a line such as "  KEY 1-4,9", or "".
func attestedKey(line string) string {
	entry, indented := strings.CutPrefix(line, "  ")
	key, lines, _ := strings.Cut(entry, " ")
	if !indented || lines == "" || strings.Trim(lines, "0123456789,-") != "" {
		return ""
	}
	session, _, _ := strings.Cut(key, "::")
	return session
}

// tool returns the agent that is known to go by a name. One that is on no list
// keeps that name.
func (c *Classifier) tool(name string) claim {
	const longestName = 40
	if known := c.known.read(words(name)).best(); known.agent != "" {
		return agentClaim(known.agent)
	}
	return agentClaim(inert.Clip(strings.Join(words(name), "-"), longestName))
}
