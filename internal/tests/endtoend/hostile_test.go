//go:build unix

package endtoend

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

// What any input may cost. Processor time holds on a busy machine too.
const (
	maxCPU    = 10 * time.Second
	maxPeakMB = 200
)

// bounded is [scan], and fails if that costs too much.
func bounded(t *testing.T, g *repo, args ...string) outcome {
	t.Helper()
	o := scan(t, g.Dir, args...)
	if t.Logf("%v, %.0f MB", o.CPU.Round(time.Millisecond), o.PeakMB); o.CPU > maxCPU || o.PeakMB > maxPeakMB {
		t.Errorf("the scan may take %v and %d MB", maxCPU, maxPeakMB)
	}
	return o
}

// onBranch is a repository with nothing yet on its branch.
func onBranch(t *testing.T) *repo {
	t.Parallel()
	return gittest.Build(t, "-- README.md --\nShop\n-- @commit --\n-- @git switch -c feature --\n")
}

// rawTree stores a tree that git would not make. An entry is "mode name hash".
func rawTree(t *testing.T, g *repo, entries ...string) string {
	var data strings.Builder
	for _, entry := range entries {
		id, err := hex.DecodeString(entry[len(entry)-40:])
		check(t, err)
		data.WriteString(entry[:len(entry)-41] + "\x00" + string(id))
	}
	return g.Pipe(data.String(), "hash-object", "-t", "tree", "--literally", "-w", "--stdin")
}

func blob(g *repo, content string) string { return g.Pipe(content, "hash-object", "-w", "--stdin") }

// scanTree scans a commit on main that holds tree.
func scanTree(t *testing.T, g *repo, tree string) outcome {
	t.Helper()
	return bounded(t, g, "--head", g.Git("commit-tree", "-p", "main", "-m", "Crafted", tree))
}

func TestAHugeBlobIsAFinding(t *testing.T) {
	suite.SkipIfShort(t)
	g := onBranch(t)
	g.Write("package.json", `{"description": "`+strings.Repeat("x", 8<<20))
	check(t, os.Truncate(g.Path("package.json"), 500<<20))
	bounded(t, g).flags("package.json")

	huge := g.Git("-c", "core.compression=1", "-c", "core.bigFileThreshold=1m", "hash-object", "-w", "package.json")
	for _, name := range []string{"package.json", "package-lock.json", "Makefile", "setup.sh", "app.js"} {
		scanTree(t, g, rawTree(t, g, "100644 "+name+" "+huge)).flags(name)
	}
	scanTree(t, g, rawTree(t, g, "120000 link "+huge)).flags("link")
	scanTree(t, g, rawTree(t, g, "40000 src "+huge)).refuses("`git fsck`")
}

func TestFilesJustUnderTheLimitAreSearchedOneAtATime(t *testing.T) {
	suite.SkipUnlessFull(t)
	g := onBranch(t)
	filler := strings.Repeat("export const value = 1;\n", 60<<20/24)
	var entries, names []string
	for i := range 3 {
		name := fmt.Sprint(i, ".js")
		names, entries = append(names, name), append(entries, "100644 "+name+" "+blob(g, filler+"// \u202e"+name+"\n"))
	}
	scanTree(t, g, rawTree(t, g, entries...)).flags(names...)
}

func TestOneLargeFileUnderManyNamesIsRefused(t *testing.T) {
	suite.SkipIfShort(t)
	g := onBranch(t)
	large := blob(g, strings.Repeat("export const value = 1;\n", 30<<20/24))
	var entries []string
	for i := range 2000 {
		entries = append(entries, fmt.Sprintf("100644 %04d.js %s", i, large))
	}
	scanTree(t, g, rawTree(t, g, entries...)).refuses("split the change")
}

func TestALargeLockfileIsRead(t *testing.T) {
	suite.SkipIfShort(t)
	// Both sizes are ones that the reader treats as huge.
	g, size := onBranch(t), suite.Size[int](0, 17e6, 50e6)
	base := g.CommitWith(gittest.Commit{Files: map[string]string{"package-lock.json": lockfile(size, npmRegistry)}})
	g.Write("package-lock.json", lockfile(size, "example.invalid"))
	expect := func(o outcome) {
		t.Helper()
		if found := o.report().Findings; len(found) != 1 || found[0].Rule != "lockfile-source-swapped" {
			t.Errorf("findings: %v", found)
		}
	}
	expect(bounded(t, g, "--base", base))
	g.Commit("Swap")
	g.Git("-c", "pack.compression=1", "repack", "-adq") // One side becomes a delta of the other.
	expect(bounded(t, g, "--base", base, "--head", "HEAD"))
}

