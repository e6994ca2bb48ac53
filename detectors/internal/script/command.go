package script

import (
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

const (
	maxNesting  = 8
	maxReparsed = 2 << 20
	maxChoices  = 64
)

// command follows one simple command, and returns what it prints.
func (sh *shell) command(args []string, in stream) stream {
	args = sh.unwrap(args, in)
	if len(args) == 0 {
		return stream{}
	}
	sh.flag(sh.originOfFile(args[0]))
	name, rest := programName(args[0]), args[1:]
	if strings.Contains(args[0], "/") {
		sh.call(trigger.Call{Path: args[0]})
	}
	if origin, ok := sh.produce(name, rest, in); ok {
		return stream{origin: origin}
	}
	if out, ok := sh.builtin(name, rest, in); ok {
		return out
	}
	if sh.runner(name, rest, in) || sh.interpret(name, rest, in) {
		return stream{origin: sh.inlineOutput(rest, in)}
	}
	out := stream{origin: in.origin}
	for _, arg := range rest {
		out = merge(stream{origin: sh.originOfFile(arg)}, out)
	}
	if name == "cat" && len(rest) == 1 {
		out.file = rest[0]
	} else if name == "cat" && len(rest) == 0 {
		return in
	}
	return out
}

func programName(arg string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.TrimLeft(arg, "@"))), ".exe")
}

// builtin handles the commands that print, move or name things.
func (sh *shell) builtin(name string, args []string, in stream) (stream, bool) {
	plain := operands(args, "-m -o -g")
	switch name {
	case "echo", "printf":
		text := strings.Join(plain, " ")
		if hasByteEscapes(text) {
			return stream{origin: trigger.Danger{Rule: trigger.DecodeAndRun, Source: text}}, true
		}
		return sh.literal(text), true
	case "cd", "pushd":
		if sh.dir = trigger.Join(sh.dir, last(plain)); len(plain) == 0 || len(sh.dir) > maxValue {
			sh.dir = trigger.Unknown
		}
	case "popd":
		sh.dir = trigger.Unknown
	case "pwd":
		return stream{text: sh.workingDirectory()}, true
	case "dirname":
		return stream{text: trigger.Join(last(plain), "..")}, true
	case "realpath", "readlink":
		return stream{text: last(plain)}, true
	case "mktemp":
		return stream{text: "/tmp/" + digest(sh.current.Value)}, true
	case "read":
		sh.set(last(plain), sh.mark(in.origin))
	case "tee":
		for _, file := range plain {
			sh.write(file, in.origin)
		}
		return in, true
	case "cp", "mv", "ln", "install", "rsync":
		sh.copy(plain)
	case "git":
		return sh.git(args), true
	case "eval":
		return sh.nested(strings.Join(args, " "), in), true
	case "trap":
		sh.nested(first(plain), in)
	default:
		return stream{}, false
	}
	return stream{}, true
}

func (sh *shell) copy(files []string) {
	if len(files) < 2 {
		return
	}
	target := last(files)
	for _, source := range files[:len(files)-1] {
		sh.write(target, sh.originOfFile(source))
		if strings.Contains(target, ".git/hooks") {
			// A link's target is relative to the hooks directory.
			sh.call(trigger.Call{Path: strings.TrimPrefix(source, "../../"), Hook: true})
		}
	}
}

func insideGit(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, ".git/hooks") || strings.HasSuffix(name, ".git/config") ||
		strings.HasSuffix(name, ".git/info/attributes") || strings.HasSuffix(name, "/.gitconfig")
}

func (sh *shell) git(args []string) stream {
	plain := operands(args, "-C -c -f --file")
	if slices.Contains(args, "--show-toplevel") {
		return stream{text: trigger.Root}
	}
	if i := slices.Index(args, "--git-path"); i >= 0 || slices.Contains(args, "--git-dir") {
		return stream{text: path.Join(".git", strings.Join(plain[min(1, len(plain)):], "/"))}
	}
	if first(plain) != "config" {
		return stream{}
	}
	plain = slices.DeleteFunc(plain[1:], func(arg string) bool { return arg == "set" })
	if len(plain) >= 2 && gitKeyRuns(plain[0], plain[1]) {
		sh.flag(trigger.Danger{Rule: trigger.WritesGit, Source: plain[0] + "=" + plain[1]})
		if strings.EqualFold(plain[0], "core.hooksPath") {
			sh.call(trigger.Call{Path: trigger.Join(trigger.Root, plain[1]) + "/*", Hook: true})
		}
	}
	return stream{}
}

