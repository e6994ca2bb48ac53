package readers

import (
	"path"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/detectors/internal/script"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

var (
	opensApply     = memo.Regexp(`\bapply\b`)
	appliedFrom    = memo.Regexp(`\bfrom\b["']?[\s:=(]*([^;]*)`)
	assignedText   = memo.Regexp(`\b(\w+)\s*=([^=].*)`)
	gradleVariable = memo.Regexp(`\$\{[^{}]*\}|\$\w+(?:\.\w+Dir)?`)
)

// readGradleApplies reads the files that "apply from" names. Gradle runs one as a script, whatever it is called.
func readGradleApplies(f *file) {
	variables, open := map[string]string{}, false
	for _, line := range bounded(f, script.Lines(string(f.data), ".gradle")) {
		code := strings.TrimSpace(line.Code)
		if groups := assignedText().FindStringSubmatch(code); groups != nil {
			variables[groups[1]] = groups[2]
		}
		isApply := opensApply().MatchString(code)
		if !isApply && !open {
			continue
		}
		// The arguments may go on in the next lines.
		open = strings.ContainsAny(code[max(0, len(code)-1):], "({:=,") ||
			!isApply && !strings.HasPrefix(code, "}") && !strings.HasSuffix(code, ")")
		arguments := code
		if groups := appliedFrom().FindStringSubmatch(code); groups != nil {
			arguments = groups[1]
		} else if isApply || strings.HasPrefix(code, "plugin") {
			continue
		}
		names := f.quotedWords(arguments + f.filled(variables[strings.Trim(arguments, ") }")]))
		if len(names) > 0 && !strings.Contains(names[0], "://") {
			f.add(applied(path.Join(names...), code, line.Number))
		}
	}
}

// applied returns the trigger for one script. Only a name that hides what the file is makes a finding.
func applied(name, code string, line int) trigger.Trigger {
	t := trigger.Trigger{Kind: trigger.Setting, Label: "applied script", Value: name, Text: code, Line: line}
	name = gradleVariable().ReplaceAllString(name, trigger.Unknown)
	if strings.HasSuffix(strings.TrimSuffix(name, ".kts"), ".gradle") || strings.HasSuffix(name, trigger.Unknown) {
		t.Kind = trigger.Link
	}
	// The name is taken from the folder of whichever project applies this script.
	name = trigger.Unknown + "/" + strings.TrimLeft(name, trigger.Unknown+"/")
	t.Calls = []trigger.Call{{Path: name, As: "build.gradle"}}
	return t
}
