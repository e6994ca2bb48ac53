package readers

import (
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// makefile is the state of reading one Makefile.
type makefile struct {
	*file
	lines []makeLine
	// variables hold the unexpanded text of each assignment.
	variables map[string]string
	// others hold the values that later assignments replaced, which may be the ones that count.
	// met lists those variables that have any, as expansions come upon them.
	others map[string][]string
	met    []string
	tried  int
	// metGuess is set once an expansion has left out what only a try fills in.
	metGuess, isTry bool
	// exported holds the variables that a recipe's shell probably has.
	exported map[string]string
	// open counts the expansions of each variable that are under way.
	open map[string]int
	// used holds the variables that some line mentions. A name that is computed
	// is held as its known start and a "$".
	used map[string]bool
	// shared is set when files that this one cannot see may use its variables.
	shared     bool
	conditions []trigger.Fact
	targets    []string
	// target runs the first of targets.
	target     *trigger.Run
	hasDefault bool
	filed      int
}

const (
	// A line is filed under at most maxTargets targets, and a file's lines under maxFiled in all.
	maxTargets = 200
	maxFiled   = 10 * trigger.Max
	// maxQuoted is the longest line that is repeated in full for each of its parts.
	maxQuoted = 4096
)

// readMakefile reads GNU Make: recipes, prerequisites, the variables that they
// use, and whatever runs while the file is parsed.
func readMakefile(f *file) {
	first := len(f.triggers)
	lines, err := makeLines(string(f.data))
	if mayBeSource(f.name) && (err != nil || slices.ContainsFunc(lines, stopsMake)) {
		return
	}
	f.fail(err)
	m := &makefile{file: f, lines: lines, variables: map[string]string{}, open: map[string]int{}, used: map[string]bool{}}
	if len(m.lines) > trigger.Max {
		f.fail(errTooMany)
	}
	m.shared = !strings.HasSuffix(strings.ToLower(f.name), "makefile")
	for _, l := range m.lines {
		for _, name := range references(l.text) {
			m.used[name] = true
		}
		switch word, rest := cutWord(l.text); {
		case l.isRecipe:
		case word == "export" && rest == "", strings.HasSuffix(word, "include"), strings.Contains(l.text, ".EXPORT_ALL"):
			m.shared = true
		case word == "export" || word == "ifdef" || word == "ifndef":
			for name := range strings.FieldsSeq(rest) {
				if start, _, computed := strings.Cut(name, "$"); computed && !strings.Contains(rest, "=") {
					name = start + "$"
				}
				m.used[name] = true
			}
		}
	}
	m.collectVariables()
	for _, l := range m.lines {
		m.read(l)
	}
	m.detachPathLists(first)
}

// uses reports whether some line may mention a variable.
func (m *makefile) uses(name string) bool {
	for end := range min(len(name), maxTrail) + 1 {
		if m.used[name[:end]+"$"] {
			return true
		}
	}
	return m.used[name]
}

func (m *makefile) read(l makeLine) {
	t := trigger.Trigger{Line: l.line, EndLine: l.end, Text: l.text, Value: l.text, Context: m.conditions}
	for _, name := range references(l.text) {
		t.Calls = append(t.Calls, trigger.Call{Runner: trigger.Sibling, Name: "$" + name})
	}
	if l.isRecipe {
		m.recipe(t)
		return
	}
	name, operator, value, assigns := assignment(l.text)
	word, rest := cutWord(l.text)
	m.parseTime(t, operator, value)
	switch colon := indexOutside(l.text, ":"); {
	case isConditional(l.text):
		m.conditional(word, trigger.Fact{Text: l.text, Line: l.line})
	case assigns:
		m.variable(t, name, operator, value)
	case slices.Contains([]string{"include", "-include", "sinclude", "load", "-load"}, word):
		t.Key, t.Label, t.Effect = "include", "include", "is read on every make"
		for included := range strings.FieldsSeq(m.expand(rest, 0)) {
			t.Calls = append(t.Calls, trigger.Call{Runner: trigger.Include, Path: anchor(included)})
		}
		m.add(t)
	case colon >= 0:
		m.dependency(t, l.text[:colon], strings.TrimLeft(l.text[colon:], ":"))
	case !isMessage(l.text):
		t.Key, t.Label, t.Effect = "directive", "directive", "takes effect on every make"
		m.add(t)
	}
}

func (m *makefile) conditional(word string, fact trigger.Fact) {
	conditions := slices.Clone(m.conditions)
	switch last := len(conditions) - 1; {
	case word == "endif":
		conditions = conditions[:max(0, last)]
	case word == "else" && last >= 0:
		conditions[last].Text = fact.Text + " of " + strings.TrimPrefix(conditions[last].Text[:min(len(conditions[last].Text), maxQuoted)], "else of ")
	default:
		conditions = governedBy(m.file, conditions, fact)
	}
	m.conditions = conditions
}

// parseTime adds the commands that run whichever target is asked for.
func (m *makefile) parseTime(t trigger.Trigger, operator, value string) {
	commands := functionCalls(t.Text, "shell")
	if operator == "!=" {
		commands = append(commands, value)
	}
	t.Rule, t.Key, t.Label = "make-parse-time-command", "shell", "$(shell) command"
	for _, command := range commands {
		m.run = m.makeRun(t.Line, "--dry-run")
		m.shell(t, command)
	}
	m.run = nil
	if len(functionCalls(t.Text, "eval"))+len(functionCalls(t.Text, "file"))+len(functionCalls(t.Text, "guile")) > 0 {
		t.Label = "Make function"
		for _, code := range functionCalls(t.Text, "eval") {
			if strings.HasPrefix(code[min(2, len(code)):], "shell") {
				t.Danger = dangerIn("eval " + m.expand(code, 0))
			}
		}
		m.add(t)
	}
}

// implicitVariables are read by Make itself, or by its built-in rules.
var implicitVariables = []string{"SHELL", "MAKE", "MAKEFILES", "PATH", "VPATH", "CC", "CXX", "CPP", "AR", "AS", "LD", "LEX", "YACC", "RM", "LDLIBS"}

func (m *makefile) variable(t trigger.Trigger, name, operator, value string) {
	t.Key, t.Value, t.Label, t.Effect = name, operator+value, "variable "+name, "feeds a Make recipe"
	_, exported := cutModifiers(t.Text)
	implicit := strings.HasPrefix(name, ".") || strings.HasSuffix(name, "FLAGS") || slices.Contains(implicitVariables, name) ||
		exported || strings.Contains(name, "$")
	if !implicit {
		t.Names = []string{"$" + name}
	}
	if strings.Contains(strings.ToUpper(name), "VERSION") && isVersion(value) {
		t.Kind, t.Value, t.Version = trigger.Reference, name, value
	}
	if name == ".DEFAULT_GOAL" {
		t.Names, t.Calls = []string{script.DefaultTarget}, append(t.Calls, trigger.Call{Runner: trigger.Sibling, Name: value})
	}
	if name == "SHELL" {
		t.Calls = append(t.Calls, trigger.Call{Path: anchor(m.expand(value, 0))})
	}
	if implicit || m.uses(name) || m.shared {
		t.Danger = dangerIn(strings.ReplaceAll(m.expand(value, 0), "\n\t@", "\n"))
		if words := fieldsOutside(value); !implicit && len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return !isSource(word) }) {
			t.Value = operator + "sources"
		}
		m.add(t)
	}
}