// produce handles the commands that download or decode.
func (sh *shell) produce(name string, args []string, in stream) (trigger.Danger, bool) {
	var origin trigger.Danger
	var files []string
	switch {
	case downloads(name, args):
		address := first(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !strings.Contains(arg, "://") }))
		if address == "" {
			address = strings.Join(operands(args, "-o -O"), " ")
		}
		origin, files = trigger.Danger{Rule: trigger.DownloadAndRun, Source: stable(address)}, savedAs(name, args, address)
	case decodes(name, args):
		origin = merge(stream{origin: sh.originOfFile(last(args))}, in).origin
		if origin.Rule == "" {
			origin = trigger.Danger{Rule: trigger.DecodeAndRun, Source: digest(name, stable(strings.Join(args, " ")), in.text, in.file)}
		}
		files = append(values(args, "-o --output -out"), strings.TrimPrefix(last(args), "-"))
		if name != "certutil" {
			files = files[:len(files)-1]
		}
	default:
		return origin, false
	}
	for _, file := range files {
		sh.write(file, origin)
	}
	return origin, true
}

// stable removes the numbers of sources, which depend on the rest of the file.
func stable(s string) string {
	parts := strings.Split(s, sourceMark)
	for i := 1; i < len(parts); i++ {
		_, parts[i], _ = strings.Cut(parts[i], sourceEnd)
	}
	return strings.Join(parts, "")
}

func downloads(name string, args []string) bool {
	switch name {
	case "curl", "wget", "wget2", "fetch", "http", "https", "xh", "aria2c", "nc", "ncat", "netcat", "socat", "lynx", "dig",
		"irm", "iwr", "invoke-restmethod", "invoke-webrequest":
		return true
	case "gh":
		return first(args) == "api" || first(args) == "gist" || slices.Contains(args, "download")
	case "aws", "gsutil":
		return slices.Contains(args, "cat") || slices.Contains(args, "cp") && !strings.Contains(last(args), "://")
	}
	return false
}

// savedAs returns the files that a download may write.
func savedAs(name string, args []string, address string) []string {
	address, _, _ = strings.Cut(address, "?")
	switch name {
	case "curl":
		files := values(args, "-o --output")
		if hasFlag(args, 'O') || slices.Contains(args, "--remote-name") {
			files = append(files, path.Base(address))
		}
		return files
	case "aws", "gsutil":
		return []string{last(args), path.Base(address)}
	}
	if files := values(args, "-O -o --output --output-document -OutFile -outfile"); len(files) > 0 {
		return files
	}
	return []string{path.Base(address)}
}

func decodes(name string, args []string) bool {
	switch name {
	case "base64", "base32", "basenc", "gzip", "xz", "bzip2", "zstd", "gpg":
		return hasFlag(args, 'd') || hasFlag(args, 'D') || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--d") })
	case "openssl":
		return slices.Contains(args, "-d")
	case "xxd":
		return hasFlag(args, 'r')
	case "certutil":
		return slices.Contains(args, "-decode")
	case "tr":
		return strings.Contains(strings.ToLower(strings.Join(args, "")), "n-za-m")
	case "uudecode", "zcat", "gunzip", "xzcat", "unxz", "bzcat", "bunzip2", "rev":
		return true
	}
	return false
}

// nested follows text that the current command runs as a script.
func (sh *shell) nested(src string, in stream) stream {
	if sh.reparsed += len(src); sh.nesting >= maxNesting || sh.reparsed > maxReparsed {
		sh.flag(sh.originOfText(src))
		sh.flag(sh.foreign.follow(src))
		return stream{}
	}
	sh.nesting++
	defer func() { sh.nesting-- }()
	file, ok := parse(src)
	if !ok {
		sh.flag(sh.originOfText(src))
		sh.inline(src)
		return stream{}
	}
	return sh.subshell(file.Stmts, in)
}

// call records a call from the working directory, once for each choice in it.
func (sh *shell) call(c trigger.Call) {
	c.Dir = trigger.Join(sh.dir, c.Dir)
	before, rest, _ := strings.Cut(c.Path, "{")
	group, after, ok := strings.Cut(rest, "}")
	choices := strings.Split(group, ",")
	if !ok {
		before, choices, after = c.Path, []string{""}, ""
	}
	for _, item := range choices[:min(len(choices), maxChoices)] {
		c.Path = before + item + after
		if !strings.HasPrefix(c.Path, "/") && !strings.Contains(c.Path, "://") && (c.Path != "" || c.Runner != "") {
			sh.current.Calls = append(sh.current.Calls, c)
		}
	}
}
