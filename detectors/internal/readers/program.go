package readers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
	"github.com/taintgate/taintgate/rules"
)

// A program is a file of code that mostly holds settings, such as setup.py. Each
// token has a trail: the names that lead to it, as in "setup( classifiers:".
// The clause's patterns say from the trail which tokens mean nothing.
type program struct {
	*file
	clause   *catalog.Clause
	template trigger.Trigger
	tokens   []token
	// kept marks the tokens that are compared.
	kept   []bool
	frames []frame
	// members are the keys that the program reads back, as in "options.command".
	members map[string]bool
	budget  int
	// isPython is set for Python, whose imports are followed as code.
	isPython bool
}

// frame is an open bracket, and the item that is being read inside it.
type frame struct {
	opener int
	trail  string
	// call is a call without brackets, and key the name of the value being read.
	call, key string
	// names are the tokens of those two, kept only if something under them is.
	names []int
}

const (
	maxTrail = 400
	// maxMatched bounds the bytes that one file hands to the clause's patterns.
	// Past it, every token is compared.
	maxMatched = 4 << 20
)

// watchProgram is watchCode for a clause that has inert or shell parts.
func (f *file) watchProgram(c *catalog.Clause) {
	src := string(f.data)
	language := cmp.Or(c.Language, script.Language(f.name, "", ""))
	lines := bounded(f, script.Lines(src, language))
	p := &program{
		file: f, clause: c, template: trigger.Trigger{Label: f.label(c, catalog.Match{})}, tokens: f.programTokens(lines, language),
		frames: []frame{{opener: -1}}, members: map[string]bool{}, budget: maxMatched, isPython: language == ".py",
	}
	p.kept = make([]bool, len(p.tokens))
	for _, t := range p.tokens {
		if dot := strings.LastIndexByte(t.text, '.'); t.kind == wordToken && dot > 0 && language == ".js" {
			p.members[t.text[dot+1:]+":"] = true
		}
	}
	for i := 0; i < len(p.tokens); i++ {
		i = p.read(i)
	}
	p.emit(f.asProgram(p.template, language, f.dir()), language)
}

// emit adds each line with the tokens that it keeps as its value.
func (p *program) emit(lines []trigger.Trigger, language string) {
	i, choices := 0, p.gemChoices()
	for _, line := range lines {
		var value strings.Builder
		for ; i < len(p.tokens) && p.tokens[i].line <= line.Line; i++ {
			switch t := p.tokens[i]; {
			case !p.kept[i]:
			case t.kind == stringToken:
				// The quotes say whether a hole is filled in, but in JavaScript and Python single and double ones are alike.
				if text.ContainsOne(t.text, "#{", "${") && (t.opener == "`" || language != ".js" && language != ".py") {
					value.WriteString(t.opener)
				}
				value.WriteString(`"` + t.text + `" `)
				if _, more, ok := strings.Cut(t.text, "\n"); ok {
					line.Text, line.EndLine = line.Text+"\n"+more, t.line+strings.Count(t.text, "\n")
				}
			case t.starts && language == ".py" && p.opensStatement(i):
				value.WriteString(line.Value[:len(line.Value)-len(strings.TrimLeft(line.Value, " \t"))] + t.text + " ")
			default:
				value.WriteString(t.text + " ")
			}
		}
		if line.Value = value.String() + line.Danger.Source; line.Value != "" {
			if line.Removable = !governs().MatchString(line.Value); choices[line.Line] {
				line.Severity, line.Label = rules.Medium, "choice of gems"
			}
			p.add(line)
		}
	}
}

// governs matches a line that decides whether others run, or with what.
var governs = memo.Regexp(`(?i)\b(?:if|else|elif|unless|when|while|case|try|return|exit|raise|throw|abort|fail|assert|def|function|input|onlyif)\b|` +
	`sha\d|integrity|checksum|verif|[&|?]|=>|^\W+ \w`)

// opensStatement reports whether a token's indentation can have a meaning.
func (p *program) opensStatement(i int) bool {
	return p.tokens[i].kind == wordToken && !p.at(i-1).is(",", "(", "[", "{")
}

func (p *program) at(i int) token {
	if i < 0 || i >= len(p.tokens) {
		return token{kind: markToken, text: ";", starts: true}
	}
	return p.tokens[i]
}

func (p *program) top() *frame { return &p.frames[len(p.frames)-1] }

