package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/text"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// unwrap removes the commands, such as sudo, that only run the rest of the line.
func (sh *shell) unwrap(args []string, in stream) []string {
	for depth := 0; len(args) > 0 && sh.within(depth < maxNesting); depth++ {
		inner, ok := sh.unwrapOne(args, in)
		if !ok {
			return args
		}
		for args = inner; len(args) > 0 && isAssignment(args[0]); args = args[1:] {
			name, value, _ := strings.Cut(args[0], "=")
			sh.environment(name, value)
		}
	}
	return args
}

func (sh *shell) unwrapOne(args []string, in stream) ([]string, bool) {
	if variable, ok := unknownName(args[0]); ok && !strings.HasPrefix(variable, contentName) {
		return sh.guessProgram(variable, args)
	}
	name, rest := programName(args[0]), args[1:]
	switch name {
	case "{envpython}", "{env_python}":
		return append([]string{"python"}, rest...), true
	case "docker", "podman":
		return containerCommand(rest)
	case "command":
		if hasFlag(rest[:min(1, len(rest))], 'v') {
			return []string{"which", last(rest)}, true
		}
		return skipFlags(rest, ""), true
	case "sudo", "doas":
		if inner := skipFlags(rest, "-u -g -C -D -p --user"); len(inner) > 0 {
			return inner, true
		}
		return []string{"sh"}, hasFlag(rest, 's') || hasFlag(rest, 'i')
	case "su", "runuser", "script", "nix-shell":
		return shellFor(first(values(rest, "-c --command --run"))), true
	case "env":
		inner := skipFlags(rest, "-u -C --unset --chdir")
		if dir := last(values(rest[:len(rest)-len(inner)], "-C --chdir")); dir != "" {
			sh.chdir(dir)
		}
		if hasFlag(rest[:len(rest)-len(inner)], 'S') {
			return shellFor(strings.Join(inner, " ")), true
		}
		return inner, true
	case "exec", "nohup", "time", "builtin", "stdbuf", "setsid", "busybox", "xvfb-run", "nice", "ionice", "strace", "unbuffer", "chronic",
		"caffeinate", "winpty", "wsl", "arch", "retry", "tini", "dumb-init", "cross-env", "dotenv", "env-cmd", "corepack", "c8", "nyc", "call", "start", "start-process":
		if end := slices.Index(rest, "--"); end >= 0 && among("dotenv env-cmd retry", name) {
			return rest[end+1:], true
		}
		valued := map[string]string{"exec": "-a", "nice": "-n", "ionice": "-c -n", "xvfb-run": "-s -n", "dotenv": "-e", "env-cmd": "-f -e", "time": "-f -o"}[name]
		return skipFlags(rest, valued), true
	case "timeout", "flock", "chroot", "gosu", "su-exec", "taskset":
		inner := tail(skipFlags(rest, "-k -s -w"))
		if first(inner) == "-c" {
			return shellFor(last(inner)), true
		}
		return inner, true
	case "cmd":
		return shellFor(strings.Join(rest[slices.IndexFunc(rest, func(arg string) bool { return among("/c /k //c", strings.ToLower(arg)) })+1:], " ")), true
	case "cross-env-shell", "watch":
		return shellFor(strings.Join(skipFlags(rest, "-n"), " ")), true
	case "ssh":
		if command := tail(skipFlags(rest, "-i -o -p -l -J -F")); len(command) > 0 {
			sh.dangersOf(strings.Join(command, " "))
			_, isInterpreter := interpreterNamed(first(strings.Fields(command[0])))
			return []string{"sh"}, isInterpreter && in != stream{}
		}
		return []string{"sh"}, true
	case "xargs":
		return sh.xargs(rest, in), true
	case "find":
		return findCommand(rest), true
	}
	return sh.unwrapTool(name, rest)
}

func shellFor(code string) []string {
	if code == "" {
		return []string{"sh"}
	}
	return []string{"sh", "-c", code}
}

// guessProgram reads a command that begins with a variable of unknown value. Its
// name often tells, as in $PYTHON_BIN; otherwise it may be empty, like $SUDO, or
// run the script that follows.
func (sh *shell) guessProgram(variable string, args []string) ([]string, bool) {
	if sh.disk.files[args[0]].origin.Rule != "" {
		return nil, false
	}
	words := slices.DeleteFunc(strings.Split(strings.ToLower(variable), "_"), func(word string) bool {
		return among("bin binary cmd command exe exec executable path program venv config", word)
	})
	name := strings.Replace(strings.Join(words, "_"), "shell", "sh", 1)
	if _, ok := interpreterNamed(name); ok && name != "source" || among("make npm npx pnpm yarn curl wget go git uv uvx base64", name) {
		return append([]string{name}, args[1:]...), true
	}
	next := first(args[1:])
	if _, ok := interpreterNamed(programName(next)); ok && next != "." || among("curl wget make", next) || strings.Contains(name, "sudo") {
		return args[1:], true
	}
	runs := text.ContainsOne(name, "run", "exec", "launch", "interp", "python", "node")
	if language := Language(next, "", ""); runs && among(".sh .py .js .rb .pl", language) && !isFlag(next) {
		sh.runFile(interpreter{language: language}, next)
	}
	return nil, false
}

