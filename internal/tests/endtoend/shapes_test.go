//go:build unix

package endtoend

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

type repo = gittest.Repo

// shop is on an agent's branch, and main has moved on since the fork. Only the
// branch's package.json, its Makefile and the script that they reach have findings.
const shop = `
-- package.json --
{"name": "shop", "scripts": {"test": "node --test"}}
-- .gitignore --
node_modules/
-- src/app.js --
start();
-- docs/Makefile --
html:
	sphinx-build . out
-- @commit fork --
-- main-only/package.json --
{"scripts": {"postinstall": "node build.js"}}
-- @commit --
-- @git switch -c feature fork --
-- package.json --
{"name": "shop", "scripts": {"test": "node --test", "postinstall": "true"}}
-- @commit --
-- package.json --
{"name": "shop", "scripts": {"test": "node --test", "postinstall": "sh 'mes outils/démarrer.sh'"}}
-- mes outils/démarrer.sh --
mkdir -p .cache
-- docs/Makefile --
html:
	sphinx-build . out
	rsync out web:
-- @commit --
Author: Claude <noreply@anthropic.com>

Set up on install
`

var committed = []string{"docs/Makefile", "mes outils/démarrer.sh", "package.json"}

type shape func(*testing.T, *repo) *repo

func after(commands ...string) shape {
	return func(_ *testing.T, g *repo) *repo {
		for _, command := range commands {
			g.Git(strings.Fields(command)...)
		}
		return g
	}
}

// cloned clones as a server would serve it, with main as the default branch.
func cloned(g *repo, flags ...string) *repo {
	g.Git("switch", "--quiet", "main")
	clone := g.Clone(append(flags, "--no-single-branch")...)
	clone.Git("switch", "--quiet", "feature")
	return clone
}

func clonedWith(flags ...string) shape {
	return func(_ *testing.T, g *repo) *repo { return cloned(g, flags...) }
}

func shapes() map[string]shape {
	return map[string]shape{
		"no remote":         after(),
		"a clone":           clonedWith(),
		"another remote":    clonedWith("--origin", "upstream"),
		"master":            after("branch --move main master"),
		"detached HEAD":     after("checkout --quiet --detach"),
		"packed":            after("gc --quiet"),
		"sparse checkout":   after("sparse-checkout set --no-cone /* !/docs"),
		"sparse index":      after("sparse-checkout set --sparse-index src"),
		"split index":       after("config splitIndex.maxPercentChange 100", "update-index --split-index"),
		"feature.manyFiles": after("config feature.manyFiles true", "update-index --index-version 4", "status"),
		"no index":          func(_ *testing.T, g *repo) *repo { g.Remove(".git/index"); return g },
		"alternates":        func(_ *testing.T, g *repo) *repo { return cloned(g, "--reference", g.Dir) },
		"shallow":           clonedWith("--depth=3"),
		"blobless":          clonedWith("--filter=blob:none"),
		"autocrlf":          clonedWith("--config", "core.autocrlf=true"),
		"maintenance packs": after("maintenance run --task=loose-objects", "prune-packed", "multi-pack-index write", "commit-graph write --reachable"),
		"treeless": func(_ *testing.T, g *repo) *repo {
			clone := cloned(g, "--filter=tree:0")
			clone.Git("diff", "main...feature") // This fetches the two sides, and nothing between them.
			return clone
		},
		"eol=crlf, touched": func(_ *testing.T, g *repo) *repo {
			g.Write(".git/info/attributes", "* text eol=crlf\n")
			g.Remove("docs")
			g.Git("checkout", "--quiet", ".")
			g.Write("src/app.js", "start();\r\n")
			return g
		},
		"ignore files": func(t *testing.T, g *repo) *repo {
			home := gittest.At(t, t.TempDir())
			home.Write("ignore", "*.local/\n")
			g.Git("config", "core.excludesFile", home.Path("ignore"))
			g.Write(".git/info/exclude", "/scratch\n")
			g.Write("build/.gitignore", "*\n")
			for _, dir := range []string{"node_modules/left-pad", "mine.local", "scratch", "build"} {
				g.Write(dir+"/package.json", postinstall)
			}
			return g
		},
		"a separate git directory": func(t *testing.T, g *repo) *repo {
			return cloned(g, "--separate-git-dir", t.TempDir()+"/git")
		},
		"a folder with spaces and accents": func(t *testing.T, g *repo) *repo {
			moved := gittest.At(t, t.TempDir()+"/mon dépôt")
			check(t, os.Rename(g.Dir, moved.Dir))
			return moved
		},
		"a linked worktree": func(t *testing.T, g *repo) *repo {
			linked := gittest.At(t, t.TempDir())
			g.Git("switch", "--quiet", "main")
			g.Git("-c", "worktree.useRelativePaths=true", "worktree", "add", "--quiet", linked.Dir, "feature")
			return linked
		},
		"a worktree of a bare clone": func(t *testing.T, g *repo) *repo {
			linked := gittest.At(t, t.TempDir())
			g.Git("switch", "--quiet", "main")
			g.Clone("--bare").Git("worktree", "add", "--quiet", linked.Dir, "feature")
			return linked
		},
		"inside a submodule": func(t *testing.T, g *repo) *repo {
			outer := gittest.Init(t)
			g.Git("switch", "--quiet", "main")
			outer.Git("submodule", "add", "--quiet", g.Dir, "lib")
			inner := gittest.At(t, outer.Path("lib"))
			inner.Git("switch", "--quiet", "feature")
			return inner
		},
	}
}

