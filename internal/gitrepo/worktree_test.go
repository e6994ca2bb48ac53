package gitrepo_test

import (
	"os"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/tree"
)

const project = `
-- Makefile --
all:
-- src/a.c --
a
-- src/deep/b.c --
b
-- docs/guide.md --
guide
-- docs/more/notes.md --
notes
-- @symlink link --
src
-- @commit fork --
-- @git switch -c feature --
-- src/a.c --
committed
-- @commit --
`

// dirty makes one change of each kind.
func dirty(g *gittest.Repo) {
	g.Write("src/staged.c", "staged\n")
	g.Git("add", "src/staged.c")
	g.Write("Makefile", "edited:\n")
	g.WriteExecutable("new dir/caf\u00e9.sh", "untracked\n")
	g.Symlink("link", "docs")
	g.Remove("src/deep")
}

// matchGit checks a working tree against what `git add --all` then stages.
func matchGit(t *testing.T, g *gittest.Repo, dir string) {
	t.Helper()
	ctx := t.Context()
	w, err := open(t, dir).Worktree(ctx, hash(g.Rev("fork")))
	if err != nil {
		t.Fatal(err)
	}
	got := listing(ctx, w.Tree)
	g.Git("add", "--all")
	staged := g.Git("write-tree")
	equal(t, "files", got, gitListing(g, staged))
	equal(t, "changes", describe(w.Changes), gitDiff(g, "fork", staged))
	equal(t, "uncommitted", w.Uncommitted, records(g.Git("diff-tree", "-r", "-z", "--name-only", "HEAD", staged)))
	for _, change := range w.Changes {
		if change.Head.Exists() && change.Head.Mode != tree.ModeSubmodule {
			content := readPath(ctx, w.Tree, change.Path, 1<<20)
			equal(t, change.Path, []string{strings.TrimSuffix(string(content.Data), "\n")}, []string{g.Git("cat-file", "blob", change.Head.ID)})
		}
	}
}

func TestWorktreeMatchesGitInEveryShape(t *testing.T) {
	inPlace := func(commands ...string) func(*testing.T, *gittest.Repo) *gittest.Repo {
		return func(_ *testing.T, g *gittest.Repo) *gittest.Repo {
			for _, command := range commands {
				g.Git(strings.Fields(command)...)
			}
			return g
		}
	}
	shapes := map[string]func(*testing.T, *gittest.Repo) *gittest.Repo{
		"plain":             inPlace(),
		"detached":          inPlace("checkout --detach"),
		"packed":            inPlace("gc --quiet"),
		"pack index 1":      inPlace("-c pack.indexVersion=1 -c repack.useDeltaBaseOffset=false gc --quiet"),
		"maintenance packs": inPlace("maintenance run --task=loose-objects", "prune-packed", "multi-pack-index write", "commit-graph write --reachable"),
		"sparse checkout":   inPlace("sparse-checkout set --no-cone /* !/docs"),
		"split index":       inPlace("config splitIndex.maxPercentChange 100", "update-index --split-index", "rm --quiet docs/guide.md", "update-index --chmod=+x src/a.c", "checkout src/a.c"),
		"many files":        inPlace("config feature.manyFiles true", "update-index --index-version 4", "status"),
		"intent to add":     inPlace("rm --cached src/a.c", "add --intent-to-add src/a.c"),
		"no file modes":     inPlace("config core.fileMode false", "update-index --chmod=+x src/a.c"),
		"odd config":        inPlace("config remote.origin.fetch ^refs/heads/x", "config branch.feature.merge refs/pull/1/head"),
		"blobless":          func(_ *testing.T, g *gittest.Repo) *gittest.Repo { return g.Clone("--filter=blob:none") },
		"shallow":           func(_ *testing.T, g *gittest.Repo) *gittest.Repo { return g.Clone("--depth=2") },
		"alternates":        func(_ *testing.T, g *gittest.Repo) *gittest.Repo { return g.Clone("--reference", g.Dir) },
		"sparse index": func(_ *testing.T, g *gittest.Repo) *gittest.Repo {
			g.Git("sparse-checkout", "set", "--sparse-index", "src", "new dir")
			return g
		},
		"linked worktree": func(t *testing.T, g *gittest.Repo) *gittest.Repo {
			linked := gittest.At(t, t.TempDir())
			g.Git("worktree", "add", "--quiet", "-b", "linked", linked.Dir)
			return linked
		},
		"inside a submodule": func(t *testing.T, g *gittest.Repo) *gittest.Repo {
			outer := gittest.Init(t)
			outer.Git("submodule", "add", "--quiet", g.Dir, "lib")
			return gittest.At(t, outer.Path("lib"))
		},
		"with submodules": func(t *testing.T, g *gittest.Repo) *gittest.Repo {
			library := gittest.Build(t, project)
			g.Git("submodule", "add", "--quiet", library.Dir, "lib")
			g.Commit("Add a library")
			gittest.At(t, g.Path("lib")).Commit("Move on")
			g.Git("clone", "--quiet", library.Dir, "untracked-clone")
			return g
		},
		"in a conflict": func(t *testing.T, g *gittest.Repo) *gittest.Repo {
			g.Git("switch", "--quiet", "main")
			g.CommitWith(gittest.Commit{Files: map[string]string{"src/a.c": "other\n"}})
			if _, err := g.Try("merge", "feature"); err == nil {
				t.Fatal("no conflict")
			}
			return g
		},
		"files and directories swapped": func(_ *testing.T, g *gittest.Repo) *gittest.Repo {
			g.Symlink("docs", "src")
			g.Remove("src/a.c")
			g.Write("src/a.c/inner", "x")
			g.Write("hidden/.git/README", "not a repository")
			g.Write("hidden/file", "x")
			return g
		},
	}
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := shape(t, gittest.Build(t, project))
			dirty(g)
			matchGit(t, g, g.Path("src"))
			r := open(t, g.Dir)
			commits := must(r.Range(t.Context(), hash(g.Rev("fork")), must(r.Resolve(t.Context(), "HEAD")))).Commits
			equal(t, "commits", sortedHashes(commitIDs(commits)), sortedFields(g.Git("rev-list", "fork..HEAD")))
			equal(t, "branch", []string{r.Branch()}, []string{g.Git("branch", "--show-current")})
		})
	}
}