// containerCommand returns what "docker run" runs, if a volume may hold the repository.
func containerCommand(args []string) ([]string, bool) {
	const valued = "-v --volume --mount -w --workdir -e --env --env-file -u --user -p --publish --name --network --platform --entrypoint --cap-add --security-opt"
	command := skipFlags(tail(args), valued)
	if first(args) != "run" || len(values(args[:len(args)-len(command)], "-v --volume --mount")) == 0 {
		return nil, false
	}
	return slices.Concat(values(args[:len(args)-len(command)], "--entrypoint"), tail(command)), true
}

func (sh *shell) xargs(args []string, in stream) []string {
	inner := skipFlags(args, "-I -n -P -d -L")
	input := in.text
	if in.origin.Rule != "" {
		input = sh.mark(in.origin)
	}
	if input == "" || len(inner) == 0 {
		return inner
	}
	inner = slices.Clone(inner)
	placeholder := first(values(args[:len(args)-len(inner)], "-I"))
	if placeholder == "" {
		return append(inner, input)
	}
	for i := range inner {
		if strings.Contains(inner[i], placeholder) && sh.afford(len(input)) {
			inner[i] = strings.Replace(inner[i], placeholder, input, 1)
		}
	}
	return inner
}

// findCommand returns what find runs on each file, or else a command that prints
// the glob for those files. A search of the whole tree is no call.
func findCommand(args []string) []string {
	glob := trigger.Unknown
	if dir := first(args); !isFlag(dir) && path.Clean(anonymous(dir)) != "." && anonymous(dir) != trigger.Unknown {
		glob = dir + "/**/" + cmp.Or(first(values(args, "-name -iname")), "*")
	}
	start := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-exec") })
	if start < 0 {
		return []string{"echo", glob}
	}
	inner := slices.Clone(args[start+1:])
	for i, arg := range inner {
		if arg == "{}" {
			inner[i] = glob
		}
	}
	return inner
}

// unwrapTool removes a package manager that runs a program in its environment.
func (sh *shell) unwrapTool(name string, args []string) ([]string, bool) {
	const valued = "-p --package --with --python --from --spec --project --group --extra --filter --directory --env-file -n --name" +
		" --index --default-index --index-url --extra-index-url --find-links --registry --index-strategy --exclude-newer" +
		" --only-group --no-group --no-extra --with-requirements --with-editable --resolution --config-file --cache-dir"
	plain := skipFlags(args, valued)
	inner := skipFlags(tail(plain), valued)
	switch verb := name + " " + first(plain); {
	case name == "npx" && among("-c --call", first(args)):
		return shellFor(last(args)), true
	case among("npx bunx pnpx vpx uvx", name):
		sh.fetchPackage(among("npx bunx vpx", name), args, plain)
		return withoutVersion(plain), true
	case verb == "uv tool" && first(inner) == "run":
		return append([]string{"uvx"}, inner[1:]...), true
	case among("npm:exec npm:x bun:x", name+":"+first(plain)):
		return append([]string{"npx"}, plain[1:]...), true
	case verb == "pnpm dlx", verb == "yarn dlx", verb == "vp dlx", verb == "pipx run":
		sh.fetchPackage(false, args, inner)
		return withoutVersion(inner), true
	case verb == "deno run", verb == "tsx watch":
		return append([]string{"node"}, skipFlags(plain[1:], "--config -c")...), true
	case verb == "deno eval":
		return append([]string{"node", "-e"}, plain[1:]...), true
	case first(plain) == "exec" && among("pnpm yarn vp bundle asdf rbenv pyenv composer", name):
	case first(plain) == "run" && among("uv poetry pipenv pdm hatch rye pixi conda micromamba coverage", name):
		if dir := last(values(args[:len(args)-len(inner)], "--directory")); dir != "" {
			sh.chdir(dir)
		}
		if strings.HasSuffix(first(inner), ".py") || isAddress(first(inner)) {
			return append([]string{"python"}, inner...), true
		}
	case among("mise direnv op doppler infisical dotenvx devbox", name) && slices.Contains(args, "--") && !among("run r", first(plain)+strings.TrimPrefix(name, "mise")):
		return args[slices.Index(args, "--")+1:], true
	case name == "nix" && slices.ContainsFunc(args, isCommandFlag):
		return args[slices.IndexFunc(args, isCommandFlag)+1:], true
	default:
		return nil, false
	}
	return inner, true
}

func isCommandFlag(arg string) bool { return arg == "-c" || arg == "--command" }

// withoutVersion turns "tsx@4 main.ts" into the command that it runs.
func withoutVersion(command []string) []string {
	if len(command) == 0 || strings.HasPrefix(command[0], ".") || trigger.Anchored(command[0]) {
		return command
	}
	name, _, _ := strings.Cut(tailOf(command[0]), "@")
	return append([]string{name}, command[1:]...)
}