func (p *program) trail() string {
	top := p.top()
	return top.trail + top.call + top.key
}

// read takes the token at i, and returns the last that it consumed.
func (p *program) read(i int) int {
	t, previous, top := p.tokens[i], p.at(i-1), p.top()
	if t.starts && (previous.kind != markToken || previous.is(")", "]", "}")) && (t.kind != stringToken || !p.at(top.opener).is("(")) {
		top.call, top.key, top.names = "", "", nil
	}
	switch {
	case t.is(";"):
		top.call, top.key, top.names = "", "", nil
	case t.is(","):
		// Python has no call without brackets. What looks like one is a string's prefix, as in f"…".
		if top.key = ""; top.call == "" || p.isPython {
			top.call, top.names = "", nil
		}
	case t.is("(", "[", "{"):
		p.open(i, "")
	case t.is(")", "]", "}") && len(p.frames) > 1:
		p.kept[i], p.frames = p.kept[top.opener], p.frames[:len(p.frames)-1]
	case t.kind == wordToken && t.text == "import" && t.starts && len(p.frames) == 1 && !p.isPython:
		return p.imports(i)
	case t.kind == markToken:
		p.judge(i, p.trail()+" "+t.text)
	default:
		return p.operand(i)
	}
	return i
}

// imports takes an import statement, whose place and layout mean nothing.
func (p *program) imports(first int) int {
	var words []string
	i, depth := first, 0
	for next := p.at(i + 1); (!next.starts || depth > 0) && !next.is(";", "(") && p.at(i).kind != stringToken && len(words) < maxTrail; next = p.at(i + 1) {
		switch i++; {
		case next.is("{"):
			depth++
		case next.is("}"):
			depth--
		case p.at(i-1).text == "as" && len(words) > 1:
			words = append(words[:len(words)-2], words[len(words)-2]+" as "+next.text)
		case !next.is(","):
			words = append(words, next.text)
		}
	}
	if len(words) == 0 {
		p.keep(first)
		return first
	}
	t := p.template
	t.Key, t.Text, t.Line, t.EndLine = "import", "import "+strings.Join(words, " "), p.tokens[first].line, p.tokens[i].line
	slices.Sort(words)
	t.Value = strings.Join(words, " ")
	p.add(t)
	return i
}

var declarers = []string{"const", "let", "var", "val"}

// operand takes a name or a literal, which may turn out to lead others.
func (p *program) operand(i int) int {
	t, previous, next, top := p.tokens[i], p.at(i-1), p.at(i+1), p.top()
	name := " " + strings.ToLower(t.text)
	switch opensItem := t.starts || previous.is("(", "[", "{", ",") || top.call != "" && top.key == ""; {
	case t.kind == wordToken && slices.Contains(declarers, t.text) && next.kind == wordToken:
	case opensItem && next.is(":"), t.kind == stringToken && next.is("=>"), next.is("=") && p.at(top.opener).is("("):
		p.lead(&top.key, name+":", i, i+1)
		if p.members[t.text+":"] {
			top.key += " read"
		}
		return i + 1
	case next.is("=", "+=", ":="):
		p.lead(&top.key, name+"=", i, i+1)
		return i + 1
	case next.is("[") && p.at(i+2).kind == stringToken && p.at(i+3).is("]") && p.at(i+4).is("="):
		p.lead(&top.key, name+"=", i, i+2, i+4)
		return i + 4
	case t.kind != wordToken:
		return p.literal(i)
	case next.is("(", "{") && !next.starts:
		p.open(i+1, name+next.text)
		return i + 1
	case !next.starts && (next.kind == stringToken || next.kind == constantToken || next.kind == wordToken && t.starts && p.at(i+2).is(":")):
		top.call, top.key = top.key, ""
		p.lead(&top.call, top.call+name+"(", i)
	default:
		p.judge(i, p.trail()+name)
	}
	return i
}

// lead makes the tokens a part of the trail of what follows.
func (p *program) lead(part *string, name string, tokens ...int) {
	*part = name[max(0, len(name)-maxTrail-1):]
	p.top().names = append(p.top().names, tokens...)
	if !p.inert(p.trail()) {
		p.keep(tokens[0])
	}
}

