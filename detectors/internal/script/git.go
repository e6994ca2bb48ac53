package script

import (
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/catalog"
	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// git follows the commands that configure git, or bring in another repository.
func (sh *shell) git(args []string) stream {
	plain := operands(args, "-C -c -f --file -b --branch --depth --type")
	if slices.Contains(args, "--show-toplevel") {
		return stream{text: trigger.Root}
	}
	if slices.ContainsFunc(args, func(arg string) bool { return among("--git-path --git-dir --git-common-dir --absolute-git-dir", arg) }) && first(plain) == "rev-parse" {
		return stream{text: path.Join(".git", strings.Join(plain[1:], "/"))}
	}
	switch verb, rest := first(plain), tail(plain); {
	case verb == "config":
		sh.gitConfig(slices.DeleteFunc(rest, func(arg string) bool { return arg == "set" }))
	case verb == "clone" && isAddress(first(rest)):
		sh.disk.fill(strings.TrimSuffix(last(rest), ".git"), download(rest[0]))
	case (verb == "checkout" || verb == "reset") && isHash(last(rest)):
		// A commit's name fixes its content, as a checksum does.
		sh.disk.dirs = nil
	}
	return stream{}
}

func (sh *shell) gitConfig(args []string) {
	if len(args) < 2 || among("get unset list", args[0]) {
		return
	}
	key, value := args[0], args[1]
	if strings.EqualFold(key, "core.hooksPath") {
		sh.call(trigger.Call{Path: trigger.Join(trigger.Root, anonymous(value)) + "/*", Hook: true})
	}
	if gitKeyRuns(key, value) {
		sh.flag(trigger.Danger{Rule: trigger.WritesGit, Source: key + "=" + stable(value)})
		sh.dangersOf(strings.TrimPrefix(value, "!"))
	}
}

func insideGit(name string) bool {
	name = strings.ToLower(name)
	return isHookPath(name) || strings.HasSuffix(name, ".git/config") ||
		strings.HasSuffix(name, ".git/info/attributes") || strings.HasSuffix(name, "/.gitconfig")
}

func isHookPath(name string) bool {
	return strings.Contains(name, ".git/hooks") || strings.Contains(name, unknown("GIT_DIR")+"/hooks")
}

// gitKeyRuns reports whether setting a git config key makes git run something.
// The rules for config files are the one list of such keys.
func gitKeyRuns(key, value string) bool {
	section, rest, _ := strings.Cut(key, ".")
	keys := []string{section, rest}
	if i := strings.LastIndexByte(rest, '.'); i >= 0 {
		keys = []string{section, rest[:i], rest[i+1:]}
	}
	clauses := slices.Concat(catalog.Get("git-config-command").Watch, catalog.Get("git-config-redirect").Watch)
	return !strings.EqualFold(key, "safe.directory") && slices.ContainsFunc(clauses, func(c catalog.Clause) bool {
		return c.Keys.Covers(keys) && !c.Unless.Match(value) && (c.Value == nil || c.Value.Match(value))
	})
}
