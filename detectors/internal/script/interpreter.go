package script

import (
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// interpreter describes the command line of a program that runs code. The lists
// of flags are separated by spaces.
type interpreter struct {
	language string
	// inline flags take code, preload flags a file, and valued flags anything else.
	inline, preload, valued string
}

func interpreterNamed(name string) (interpreter, bool) {
	if name == "." {
		name = "source"
	}
	switch strings.TrimRight(name, "0123456789.") {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "source":
		return interpreter{".sh", "", "--rcfile --init-file", "-o -O -eo -euo -euxo -exo -xeuo"}, true
	case "node", "nodejs", "tsx", "ts-node", "bun", "deno", "zx", "babel-node", "vite-node", "jiti", "esno":
		return interpreter{".js", "-e --eval -p --print", "-r --require --import --loader --experimental-loader --preload", "--env-file --project -P --config -c"}, true
	case "python", "py", "pypy":
		return interpreter{".py", "-c", "", "-W -X"}, true
	case "ruby":
		return interpreter{".rb", "-e", "-r", "-I -C"}, true
	case "perl":
		return interpreter{".pl", "-e -E -ne -pe -le -lne -ane", "", "-I"}, true
	case "php":
		return interpreter{".php", "-r", "-f", "-d -c"}, true
	case "pwsh", "powershell":
		return interpreter{".ps1", "-c -command", "-f -file", "-executionpolicy -ep -windowstyle -w"}, true
	case "lua", "luajit":
		return interpreter{".lua", "-e", "", "-l"}, true
	case "rscript", "julia", "elixir", "groovy", "swift", "tclsh", "osascript":
		return interpreter{"", "-e", "", ""}, true
	}
	return interpreter{}, false
}

// interpret follows an interpreter to the code it runs, wherever that comes from.
func (sh *shell) interpret(name string, args []string, in stream) bool {
	if name == "iex" || name == "invoke-expression" {
		sh.flag(merge(in, sh.literal(strings.Join(args, " "))).origin)
		return true
	}
	it, ok := interpreterNamed(name)
	if !ok {
		return false
	}
	for ; len(args) > 0 && isFlag(args[0]); args = tail(args) {
		flag, value, attached := strings.Cut(args[0], "=")
		if it.language == ".ps1" {
			flag = strings.ToLower(flag)
		}
		if !attached {
			value = first(args[1:])
		}
		if sh.interpreterFlag(it, flag, value, args[1:], in) {
			return true
		}
		if !attached && (among(it.preload, flag) || among(it.valued, flag)) {
			args = args[1:]
		}
	}
	if file := first(args); file == "" || file == "-" || file == "/dev/stdin" {
		sh.runInput(it, in)
	} else {
		sh.runFile(it, file)
	}
	return true
}

// interpreterFlag follows one flag, and reports whether it settles what runs.
func (sh *shell) interpreterFlag(it interpreter, flag, value string, rest []string, in stream) bool {
	switch isShell := it.language == ".sh"; {
	case isShell && hasFlag([]string{flag}, 'c'):
		sh.nested(first(skipFlags(rest, "")), in)
	case isShell && hasFlag([]string{flag}, 's'):
		sh.runInput(it, in)
	case isShell && flag == "-n", flag == "--test", flag == "--check", flag == "--version":
	case it.language == ".ps1" && (flag == "-ec" || strings.HasPrefix("-encodedcommand", flag)):
		sh.flag(trigger.Danger{Rule: trigger.DecodeAndRun, Source: value})
	case it.language == ".ps1" && among(it.inline, flag) && value != "-":
		sh.nested(strings.Join(rest, " "), in)
		sh.inline(strings.Join(rest, " "))
	case it.language == ".py" && flag == "-m":
		module := strings.ReplaceAll(value, ".", "/")
		sh.call(trigger.Call{Path: module + "{.py,/__main__.py}", Language: ".py"})
	case among(it.inline, flag) && value != "-":
		sh.runInline(value, in)
	case among(it.preload, flag):
		sh.runFile(it, value)
		return false
	default:
		return false
	}
	return true
}

func (sh *shell) runFile(it interpreter, file string) {
	sh.flag(sh.originOfFile(file))
	if strings.Contains(file, "://") {
		sh.flag(trigger.Danger{Rule: trigger.DownloadAndRun, Source: stable(file)})
	}
	sh.call(trigger.Call{Path: file, Language: it.language})
}

func (sh *shell) runInput(it interpreter, in stream) {
	switch {
	case in.text == "":
		sh.flag(in.origin)
		sh.call(trigger.Call{Path: in.file, Language: it.language})
	case it.language == ".sh":
		sh.nested(in.text, stream{})
	default:
		sh.runInline(in.text, stream{})
	}
}

func (sh *shell) runInline(code string, in stream) {
	if strings.HasPrefix(code, sourceMark) {
		sh.flag(sh.originOfText(code))
	}
	if _, ok := sinkArguments(strings.ToLower(code)); ok {
		sh.flag(merge(in, sh.literal(code)).origin)
	}
	sh.inline(code)
	for _, module := range imports(code, ".js") {
		sh.call(trigger.Call{Path: module.Path[len(trigger.Here+"/"):], Language: ".js"})
	}
}

// inlineOutput returns the origin of what an interpreter prints.
func (sh *shell) inlineOutput(args []string, in stream) trigger.Danger {
	code := strings.Join(args, " ")
	return merge(stream{origin: sourceIn(code, strings.ToLower(code))}, in).origin
}

// unwrap removes the commands, such as sudo, that only run the rest of the line.
func (sh *shell) unwrap(args []string, in stream) []string {
	for len(args) > 0 {
		name, rest := programName(args[0]), args[1:]
		switch name {
		case "command":
			if hasFlag(rest[:min(1, len(rest))], 'v') {
				return nil
			}
			args = skipFlags(rest, "")
		case "sudo", "doas", "env", "exec", "nohup", "time", "builtin", "stdbuf", "setsid", "busybox", "xvfb-run",
			"cross-env", "dotenv", "corepack", "call", "start-process":
			args = skipFlags(rest, "-u -g -C -e")
		case "nice":
			args = skipFlags(rest, "-n")
		case "timeout", "flock":
			args = tail(skipFlags(rest, "-k -s"))
		case "xargs":
			args = sh.xargs(rest, in)
		case "find":
			args = rest[slices.IndexFunc(rest, func(arg string) bool { return strings.HasPrefix(arg, "-exec") })+1:]
			if len(args) == len(rest) {
				return nil
			}
		default:
			inner, ok := sh.unwrapTool(name, rest)
			if !ok {
				return args
			}
			args = inner
		}
		for len(args) > 0 && isAssignment(args[0]) {
			args = args[1:]
		}
	}
	return nil
}

func (sh *shell) xargs(args []string, in stream) []string {
	inner := skipFlags(args, "-I -n -P -d -L")
	if in.origin.Rule == "" || len(inner) > maxChoices {
		return inner
	}
	inner = slices.Clone(inner)
	input := sh.mark(in.origin)
	placeholder := first(values(args[:len(args)-len(inner)], "-I"))
	if placeholder == "" {
		return append(inner, input)
	}
	for i := range inner {
		inner[i] = strings.Replace(inner[i], placeholder, input, 1)
	}
	return inner
}

// unwrapTool removes a package manager that runs a program in its environment.
func (sh *shell) unwrapTool(name string, args []string) ([]string, bool) {
	const valued = "-p --package --with --python --from --spec --project --group --extra --filter"
	plain := skipFlags(args, valued)
	switch verb := name + " " + first(plain); {
	case among("npx bunx pnpx uvx", name):
		sh.fetchPackage(name == "npx" || name == "bunx", args, plain)
		return plain, true
	case verb == "pnpm dlx", verb == "yarn dlx", verb == "pipx run":
		sh.fetchPackage(false, args, skipFlags(plain[1:], valued))
	case verb == "uv run":
		if inner := skipFlags(plain[1:], valued); strings.HasSuffix(first(inner), ".py") {
			return append([]string{"python"}, inner...), true
		}
	case verb == "deno run", verb == "tsx watch":
		return append([]string{"node"}, skipFlags(plain[1:], "--config -c")...), true
	case verb == "deno eval":
		return append([]string{"node", "-e"}, plain[1:]...), true
	case first(plain) == "exec" && among("npm pnpm yarn bundle asdf", name):
	case first(plain) == "run" && among("poetry pipenv pdm hatch rye", name):
	case among("mise direnv op doppler", name) && slices.Contains(args, "--"):
		return args[slices.Index(args, "--")+1:], true
	default:
		return nil, false
	}
	return skipFlags(plain[1:], valued), true
}

// fetchPackage flags a package that is taken afresh from a registry on each
// run. A tool that prefers an installed copy counts only if told not to ask.
func (sh *shell) fetchPackage(prefersInstalled bool, args, command []string) {
	flags := args[:len(args)-len(command)]
	name := first(append(values(flags, "--package --from --spec"), first(command)))
	if strings.Contains(name, "://") && !strings.Contains(name, "git+") {
		sh.flag(trigger.Danger{Rule: trigger.DownloadAndRun, Source: stable(name)})
	}
	floating := strings.HasSuffix(name, "@latest") || strings.HasSuffix(name, "@next")
	pinned := strings.LastIndexByte(name, '@') > 0 || strings.Contains(name, "==") || strings.HasPrefix(name, ".") || trigger.Anchored(name)
	if floating || name != "" && !pinned && (!prefersInstalled || slices.Contains(flags, "-y") || slices.Contains(flags, "--yes")) {
		sh.flag(trigger.Danger{Rule: trigger.Unpinned, Source: stable(name)})
	}
}
