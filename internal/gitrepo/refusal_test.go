package gitrepo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/tree"
)

func TestOpenRefusesWhatItWouldMisread(t *testing.T) {
	reftable := gittest.Init(t) // Older gits cannot make one.
	reftable.Write(".git/config", "[core]\nrepositoryformatversion = 1\n[extensions]\nrefStorage = reftable\n")
	orphan := gittest.At(t, t.TempDir())
	orphan.Write(".git", "gitdir: ../gone\n")
	for _, test := range []struct {
		dir    string
		kind   error
		advice string
	}{
		{t.TempDir(), gitrepo.ErrNotRepository, "inside a clone"},
		{orphan.Path("absent"), gitrepo.ErrNotRepository, "check the path"},
		{orphan.Dir, gitrepo.ErrNotRepository, "git worktree repair"},
		{reftable.Dir, gitrepo.ErrUnsupported, "git refs migrate"},
		{gittest.Init(t, "--object-format=sha256").Dir, gitrepo.ErrUnsupported, "sha1"},
	} {
		_, err := gitrepo.Open(test.dir)
		wantError(t, err, test.kind, test.advice)
	}
}

func TestABareRepositoryHasCommitsButNoWorktree(t *testing.T) {
	g := gittest.Build(t, project).Clone("--bare")
	r := open(t, g.Path("refs"))
	if got := must(r.Resolve(t.Context(), "feature")); !r.Bare() || r.Branch() != "" || got != hash(g.Rev("feature")) {
		t.Errorf("bare %v, branch %q, feature %s", r.Bare(), r.Branch(), got)
	}
	_, err := r.Worktree(t.Context(), gitrepo.Hash{})
	wantError(t, err, gitrepo.ErrUnsupported, "--head")
}

func TestMissingObjectsAreErrorsThatSayWhatToRun(t *testing.T) {
	ctx, source := t.Context(), gittest.Load(t, "agent-branch")
	fork, main, feature := hash(source.Rev("fork")), hash(source.Rev("main")), hash(source.Rev("feature"))
	source.Git("tag", "--delete", "fork")
	source.Commit("Further")

	_, err := open(t, source.Clone("--depth=1", "--no-single-branch").Dir).Range(ctx, main, hash(source.Rev("HEAD")))
	wantError(t, err, gitrepo.ErrMissingObject, "git fetch --unshallow")

	baseOnly := source.Clone("--depth=1", "--branch=main")
	baseOnly.Git("fetch", "--quiet", "origin", "feature")
	_, err = open(t, baseOnly.Dir).Range(ctx, feature, main)
	if err != nil {
		t.Errorf("with the merge base present: %v", err)
	}

	blobless := source.Clone("--filter=blob:none")
	r := open(t, blobless.Dir)
	old := []tree.Entry{must(must(r.Tree(ctx, fork)).Lookup(ctx, "package.json"))}
	_, err = r.Read(ctx, old, 100)
	wantError(t, err, gitrepo.ErrMissingObject, "`git fetch --refetch --no-filter`")
	blobless.Git("fetch", "--refetch", "--no-filter")
	if _, err := r.Read(ctx, old, 100); err != nil {
		t.Errorf("after following the advice: %v", err)
	}

	subtree := source.Rev("feature:scripts")
	source.Remove(".git/objects/" + subtree[:2] + "/" + subtree[2:])
	r = open(t, source.Dir)
	_, err = r.Diff(ctx, fork, feature)
	wantError(t, err, gitrepo.ErrMissingObject, subtree)
	_, err = must(r.Tree(ctx, feature)).Files(ctx, all)
	wantError(t, err, gitrepo.ErrMissingObject, subtree)
	_, err = must(r.Tree(ctx, feature)).Lookup(ctx, "scripts/setup.sh")
	wantError(t, err, gitrepo.ErrMissingObject, subtree)
}

func TestReplaceRefsDoNotDisguiseACommit(t *testing.T) {
	g := gittest.Load(t, "agent-branch")
	feature := hash(g.Rev("feature"))
	g.Git("replace", "feature", "main")
	if got := must(open(t, g.Dir).Commit(t.Context(), feature)); got.Author.Name != "Claude" {
		t.Errorf("author = %v", got.Author)
	}
}

// rawTree stores a tree that git would not make. An entry is "mode name hash".
func rawTree(g *gittest.Repo, entries ...string) string {
	var data strings.Builder
	for _, entry := range entries {
		id := hash(entry[len(entry)-40:])
		data.WriteString(entry[:len(entry)-41] + "\x00" + string(id[:]))
	}
	return g.Pipe(data.String(), "hash-object", "-t", "tree", "--literally", "-w", "--stdin")
}

