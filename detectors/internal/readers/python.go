package readers

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/doc"
	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

var (
	pythonDefinition = memo.Regexp(`^(?:async +)?(?:def|class) +(\w+)`)
	// reachesOut matches what a fixture has no ordinary need of.
	reachesOut     = memo.Regexp(`\bos\.(?:system|popen|exec|spawn)|\bsubprocess\.\w+\(|(?:^|[^.\w])(?:exec|eval|__import__)\(|\burlopen\(`)
	formatField    = memo.Regexp(`\{[^{}]*\}|%s`)
	plainDecorator = memo.Regexp(`^@[\w.]+(?:\((?:[^()]*\))?)?$`)
)

// pythonBlock is a statement of a module, with its decorators and its body.
type pythonBlock struct {
	// name is that of the function or class, if the block defines one.
	name  string
	lines []trigger.Trigger
}

func pythonBlocks(lines []trigger.Trigger) []pythonBlock {
	var blocks []pythonBlock
	decorated := false
	for _, line := range lines {
		outermost := !strings.ContainsAny(line.Value[:1], " \t)]}")
		if len(blocks) == 0 || outermost && !decorated {
			blocks = append(blocks, pythonBlock{})
		}
		block := &blocks[len(blocks)-1]
		if block.lines = append(block.lines, line); outermost {
			if decorated = line.Value[0] == '@'; pythonDefinition().MatchString(line.Text) {
				block.name = pythonDefinition().FindStringSubmatch(line.Text)[1]
			}
		}
	}
	return blocks
}

// readConftest reads what pytest runs whichever tests are chosen: the module's
// own statements, hooks, automatic fixtures, and the functions that those name.
func readConftest(f *file) {
	lines := f.asProgram(trigger.Trigger{Label: "conftest.py"}, ".py", "")
	blocks := pythonBlocks(lines)
	named := map[string][]int{}
	var pending []int
	for i, block := range blocks {
		if named[block.name] = append(named[block.name], i); block.runsUnasked() {
			pending = append(pending, i)
		}
	}
	runs := map[int]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		runs[pending[0]] = true
		for _, line := range blocks[pending[0]].lines {
			for word := range strings.FieldsFuncSeq(line.Text, func(r rune) bool { return r == '.' || !isNameByte(byte(min(r, 0x80))) }) {
				pending = append(pending, named[word]...)
				delete(named, word)
			}
		}
	}
	for i, block := range blocks {
		f.add(block.plugins(f)...)
		for _, line := range block.lines {
			if runs[i] || line.Danger.Rule != "" || reachesOut().MatchString(line.Text) {
				f.add(line)
			}
		}
	}
}

// plugins returns a link for each module that the block puts in pytest_plugins.
func (b pythonBlock) plugins(f *file) []trigger.Trigger {
	first := slices.IndexFunc(b.lines, func(line trigger.Trigger) bool {
		return strings.Contains(line.Text, "pytest_plugins")
	})
	if first < 0 {
		return nil
	}
	var links []trigger.Trigger
	plugin := &catalog.Clause{Language: ".py", As: "conftest.py"}
	for _, line := range b.lines[first:] {
		link := trigger.Trigger{Kind: trigger.Link, Label: "plugin", Line: line.Line}
		for _, names := range f.quotedWords(line.Text) {
			for name := range strings.SplitSeq(formatField().ReplaceAllString(names, "*"), ",") {
				if name = strings.TrimSpace(name); strings.Trim(name, "./*") != "" && name != ".py" && f.afford(callSize) {
					link.Calls = append(link.Calls, loaded(plugin, name, trigger.Unknown)...)
				}
			}
		}
		links = append(links, link)
	}
	return links
}

func (b pythonBlock) runsUnasked() bool {
	first := b.lines[0].Text
	if b.name == "" {
		// An import that a fixture needs is ordinary source, and so is a docstring.
		isImport := strings.HasPrefix(first, "import ") || strings.HasPrefix(first, "from ")
		return !isImport && !isConstant(b.lines) || isImport && strings.Contains(first, ";")
	}
	for _, line := range b.lines {
		if strings.Contains(line.Text, "autouse") || strings.HasPrefix(line.Text, "@") && !plainDecorator().MatchString(line.Text) {
			return true
		}
	}
	return strings.HasPrefix(b.name, "pytest_")
}

// isConstant reports whether a statement calls nothing and tells pytest nothing.
func isConstant(lines []trigger.Trigger) bool {
	return !slices.ContainsFunc(lines, func(line trigger.Trigger) bool {
		return text.ContainsOne(line.Text, "pytest_", "sys.", "os.environ") ||
			strings.Contains(strings.ReplaceAll(line.Text, " (", ""), "(") || reachesOut().MatchString(line.Value)
	})
}

// readScriptHeader reads the TOML in the "# /// script" comment of a script.
func readScriptHeader(f *file) {
	var header strings.Builder
	inside := false
	for line := range strings.Lines(string(f.data)) {
		switch content := strings.TrimRight(line, " \n"); {
		case content == "# /// script":
			inside = true
		case content == "# ///" || !strings.HasPrefix(content, "#"):
			inside = false
		case inside:
			header.WriteString(content[1:])
		}
		header.WriteByte('\n')
	}
	// A header that is not TOML installs nothing, and may be a sample in a string.
	docs, _ := doc.Parse(doc.TOML, []byte(header.String()))
	for _, root := range docs {
		for _, requirement := range root.Get("dependencies").Items() {
			t := trigger.Trigger{Kind: trigger.Reference, Label: "dependency", Ecosystem: "pypi", Text: requirement.Text, Line: requirement.Line}
			t.Value, t.Version = splitVersion(requirement.Text)
			f.add(t)
		}
		leaves(under(root, "tool"), false, func(leaf catalog.Match) { f.add(at(trigger.Trigger{Label: "installer setting"}, leaf)) })
	}
}
