package script

import (
	"cmp"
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
	case "vpr":
		sh.vitePlus(append([]string{"run"}, args...))
	case "vp":
		sh.vitePlus(args)
	case "nr":
		sh.scripts(trigger.Call{}, first(operands(args, "")))
	case "husky":
		if dir := last(operands(args, "")); dir != "" && !among("install init add set uninstall", dir) {
			sh.call(trigger.Call{Path: dir + "/*", Hook: true})
		}
	case "bun":
		sh.packageManager(name, args)
		return first(args) == "run"
	case "node":
		scripts := values(args, "--run")
		sh.scripts(trigger.Call{}, scripts...)
		return len(scripts) > 0
	case "npm-run-all", "npm-run-all2", "run-s", "run-p":
		for _, script := range operands(args, "") {
			sh.scripts(trigger.Call{}, first(strings.Fields(script)))
		}
	case "turbo", "lerna", "nx":
		sh.taskRunner(name, args)
	case "concurrently", "conc":
		for _, command := range operands(args, "-n --names -c --prefix-colors") {
			if tool, script, ok := strings.Cut(command, ":"); ok && among("npm pnpm yarn bun", tool) {
				command = "npm run " + script
			}
			sh.nested(command, in)
		}
	case "make", "gmake", "bmake", "mingw32-make":
		for _, file := range values(args, "-f --file") {
			if isStandardInput(file) {
				sh.flag(in.origin)
			}
			sh.flag(sh.contentOf(file).origin)
		}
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
	run := func(files ...string) {
		for _, file := range files {
			if file != "" {
				sh.runFile(interpreter{}, file)
			}
		}
	}
	plain := operands(args, "")
	switch name {
	case "go":
		if first(args) == "run" {
			sh.goRun(skipFlags(args[1:], "-tags -ldflags -mod -modfile"))
		}
	case "cargo":
		if first(plain) == "run" {
			sh.cargoRun(args)
		}
	case "run-parts":
		run(last(args) + "/*")
	case "awk", "gawk", "psql":
		run(values(args, "-f --file")...)
	case "cmake":
		run(values(args, "-P")...)
	case "java":
		run(values(args, "-jar")...)
		run(slices.DeleteFunc(plain, func(arg string) bool { return path.Ext(arg) != ".java" })...)
	case "dotnet", "dart", "mix", "rails", "jbang", "scala-cli", "k6":
		run(slices.DeleteFunc(plain, func(arg string) bool {
			return !among(".cs .csx .fsx .dll .dart .exs .rb .java .sc .js", path.Ext(arg)) || !among("run runner script fsi exec", plain[0])
		})...)
	case "dpkg", "rpm", "apt", "apt-get", "dnf", "yum", "installer", "msiexec", "mshta", "regsvr32", "rundll32":
		sh.install(name, args)
	case "crontab", "at", "batch":
		sh.flag(merge(sh.contentOf(last(args)), in).origin)
		sh.dangersOf(strings.TrimLeft(strings.TrimPrefix(in.text, "@reboot"), "0123456789*/,- "))
	default:
		if among(".sh .ps1 .bat .cmd", path.Ext(name)) {
			sh.call(trigger.Call{Path: name})
		}
		sh.loadedByFlag(name, args)
		return false
	}
	return true
}

// loadedByFlag follows the flags by which most tools load a program of the user's.
func (sh *shell) loadedByFlag(name string, args []string) {
	flags := "--config --config-file --require --import --preload --plugin --gulpfile --rakefile --noxfile --setup-file --global-setup"
	if among("eslint rollup webpack vite vitest jest mocha playwright rspec", name) {
		flags += " -c -r"
	}
	for _, file := range values(args, flags) {
		// A tool's usual configuration has a rule of its own, whoever names it.
		if language := Language(file, "", ""); among(".js .py .rb", language) && !strings.Contains(file, ".config.") {
			sh.call(trigger.Call{Path: file, Language: language})
		}
	}
	// Settings of any name may load plugins.
	if among("eslint prettier stylelint mocha pylint flake8 mypy pytest", name) {
		for _, file := range values(args, "-c --config --config-file --rcfile") {
			as := ".eslintrc"
			if among("pylint flake8 mypy pytest", name) {
				as = cmp.Or(map[string]string{".toml": "pylintrc.toml"}[path.Ext(file)], "pylintrc")
			}
			if Language(file, "", "") != ".js" {
				sh.call(trigger.Call{Path: file, As: as})
			}
		}
	}
	for _, dir := range values(args, "--rulesdir") {
		sh.call(trigger.Call{Path: dir + "/*.js", Language: ".js"})
	}
}

func (sh *shell) goRun(args []string) {
	for _, arg := range args {
		if !strings.HasSuffix(arg, ".go") {
			break
		}
		sh.runFile(interpreter{}, arg)
	}
	switch target := first(args); {
	case strings.HasSuffix(target, "@latest"), strings.HasSuffix(target, "@main"), strings.HasSuffix(target, "@master"):
		sh.flag(trigger.Danger{Rule: trigger.Unpinned, Source: stable(target)})
	case strings.HasPrefix(target, ".") && path.Clean(target) != "." && !strings.HasSuffix(target, ".go"):
		// The program in the working directory is the project itself, which is ordinary source.
		sh.call(trigger.Call{Path: target + "/main.go"})
	}
}

