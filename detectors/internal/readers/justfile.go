package readers

import (
	"bytes"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// justfile is the state of reading one justfile.
type justfile struct {
	*file
	variables  map[string]string
	attributes []trigger.Fact
	hasDefault bool
}

// justItem is an unindented line, with the indented ones that follow it.
type justItem struct {
	head string
	body []string
	// numbers holds the line of each part of body, which a lone CR does not advance.
	numbers   []int
	line, end int
}

var (
	justAssignment    = memo.Regexp(`^(?:(set|alias|export)\s+)?([\w-]+)\s*:=\s*`)
	justHeader        = memo.Regexp("(?s)^@?([\\w-]+)((?:\"[^\"]*\"|'[^']*'|`[^`]*`|[^:])*):(.*)")
	justCommand       = memo.Regexp("(?s)```(.*?)```|`([^`]*)`|\\bshell\\(\\s*(?:'([^']*)'|\"((?:\\\\.|[^\"])*)\")")
	justInterpolation = memo.Regexp(`(?s)\{\{.*?\}\}`)
	justName          = memo.Regexp(`[A-Za-z_][\w-]*`)
)

func justItems(src string) []justItem {
	var items []justItem
	var head []string
	quotes, isRecipe := script.NewScanner(".just"), false
	for number, raw := range text.Lines(src) {
		last := len(items) - 1
		switch {
		case quotes.IsOpen() && len(items[last].body) == 0:
			// A string of many lines is part of the line that opens it.
			head, items[last].end = append(head, raw), number
		case last >= 0 && (quotes.IsOpen() || raw == "" || raw[0] == ' ' || raw[0] == '\t'):
			items[last].numbers = append(items[last].numbers, number)
			if items[last].body = append(items[last].body, raw); strings.TrimSpace(raw) != "" {
				items[last].end = number
			}
			// A recipe's quotes are the shell's, but for those in an expression.
			if isRecipe && !quotes.IsOpen() {
				raw = openExpression(raw)
			}
		case strings.TrimSpace(raw) != "":
			items, head = append(items, justItem{line: number, end: number}), []string{raw}
		default:
			continue
		}
		if quotes.Scan(raw); !quotes.IsOpen() && head != nil {
			item := &items[len(items)-1]
			item.head, head = strings.Join(head, "\n"), nil
			isRecipe = !justAssignment().MatchString(item.head) && justHeader().MatchString(item.head)
		}
	}
	if head != nil {
		items[len(items)-1].head = strings.Join(head, "\n")
	}
	return items
}

// openExpression returns the end of a recipe's line from a "{{" that it does not close, or "". "{{{{" stands for the braces themselves.
func openExpression(line string) string {
	line = strings.ReplaceAll(line, "{{{{", "")
	if i := strings.LastIndex(line, "{{"); i > strings.LastIndex(line, "}}") {
		return line[i:]
	}
	return ""
}

// readJustfile reads recipes, and the settings and variables that govern them.
func readJustfile(f *file) {
	if bytes.Count(f.data, []byte("\n"))+bytes.Count(f.data, []byte("{{"))+bytes.Count(f.data, []byte("`")) > trigger.Max {
		f.fail(errTooMany)
		return
	}
	j := &justfile{file: f, variables: map[string]string{}}
	items := justItems(string(f.data))
	for _, item := range items {
		if m := justAssignment().FindStringSubmatch(item.head); m != nil {
			j.variables[m[2]] = strings.Trim(item.head[len(m[0]):], `"' `)
		}
	}
	for _, item := range items {
		j.read(item)
	}
}

func withoutComments(src string) string {
	var kept []string
	for _, line := range script.Lines(src, ".just") {
		kept = append(kept, strings.TrimSpace(line.Code))
	}
	return strings.Join(kept, "\n")
}

func (j *justfile) read(item justItem) {
	head := withoutComments(item.head)
	t := trigger.Trigger{Line: item.line, EndLine: item.end, Label: "justfile setting"}
	t.Text = withoutComments(item.head + "\n" + strings.Join(item.body, "\n"))
	t.Value = strings.Join(strings.Fields(strings.ReplaceAll(t.Text, "'", `"`)), " ")
	assigned, header := justAssignment().FindStringSubmatch(head), justHeader().FindStringSubmatch(head)
	switch word, rest := cutWord(head); {
	case t.Text == "" || strings.HasPrefix(head, "#!"):
	case strings.HasPrefix(head, "["):
		j.attribute(t)
	case assigned != nil:
		j.assign(t, assigned[1], assigned[2], t.Text[min(len(t.Text), len(assigned[0])):])
	case header != nil:
		j.recipe(item, header[1], header[2], header[3])
	case slices.Contains([]string{"import", "import?", "mod", "mod?"}, word):
		t.Label = "import"
		name, explicit := cutWord(rest)
		names := []string{strings.Trim(name, `"'`), strings.Trim(explicit, `"'`)}
		if strings.HasPrefix(word, "mod") && explicit == "" {
			names = []string{name + ".just", name + "/mod.just", name + "/justfile"}
		}
		for _, name := range names {
			t.Calls = append(t.Calls, trigger.Call{Runner: trigger.Include, Path: trigger.Join(trigger.Here, name)})
		}
		j.add(t)
	default:
		j.add(t)
		j.backticks(t, t.Text)
	}
}

// attribute remembers what governs the next recipe, unless it is only shown.
func (j *justfile) attribute(t trigger.Trigger) {
	for attribute := range strings.SplitSeq(strings.Trim(t.Text, "[]"), "),") {
		shown := slices.Contains([]string{"doc", "group", "private", "no-exit-message"}, justName().FindString(attribute))
		if !shown || strings.Contains(attribute, ",") && !strings.Contains(attribute, "(") {
			j.attributes = governedBy(j.file, j.attributes, trigger.Fact{Text: "[" + attribute + "]", Line: t.Line})
		}
	}
}

func (j *justfile) assign(t trigger.Trigger, keyword, name, value string) {
	t.Key, t.Value, j.attributes = keyword+name, strings.Join(strings.Fields(strings.ReplaceAll(value, "'", `"`)), " "), nil
	switch plain := strings.Trim(value, `"'`); {
	case keyword == "alias":
		t.Label, t.Names, t.Calls = "alias "+name, []string{name}, []trigger.Call{{Runner: trigger.Sibling, Name: value}}
	case keyword == "set" && strings.HasSuffix(name, "-command"):
		j.opaque(t, value, plain, "")
		return
	case keyword == "set":
	case isVersion(plain):
		t.Kind, t.Label, t.Value, t.Version = trigger.Reference, "variable "+name, name, plain
	default:
		t.Label, t.Danger = "variable "+name, dangerIn(plain)
	}
	j.add(t)
	j.backticks(t, value)
}

// backticks adds the commands that an expression runs when it is evaluated.
func (j *justfile) backticks(t trigger.Trigger, expression string) {
	for _, m := range bounded(j.file, justCommand().FindAllStringSubmatch(expression, trigger.Max)) {
		j.opaque(t, m[0], strings.Join(m[1:], ""), "")
	}
}

func (j *justfile) recipe(item justItem, name, parameters, dependencies string) {
	t := trigger.Trigger{Scope: name, Label: "recipe " + name, Names: []string{name}, Line: item.line, Text: item.head, Context: j.attributes}
	j.attributes, j.session, j.run = nil, script.Session{}, j.recipeRun(item, name, parameters)
	defer func() { j.run = nil }()
	if !j.hasDefault {
		j.hasDefault = true
		j.add(trigger.Trigger{
			Key: "default", Value: name, Label: "default recipe", Text: item.head, Line: item.line,
			Names: []string{script.DefaultTarget}, Calls: []trigger.Call{{Runner: trigger.Sibling, Name: name}},
		})
	}
	if signature := strings.Join(strings.Fields(parameters+":"+dependencies), " "); signature != ":" {
		header := t
		header.Key, header.Value = "header", signature
		for _, dependency := range bounded(j.file, justName().FindAllString(dependencies, trigger.Max)) {
			if j.afford(callSize) {
				header.Calls = append(header.Calls, trigger.Call{Runner: trigger.Sibling, Name: dependency})
			}
		}
		j.add(header)
		j.backticks(header, signature)
	}
	t.Key = "body"
	for i := 0; i < len(item.body); i++ {
		t.Line = item.numbers[i]
		first := i
		for open := false; i+1 < len(item.body); i++ {
			open = openExpression(item.body[i]) != "" || open && !strings.Contains(item.body[i], "}}")
			if !open && !strings.HasSuffix(item.body[i], `\`) {
				break
			}
		}
		t.EndLine, t.Text = item.numbers[i], strings.TrimSpace(strings.Join(item.body[first:i+1], "\n"))
		j.command(t, strings.TrimLeft(t.Text, "@- \t"))
	}
}

func (j *justfile) command(t trigger.Trigger, command string) {
	if !strings.Contains(command, "{{") && !strings.HasPrefix(command, "#!") {
		j.add(j.session.Shell(t, command, "")...)
		return
	}
	j.opaque(t, strings.NewReplacer("{{", "{{ ", "}}", " }}").Replace(command), justInterpolation().ReplaceAllStringFunc(command, func(expression string) string {
		j.backticks(t, expression)
		value, known := j.variables[strings.Trim(expression, "{} ")]
		if !known || strings.ContainsAny(value, "`(\n") || !j.afford(len(value)) {
			return "${_}"
		}
		return value
	}), "")
}
