package script

import (
	"path"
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
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "csh", "tcsh", "fish", "source":
		return interpreter{".sh", "", "--rcfile --init-file", "-o -O"}, true
	case "node", "nodejs", "tsx", "ts-node", "bun", "deno", "zx", "babel-node", "vite-node", "jiti", "esno", "ts-node-esm", "ts-node-dev", "esr", "nodemon":
		return interpreter{".js", "-e --eval -p --print", "-r --require --import --loader --experimental-loader --preload",
			"--env-file --project -P --config -c --tsconfig -C --conditions -w --ext --input-type --cwd -F --filter"}, true
	case "python", "pythonw", "py", "pypy":
		return interpreter{".py", "-c", "", "-W -X"}, true
	case "ruby":
		return interpreter{".rb", "-e", "-r", "-I -C"}, true
	case "perl":
		return interpreter{".pl", "-e -E -ne -pe -le -lne -ane", "", "-I"}, true
	case "php":
		return interpreter{".php", "-r", "-f", "-d -c"}, true
	case "pwsh", "powershell":
		return interpreter{".ps1", "-c -command", "-f -file", "-executionpolicy -ep -exec -windowstyle -w -workingdirectory -wd"}, true
	case "lua", "luajit":
		return interpreter{".lua", "-e", "", "-l"}, true
	case "rscript", "julia", "elixir", "groovy", "swift", "tclsh", "osascript", "expect", "nu", "kotlin", "jshell", "cscript", "wscript":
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
		if len(flag) < 2 {
			continue
		}
		if it.language == ".ps1" {
			flag = strings.ToLower(flag)
		}
		if !attached {
			value = first(args[1:])
		}
		if sh.interpreterFlag(it, flag, value, args[1:], in) {
			return true
		}
		// A shell's -o may end a bundle, as in "-euo pipefail".
		if !attached && (among(it.preload, flag) || among(it.valued, flag) || it.language == ".sh" && flag[1] != '-' && strings.HasSuffix(flag, "o")) {
			args = args[1:]
		}
	}
	switch file := first(args); {
	case file == "" || isStandardInput(file):
		sh.runInput(it, in)
	case name == "powershell" && path.Ext(file) != ".ps1":
		// Windows PowerShell takes a command where the others take a file.
		sh.runPowerShell(strings.Join(args, " "), in)
	default:
		sh.runFile(it, file)
	}
	return true
}

func isStandardInput(file string) bool { return among("- /dev/stdin /dev/fd/0 /proc/self/fd/0", file) }

// interpreterFlag follows one flag, and reports whether it settles what runs.
func (sh *shell) interpreterFlag(it interpreter, flag, value string, rest []string, in stream) bool {
	switch isShell := it.language == ".sh"; {
	case isShell && hasFlag([]string{flag}, 'c'):
		sh.nested(first(skipFlags(rest, "")), in)
	case isShell && hasFlag([]string{flag}, 's'), it.language == ".php" && flag == "--":
		sh.runInput(it, in)
	case isShell && flag == "-n", flag == "--test", flag == "--check", flag == "--version", it.language == ".php" && flag == "-l":
	case flag == "--exec" || it.language == ".js" && flag == "-x":
		sh.nested(strings.Join(rest, " "), in)
	case it.language == ".ps1" && (flag == "-ec" || strings.HasPrefix("-encodedcommand", flag)):
		sh.flag(trigger.Danger{Rule: trigger.DecodeAndRun, Source: value})
	case it.language == ".ps1" && among(it.inline, flag) && value != "-":
		sh.runPowerShell(strings.Join(rest, " "), in)
	case it.language == ".py" && flag == "-m":
		module := strings.ReplaceAll(value, ".", "/")
		sh.call(trigger.Call{Path: module + "{.py,/__main__.py}", Language: ".py", Installed: among(commonModules, value)})
		if among("pip pipx uv coverage", value) {
			sh.command(rest, in)
		}
	case value != "-" && (among(it.inline, flag) || it.language == ".py" && flag[1] != '-' && len(flag) <= 4 && strings.HasSuffix(flag, "c")):
		sh.runInline(it, value, in)
	case among(it.preload, flag) && !isStandardInput(value):
		sh.runFile(it, value)
		return flag == "-f" || flag == "-file"
	default:
		return false
	}
	return true
}

// commonModules are those that "python -m" most often finds installed.
const commonModules = "venv pip pytest unittest twine"

func (sh *shell) runFile(it interpreter, file string) {
	switch content := sh.contentOf(file); {
	case strings.HasPrefix(file, "data:"):
		sh.flag(trigger.Danger{Rule: trigger.DecodeAndRun, Source: stable(file)})
	case isAddress(file) && (it.language == ".js" || it.language == ".py"):
		sh.flag(download(file))
	case content.text != "":
		sh.runInput(it, content)
	case content.origin.Rule != "":
		sh.flag(content.origin)
	case isMedia(file):
		sh.flag(trigger.Danger{Rule: trigger.Disguised, Source: path.Base(file)})
	}
	sh.call(trigger.Call{Path: file, Language: it.language})
}

// isMedia reports whether a file is named like an image, a font or the like.
func isMedia(name string) bool {
	return among(".png .jpg .jpeg .gif .bmp .ico .webp .avif .tif .tiff .woff .woff2 .ttf .otf .eot .pdf .mp3 .mp4 .mov .webm .wav .ogg",
		strings.ToLower(path.Ext(name)))
}

func (sh *shell) runInput(it interpreter, in stream) {
	switch {
	case in.text == "":
		if sh.flag(in.origin); isMedia(in.file) {
			sh.flag(trigger.Danger{Rule: trigger.Disguised, Source: path.Base(in.file)})
		}
		sh.call(trigger.Call{Path: in.file, Language: it.language})
	case it.language == ".sh" || it.language == "":
		sh.nested(in.text, stream{})
	default:
		sh.runInline(it, in.text, stream{})
	}
}

func (sh *shell) runPowerShell(code string, in stream) {
	sh.nested(code, in)
	sh.inline(code)
}

func (sh *shell) runInline(it interpreter, code string, in stream) {
	if strings.HasPrefix(code, sourceMark) {
		sh.flag(sh.originOfText(code))
	}
	if evaluates(code) {
		sh.flag(merge(in, sh.literal(code)).origin)
		// What such code reads, it most likely runs.
		for _, literal := range stringLiterals(code) {
			sh.flag(sh.contentOf(literal).origin)
		}
	}
	sh.inline(code)
	// Inline code has no directory of its own, so a path that it loads is its entry file.
	for statement := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == ';' || r == '\n' }) {
		for _, module := range sh.imports(statement, it.language) {
			name := path.Join(".", module.Path[len(trigger.Here):])
			if it.language == ".py" {
				name += ".py"
			}
			if path.Ext(name) != ".json" {
				sh.call(trigger.Call{Path: name, Language: it.language, Indirect: it.language == ".py"})
			}
		}
	}
}

// inlineOutput returns the origin of what an interpreter prints.
func inlineOutput(args []string, in stream) trigger.Danger {
	return merge(stream{origin: sourceIn(strings.ToLower(strings.Join(args, " ")))}, in).origin
}
