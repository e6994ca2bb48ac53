package detectors

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/detectors/internal/memo"
	"github.com/taintgate/taintgate/rules"
)

// Git LFS, husky and pre-commit install the same hooks in every checkout. Their
// text is known, so they need no reader unless it differs.

// huskyLaunchers are the SHA-256 sums of the file "h" of husky 9.0 and 9.1.
var huskyLaunchers = []string{
	"548990e1c11285694096184993d907b258d41235461a7ca2551e3b53ff9d3a38",
	"70200b200ca709b0622784f93839a5b2872333a917a09afddefd7dc2d8cdc680",
}

// preCommitLauncher is the sum of pre-commit's hook, less what differs by checkout.
const preCommitLauncher = "84130410b0a4de37b1f28426edcf37aaae38b0e0db28cdd8fc3ca6c060455cf5"

var (
	lfsHook           = memo.Regexp(`^#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 \|\| \{ (echo|printf) >&2( "[\w .,;'/()%\\-]*[\w.n]")+; exit [02]; \}\ngit lfs [a-z-]+ "\$@"\n?$`)
	preCommitSettings = memo.Regexp(`\nINSTALL_PYTHON=(/[\w./@+-]*/python[\d.]*)\nARGS=\(hook-impl --config=\.pre-commit-config\.yaml --hook-type=[a-z-]+( --skip-on-missing-config)?\)\n`)
)

// isStockHook reports whether a local hook is exactly what its tool writes.
func (c *comparison) isStockHook(file LocalFile) bool {
	src := string(file.Content.Data)
	switch {
	case file.Content.Truncated:
		return false
	case src == "#!/usr/bin/env sh\n. \"$(dirname \"$0\")/h\"", src == "#!/usr/bin/env sh\n. \"${0%/*}/h\"":
		// The launcher that it loads is judged on its own.
		return path.Base(path.Dir(file.Path)) == "_" &&
			slices.ContainsFunc(c.Local.Hooks, func(other LocalFile) bool { return other.Path == path.Dir(file.Path)+"/h" })
	case path.Base(file.Path) == "h":
		return slices.Contains(huskyLaunchers, sum(src))
	case strings.Contains(src, "git lfs "):
		return lfsHook().MatchString(src)
	}
	settings := preCommitSettings().FindStringSubmatch(src)
	if settings == nil || sum(strings.Replace(src, settings[0], "\n", 1)) != preCommitLauncher {
		return false
	}
	// Nothing here can vouch for the interpreter, so it is worth a line.
	c.report(Finding{
		Rule: "git-hook", Severity: rules.Low, Path: file.Path, Via: file.Via, After: "INSTALL_PYTHON=" + settings[1],
		Message: "pre-commit's own launcher, which runs " + settings[1],
	})
	return true
}

func sum(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }
