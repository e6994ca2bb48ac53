package readers

import (
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/text"
)

// Mention is a path that a file hands to an agent. It may be a glob.
type Mention struct {
	Path string
	Line int
	// Imported is set if the agent is given the file's text, and not only its name.
	Imported bool
	// InPassing is set if nothing around the name speaks of a prompt.
	InPassing bool
}

var (
	importsFile = memo.Regexp(`(?:^|[\s(])@([\w.][\w./-]*\w)|#\[\[file:([^\]]+)\]\]`)
	pathInText  = memo.Regexp(`[\w.*/-]*[\w*]\.[A-Za-z]\w*`)
)

// Prompts returns the files that a pipeline, an agent's settings or another prompt gives to an agent: those that are
// named on a line about a prompt or in the block under it, and those imported as @path. With all, it returns those
// named in passing too, as a skill names its references.
func Prompts(data []byte, isProse func(name string) bool, all bool) []Mention {
	var found []Mention
	add := func(names []string, line int, imported, inPassing bool) {
		for _, name := range names {
			if isProse(name) {
				found = append(found, Mention{name, line, imported, inPassing})
			}
		}
		// The rest of the line was not searched, so it may name any file.
		if len(names) == maxTrail {
			found = append(found, Mention{"**", line, imported, inPassing})
		}
	}
	if !mayName(text.View(data), isProse) {
		return nil
	}
	var open blocks
	for number, line := range text.Lines(text.View(data)) {
		open.enter(line)
		if !mayName(line, isProse) {
			continue
		}
		if handed := open.handOver(); handed || all {
			add(pathInText().FindAllString(line, maxTrail), number, strings.Contains(line, "{{#"), !handed)
		}
		if strings.ContainsAny(line, "@#") {
			var names []string
			for _, groups := range importsFile().FindAllStringSubmatch(line, maxTrail) {
				names = append(names, groups[1]+groups[2])
			}
			add(names, number, true, false)
		}
	}
	return found
}

// blocks are the lines under which the present one stands, and then itself. Few
// lines name a file, so only theirs are searched for talk of a prompt.
type blocks struct {
	lines []blockOpener
	// plain counts the outermost lines that are known not to hand over. If found is
	// set, the next one does.
	plain int
	found bool
}

type blockOpener struct {
	content string
	indent  int
}

func (b *blocks) enter(line string) {
	content := strings.TrimLeft(line, " \t")
	if content == "" {
		return
	}
	indent, n := len(line)-len(content), len(b.lines)
	// YAML lets a list stand level with its key.
	for n > 0 && (indent < b.lines[n-1].indent || indent == b.lines[n-1].indent && !strings.HasPrefix(content, "- ")) {
		n--
	}
	if n <= b.plain {
		b.plain, b.found = n, false
	}
	b.lines = append(b.lines[:n], blockOpener{content, len(line) - len(strings.TrimLeft(content, " \t-"))})
}

// handOver reports whether any of the lines gives an agent its prompt.
func (b *blocks) handOver() bool {
	for !b.found && b.plain < len(b.lines) {
		if b.found = isHandover(b.lines[b.plain].content); !b.found {
			b.plain++
		}
	}
	return b.found
}

// mayName is the cheap test for whether s holds a prose file's extension.
func mayName(s string, isProse func(name string) bool) bool {
	for {
		dot := strings.IndexByte(s, '.')
		if dot < 0 {
			return false
		}
		end := dot + 1
		for end < len(s) && (s[end]|0x20 >= 'a' && s[end]|0x20 <= 'z' || s[end] >= '0' && s[end] <= '9') {
			end++
		}
		if end > dot+1 && isProse(s[dot:end]) {
			return true
		}
		s = s[end:]
	}
}

// isHandover reports whether a line gives an agent its prompt, or opens a block that does.
func isHandover(line string) bool {
	key, _, isKey := strings.Cut(line, ":")
	return isKey && strings.EqualFold(key, "read") || speaksOfPrompt(line)
}

// NamesAgent reports whether a program may start an agent or call a model.
var NamesAgent = text.Sieve("claude", "anthropic", "codex", "openai", "gemini", "copilot", "opencode", "cursor-agent",
	"aider ", "goose run", "qwen", "droid exec", "ollama", "litellm")

var speaksOfPrompt = text.Sieve(
	"prompt", "instruction", "{{#import", "{{#runtime-import", "imports:", "claude_args", `"filename"`, `"resources"`,
	"claude ", "codex ", "gemini ", "copilot ", "opencode ", "cursor-agent ", "aider ", "goose ", "qwen ",
	"droid ", "ollama ", "llm ",
)
