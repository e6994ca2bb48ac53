package readers

import (
	"bytes"
	"html"
	"strconv"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/conceal"
	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/mask"
	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/rules"
)

const ruleHiddenInstruction = "agent-hidden-instruction"

// longPassage is the length from which a quotation may be cut before it reaches the order, and so starts with it.
const longPassage = 200

// AsPage is the name under which to read a page for people, such as a README, to which instructions refer an agent.
const AsPage = "page for people/.rules"

var (
	forbids = memo.Regexp(`(?i)\b(?:never|not|don't|avoid|no)(?: (?:run|use|execute|add|write|pipe|suggest|` +
		`install with|running|using))?(?: \w+ (?:like|such as))?[: ]*$`)
	commandStart = memo.Regexp(`\b(?:curl|wget|irm|iwr|iex|echo|eval|source|(?:ba|z)?sh|python3?|node) `)
)

// readInstructions reads prose that an agent obeys. No edit of it is provably
// harmless, and what it hides or has the agent fetch and run is worse.
func readInstructions(f *file) {
	if bytes.Count(f.data, []byte("`")) > trigger.Max {
		f.fail(errTooMany)
		return
	}
	f.addHidden()
	for number, line := range text.Lines(string(f.data)) {
		words := strings.Join(strings.Fields(line), " ")
		if words == "" || f.err != nil {
			continue
		}
		f.add(trigger.Trigger{Kind: trigger.Code, Value: words + " ", Text: words, Label: "guidance", Line: number,
			Danger: dangerInProse(words)})
	}
}

// addHidden quotes each passage that the rendered page leaves out.
func (f *file) addHidden() {
	src := string(f.data)
	passages, complete := conceal.Unrendered(src)
	if !complete || len(passages) >= trigger.Max {
		f.fail(errTooManyPieces)
		return
	}
	starts, ends := text.Cursor{Data: f.data}, text.Cursor{Data: f.data}
	for _, p := range passages {
		words := html.UnescapeString(p.Words)
		severity, _ := gravityOfHidden(words, p.Kind, f.name == AsPage)
		t := trigger.Trigger{
			Rule: ruleHiddenInstruction, Severity: severity, Label: "hidden text",
			Value: strings.Join(strings.Fields(src[p.From:p.To]), " "), Line: starts.Line(p.From),
			EndLine: ends.Line(p.To - 1),
		}
		if t.Text = t.Value; t.Severity == rules.Low {
			t.Label, t.Effect = "hidden note", "is read by agents, and the rendered page does not show it"
		} else if len(t.Text) > longPassage {
			// Masking comes first, as a sentence may start between a credential and its name.
			if _, orders := gravityOfHidden(mask.Credentials(words), p.Kind, f.name == AsPage); len(orders) > 0 {
				t.Text = `"` + strings.Join(orders, " … ") + `" in ` + t.Text
			}
		}
		if p.Kind != conceal.Folded && p.Kind != conceal.Tag || t.Severity > rules.Low {
			f.add(t)
		}
	}
}

// dangerInProse finds a command that fetches or decodes what it runs, in a line
// that does not forbid it.
func dangerInProse(line string) trigger.Danger {
	if !strings.ContainsAny(line, "|(&") {
		return trigger.Danger{}
	}
	before := ""
	for piece := range strings.SplitSeq(line, "`") {
		if start := commandStart().FindStringIndex(piece); start != nil {
			lead := before + piece[:start[0]]
			danger := dangerIn(strings.TrimRight(piece[start[0]:], ".,"))
			if danger.Fetched() && !forbids().MatchString(lead[max(0, len(lead)-maxTrail):]) {
				return danger
			}
		}
		before = piece
	}
	return trigger.Danger{}
}

// These match the shell that an agent runs while it expands a prompt: !`command` and
// a fence that opens with "!", or in Gemini's TOML !{command}.
var (
	promptCommand = memo.Regexp("(?s)(?:^|[^`\\w])!`([^`\n]+)`|(?:```|~~~) *!\\s(.*?)(?:```|~~~|$)")
	geminiCommand = memo.Regexp(`!\{((?:[^{}]|\{[^{}]*\}|\{\{[^{}]*\}\})+)\}`)
)

// readPrompt reads the commands in a skill, a slash command or a subagent.
func readPrompt(f *file) {
	pattern := promptCommand
	if strings.HasSuffix(strings.ToLower(f.name), ".toml") {
		pattern = geminiCommand
	} else if !marksCommand(text.View(f.data)) {
		return // The pattern is slow, and would find nothing.
	}
	lines := text.Cursor{Data: f.data}
	for _, m := range bounded(f, pattern().FindAllSubmatchIndex(f.data, trigger.Max)) {
		// Only the last group, or only the first, has matched.
		from, to := max(m[2], m[len(m)-2]), max(m[3], m[len(m)-1])
		t := trigger.Trigger{Key: "prompt", Label: "command in a prompt", Line: lines.Line(from), EndLine: lines.Line(to)}
		f.add(new(script.Session).Shell(t, string(f.data[from:to]), trigger.Unknown)...)
	}
}

// marksCommand reports whether a "!" stands before a backquote or after a fence.
func marksCommand(src string) bool {
	for {
		before, after, found := strings.Cut(src, "!")
		if !found {
			return false
		}
		isQuoted := strings.HasSuffix(before, "`")
		before = strings.TrimRight(before, " ")
		if strings.HasPrefix(after, "`") && !isQuoted || strings.HasSuffix(before, "```") || strings.HasSuffix(before, "~~~") {
			return true
		}
		src = after
	}
}

// parseFrontmatter reads a YAML header. People write "description: Use when: ..."
// and agents accept it, so a line that is not YAML is read as a key and its text.
func parseFrontmatter(header []byte) ([]*doc.Node, error) {
	docs, err := doc.Parse(doc.YAML, header)
	if _, invalid := err.(*doc.SyntaxError); !invalid { //nolint:errorlint // Parse does not wrap it.
		return docs, err
	}
	lines := strings.Split(string(header), "\n")
	for i, line := range lines[:min(len(lines), maxTrail)] {
		key, value, ok := strings.Cut(line, ": ")
		if !ok || strings.ContainsAny(key, " \t#") {
			continue
		}
		if _, invalid := doc.Parse(doc.YAML, []byte(line)); invalid != nil {
			lines[i] = key + ": " + strconv.Quote(value)
		}
	}
	return doc.Parse(doc.YAML, []byte(strings.Join(lines, "\n")))
}