func TestWorktreeIgnoresWhatGitIgnores(t *testing.T) {
	g := gittest.Build(t, project)
	g.Write(".gitignore", "*.log\n!keep.log\n/top\nbuild/\nsrc/\n!src/in\n{a,b}\n**/gen/*.[ch]\nspace\\ \r\n")
	g.Write("docs/.gitignore", "!*.log\nmore/**\n")
	g.Write(".git/info/exclude", "excluded\n")
	g.Write(".git/extra", "[core]\nexcludesFile = .git/ignore\n")
	g.Write(".git/ignore", "global\n")
	g.Git("config", "include.path", "extra")
	for _, path := range []string{
		"x.log", "keep.log", "docs/x.log", "top", "docs/top", "build/x", "docs/build", "src/in", "src/a.c", "a", "{a,b}",
		"gen/x.c", "p/gen/x.h", "p/gen/x.o", "space ", "space", "docs/more/x", "docs/more/notes.md", "excluded", "p/global",
	} {
		g.Write(path, "new\n")
	}
	matchGit(t, g, g.Dir)
}

func TestWorktreeConvertsLineEndsAsGitDoes(t *testing.T) {
	for _, setting := range [][2]string{{"true", ""}, {"input", "*.c -text"}, {"false", ""}, {"false", "* text=auto"}, {"false", "*.c eol=crlf\n*.md text"}} {
		g := gittest.Build(t, project)
		g.CommitWith(gittest.Commit{Files: map[string]string{"stored": "one\r\n"}})
		g.Git("config", "core.autocrlf", setting[0])
		for path, content := range map[string]string{
			".gitattributes": setting[1], "src/a.c": "committed\r\n", "docs/guide.md": "edited\r\n", "stored": "two\r\n", "new": "new\r\n", "binary": "\x00\r\n",
		} {
			g.Write(path, content)
		}
		matchGit(t, g, g.Dir)
	}
}

func TestNothingHidesAnEditThatIsOnDiskOrStaged(t *testing.T) {
	const path, edit = "docs/more/notes.md", "evil!\n" // as long as the original
	for name, hide := range map[string]func(g *gittest.Repo){
		"assume-unchanged": func(g *gittest.Repo) {
			g.Git("update-index", "--assume-unchanged", path)
			g.Write(path, edit)
		},
		"skip-worktree": func(g *gittest.Repo) {
			g.Git("update-index", "--skip-worktree", path)
			g.Write(path, edit)
		},
		"sparse index": func(g *gittest.Repo) {
			g.Git("sparse-checkout", "set", "--sparse-index", "src")
			g.Write(path, edit)
		},
		"restored time": func(g *gittest.Repo) {
			g.Git("config", "core.trustctime", "false")
			info := must(os.Stat(g.Path(path)))
			g.Write(path, edit)
			must(0, os.Chtimes(g.Path(path), info.ModTime(), info.ModTime()))
		},
		"staged, then undone on disk": func(g *gittest.Repo) {
			g.Write(path, edit)
			g.Git("add", path)
			g.Write(path, "notes\n")
		},
		"core.worktree and core.bare": func(g *gittest.Repo) {
			g.Write(path, edit)
			g.Write(".git/config", "[core]\nbare\nworktree = /\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := gittest.Build(t, project)
			hide(g)
			w := must(open(t, g.Dir).Worktree(t.Context(), gitrepo.Hash{}))
			equal(t, "uncommitted", w.Uncommitted, []string{path})
			equal(t, "content", []string{string(readPath(t.Context(), w.Tree, path, 100).Data)}, []string{edit})
		})
	}
}

func TestWorktreeWorksBeforeTheFirstCommit(t *testing.T) {
	g := gittest.Init(t)
	g.Write("a", "1")
	r := open(t, g.Dir)
	_, err := r.Resolve(t.Context(), "HEAD")
	wantError(t, err, gitrepo.ErrNoCommits, "git commit")
	_, _, err = r.DefaultBase(t.Context())
	wantError(t, err, gitrepo.ErrNoCommits, "git commit")
	equal(t, "uncommitted", must(r.Worktree(t.Context(), gitrepo.Hash{})).Uncommitted, []string{"a"})
	equal(t, "branch", []string{r.Branch()}, []string{"main"})
}
