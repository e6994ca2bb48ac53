package gitrepo_test

import (
	"slices"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/tree"
)

func TestTreesAndDiffsMatchGits(t *testing.T) {
	g := gittest.Load(t, "agent-branch")
	g.Remove("README.md")
	g.Remove("package.json")
	g.CommitWith(gittest.Commit{Files: map[string]string{"package.json/x": "1", "package.json.bak": "2", "a b/é/deep": "3"}})
	g.Git("repack", "-adq", "--write-bitmap-index")
	everywhere(t, g, func(t *testing.T, r *gitrepo.Repo) {
		ctx := t.Context()
		for _, from := range []string{"main", "feature~1", "feature"} {
			files := must(r.Tree(ctx, hash(g.Rev(from))))
			equal(t, "files of "+from, listing(ctx, files), gitListing(g, from))
			for _, to := range []string{"fork", "feature"} {
				equal(t, from+" to "+to, describe(must(r.Diff(ctx, hash(g.Rev(from)), hash(g.Rev(to))))), gitDiff(g, from, to))
			}
		}
		if added := must(r.Diff(ctx, gitrepo.Hash{}, hash(g.Rev("fork")))); len(added) != 2 || added[0].Base.Exists() {
			t.Errorf("against the zero hash: %v", added)
		}
	})
}

func TestLookupAndReadKeepAbsentApartFromEmpty(t *testing.T) {
	g := gittest.Load(t, "agent-branch")
	everywhere(t, g, func(t *testing.T, r *gitrepo.Repo) {
		ctx := t.Context()
		files := must(r.Tree(ctx, hash(g.Rev("feature"))))
		for path, want := range map[string]tree.Mode{
			"scripts": tree.ModeDir, "scripts/setup.sh": tree.ModeExecutable, "setup": tree.ModeSymlink,
			"NOTES": 0, "setup/x": 0, "": 0, "scripts/": 0, "scripts/../setup": 0,
		} {
			if got := must(files.Lookup(ctx, path)); got.Mode != want {
				t.Errorf("Lookup(%q) = %+v, want mode %o", path, got, want)
			}
		}
		if got := readPath(ctx, files, "setup", 16); string(got.Data) != "scripts/setup.sh" || got.Truncated {
			t.Errorf("link = %+v", got)
		}
		if got := readPath(ctx, files, "scripts/setup.sh", 9); string(got.Data) != "#!/bin/sh" || !got.Truncated || got.Size != 26 {
			t.Errorf("prefix = %+v", got)
		}
	})
}

func TestResolveAgreesWithGit(t *testing.T) {
	source := gittest.Load(t, "agent-branch")
	source.Git("tag", "-a", "-m", "One", "v1", "main")
	source.Git("tag", "-a", "-m", "Nested", "v1-again", "v1")
	g := source.Clone()
	g.Git("merge", "--quiet", "origin/main")
	g.Git("fetch", "--quiet")
	g.Commit("Loose")
	g.Git("branch", "fork")
	r := open(t, g.Dir)
	for _, rev := range []string{
		"HEAD", "@", "feature", "heads/fork", "fork", "v1", "v1-again^{}", "origin", "origin/main", "refs/remotes/origin/main",
		"HEAD~3", "HEAD^^2", "@~^2~1", "HEAD^0", "HEAD~0", "v1^{commit}^", "@{upstream}", "feature@{u}~1", "FETCH_HEAD", "ORIG_HEAD",
		g.Rev("HEAD")[:7], g.Rev("fork")[:5], g.Rev("v1"), g.Rev("v1")[:9],
	} {
		if got, err := r.Resolve(t.Context(), rev); err != nil || got.String() != g.Rev(rev+"^{commit}") {
			t.Errorf("Resolve(%q) = %v, %v; want %s", rev, got, err, g.Rev(rev+"^{commit}"))
		}
	}
	for _, rev := range []string{
		"", "nope", "config", "../config", "refs/../config", "HEAD~99", "HEAD^3", "HEAD^{tree}", "HEAD~x", "HEAD@{1}", "fork@{u}", "a..b",
		"HEAD~99999999999999999999", g.Rev("HEAD^{tree}"), g.Rev("HEAD^{tree}")[:8], "0123456789012345678901234567890123456789",
	} {
		_, err := r.Resolve(t.Context(), rev)
		wantError(t, err, gitrepo.ErrUnknownRevision, "")
	}
}

