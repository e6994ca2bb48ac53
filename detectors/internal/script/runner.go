package script

import (
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// DefaultTarget is the Name of whatever a tool runs when it is given none.
const DefaultTarget = "default"

// runner follows the tools that run a named script, target or task.
func (sh *shell) runner(name string, args []string, in stream) bool {
	switch name {
	case "npm", "pnpm", "yarn":
		sh.packageManager(name, args)
	case "bun":
		sh.packageManager(name, args)
		return first(args) == "run"
	case "node":
		scripts := values(args, "--run")
		sh.scripts(trigger.Call{}, scripts...)
		return len(scripts) > 0
	case "npm-run-all", "run-s", "run-p":
		sh.scripts(trigger.Call{}, operands(args, "")...)
	case "turbo", "lerna":
		sh.scripts(trigger.Call{Path: everyPackage}, operands(args, "")...)
	case "concurrently":
		for _, command := range operands(args, "-n --names -c --prefix-colors") {
			sh.nested(strings.Replace(command, "npm:", "npm run ", 1), in)
		}
	case "make", "gmake":
		sh.targets("make", args, "-C --directory", "-f --file --makefile", "-I -o -W -l")
	case "just":
		sh.targets(name, args, "-d --working-directory", "-f --justfile", "--shell")
	case "task":
		sh.targets(name, args, "-d --dir", "-t --taskfile", "")
	case "mise", "composer", "deno":
		if plain := operands(args, ""); among("run r run-script task", first(plain)) || name == "composer" {
			sh.call(trigger.Call{Runner: name, Name: last(plain[:min(2, len(plain))])})
			return true
		}
		return false
	default:
		return sh.fileRunner(name, args, in)
	}
	return true
}

// fileRunner follows the tools that run files without being interpreters.
func (sh *shell) fileRunner(name string, args []string, in stream) bool {
	switch name {
	case "go":
		if first(args) == "run" {
			sh.goRun(skipFlags(args[1:], "-tags -ldflags"))
		}
	case "run-parts":
		sh.call(trigger.Call{Path: last(args) + "/*"})
	case "awk", "gawk":
		sh.call(trigger.Call{Path: first(values(args, "-f"))})
	case "cmake":
		sh.call(trigger.Call{Path: first(values(args, "-P"))})
	case "su":
		sh.nested(first(values(args, "-c --command")), in)
	case "cmd":
		sh.nested(strings.Join(tail(args), " "), in)
	default:
		if slices.Contains([]string{".sh", ".ps1", ".bat", ".cmd"}, path.Ext(name)) {
			sh.call(trigger.Call{Path: name})
		}
		return false
	}
	return true
}

func (sh *shell) goRun(args []string) {
	for _, arg := range args {
		if !strings.HasSuffix(arg, ".go") {
			break
		}
		sh.call(trigger.Call{Path: arg})
	}
	if dir := first(args); strings.HasPrefix(dir, "./") && !strings.HasSuffix(dir, ".go") {
		sh.call(trigger.Call{Path: dir + "/main.go"})
	}
}

func (sh *shell) targets(tool string, args []string, dirFlags, fileFlags, otherFlags string) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	call := trigger.Call{Runner: tool, Dir: last(values(args, dirFlags)), Path: last(values(args, fileFlags))}
	names := slices.DeleteFunc(operands(args, dirFlags+" "+fileFlags+" "+otherFlags), func(arg string) bool {
		return isAssignment(arg) || strings.Trim(arg, "0123456789"+trigger.Unknown) == ""
	})
	if len(names) == 0 {
		names = []string{DefaultTarget}
	}
	for _, call.Name = range names {
		sh.call(call)
	}
}

// everyPackage is the Path of a script that runs in the packages of a workspace.
const everyPackage = "**/package.json"

func (sh *shell) packageManager(tool string, args []string) {
	const dirFlags, workspaceFlags = "--prefix -C --dir --cwd", "--workspace --filter -F"
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	valued := dirFlags + " " + workspaceFlags
	if tool == "npm" {
		valued += " -w"
	}
	plain := operands(args, valued)
	call := trigger.Call{Dir: last(values(args, dirFlags))}
	workspace := last(values(args, strings.TrimPrefix(valued, dirFlags)))
	switch {
	case first(plain) == "workspace" && len(plain) > 1:
		workspace, plain = plain[1], plain[2:]
	case first(plain) == "workspaces":
		call.Path, plain = everyPackage, plain[min(2, len(plain)):]
	case slices.ContainsFunc(args, func(arg string) bool { return among("-r --recursive --workspaces -ws", arg) }):
		call.Path = everyPackage
	}
	if workspace != "" {
		// A package's directory is nearly always the last part of its name.
		call.Path = "**/" + path.Base(strings.Trim(workspace, ".^")) + "/package.json"
	}
	switch verb := first(plain); verb {
	case "run", "run-script":
		sh.scripts(call, first(plain[1:]))
		if tool == "bun" && strings.Contains(first(plain[1:]), ".") {
			sh.runFile(interpreter{language: ".js"}, plain[1])
		}
	case "t":
		sh.scripts(call, "test")
	case "publish", "pack":
		sh.scripts(call, "prepublishOnly", "pack", verb)
	case "", "install", "i", "ci", "add":
	default:
		if tool != "npm" || among("test start stop restart version", verb) {
			sh.scripts(call, verb)
		}
	}
}

func (sh *shell) scripts(call trigger.Call, names ...string) {
	call.Runner = "npm"
	for _, call.Name = range names {
		if call.Name != "" {
			sh.call(call)
		}
	}
}
