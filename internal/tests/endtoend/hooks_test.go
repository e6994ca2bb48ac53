//go:build unix

package endtoend

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

func TestAnAgentsCommitIsMarkedOnce(t *testing.T) {
	l := hookedLaptop(t)
	l.with("CURSOR_TRACE_ID=1", "TERM_PROGRAM=kiro", "COPILOT_MODEL=x", "AGENT=1").commit("a", "1")
	l.trailers("HEAD")

	l.asAgent().commit("b", "1", "--no-verify")
	l.trailers("HEAD", claudesTrailer)
	l.asAgent().git("commit", "--amend", "--no-edit")
	l.asAgent().git("commit", "--amend", "--verbose")
	l.git("commit", "--amend", "--no-edit")
	l.trailers("HEAD", claudesTrailer)
	l.asAgent().git("commit", "--amend", "--signoff", "--message", "fix: reword it")
	l.trailers("HEAD", claudesTrailer)
	l.says(l.taintgate(0, "log"), "claude-code", "1 of 3 commits")

	l.asAgent().exits(1, "git", "commit", "--allow-empty", "--message", "")
	l.asAgent().exits(1, "git", "commit", "--allow-empty")
	l.asAgent().with(`GIT_EDITOR=sh -c 'echo Typed | cat - "$0" > typed && mv typed "$0"'`).git("-c", "core.commentChar=;", "commit", "--allow-empty", "--verbose")
	l.trailers("HEAD", claudesTrailer)
}

func TestTheMarkSurvivesARebase(t *testing.T) {
	l := hookedLaptop(t)
	l.commit("a", "1")
	l.asAgent().commit("b", "1")
	l.git("switch", "main")
	l.commit("c", "1")
	l.git("switch", "topic")
	for _, shell := range []laptop{l, l.asAgent()} {
		shell.git("rebase", "--force-rebase", "main")
		l.trailers("HEAD", claudesTrailer)
		l.trailers("HEAD~") // Moving a person's commit is not writing it.
	}

	// A fixup drops the message that has the mark.
	l.commit("d", "1")
	l.Write("d", "2")
	l.asAgent().git("commit", "--all", "--fixup", "HEAD")
	l.Write("d", "3")
	l.git("commit", "--all", "--fixup", "HEAD~")
	l.git("rebase", "--interactive", "--autosquash", "main")
	l.trailers("HEAD", claudesTrailer)
	l.says(l.Git("log", "--format=%s", "main.."), "Change d\nChange b\nChange a")
}

func TestAnAgentThatEditsDuringARebaseIsMarked(t *testing.T) {
	l := hookedLaptop(t)
	l.commit("a", "mine")
	l.commit("b", "mine")
	l.git("switch", "main")
	l.commit("a", "theirs")
	l.git("switch", "topic")
	l.asAgent().exits(1, "git", "rebase", "main")
	l.Write("a", "both")
	l.git("add", "a")
	l.asAgent().git("rebase", "--continue")
	l.trailers("HEAD~", claudesTrailer)
	l.trailers("HEAD")
	l.asAgent().git("rebase", "--exec", "echo more >> b && git commit --all --amend --no-edit", "HEAD~")
	l.trailers("HEAD", claudesTrailer)
}

func TestNothingThatGoesWrongFailsACommit(t *testing.T) {
	l := newLaptop(t)
	moved := filepath.Join(t.TempDir(), "it's a", "taintgate")
	check(t, os.Mkdir(filepath.Dir(moved), 0o755))
	l.exits(0, "cp", binary, moved)
	l.exits(0, moved, "hook", "install")
	l.asAgent().commit("a", "1")
	l.trailers("HEAD", claudesTrailer)

	check(t, os.WriteFile(moved, []byte("#!/bin/sh\nexit 3\n"), 0o755))
	l.asAgent().commit("a", "2")
	check(t, os.Remove(moved))
	l = l.with("PATH=" + strings.Join(slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "taintgate"))
		return err == nil
	}), ":"))
	l.asAgent().commit("a", "3")
	l.says(l.pushes("topic"), "not checked")
	l.says(l.asAgent().taintgate(0, "hook", "prepare-commit-msg", "absent"), "not marked")

	l.asAgent().with("PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH")).commit("a", "4")
	l.trailers("HEAD", claudesTrailer)
}