// isSource reports whether a word is the plain name of something that is compiled
// or typeset, and that is reviewed as any source is.
func isSource(word string) bool {
	return !strings.ContainsAny(word, "$;&|`=<>()") && word[0] != '-' &&
		slices.Contains([]string{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".S", ".o", ".md", ".rst", ".tex", ".1", ".3"}, path.Ext(word))
}

// inertTargets only describe other targets.
var inertTargets = []string{".PHONY", ".SUFFIXES", ".DELETE_ON_ERROR", ".PRECIOUS", ".NOTPARALLEL", ".SILENT", ".SECONDARY", ".INTERMEDIATE"}

func (m *makefile) dependency(t trigger.Trigger, targets, rest string) {
	m.targets = strings.Fields(strings.ReplaceAll(m.expand(targets, 0), "%", "*"))
	m.others["@"] = m.targets[min(1, len(m.targets)):]
	m.variables["@"], m.variables["<"], m.variables["^"] = strings.Join(m.targets[:min(1, len(m.targets))], ""), "", ""
	if !slices.ContainsFunc(m.targets, func(target string) bool { return !slices.Contains(inertTargets, target) }) {
		return
	}
	m.target = m.makeRun(t.Line, m.targets[0])
	t = m.inTarget(t)
	if len(m.targets) > maxTargets {
		// The rule's lines are not filed under these, so they lead to its first target.
		others := t
		others.Kind, others.Names = trigger.Link, m.targets[maxTargets:]
		others.Calls = []trigger.Call{{Runner: trigger.Sibling, Name: m.targets[0]}}
		m.add(others)
	}
	if first := m.targets[0]; !m.hasDefault && first[0] != '.' && !strings.Contains(first, "*") {
		m.hasDefault = true
		goal := t
		// It shares the target's scope, so that renaming the target is quiet.
		goal.Key, goal.Value, goal.Effect, goal.Names = "default goal", "", "runs on a plain make, as the default goal", []string{script.DefaultTarget}
		goal.Calls = []trigger.Call{{Runner: trigger.Sibling, Name: first}}
		if m.variables[".DEFAULT_GOAL"] == "" {
			m.add(goal)
		}
	}
	prerequisites, recipe := rest, ""
	if i := indexOutside(rest, ";"); i >= 0 {
		prerequisites, recipe = rest[:i], rest[i+1:]
	}
	m.variables["^"] = m.expand(prerequisites, 0)
	m.variables["<"], _ = cutWord(strings.TrimSpace(m.variables["^"]))
	uses := slices.Clip(t.Calls)
	for _, word := range fieldsOutside(prerequisites) {
		p := t
		if len(p.Text) > maxQuoted {
			p.Text = t.Scope + ": … " + word
		}
		p.Key, p.Value, p.Calls = "prerequisite", word, uses
		for name := range strings.FieldsSeq(m.expand(word, 0)) {
			p.Calls = append(p.Calls, trigger.Call{Runner: trigger.Sibling, Name: name})
		}
		if isSource(word) {
			p.Kind = trigger.Link
		}
		m.add(p)
		uses = nil
	}
	if recipe != "" {
		t.Text = recipe
		m.recipe(t)
	}
}