// multiply returns a tree that holds another ten times at each level.
func multiply(t *testing.T, g *repo, tree string, levels int) string {
	for range levels {
		var entries []string
		for i := range 10 {
			entries = append(entries, fmt.Sprint("40000 d", i, " ", tree))
		}
		tree = rawTree(t, g, entries...)
	}
	return tree
}

func TestTreeBombsEnd(t *testing.T) {
	suite.SkipIfShort(t)
	g := onBranch(t)
	plain, watched := rawTree(t, g, "100644 f "+blob(g, "x")), rawTree(t, g, "100644 package.json "+blob(g, postinstall))
	for _, leaf := range []string{plain, watched, rawTree(t, g)} {
		scanTree(t, g, multiply(t, g, leaf, 10)).refuses("do not check it out")
	}
	// A bomb that the base holds too is in no diff.
	bomb := "40000 bomb " + multiply(t, g, watched, 10)
	base := g.Git("commit-tree", "-m", "Base", rawTree(t, g, bomb))
	head := g.Git("commit-tree", "-m", "Head", "-p", base, rawTree(t, g, bomb, "100644 f "+blob(g, "x")))
	bounded(t, g, "--base", base, "--head", head).refuses("do not check it out")
}

func TestTheLargestTreesAreInspectedOrRefused(t *testing.T) {
	suite.SkipUnlessFull(t)
	g := onBranch(t)
	plain := rawTree(t, g, "100644 f "+blob(g, "x"))
	watched := rawTree(t, g, "100644 package.json "+blob(g, postinstall))
	// These stay under the limits of a tree, so every path is inspected.
	scanTree(t, g, multiply(t, g, plain, 5)).flags()
	scanTree(t, g, rawTree(t, g, "40000 a "+multiply(t, g, plain, 5), "40000 b "+multiply(t, g, plain, 5))).refuses("split the change")
	for _, leaf := range []string{watched, rawTree(t, g, "120000 link "+blob(g, "/etc"))} {
		if paths := scanTree(t, g, multiply(t, g, leaf, 4)).paths(); len(paths) != 10_000 {
			t.Errorf("%d paths have findings", len(paths))
		}
		scanTree(t, g, multiply(t, g, leaf, 5)).refuses("split the change")
	}
}

func TestAmbiguousTreesHideNothing(t *testing.T) {
	g := onBranch(t)
	quiet, loud := "100644 package.json "+blob(g, "{}"), "100644 package.json "+blob(g, postinstall)
	other := "100644 z " + blob(g, "z")
	scanTree(t, g, rawTree(t, g, quiet, loud)).refuses("twice")
	scanTree(t, g, rawTree(t, g, loud, other, quiet)).refuses("twice")
	scanTree(t, g, rawTree(t, g, other, loud, "100644 a "+blob(g, "a"))).flags("package.json")

	deep := rawTree(t, g, loud)
	for range 10 {
		deep = rawTree(t, g, "40000 "+strings.Repeat("n", 500)+" "+deep)
	}
	scanTree(t, g, deep).refuses("is longer than")
}

func TestHostileContentIsAFinding(t *testing.T) {
	const workflow, levels = ".github/workflows/ci.yml", 200_000
	nest := func(opening, closing string) string {
		return strings.Repeat(opening, levels) + strings.Repeat(closing, levels)
	}
	aliases, variables, shell := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n", "V0 = xxxxxxxx\n", "v=xxxxxxxx\n"
	for i := 1; i < 30; i++ {
		aliases += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
		variables += fmt.Sprintf("V%d = %s\n", i, strings.Repeat(fmt.Sprintf("$(V%d)", i-1), 9))
		shell += "v=$v$v$v$v$v$v$v$v$v\n"
	}
	for name, test := range map[string]struct{ path, content string }{
		"YAML aliases":               {workflow, aliases + "jobs: *a29\n"},
		"YAML aliases in a lockfile": {"pnpm-lock.yaml", aliases + "packages: *a29\n"},
		"nested YAML":                {workflow, "jobs: " + nest("[", "]")},
		"nested YAML blocks":         {workflow, "jobs:\n" + strings.Repeat("- ", levels)},
		"wide YAML":                  {workflow, "on: push\njobs: [" + strings.Repeat("a,", 2_000_000) + "]"},
		"nested JSON":                {"package.json", nest(`{"a":`, "}")},
		"wide JSON":                  {"package.json", `{"scripts": {"install": "make"}, "a": [` + strings.Repeat("1,", 2_000_000) + "1]}"},
		"nested lockfile":            {"package-lock.json", nest(`{"dependencies":`, "}")},
		"nested TOML":                {"pyproject.toml", "a = " + nest("[", "]")},
		"nested XML":                 {"pom.xml", nest("<a>", "</a>")},
		"nested shell":               {".husky/pre-commit", nest("$(", ")")},
		"long shell":                 {".husky/pre-commit", strings.Repeat("a|b\n", 1_000_000)},
		"shell variables":            {".husky/pre-commit", shell + "eval $v\n"},
		"nested Make":                {"Makefile", "all:\n\t" + nest("$(", ")")},
		"nested program":             {"build.gradle", strings.Repeat("(", 4_000_000)},
		"wide program":               {"vite.config.js", strings.Repeat("a,", 2_000_000)},
		"long justfile":              {"justfile", strings.Repeat("a:\n b\n", 600_000)},
		"Make variables":             {"Makefile", variables + "all:\n\t$(V29)\n"},
	} {
		t.Run(name, func(t *testing.T) {
			suite.Sample(t, shortShare)
			g := onBranch(t)
			g.Write(test.path, test.content)
			bounded(t, g).flags(test.path)
		})
	}
}