func TestRefsAreListedAfresh(t *testing.T) {
	g := gittest.Load(t, "agent-branch")
	g.Git("pack-refs", "--all")
	g.Git("tag", "-a", "-m", "One", "v1", "main")
	everywhere(t, g, func(t *testing.T, r *gitrepo.Repo) {
		for range 2 {
			tip := hash(g.Commit("More"))
			refs := must(r.Refs(t.Context(), "refs/heads/"))
			if len(refs) != 2 || refs["refs/heads/feature"] != tip || refs["refs/heads/main"] != hash(g.Rev("main")) {
				t.Errorf("refs = %v", refs)
			}
		}
		if got := must(r.Resolve(t.Context(), "v1~1")); got != hash(g.Rev("fork")) {
			t.Errorf("v1~1 = %v", got)
		}
	})
}

func TestDefaultBasePrefersTheRemotesBranch(t *testing.T) {
	source := gittest.Load(t, "agent-branch")
	g := source.Clone()
	expect := func(r *gitrepo.Repo, want string) {
		t.Helper()
		if name, id, err := r.DefaultBase(t.Context()); err != nil || name != want || id != hash(g.Rev(want)) {
			t.Errorf("DefaultBase = %q, %v, %v; want %s", name, id, err, want)
		}
	}
	expect(serve(t, source).open(), "feature")
	g.Git("branch", "main", "fork")
	g.Git("branch", "master")
	r := open(t, g.Dir)
	expect(r, "origin/feature")
	g.Git("remote", "set-head", "origin", "--delete")
	expect(r, "origin/main")
	g.Git("remote", "remove", "origin")
	expect(r, "main")
	g.Git("branch", "-D", "main")
	expect(r, "master")
	g.Git("branch", "-D", "master")
	_, _, err := r.DefaultBase(t.Context())
	wantError(t, err, gitrepo.ErrUnknownRevision, "--base")
}

func TestVersionsGivesEachPathInEachCommitAndParent(t *testing.T) {
	g := gittest.Load(t, "agent-branch")
	g.Git("merge", "--quiet", "main")
	g.CommitWith(gittest.Commit{Files: map[string]string{"scripts/setup.sh": "true\n"}})
	paths := []string{"scripts/setup.sh", "NOTES", "package.json", "package.json/x", "scripts", "NOTES"}
	g.Git("repack", "-adq", "--write-bitmap-index") // Hosts have bitmaps, which change how a server filters.
	everywhere(t, g, func(t *testing.T, r *gitrepo.Repo) {
		ctx := t.Context()
		commits := must(r.Range(ctx, hash(g.Rev("main")), hash(g.Rev("feature")))).Commits
		versions := must(r.Versions(ctx, commits, paths))
		if len(versions) != 5 {
			t.Fatalf("%d commits, want 3 and their 2 parents", len(versions))
		}
		for id, got := range versions {
			var want []tree.Entry
			for _, path := range paths {
				want = append(want, must(must(open(t, g.Dir).Tree(ctx, id)).Lookup(ctx, path)))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", id, got, want)
			}
		}
		if got := must(r.Read(ctx, versions[hash(g.Rev("feature"))], 100)); string(got[0].Data) != "true\n" || got[1].Size != 0 {
			t.Errorf("contents = %+v", got)
		}
	})
}

func TestMemoryWritesTheCommitThatGitWould(t *testing.T) {
	ctx, r := t.Context(), gitrepo.NewMemory()
	dana := gitrepo.Signature{Name: "Dana Reyes", Email: "dana@example.com", When: time.Unix(1_700_000_000, 0).UTC()}
	first := must(r.WriteCommit(ctx, nil, nil, dana, dana, "One\n"))
	files := map[string]gitrepo.File{"a/b": {Data: []byte("1")}, "a.sh": {Mode: tree.ModeExecutable, Data: []byte("2")}}
	second := must(r.WriteCommit(ctx, []gitrepo.Hash{first}, files, dana, dana, "Two\n"))

	g := gittest.Init(t)
	g.CommitWith(gittest.Commit{Message: "One", When: dana.When})
	g.WriteExecutable("a.sh", "2")
	if want := g.CommitWith(gittest.Commit{Message: "Two", When: dana.When, Files: map[string]string{"a/b": "1"}}); second.String() != want {
		t.Errorf("hash = %s, want %s", second, want)
	}
	if got := must(r.Range(ctx, first, second)).Commits; len(got) != 1 || got[0].Author != dana || got[0].Message != "Two\n" {
		t.Errorf("range = %+v", got)
	}
	files["a"] = gitrepo.File{}
	if _, err := r.WriteCommit(ctx, nil, files, dana, dana, ""); err == nil {
		t.Error("a file and a directory share a name")
	}
}