// open enters the bracket at i. It follows a name unless name is empty.
func (p *program) open(i int, name string) {
	trail := p.trail() + name
	p.frames = append(p.frames, frame{opener: i, trail: trail[:min(len(trail), maxTrail+1)]})
	if name != "" {
		p.frames[len(p.frames)-2].names = append(p.frames[len(p.frames)-2].names, i-1)
	}
	// A bare "(" may call whatever stands before it.
	if previous := p.at(i - 1); name != "" && !p.inert(trail) || name == "" && p.tokens[i].is("(") && previous.is(")", "]") {
		p.keep(i)
	}
}

func (p *program) inert(trail string) bool {
	if p.budget -= len(trail) + 1; p.budget < 0 || len(trail) > maxTrail {
		return false
	}
	return p.clause.Inert.Match(trail) && !p.clause.Active.Match(trail)
}

func (p *program) judge(i int, trail string) {
	if !p.inert(trail) {
		p.keep(i)
	}
}

// keep marks a token for comparison, with the names and brackets around it.
func (p *program) keep(i int) {
	p.kept[i] = true
	for depth := len(p.frames) - 1; depth >= 0; depth-- {
		f := &p.frames[depth]
		for _, name := range f.names {
			p.kept[name] = true
		}
		f.names = nil
		if f.opener < 0 || p.kept[f.opener] && f.opener != i {
			return
		}
		p.kept[f.opener] = true
	}
}

// codeInString matches text that runs, or is evidently meant to, under any name.
var codeInString = memo.Regexp(`[$#]\{[\w.]*[^\w.}]|\{\$[A-Za-z_][\w>-]*[^\w>}-]|[\\$]\(|\b(?:require|import|exec\w*|eval|system|spawn\w*|popen|__import__)\s*\(|` +
	`(?:^|[;|&\x60]\s*)(?:(?:ba|z)?sh|node|python3?|ruby|perl|curl|wget|npx|pwsh|powershell)\s+(?:-|\S*[./][a-z])`)

func (p *program) literal(i int) int {
	t, trail := p.tokens[i], p.trail()
	if t.kind == stringToken && p.budget > 0 && p.clause.Shell.Match(trail) {
		return p.command(i, trail)
	}
	isDocstring := trail == "" && t.kind == stringToken && t.starts && p.at(i+1).starts && p.top().opener < 0 && !p.at(i-1).is(`\`)
	// What reads the arguments of a call, such as a gem's source, knows only plain quotes.
	isOddArgument := (strings.HasPrefix(t.opener, "%q") || strings.HasPrefix(t.opener, "<<")) && !strings.Contains(trail, "=")
	if !isDocstring && !p.inert(trail) || isOddArgument ||
		t.kind == stringToken && (p.clause.Active.Match(trail+` "`+t.text[:min(len(t.text), maxTrail)]+`"`) || codeInString().MatchString(t.text)) {
		p.keep(i)
	}
	return i
}

// command reads a string as shell, or several in a row as one command's words.
func (p *program) command(i int, trail string) int {
	first := i
	words := []string{script.Quote(p.tokens[i].text)}
	// A first string that is a whole command begins a list of commands, not of words.
	for ; !strings.Contains(strings.TrimSpace(p.tokens[first].text), " ") && p.at(i+1).is(",") && p.at(i+2).kind == stringToken && !p.at(i+3).is(":", "=>"); i += 2 {
		words = append(words, script.Quote(p.tokens[i+2].text))
	}
	src := strings.Join(words, " ")
	if first == i {
		src = strings.NewReplacer(`\"`, `"`, `\$`, "$", `\\`, `\`).Replace(p.tokens[i].text)
	}
	// The shell takes "# ${...}" for a comment, but the program has run it by then.
	if _, comment, _ := strings.Cut(src, "#"); strings.Contains(comment, "{") {
		p.keep(first)
	}
	t := p.template
	t.Key, t.Line = cmp.Or(p.clause.Key, trail), p.tokens[first].line
	t.Place = []string{t.Key}
	if p.clause.Name != "" {
		keys := strings.Split(strings.TrimSuffix(trail, ":"), ": ")
		t.Names = []string{p.expand(p.clause.Name, catalog.Match{Keys: keys})}
	}
	t.EndLine = p.tokens[i].line + strings.Count(p.tokens[i].text, "\n")
	p.run = &trigger.Run{Line: t.Line, Source: []string{src}, Dir: p.dir()}
	p.add(p.session.Shell(t, src, p.dir())...)
	p.run = nil
	return i
}