func (sh *shell) cargoRun(args []string) {
	if bin := first(values(args, "--bin")); bin != "" {
		sh.call(trigger.Call{Path: "src/bin/" + bin + "{.rs,/main.rs}"})
	}
	if crate := first(values(args, "-p --package")); crate != "" {
		sh.call(trigger.Call{Path: "{.,crates,tools}/" + crate + "/src/main.rs"})
	}
}

func (sh *shell) targets(tool string, args []string, dirFlags, fileFlags, otherFlags string) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	call := trigger.Call{Runner: tool, Dir: last(values(args, dirFlags)), Path: last(values(args, fileFlags))}
	names := slices.DeleteFunc(operands(args, dirFlags+" "+fileFlags+" "+otherFlags), func(arg string) bool {
		return isAssignment(arg) || strings.Trim(anonymous(arg), "0123456789"+trigger.Unknown) == ""
	})
	if len(names) == 0 {
		names = []string{DefaultTarget}
	}
	for _, call.Name = range names {
		sh.call(call)
	}
}

// taskRunner follows turbo, lerna and nx. A task runs in every package, unless turbo is given a filter.
func (sh *shell) taskRunner(tool string, args []string) {
	call := trigger.Call{Packages: trigger.Everything, WithNeeds: true}
	var filters []string
	// What follows "--" is the tasks' own, "//" is the root, and an unknown word may be another filter.
	if tool == "turbo" && !slices.ContainsFunc(args, func(arg string) bool {
		return arg == "--" || strings.Contains(arg, "#") || strings.Contains(arg, "//") || strings.HasPrefix(anonymous(arg), trigger.Unknown)
	}) {
		filters = values(args, "--filter -F")
	}
	for _, list := range append(operands(args, "--filter -F"), values(args, "--target --targets")...) {
		for task := range strings.SplitSeq(list, ",") {
			// A task may follow its package, as in web#build or web:build.
			task = task[strings.IndexByte(task, '#')+1:]
			_, target, _ := strings.Cut(task, ":")
			sh.filtered(call, filters, task)
			if tool == "nx" {
				sh.scripts(call, target)
			}
		}
	}
}

// filtered calls scripts in the packages that filters pick or, without any, in the call's own.
func (sh *shell) filtered(call trigger.Call, filters []string, names ...string) {
	// A filter that leaves packages out narrows the others, or else the whole workspace.
	if picks := slices.DeleteFunc(slices.Clone(filters), func(f string) bool { return strings.HasPrefix(f, "!") }); len(picks) > 0 {
		filters = picks
	}
	if len(filters) == 0 {
		filters = []string{call.Packages}
	}
	const most = 64
	if len(filters) > most {
		filters = []string{trigger.Everything}
	}
	for _, filter := range filters {
		call.Packages = strings.ReplaceAll(anonymous(filter), trigger.Unknown, "*")
		sh.scripts(call, names...)
	}
}

func (sh *shell) packageManager(tool string, args []string) {
	const dirFlags, workspaceFlags = "--prefix -C --dir --cwd", "--workspace --filter -F"
	var handed []string
	if end := slices.Index(args, "--"); end >= 0 {
		args, handed = args[:end], values(args[end:], "--filter -F")
	}
	valued := dirFlags + " " + workspaceFlags
	if tool == "npm" {
		valued += " -w"
	}
	plain := operands(args, valued)
	call := trigger.Call{Dir: last(values(args, dirFlags))}
	filters := values(args, strings.TrimPrefix(valued, dirFlags))
	switch {
	case first(plain) == "workspace" && len(plain) > 1:
		filters, plain = plain[1:2], plain[2:]
	case first(plain) == "workspaces":
		call.Packages, plain = trigger.Everything, plain[min(2, len(plain)):]
		plain = plain[max(0, slices.Index(plain, "run")):]
	case slices.ContainsFunc(args, func(arg string) bool { return among("-r --recursive --workspaces -ws", arg) }):
		call.Packages = trigger.Everything
	}
	scripts := func(names ...string) {
		sh.filtered(call, filters, names...)
		// The script may hand a filter on to turbo, which adds it to its own.
		if len(handed) > 0 {
			sh.filtered(call, handed, names...)
		}
	}
	// Without a script of that name, yarn and pnpm run the program.
	program := func(name string) {
		_, isInterpreter := interpreterNamed(name)
		if tool != "npm" && (isInterpreter || among("turbo lerna nx run-s run-p npm-run-all npm-run-all2 concurrently", name)) {
			sh.command(args[slices.Index(args, name):], stream{})
		}
	}
	switch verb := first(plain); verb {
	case "run", "run-script":
		scripts(first(plain[1:]))
		program(first(plain[1:]))
		if tool == "bun" && strings.Contains(first(plain[1:]), ".") {
			sh.runFile(interpreter{language: ".js"}, plain[1])
		}
	case "t":
		scripts("test")
	case "publish", "pack":
		scripts("prepublishOnly", "pack", verb)
	case "", "install", "i", "ci", "add":
	default:
		if tool != "npm" || among("test start stop restart version", verb) {
			scripts(verb)
		}
		program(verb)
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