const postinstall = `{"scripts": {"postinstall": "node fetch.js"}}` + "\n"

// Each shape is scanned from a subfolder, with the default base.
func TestEveryShapeGivesTheSameFindings(t *testing.T) {
	for name, shape := range shapes() {
		t.Run(name, func(t *testing.T) {
			suite.Sample(t, shortShare)
			t.Parallel()
			source := gittest.Build(t, shop)
			agent := source.Rev("feature")
			g := shape(t, source)
			commits := scan(t, g.Path("src"), "--head", "HEAD")
			commits.flags(committed...)
			r := commits.report()
			if !r.Tainted || len(r.Commits) != 2 {
				t.Errorf("tainted: %v, commits: %v", r.Tainted, r.Commits)
			}
			for _, f := range r.Findings {
				if !slices.Contains(f.Commits, agent) && name != "treeless" { // It cannot tell which commit touched what.
					t.Errorf("%s is traced to %v, not to the agent's commit", f.Path, f.Commits)
				}
			}

			g.Write("src/staged/package.json", postinstall)
			g.Git("add", "src/staged")
			g.Write("src/à part/package.json", postinstall)
			scan(t, g.Path("src")).flags(append(committed, "src/staged/package.json", "src/à part/package.json")...)
		})
	}
}

func TestAnUntouchedCheckoutIsCleanInEveryShape(t *testing.T) {
	for name, shape := range shapes() {
		if name == "no index" {
			continue // Git, too, takes every file for a new one.
		}
		t.Run(name, func(t *testing.T) {
			suite.Sample(t, shortShare)
			t.Parallel()
			scan(t, shape(t, gittest.Build(t, shop)).Dir, "--base", "HEAD").flags()
		})
	}
}

func TestABareRepositoryIsScannedByCommit(t *testing.T) {
	g := gittest.Build(t, shop).Clone("--bare")
	scan(t, g.Dir, "--base", "main", "--head", "feature").flags(committed...)
	if o := scan(t, g.Dir); o.Exit != 2 || !strings.Contains(o.stderr, "--head") {
		t.Errorf("exit code %d: %s", o.Exit, o.stderr)
	}
}

func TestARepositoryWithNoCommitsIsScanned(t *testing.T) {
	g := gittest.Init(t)
	scan(t, g.Dir).flags()
	g.Write("package.json", postinstall)
	scan(t, g.Dir).flags("package.json")
}

func TestASubmoduleCountsAsItsCommitConfigAndHooks(t *testing.T) {
	library, g := gittest.Build(t, shop), gittest.Init(t)
	g.Git("submodule", "add", "--quiet", library.Dir, "lib")
	g.Commit("Add a library")
	scan(t, g.Dir).flags()

	g.Git("submodule", "add", "--quiet", library.Dir, "removed")
	g.Git("rm", "--quiet", "--force", "removed")
	scan(t, g.Dir).flags()

	g.Git("config", "--file", ".git/modules/removed/config", "core.worktree", "../../..")
	scan(t, g.Dir).flags(".git/modules/removed/config")
	g.Remove(".git/modules/removed")

	inner := gittest.At(t, g.Path("lib"))
	inner.Commit("Move on")
	inner.Git("config", "core.fsmonitor", "./watch")
	g.WriteExecutable(".git/modules/lib/hooks/post-checkout", "#!/bin/sh\nmake\n")
	scan(t, g.Dir).flags("lib", ".git/modules/lib/config", ".git/modules/lib/hooks/post-checkout")
}

