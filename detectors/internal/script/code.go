package script

import (
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// Language returns the extension that stands for a file's language: that of its
// shebang, else its own, else fallback.
func Language(name, src, fallback string) string {
	if line, ok := strings.CutPrefix(src, "#!"); ok {
		line, _, _ = strings.Cut(line[:min(len(line), maxLine)], "\n")
		for word := range strings.FieldsSeq(line) {
			if it, ok := interpreterNamed(programName(word)); ok && it.language != "" {
				return it.language
			}
		}
	}
	switch ext := strings.ToLower(path.Ext(name)); {
	case among(".sh .bash .zsh .ksh .command .envrc", ext):
		return ".sh"
	case among(".js .mjs .cjs .jsx .ts .mts .cts .tsx", ext):
		return ".js"
	case dialectOf(ext).line != "":
		return ext
	}
	return fallback
}

// Program returns the triggers of a whole file in the given language, each a
// copy of template.
func Program(template trigger.Trigger, src, language, dir string) []trigger.Trigger {
	return new(Session).Program(template, src, language, dir)
}

// Program is [Program] for a session that has read nothing yet.
func (s *Session) Program(template trigger.Trigger, src, language, dir string) []trigger.Trigger {
	var found []trigger.Trigger
	template.Line, template.EndLine = 1, 0
	if language == ".sh" {
		if shebang, _, _ := strings.Cut(src, "\n"); strings.HasPrefix(shebang, "#!") {
			t := template
			t.Kind, t.Value, t.Text, t.EndLine = trigger.Command, strings.Join(strings.Fields(shebang[2:]), " "), shebang, 1
			found = append(found, t)
		}
		commands := s.Shell(template, src, dir)
		return slices.Concat(found, commands, s.guards(commands))
	}
	sh := s.start(dir)
	template.Kind = trigger.Code
	var statement string
	lines := Lines(src, language)
	s.within(len(lines) < trigger.Max)
	for _, line := range lines {
		t := template
		t.Line, t.EndLine, t.Text, t.Value = line.Number, line.Number, strings.TrimSpace(line.Code), line.Value
		sh.current = trigger.Trigger{}
		sh.programLine(t.Text, language)
		// The names that Python imports may stand on lines of their own.
		if t.Calls = append(sh.imports(statement+t.Text, language), sh.current.Calls...); language == ".py" {
			statement = openImport(statement, t.Text)
		}
		if s.CallsOnly && len(t.Calls) == 0 {
			continue
		}
		found = append(found, t)
		if danger := sh.current.Danger; danger.Rule != "" {
			// A trigger of its own, since an edit elsewhere can make an old line dangerous.
			t.Kind, t.Key, t.Value, t.Calls, t.Danger = trigger.Command, danger.Rule, danger.Source, nil, danger
			found = append(found, t)
		}
	}
	return found
}

// Loads returns the files that a variable such as NODE_OPTIONS makes programs load.
func Loads(variable, value, dir string) []trigger.Call {
	sh := new(Session).start(dir)
	sh.environment(strings.ReplaceAll(strings.ToUpper(variable), "-", "_"), value)
	return sh.current.Calls
}

// guards returns a guard for each early exit, without which the rest of a script
// runs more often. They last only as long as the script has commands.
func (s *Session) guards(commands []trigger.Trigger) []trigger.Trigger {
	if len(commands) == 0 || s.CallsOnly {
		return nil
	}
	first := commands[0]
	all := []trigger.Trigger{{Kind: trigger.Link, Scope: "script", Label: first.Label, Line: first.Line, EndLine: first.Line}}
	for _, i := range s.earlyExits {
		if exit := commands[i]; i+1 < len(commands) {
			exit.Kind, exit.Scope, exit.Key, exit.Value, exit.Label = trigger.Guard, "script", "exit", "", "early exit of "+exit.Label
			exit.Calls = nil // The command itself has them.
			all = append(all, exit)
		}
	}
	return all
}

// programLine follows one line of a program in a language other than shell.
func (sh *shell) programLine(line, language string) {
	switch sh.inline(line); {
	case among(".ps1 .psm1 .bat .cmd", language):
		sh.windowsLine(line)
	case (language != ".py" && language != ".js" || sh.foreign.inCommand) && startsLikeShell(line):
		// Build files and pipelines keep shell in strings of many lines.
		sh.dangersOf(line)
	}
}

func startsLikeShell(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return among("curl wget sh bash zsh sudo echo printf eval source . chmod", word) || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "/tmp/")
}

// windowsLine follows a line of PowerShell or batch as far as it reads like shell.
func (sh *shell) windowsLine(line string) {
	// A backtick or a caret at its end says that more arguments follow. A line of those starts no command.
	command := strings.TrimRight(line, "`^ \t")
	continues := strings.ContainsAny(line[len(command):], "`^") && !strings.HasSuffix(command, "|")
	if !sh.isContinued {
		line = command
	}
	defer func() { sh.isContinued = continues }()
	line = strings.ReplaceAll(line, "%~dp0", "$PSScriptRoot/")
	for statement := range strings.SplitSeq(line, ";") {
		if name, value, ok := strings.Cut(statement, " = "); ok && strings.HasPrefix(name, "$") {
			if value = strings.TrimSpace(value); value != "" && isWordByte(value[0]) {
				value = "$(" + value + ")"
			}
			statement = name[1:] + "=" + value
		}
		sh.nested(strings.TrimLeft(statement, "& \t"), stream{})
	}
}