func TestEarlierHooksKeepRunningAndComeBack(t *testing.T) {
	// Like a hook manager's, these go by their own name.
	const body = "name=$(basename \"$0\"); echo \"$name $1\" >> ran\n" +
		"if [ $name = pre-push ]; then cat >> ran; else echo Replaced > \"$1\"; fi\ntest ! -e veto\n"
	for kind, plant := range map[string]func(l laptop, path string){
		"a shell script": func(l laptop, path string) { l.WriteExecutable(path, "#!/bin/sh -eu\n"+body) },
		"one that sources its neighbour": func(l laptop, path string) {
			l.Write(filepath.Dir(path)+"/shared", body)
			l.WriteExecutable(path, "#!/usr/bin/env bash\n. \"$(dirname \"$0\")/shared\"")
		},
		"another language": func(l laptop, path string) { l.WriteExecutable(path, "#!/usr/bin/env -S sh\n"+body) },
		"a link": func(l laptop, path string) {
			l.WriteExecutable(filepath.Dir(path)+"/../dispatch", "#!/bin/sh\n"+body)
			l.Symlink(path, "../dispatch")
		},
	} {
		t.Run(kind, func(t *testing.T) {
			l := newLaptop(t)
			plant(l, ".git/hooks/pre-push")
			plant(l, ".git/hooks/prepare-commit-msg")
			before := l.snapshot(".git/hooks")
			l.taintgate(0, "trust", "--yes")
			l.says(l.taintgate(0, "hook", "install"), "!"+stoppedPushText)
			l.says(l.taintgate(0, "hook", "install"), "already installed")

			l.asAgent().commit("a", "1")
			l.trailers("HEAD", claudesTrailer)
			l.pushes("topic")
			want := "prepare-commit-msg .git/COMMIT_EDITMSG\npre-push origin\nrefs/heads/topic " + l.Rev("HEAD") + " refs/heads/topic " + strings.Repeat("0", 40) + "\n"
			if l.read("ran") != want {
				t.Errorf("the earlier hooks saw %q, want %q", l.read("ran"), want)
			}
			l.Write("veto", "")
			l.exits(1, "git", "commit", "--allow-empty", "--message", "Vetoed")
			l.exits(1, "git", "push", "origin", "topic:other")

			l.taintgate(0, "hook", "uninstall")
			if after := l.snapshot(".git/hooks"); !slices.Equal(after, before) {
				t.Errorf("the hooks were\n%q, and are\n%q", before, after)
			}
		})
	}
}

func TestADisabledHookStaysDisabledAndADisplacedOneIsWatched(t *testing.T) {
	l := newLaptop(t)
	l.Write(".git/hooks/pre-push", "#!/bin/sh\nexit 1\n")
	l.taintgate(0, "hook", "install")
	l.pushes("topic")
	l.WriteExecutable(".git/hooks/before-taintgate/pre-push", "#!/bin/sh\nmake publish\n")
	l.stops("before-taintgate/pre-push", "topic:other")
}

func TestHooksGoWhereGitLooksForThem(t *testing.T) {
	l := newLaptop(t)
	l.Write(".git/info/exclude", "*.log")
	l.git("config", "core.hooksPath", "tools/hooks")
	l.taintgate(0, "hook", "install", "-C", l.Dir)
	l.asAgent().commit("package.json", hookedManifest)
	l.trailers("HEAD", claudesTrailer)
	l.says(l.stops("postinstall", "topic"), "core.hookspath", "!tools/hooks/pre-push")
	if status := l.Git("status", "--porcelain"); status != "" || l.snapshot(".git/hooks") != nil {
		t.Errorf("the hooks are in the wrong place, or would be committed: %q", status)
	}
	if l.taintgate(0, "hook", "uninstall"); l.snapshot("tools/hooks") != nil || l.read(".git/info/exclude") != "*.log" {
		t.Errorf("uninstall left %q and %q", l.snapshot("tools/hooks"), l.read(".git/info/exclude"))
	}

	l.git("config", "core.hooksPath", os.DevNull)
	l.says(l.taintgate(3, "hook", "install"), "check core.hooksPath")
}

func TestHooksWorkInALinkedWorktree(t *testing.T) {
	l := hookedLaptop(t)
	other := filepath.Join(t.TempDir(), "other")
	l.git("worktree", "add", "-b", "other", other)
	linked := l
	linked.Repo = gittest.At(t, other)
	linked.asAgent().commit("package.json", hookedManifest)
	linked.stops("postinstall", "other")
	linked.taintgate(0, "trust", "--yes")
	l.pushes("other")
}

func TestUninstallKeepsWhatOthersAdded(t *testing.T) {
	l := hookedLaptop(t)
	const path = ".git/hooks/pre-push"
	installed := l.read(path)
	l.WriteExecutable(path, strings.Replace(installed, "|| exit\n", "|| true\n", 1))
	l.says(l.taintgate(3, "hook", "uninstall"), "by hand")
	l.WriteExecutable(path, installed+"make test\n")
	l.taintgate(0, "hook", "uninstall")
	l.says(l.read(path), "make test", "!taintgate hook")
	l.says(l.taintgate(0, "hook", "uninstall"), "not installed")
}