func TestConfigIncludesHideNothing(t *testing.T) {
	g := gittest.Build(t, shop)
	g.Git("config", "include.path", "first")
	g.Write(".git/first", "[includeIf \"onbranch:other\"]\n\tpath = second\n")
	g.Write(".git/second", "[core] hooksPath = .git/mine\n")
	g.WriteExecutable(".git/mine/pre-push", "#!/bin/sh\nmake\n")
	scan(t, g.Dir, "--base", "HEAD").flags(".git/config", ".git/first", ".git/second", ".git/mine/pre-push")
}

// The test runs the command that each refusal names, and then expects findings.
func TestMissingObjectsAreRefusedWithTheRemedy(t *testing.T) {
	for name, test := range map[string]struct{ flags, remedy string }{
		"shallow":  {"--depth=1", "git fetch --unshallow"},
		"blobless": {"--filter=blob:none --no-checkout", "git fetch --refetch --no-filter"},
		"treeless": {"--filter=tree:0 --no-checkout", "git fetch --refetch --no-filter"},
	} {
		t.Run(name, func(t *testing.T) {
			suite.Sample(t, shortShare)
			t.Parallel()
			source := gittest.Build(t, shop)
			source.Git("tag", "--delete", "fork")
			g := source.Clone(append(strings.Fields(test.flags), "--no-single-branch")...)
			args := []string{"--base", "origin/main", "--head", "origin/feature"}
			scan(t, g.Dir, args...).refuses("`" + test.remedy + "`")
			scan(t, g.Dir, append(args, "--fail-on", "never")...).refuses(test.remedy)
			g.Git(strings.Fields(test.remedy)[1:]...)
			scan(t, g.Dir, args...).flags(committed...)
		})
	}
}

func TestALostObjectIsNeverACleanScan(t *testing.T) {
	for _, rev := range []string{"HEAD", "HEAD~", "fork", "HEAD^{tree}", "HEAD:docs", "HEAD:src", "HEAD:package.json", "fork:package.json", "HEAD:mes outils/démarrer.sh"} {
		t.Run(rev, func(t *testing.T) {
			suite.Sample(t, shortShare)
			t.Parallel()
			g := gittest.Build(t, shop)
			id := g.Rev(rev)
			g.Remove(".git/objects/" + id[:2] + "/" + id[2:])
			scan(t, g.Dir, "--head", "HEAD").refuses("git fsck")
		})
	}
}

func TestADamagedRefIsNotAnEmptyHistory(t *testing.T) {
	for _, ref := range []string{"HEAD", "refs/heads/feature", "refs/heads/main"} {
		for _, content := range []string{"", strings.Repeat("0", 40), strings.Repeat("\x00", 41)} {
			g := gittest.Build(t, shop)
			g.Write(".git/"+ref, content)
			scan(t, g.Dir, "--fail-on", "agent").refuses("git fsck")
		}
	}
}

// This is what actions/checkout leaves by default: one commit, and no base.
func TestACheckoutWithoutItsBaseIsNotClean(t *testing.T) {
	g := gittest.Build(t, shop).Clone("--depth=1")
	g.Git("checkout", "--quiet", "--detach")
	g.Git("update-ref", "--no-deref", "-d", "refs/remotes/origin/HEAD")
	const everyBranch = "+refs/heads/*:refs/remotes/origin/*"
	scan(t, g.Dir).refuses("`git fetch --unshallow origin '" + everyBranch + "'`")
	scan(t, g.Dir, "--base", "HEAD~1").refuses("git fetch --unshallow")
	g.Git("-c", "remote.origin.followRemoteHEAD=never", "fetch", "--unshallow", "origin", everyBranch)
	scan(t, g.Dir).flags(committed...)
}

func TestOtherFormatsAreRefusedWithTheRemedy(t *testing.T) {
	sha256 := gittest.Init(t, "--object-format=sha256")
	sha256.Commit("Start")
	scan(t, sha256.Dir).refuses("git init --object-format=sha1")

	g := gittest.Build(t, shop)
	if _, err := g.Try("refs", "migrate", "--ref-format=reftable"); err != nil { // A git before 2.46 cannot.
		g.Git("config", "core.repositoryFormatVersion", "1")
		g.Git("config", "extensions.refStorage", "reftable")
	}
	scan(t, g.Dir).refuses("`git refs migrate --ref-format=files`")
	if _, err := g.Try("refs", "migrate", "--ref-format=files"); err == nil {
		scan(t, g.Dir).flags(committed...)
	}
}