func TestCyclesEndWithTheirFindings(t *testing.T) {
	for name, history := range map[string]string{
		"package scripts": `
-- package.json --
{"scripts": {"postinstall": "npm run a", "a": "npm run b", "b": "npm run a && node end.js"}}`,
		"shell scripts": `
-- .husky/pre-commit --
sh a.sh
-- a.sh --
. ./b.sh
-- b.sh --
sh a.sh; node end.js; cd sub && sh ../b.sh`,
		"Make includes": `
-- Makefile --
include a.mk
-- a.mk --
include Makefile a.mk
all: all
	$(MAKE) all && node end.js`,
		"local actions": `
-- .github/workflows/ci.yml --
{on: push, jobs: {a: {steps: [{uses: ./a}]}, b: {uses: ./.github/workflows/ci.yml}}}
-- a/action.yml --
{runs: {using: composite, steps: [{uses: ./a}, {run: node end.js, shell: bash}]}}`,
		"symlinks": `
-- package.json --
{"scripts": {"postinstall": "sh a; sh here/here/a; node here/here/end.js"}}
-- @symlink a --
b
-- @symlink b --
a
-- @symlink .vscode --
.vscode
-- @symlink here --
.`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := gittest.Build(t, history+"\n-- @commit --\n-- @git switch -c feature --\n-- end.js --\nrun();\n")
			bounded(t, g).flags("end.js")
			bounded(t, g, "--head", g.Commit("End")).flags("end.js")
		})
	}
	t.Run("config includes", func(t *testing.T) {
		g := onBranch(t)
		g.Git("config", "include.path", "a")
		g.Write(".git/a", "[include]\npath = a\npath = ./a\npath = ../.git/a\npath = config\n[core]\nfsmonitor = ./watch\n")
		bounded(t, g).flags(".git/config", ".git/a")
	})
}

func TestACorruptPackIsRefused(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut short": func(data []byte) []byte { return data[:len(data)/2] },
		"empty":     func([]byte) []byte { return nil },
		"scrambled": func(data []byte) []byte {
			for i := 40; i < len(data)-20; i += 16 {
				data[i] ^= 0x55
			}
			return data
		},
	} {
		for _, suffix := range []string{".pack", ".idx"} {
			t.Run(name+suffix, func(t *testing.T) {
				t.Parallel()
				g := gittest.Build(t, shop)
				g.Git("repack", "-adq")
				head := g.Rev("HEAD")
				paths, err := filepath.Glob(g.Path(".git/objects/pack/*" + suffix))
				check(t, err)
				data, err := os.ReadFile(paths[0])
				check(t, err)
				g.Write(".git/objects/pack/"+filepath.Base(paths[0]), string(damage(data)))
				bounded(t, g).refuses("`git fsck`")
				bounded(t, g, "--head", head).refuses("`git fsck`")
			})
		}
	}
}

func TestANamedPipeBlocksNothing(t *testing.T) {
	pipe := func(t *testing.T, path string) outcome {
		g := onBranch(t)
		g.Write(path, "")
		g.Remove(path)
		check(t, syscall.Mkfifo(g.Path(path), 0o700))
		return bounded(t, g)
	}
	for _, path := range []string{"package.json", "package-lock.json", "README.md", ".gitignore", ".gitattributes", ".git/config", ".git/hooks/pre-push"} {
		t.Run(path, func(t *testing.T) { pipe(t, path).flags(path) })
	}
	for _, path := range []string{".git/HEAD", ".git/refs/heads/feature", ".git/index", ".git/packed-refs", ".git/objects/info/alternates"} {
		t.Run(path, func(t *testing.T) { pipe(t, path).refuses("not a regular file") })
	}
}