func (m *makefile) inTarget(t trigger.Trigger) trigger.Trigger {
	t.Names, m.run = m.targets[:min(len(m.targets), maxTargets)], m.target
	t.Scope = strings.Join(t.Names[:min(len(t.Names), 3)], " ")
	t.Label = "target " + strings.ReplaceAll(t.Scope, "*", "%")
	// Make rebuilds a makefile before anything else, whatever it was asked for.
	if slices.Contains(t.Names, path.Base(m.name)) {
		t.Names, t.Place = nil, []string{"every make"}
	}
	return t
}

func (m *makefile) recipe(t trigger.Trigger) {
	t = m.inTarget(t)
	// Each line is filed under every target of its rule.
	if m.filed += len(t.Names); m.filed > maxFiled {
		m.fail(errTooMany)
		return
	}
	t.Key = "recipe"
	command := strings.TrimLeft(t.Text, "@+- \t")
	if strings.HasPrefix(command, "#") && !strings.ContainsAny(command, "$\n") {
		return
	}
	for _, inner := range functionCalls(command, "shell") {
		m.shell(t, inner)
	}
	m.shell(t, command)
}

// shell adds a command, which is opaque if it holds a variable.
func (m *makefile) shell(t trigger.Trigger, command string) {
	if !strings.Contains(command, "$") {
		m.add(m.session.Shell(t, command, "")...)
		return
	}
	asShell := func(expanded string) string {
		return strings.ReplaceAll(strings.TrimLeft(expanded, "@+- \t"), "\n\t@", "\n")
	}
	expanded, others := m.expandEveryWay(command)
	t.Calls = slices.Clip(t.Calls)
	for _, other := range others {
		apart := script.Session{Env: []map[string]string{m.exported}, CallsOnly: true}
		for _, step := range apart.Shell(trigger.Trigger{}, asShell(other), "") {
			t.Calls = append(t.Calls, slices.DeleteFunc(step.Calls, func(c trigger.Call) bool { return !script.IsFairGuess(c) })...)
		}
	}
	m.opaque(t, strings.ReplaceAll(command, "\\\n", " "), asShell(expanded), "")
}
