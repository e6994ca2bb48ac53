package script

import (
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// Code in a language other than shell is judged by its words, in lower case: it
// is a danger when a sink is handed something that came from a source.

const (
	// maxStatement bounds the lines that are joined into one statement.
	maxStatement = 600
	// Names are not scoped, so one is forgotten after this many statements.
	lifetime = 200
)

// taint follows suspect values through the statements of one program.
type taint struct {
	// names are the variables and files that hold something suspect.
	names map[string]suspect
	// handles maps a variable to the file that it was opened on.
	handles map[string]string
	// open is the statement so far, which the next line may continue.
	open       string
	statements int
	// inCommand is set within a string of many lines that a process is given.
	inCommand bool
}

type suspect struct {
	origin trigger.Danger
	since  int
}

// inline follows a piece of code in some other language.
func (sh *shell) inline(code string) {
	for _, line := range text.Lines(code) {
		sh.foreign.trackString(line)
		for _, statement := range statements(line) {
			alone := strings.TrimSpace(statement)
			// What stands in PowerShell's brackets may be statements of their own.
			if open := sh.foreign.open; open != "" && continuesPowerShell(open, alone) {
				sh.foreignStatement(alone, "")
			}
			sh.foreignStatement(sh.foreign.join(alone), statement)
		}
	}
}

// foreignStatement follows a statement, of which latest is the part not yet seen.
func (sh *shell) foreignStatement(statement, latest string) {
	t, lower := &sh.foreign, strings.ToLower(statement)
	t.statements++
	origin := t.originOf(lower)
	if origin.Rule != "" {
		t.bindParameters(lower, origin)
		t.saveToFiles(lower, origin)
		if danger := t.reachesSink(lower, origin); danger.Rule != "" {
			sh.flag(danger)
			t.open = ""
		}
	}
	target, value := assignment(lower)
	starts := startsProcess(lower)
	var quoted trigger.Danger
	if starts || mayHoldCommand(lower) {
		quoted = sh.quotedCommands(latest, starts)
	}
	switch {
	case quoted.Rule != "" && (starts || quoted.Fetched() && target == "" && !isMessage(lower)):
		sh.flag(quoted)
	case quoted.Fetched() && target != "":
		t.hold(last(tokens(target)), quoted)
	case target != "":
		t.assign(target, value, strings.Contains(lower, "+="))
	}
}

// quotedCommands follows the strings of a statement as shell, and returns the
// danger in them. They call files only where the statement starts a process.
func (sh *shell) quotedCommands(statement string, starts bool) trigger.Danger {
	outer, foreign := sh.current, sh.foreign
	sh.current, sh.foreign = trigger.Trigger{}, taint{}
	literals := stringLiterals(statement)
	if starts && len(literals) > 0 && !strings.Contains(literals[0], " ") {
		if strings.Contains(statement, "sys.executable") || strings.Contains(statement, "execPath") || strings.Contains(statement, "fork(") {
			literals = append([]string{Language(literals[0], "", ".js")[1:]}, literals...)
			literals[0] = strings.Replace(literals[0], "js", "node", 1)
		}
		if sh.affordScript(len(statement)) {
			sh.nesting++
			sh.command(literals, stream{})
			sh.nesting--
		}
	}
	for _, literal := range literals {
		if strings.Contains(literal, " ") {
			sh.nested(literal, stream{})
		}
	}
	inner := sh.current
	sh.current, sh.foreign = outer, foreign
	for _, call := range inner.Calls {
		if call.Indirect = true; starts {
			sh.current.Calls = append(sh.current.Calls, call)
		}
	}
	return inner.Danger
}

// join returns line, after the lines of the statement that it continues.
func (t *taint) join(line string) string {
	end := t.open[max(0, len(t.open)-1):]
	switch {
	case t.open == "" || len(t.open) >= maxStatement:
	case strings.HasPrefix(line, ".") || strings.Contains(`([=+\|`, end) || end == "," && strings.Contains(t.open, "("):
		line = t.open + line
	case continuesPowerShell(t.open, line):
		line = strings.TrimSuffix(t.open, "`") + " " + line
	}
	t.open = line
	return line
}

// trackString notes a string of many lines that begins in a call of a process.
func (t *taint) trackString(line string) {
	if (strings.Count(line, "`")+strings.Count(line, `"""`)+strings.Count(line, "'''"))%2 == 1 {
		t.inCommand = !t.inCommand && startsProcess(strings.ToLower(t.open[:min(len(t.open), maxStatement)]+line))
	}
}

// originOf returns the source in code, or the origin of a name that it uses.
func (t *taint) originOf(code string) trigger.Danger {
	if origin := sourceIn(code); origin.Rule != "" || len(t.names) == 0 {
		return origin
	}
	for _, token := range tokens(code) {
		if origin := t.held(token); origin.Rule != "" {
			return origin
		}
	}
	return trigger.Danger{}
}

// held looks a token up as a file's name, and as a variable with any fields.
func (t *taint) held(token string) trigger.Danger {
	variable, _, _ := strings.Cut(token, ".")
	for _, name := range [...]string{path.Base(token), variable} {
		if s, ok := t.names[name]; ok && t.statements-s.since < lifetime {
			return s.origin
		}
	}
	return trigger.Danger{}
}

func (t *taint) hold(name string, origin trigger.Danger) {
	if t.names == nil || len(t.names) >= maxRemembered {
		t.names = map[string]suspect{}
	}
	if name != "" && name != "_" && name != "err" {
		t.names[path.Base(name)] = suspect{origin, t.statements}
	}
}

// assign follows "target = value". A list or a string that merely has a suspect
// value among its later words is a command's argument, not the command.
func (t *taint) assign(target, value string, appends bool) {
	for _, opener := range fileOpeners {
		if arguments, ok := argumentsOf(value, opener); ok && sourceIn(value).Rule == "" && len(t.handles) < maxRemembered {
			if t.handles == nil {
				t.handles = map[string]string{}
			}
			t.handles[last(tokens(target))] = first(tokens(arguments))
		}
	}
	origin := t.originOf(value)
	if isLiteral(value) && !hasByteEscapes(value) {
		origin = t.leading(value)
	}
	for _, name := range tokens(target) {
		if origin.Rule != "" && !among("const let var my local def val with async mut", name) {
			t.hold(name, origin)
		} else if !appends {
			delete(t.names, name)
		}
	}
}

// bindParameters makes suspect what a callback is given after a suspect value.
func (t *taint) bindParameters(code string, origin trigger.Danger) {
	const most = 8
	pieces := strings.SplitN(code, "=>", most)
	for _, before := range pieces[:len(pieces)-1] {
		parameters := before[strings.LastIndexAny(strings.TrimRight(before, " )"), "(")+1:]
		if !strings.HasSuffix(strings.TrimSpace(before), ")") {
			parameters = last(tokens(before))
		}
		for _, name := range tokens(parameters) {
			t.hold(name, origin)
		}
	}
	for _, opener := range [...]string{"function (", "function(", "do |", "{ |"} {
		if _, rest, ok := strings.Cut(code, opener); ok && !strings.Contains(code, "new "+opener) {
			for _, name := range tokens(rest[:strings.IndexAny(rest+")", ")|")]) {
				t.hold(name, origin)
			}
		}
	}
}

// saveToFiles makes suspect the files and buffers that a suspect value goes into.
func (t *taint) saveToFiles(code string, origin trigger.Danger) {
	save := func(name string) {
		t.hold(name, origin)
		t.hold(t.handles[name], origin)
	}
	for _, word := range savesToFirst {
		if arguments, ok := argumentsOf(code, word); ok {
			save(first(tokens(arguments)))
		}
	}
	for _, word := range savesToLast {
		if arguments, ok := argumentsOf(code, word); ok {
			save(last(tokens(arguments)))
		}
	}
	for _, word := range savesToReceiver {
		if before, _, ok := strings.Cut(code, word); ok && !strings.Contains(before, "std") {
			save(last(slices.DeleteFunc(tokens(before), func(token string) bool { return among("w wb a ab", token) })))
		}
	}
	// "body += chunk" may stand inside a callback, where it is no statement.
	if before, _, ok := strings.Cut(code, "+="); ok {
		save(last(tokens(before)))
	}
}

// reachesSink returns the origin of a suspect value that code evaluates or runs.
func (t *taint) reachesSink(code string, origin trigger.Danger) trigger.Danger {
	if pipesToEvaluator(code) {
		return origin
	}
	for _, word := range evaluators {
		if arguments, ok := sinkArguments(code, word); ok {
			if found := t.originOf(arguments); found.Rule != "" {
				return found
			}
		}
	}
	for _, word := range slices.Concat(processStarters, loaders) {
		if arguments, ok := sinkArguments(code, word); ok {
			if found := t.leading(arguments); found.Rule != "" {
				return found
			}
		}
	}
	return trigger.Danger{}
}

// leading returns the origin of the program that the arguments of a call name.
func (t *taint) leading(arguments string) trigger.Danger {
	for _, token := range tokens(arguments) {
		_, isInterpreter := interpreterNamed(path.Base(token))
		if isInterpreter || isFlag(token) || among("f sudo str sys.executable process.execpath await shlex.split", token) {
			continue
		}
		if origin := t.held(token); origin.Rule != "" {
			return origin
		}
		if at := strings.Index(arguments, token); strings.HasPrefix(arguments[at+len(token):], "(") {
			call, _ := argumentsOf(arguments[at:], token+"(")
			return t.originOf(token + "(" + call + ")")
		}
		break
	}
	return trigger.Danger{}
}
