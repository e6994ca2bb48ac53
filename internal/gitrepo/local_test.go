//go:build unix

package gitrepo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/tree"
)

func worktree(t *testing.T, dir string) gitrepo.Worktree {
	t.Helper()
	return must(open(t, dir).Worktree(t.Context(), gitrepo.Hash{}))
}

// summarise gives each file's path, the lines that led to it, and "!" if it
// could not be read.
func summarise(files []tree.LocalFile) (lines []string) {
	for _, file := range files {
		line := file.Path
		for _, step := range file.Via {
			line += fmt.Sprintf(" <%s:%d", step.Path, step.Line)
		}
		if file.Content.Problem != "" {
			line += " !"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestLocalFollowsIncludesAndHooksPaths(t *testing.T) {
	g := gittest.Build(t, project+`
-- .git/config --
[include]
path = ../team.cfg
path = absent
[includeIf "onbranch:never"] path = cycle
-- team.cfg --
[core] hooksPath = ./hooks/
-- .git/cycle --
[include] path = ./cycle
path = ../.git/config
[core] hooksPath = .git/other
-- .gitignore --
/hooks/pre-push
-- @executable hooks/pre-commit --
-- @executable hooks/pre-push --
-- @executable .git/other/update --
-- @executable .git/hooks/post-checkout --
-- @executable .git/hooks/pre-push.sample --
-- .git/hooks/pre-rebase --
-- .git/info/attributes --
* filter=x
`)
	local := worktree(t, g.Dir).Local
	equal(t, "configs", summarise(local.Configs), []string{".git/config", "team.cfg <.git/config:2", ".git/cycle <.git/config:4"})
	equal(t, "hooks", summarise(local.Hooks), []string{
		".git/hooks/post-checkout", "hooks/pre-push <.git/config:2 <team.cfg:1", ".git/other/update <.git/config:4 <.git/cycle:3",
	})
	equal(t, "attributes", summarise(local.Attributes), []string{".git/info/attributes"})
	equal(t, "hooks directory", []string{local.HooksDir}, []string{"hooks"})
}

func TestLocalCoversSubmodulesAndLinkedWorktrees(t *testing.T) {
	g := gittest.Build(t, project)
	g.Git("submodule", "add", "--quiet", gittest.Build(t, project).Dir, "third/lib")
	g.WriteExecutable(".git/modules/third/lib/hooks/post-merge", "true")
	g.Git("config", "extensions.worktreeConfig", "true")
	linked := gittest.At(t, filepath.Join(t.TempDir(), "side"))
	g.Git("worktree", "add", "--quiet", linked.Dir)
	linked.Git("config", "--worktree", "core.pager", "less")
	local := worktree(t, linked.Dir).Local
	equal(t, "configs", summarise(local.Configs), []string{".git/config", ".git/worktrees/side/config.worktree", ".git/modules/third/lib/config"})
	equal(t, "hooks", summarise(local.Hooks), []string{".git/modules/third/lib/hooks/post-merge"})
}

func TestEndlessIncludesEndInAProblem(t *testing.T) {
	g := gittest.Init(t)
	for i := range 30 {
		g.Write(fmt.Sprint(".git/c", i), strings.Repeat(fmt.Sprintf("[include] path = c%d\n", i+1), 50))
	}
	g.Write(".git/config", "[include] path = c0\n")
	configs := worktree(t, g.Dir).Local.Configs
	if len(configs) != 12 || configs[11].Content.Problem == "" {
		t.Errorf("configs = %q", summarise(configs))
	}
}

func TestNoLinkIsFollowedOutOfTheRepository(t *testing.T) {
	const secret = "outside-secret"
	outside := gittest.At(t, t.TempDir())
	outside.WriteExecutable("pre-commit", "# "+secret+"\n*\n")
	g := gittest.Build(t, project)
	g.Write("tools/hook", "inside")
	must(0, os.Chmod(g.Path("tools/hook"), 0o700))
	g.Write(".git/config", "[include] path = linked\n[core] hooksPath = .git/elsewhere\n")
	for _, path := range []string{"Makefile", ".gitignore", ".git/linked", ".git/hooks/pre-commit"} {
		g.Symlink(path, outside.Path("pre-commit"))
	}
	g.Symlink("docs", outside.Dir)
	g.Symlink(".git/elsewhere", outside.Dir)
	g.Symlink(".git/hooks/pre-push", "../../tools/hook")
	g.Write("swapped", "harmless")

	ctx, w := t.Context(), worktree(t, g.Dir)
	g.Symlink("swapped", outside.Path("pre-commit"))
	files := must(w.Tree.Files(ctx, all))
	if seen := fmt.Sprintf("%+q", []any{must(w.Tree.Read(ctx, files, 100)), w.Local}); strings.Contains(seen, secret) {
		t.Errorf("read outside the repository: %s", seen)
	}
	if must(w.Tree.Lookup(ctx, "docs/pre-commit")).Exists() || !must(w.Tree.Lookup(ctx, "tools/hook")).Exists() {
		t.Errorf("files = %v", files)
	}
	equal(t, "configs", summarise(w.Local.Configs), []string{".git/config", ".git/linked <.git/config:1 !"})
	equal(t, "hooks", summarise(w.Local.Hooks), []string{".git/hooks/pre-commit !", ".git/hooks/pre-push", ".git/elsewhere <.git/config:2 !"})
	for _, file := range append(w.Local.Configs, w.Local.Hooks...) {
		if strings.Contains(string(file.Content.Data), secret) {
			t.Errorf("%s was read through a link", file.Path)
		}
	}
}

func TestANamedPipeBlocksNothing(t *testing.T) {
	g := gittest.Build(t, project)
	g.Write(".git/config", "[include] path = pipe\n[core] excludesFile = .git/pipe\n")
	pipes := []string{"Makefile", "package.json", ".gitignore", ".git/pipe", ".git/hooks/pre-commit", ".git/objects/pack/x.idx", ".git/modules/x"}
	for _, path := range pipes {
		g.Write(path, "")
		g.Remove(path)
		must(0, syscall.Mkfifo(g.Path(path), 0o700))
	}
	w := worktree(t, g.Dir)
	for _, path := range pipes[:3] {
		if content := readPath(t.Context(), w.Tree, path, 100); content.Problem == "" {
			t.Errorf("%s = %+v, want a problem", path, content)
		}
	}
	equal(t, "configs", summarise(w.Local.Configs), []string{".git/config", ".git/pipe <.git/config:1 !"})
	equal(t, "hooks", summarise(w.Local.Hooks), []string{".git/hooks/pre-commit !"})
}

func TestNoCommandFromTheConfigRuns(t *testing.T) {
	g := gittest.Build(t, project)
	marker := filepath.Join(t.TempDir(), "ran")
	g.WriteExecutable(".git/hooks/post-index-change", "#!/bin/sh\ntouch '"+marker+"'\n")
	for _, key := range []string{"core.fsmonitor", "core.pager", "core.sshCommand", "diff.external", "diff.x.textconv", "filter.x.clean", "merge.x.driver"} {
		g.Git("config", key, g.Path(".git/hooks/post-index-change"))
	}
	g.Write(".gitattributes", "* filter=x diff=x merge=x\n")
	g.Write("Makefile", "edited:\r\n")

	ctx, r := t.Context(), open(t, g.Dir)
	_, base, _ := r.DefaultBase(ctx)
	span := gitrepo.Span{Base: base, Head: must(r.Resolve(ctx, "HEAD"))}
	must(r.Range(ctx, span.Base, span.Head))
	must(r.Reapply(ctx, span, gitrepo.Span{Head: base}))
	readPath(ctx, must(r.Worktree(ctx, base)).Tree, "Makefile", 100)
	if _, err := os.Stat(marker); err == nil {
		t.Fatal("a configured command ran")
	}
	g.Git("status")
	if _, err := os.Stat(marker); err != nil {
		t.Fatal("git does not run the commands either, so this test proves nothing")
	}
}

func TestAHugeFileOnDiskIsTruncated(t *testing.T) {
	g := gittest.Build(t, project)
	g.Write("package.json", "{")
	must(0, os.Truncate(g.Path("package.json"), 500<<20))
	must(0, os.Truncate(g.Path("Makefile"), 3<<30))
	w := worktree(t, g.Dir)
	equal(t, "uncommitted", w.Uncommitted, []string{"Makefile", "package.json"})
	if got := readPath(t.Context(), w.Tree, "package.json", 1<<40); !got.Truncated || got.Size != 500<<20 || got.Data[0] != '{' {
		t.Errorf("size %d, truncated %v", got.Size, got.Truncated)
	}
}
