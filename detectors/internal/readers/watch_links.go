package readers

import (
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

var (
	interpolation = memo.Regexp(`\$\{[^{}]*\}|%\w+%|%\(\w+\)s`)
	inQuotes      = memo.Regexp(`"([^"]*)"|'([^']*)'`)
)

// quotedWords returns the text of each string on a line of code.
func (f *file) quotedWords(code string) []string {
	var words []string
	for _, groups := range bounded(f, inQuotes().FindAllStringSubmatch(code, trigger.Max)) {
		words = append(words, groups[1]+groups[2])
	}
	return words
}

// loaded returns the files that a tool may load for a name in its settings. Ruby may leave out the extension, and
// Python may name a module, which is looked for along a path that only the tool knows.
func loaded(c *catalog.Clause, name, dir string) []trigger.Call {
	call := func(name string) trigger.Call {
		return trigger.Call{Path: name, Dir: dir, Language: c.Language, As: c.As, Argument: c.Runnable}
	}
	name = anchor(interpolation().ReplaceAllString(c.Prefix+strings.ReplaceAll(name, `\`, "/"), trigger.Unknown))
	if c.Calls != "" {
		return []trigger.Call{call(strings.Replace(c.Calls, "{value}", strings.TrimSuffix(name, "/"), 1))}
	}
	switch c.Language {
	case ".py":
		// What follows a colon is a name inside the module.
		if name, _, _ = strings.Cut(name, ":"); path.Ext(name) != ".py" {
			module := trigger.Unknown + "/" + strings.ReplaceAll(name, ".", "/")
			return []trigger.Call{call(module + ".py"), call(module + "/__init__.py")}
		}
	case ".rb":
		if name = strings.TrimSuffix(name, ".rb") + ".rb"; !strings.HasPrefix(name, ".") {
			return []trigger.Call{call(name), call("lib/" + name)}
		}
	}
	return []trigger.Call{call(name)}
}

var (
	// ownFolder matches what stands for the configuration's folder at the start of a string.
	ownFolder  = memo.Regexp(`^\$\{[^{}]*\}/`)
	modulePath = memo.Regexp(`^(?:\.\.?|<rootDir>)/[\w./@+-]*\w$`)
)

// watchModules links a configuration in JavaScript to the modules that it imports, and
// to those that it names by a relative path, unless their trails are inert.
func (f *file) watchModules(c *catalog.Clause) {
	lines := bounded(f, script.Lines(string(f.data), ".js"))
	f.linkModules(c, lines)
	// A template string is one token, so the imports in its "${…}" are read apart.
	f.linkModules(c, importsInTemplates(lines))
}

// importCall matches a call that loads a module, whose arguments may hold other calls.
var importCall = memo.Regexp(`\b(?:require(?:\.resolve)?|import)\s*\((?:[^()]|\([^()]*\))*\)`)

// importsInTemplates returns, each as a line, the calls that load a module between the first "${" and the last backtick.
// Templates nest, so some of them may stand outside any, and are then found twice.
func importsInTemplates(lines []script.Line) []script.Line {
	src := joinLines(lines)
	start := strings.Index(src, "${")
	if start < 0 {
		return nil
	}
	var calls []script.Line
	cursor := text.Cursor{Data: []byte(src)}
	for _, span := range importCall().FindAllStringIndex(src[start:max(start, strings.LastIndexByte(src, '`'))], maxPieces) {
		code := strings.ReplaceAll(src[start+span[0]:start+span[1]], "\n", " ")
		calls = append(calls, script.Line{Number: cursor.Line(start + span[0]), Code: code})
	}
	return calls
}

func (f *file) linkModules(c *catalog.Clause, lines []script.Line) {
	p := program{tokens: f.programTokens(lines, ".js"), frames: []frame{{}}, budget: maxMatched}
	label, isType := f.label(c, catalog.Match{}), false
	for i := 0; i < len(p.tokens); i++ {
		t, previous, top := p.tokens[i], p.at(i-1), p.top()
		if t.is(",", ";") || t.starts && t.kind == wordToken && (previous.kind != markToken || previous.is(")", "]", "}")) {
			top.key = ""
		}
		switch {
		case t.is("(", "[", "{"):
			trail := p.trail()
			if t.is("(") && previous.kind == wordToken {
				trail += " " + strings.ToLower(previous.text) + "("
			}
			p.frames = append(p.frames, frame{trail: trail[:min(len(trail), maxTrail)]})
		case t.is(")", "]", "}") && len(p.frames) > 1:
			p.frames = p.frames[:len(p.frames)-1]
		case t.kind == wordToken && t.text == "import":
			isType = p.at(i+1).text == "type" && p.at(i+2).text != "from"
		}
		name, last := p.moduleAt(i)
		if name != "" && !isType && wanted(c, name) {
			if previous.is("(") {
				previous = p.at(i - 2)
			}
			trail := p.trail() + ` "` + name + `"`
			p.budget -= len(trail)
			isImport := slices.Contains([]string{"from", "import", "require", "require.resolve"}, previous.text)
			if isImport || p.budget < 0 || !c.Inert.Match(trail) || c.Active.Match(trail) {
				f.linkModule(c, trigger.Trigger{Key: label, Label: label, Text: name, Line: t.line}, previous.text == "require")
			}
		}
		isType = isType && t.kind != stringToken
		if next := p.at(i + 1); next.is("=") || next.is(":") && p.at(i-1).is("{", ",") {
			top.key = " " + strings.ToLower(t.text[:min(len(t.text), maxTrail)]) + next.text
		}
		i = last
	}
}

// linkModule adds the link to the module that is a trigger's Text.
func (f *file) linkModule(c *catalog.Clause, t trigger.Trigger, isRequired bool) {
	// Jest's root is a setting, so it may be any folder.
	name := strings.Replace(t.Text, "<rootDir>", "${root}", 1)
	f.emit(c, t, name, f.dir())
	// require runs a file of any extension as JavaScript.
	if written := strings.TrimSuffix(name, ".js"); isRequired && path.Ext(written) != "" {
		f.emit(c, t, written, f.dir())
	}
}

// moduleAt returns the relative path that begins at a token, if it may be a module's, and the last token of it.
func (p *program) moduleAt(i int) (name string, last int) {
	switch t := p.tokens[i]; {
	case t.kind == stringToken && p.at(i-1).is("+"):
		name, last = "./"+strings.TrimPrefix(t.text, "/"), i
	case t.kind == stringToken:
		name, last = t.text, i
	case t.kind == wordToken && p.at(i+1).is("(") && t.text != "require.resolve":
		name, last = p.joinedAt(i)
	}
	if name == "" {
		return "", i
	}
	if name = ownFolder().ReplaceAllString(strings.TrimSuffix(name, "/"), "./"); !modulePath().MatchString(name) {
		return "", last
	}
	if path.Ext(name) != "" && script.Language(name, "", "") != ".js" {
		name += ".js" // As for "./jest.setup". No other kind of file is a module.
	}
	return name, last
}

// joinedAt reads a call such as path.join(__dirname, "a", "b"), whose first argument may be any folder.
func (p *program) joinedAt(i int) (name string, last int) {
	if call := p.tokens[i].text; !slices.Contains([]string{"join", "resolve"}, call[strings.LastIndexByte(call, '.')+1:]) {
		return "", i
	}
	const longest = 32
	depth := 1
	for last = i + 2; last < i+longest; last++ {
		switch t := p.at(last); {
		case t.is(")") && depth == 1:
			return "./" + name, last
		case t.kind == stringToken && depth == 1:
			name = path.Join(".", name, t.text)
		case t.is("[", "{") || name != "" && !t.is(","):
			return "", i
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		}
	}
	return "", i
}