func blob(g *gittest.Repo, content string) string {
	return g.Pipe(content, "hash-object", "-w", "--stdin")
}

func commitOf(g *gittest.Repo, tree string) gitrepo.Hash {
	return hash(g.Git("commit-tree", "-m", "Crafted", tree))
}

func TestOddNamesAndOrdersAreListed(t *testing.T) {
	g := gittest.Init(t)
	file := blob(g, "x")
	inner := rawTree(g, "100664 config "+file)
	commit := commitOf(g, rawTree(g, "100775 z "+file, "40000 .GIT "+inner, "040000 .. "+inner, "100644 git~1 "+file, "100644 a\\b "+file, "100644 Icon\r "+file))
	want := []string{"../config", ".GIT/config", "Icon\r", "a\\b", "git~1", "z"}
	everywhere(t, g, func(t *testing.T, r *gitrepo.Repo) {
		ctx := t.Context()
		view := must(r.Tree(ctx, commit))
		files, changes := must(view.Files(ctx, all)), must(r.Diff(ctx, gitrepo.Hash{}, commit))
		for i, path := range want {
			if entry := must(view.Lookup(ctx, path)); !entry.Exists() || files[i] != entry || changes[i].Head != entry {
				t.Errorf("%q: looked up %v, listed %v, changed %v", path, entry, files[i], changes[i])
			}
		}
		if files[0].Mode != tree.ModeFile || files[5].Mode != tree.ModeExecutable {
			t.Errorf("modes of %v", files)
		}
	})
}

func TestHostileTreesAreRefused(t *testing.T) {
	g := gittest.Init(t)
	one, two := blob(g, "1"), blob(g, "2")
	dir := rawTree(g, "100644 f "+one)
	bomb, hollow, deep := dir, rawTree(g), dir
	for range 10 {
		var full, empty []string
		for i := range 10 {
			full, empty = append(full, fmt.Sprint("40000 d", i, " ", bomb)), append(empty, fmt.Sprint("40000 d", i, " ", hollow))
		}
		bomb, hollow, deep = rawTree(g, full...), rawTree(g, empty...), rawTree(g, "40000 "+strings.Repeat("n", 500)+" "+deep)
	}
	wide := dir
	for range 4 {
		wide = rawTree(g, "40000 d "+wide, "100644 "+strings.Repeat("n", 12<<20)+" "+one)
	}
	for name, test := range map[string]struct {
		tree string
		kind error
	}{
		"a name twice":             {rawTree(g, "100644 a "+one, "100644 a "+two), gitrepo.ErrMalformed},
		"a name twice, unsorted":   {rawTree(g, "100644 a "+one, "100644 b "+one, "100644 a "+two), gitrepo.ErrMalformed},
		"a file and a directory":   {rawTree(g, "120000 a "+one, "100644 a.c "+one, "40000 a "+dir), gitrepo.ErrMalformed},
		"a slash in a name":        {rawTree(g, "100644 a/f "+two, "40000 a "+dir), gitrepo.ErrMalformed},
		"a bomb":                   {bomb, gitrepo.ErrLimit},
		"a bomb with no files":     {hollow, gitrepo.ErrLimit},
		"huge directories, nested": {wide, gitrepo.ErrLimit},
		"deep nesting":             {deep, gitrepo.ErrLimit},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, commit, r := t.Context(), commitOf(g, test.tree), serve(t, g).open()
			_, err := open(t, g.Dir).Diff(ctx, gitrepo.Hash{}, commit)
			wantError(t, err, test.kind, "`git ")
			_, err = must(r.Tree(ctx, commit)).Files(ctx, all)
			wantError(t, err, test.kind, "`git ")
		})
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	halve := func(data []byte) []byte { return data[:len(data)/2] }
	flip := func(data []byte) []byte {
		for i := 40; i < len(data)-20; i += 16 {
			data[i] ^= 0x55
		}
		return data
	}
	for pattern, damages := range map[string][]func([]byte) []byte{
		"objects/pack/*.pack": {halve, flip}, "objects/pack/*.idx": {halve, flip}, "objects/??/*": {halve, flip},
		"index": {halve}, "refs/heads/feature": {halve},
	} {
		for _, damage := range damages {
			g := gittest.Build(t, project)
			if strings.Contains(pattern, "pack") {
				g.Git("repack", "-adq")
			}
			base := hash(g.Rev("fork"))
			for _, path := range must(filepath.Glob(g.Path(".git/" + pattern))) {
				g.Write(must(filepath.Rel(g.Dir, path)), string(damage(must(os.ReadFile(path)))))
			}
			_, err := open(t, g.Dir).Worktree(t.Context(), base)
			t.Run(pattern, func(t *testing.T) { wantError(t, err, gitrepo.ErrMalformed, "`git ") })
		}
	}
}
