package scan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

const byAgent = "Claude <noreply@anthropic.com>"

// manifest is a package.json with the given scripts, one to a line.
func manifest(version string, scripts ...string) map[string]string {
	return map[string]string{"package.json": fmt.Sprintf("{\n\"version\": %q,\n\"scripts\": {\n%s\n}\n}\n", version, strings.Join(scripts, ",\n"))}
}

const (
	postinstall = `"postinstall": "node one.js"`
	prepare     = `"prepare": "node two.js"`
)

func onBranch(t *testing.T) *gittest.Repo {
	r := gittest.Init(t)
	r.CommitWith(gittest.Commit{Message: "start", Files: manifest("1")})
	r.Git("switch", "-c", "feature")
	return r
}

func run(t *testing.T, r *gittest.Repo, worktree bool) (Result, error) {
	t.Helper()
	repo, err := gitrepo.Open(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	request := Request{Worktree: worktree, Policy: policy.Default()}
	for rev, id := range map[string]*gitrepo.Hash{"main": &request.Base, "HEAD": &request.Head} {
		if *id, err = repo.Resolve(t.Context(), rev); err != nil {
			t.Fatal(err)
		}
	}
	return Run(t.Context(), repo, request)
}

// wantAuthors checks the subjects of the commits behind the finding that quotes
// each text.
func wantAuthors(t *testing.T, r *gittest.Repo, worktree bool, want map[string]string) {
	t.Helper()
	result, err := run(t, r, worktree)
	if err != nil {
		t.Fatal(err)
	}
	for text, subjects := range want {
		i := slices.IndexFunc(result.Findings, func(f Finding) bool { return strings.Contains(f.After, text) })
		if i < 0 {
			t.Fatalf("no finding quotes %q: %+v", text, result.Findings)
		}
		var got []string
		for _, commit := range result.Commits {
			if slices.Contains(result.Findings[i].Commits, commit.ID) {
				got = append(got, strings.TrimSpace(commit.Message))
			}
		}
		if result.Findings[i].Uncommitted {
			got = append(got, "uncommitted")
		}
		if strings.Join(got, " ") != subjects {
			t.Errorf("%s: made by %q, want %q", text, got, subjects)
		}
	}
}

func TestAFindingNamesOnlyTheCommitThatWroteIt(t *testing.T) {
	r := onBranch(t)
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent, Files: manifest("1", postinstall)})
	r.CommitWith(gittest.Commit{Message: "bump", Files: manifest("2", postinstall)})
	r.CommitWith(gittest.Commit{Message: "person", Files: manifest("2", postinstall, prepare)})
	wantAuthors(t, r, false, map[string]string{"one.js": "agent", "two.js": "person"})
}

func TestAFindingOfSeveralLinesNamesTheAuthorOfEach(t *testing.T) {
	r := onBranch(t)
	hook := func(text string) map[string]string { return map[string]string{".husky/pre-commit": text} }
	r.CommitWith(gittest.Commit{Message: "person", Files: hook("npx eslint\n")})
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent, Files: hook("npx eslint\nnpx upload\n")})
	r.CommitWith(gittest.Commit{Message: "comment", Files: hook("npx eslint\nnpx upload\n# done\n")})
	wantAuthors(t, r, false, map[string]string{"npx upload": "person agent"})
}

func TestTheCommitThatMakesATaskAutomaticIsAnAuthor(t *testing.T) {
	r := onBranch(t)
	task := func(options string) map[string]string {
		return map[string]string{".vscode/tasks.json": "{\"tasks\": [{\n" + options + "\"command\": \"make seed\"\n}]}"}
	}
	r.CommitWith(gittest.Commit{Message: "person", Files: task("")})
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent, Files: task("\"runOptions\": {\"runOn\": \"folderOpen\"},\n")})
	wantAuthors(t, r, false, map[string]string{"make seed": "person agent"})
}

func TestAReachedFileAndItsCallerNameTheirOwnAuthors(t *testing.T) {
	r := onBranch(t)
	r.CommitWith(gittest.Commit{Message: "person", Files: manifest("1", postinstall)})
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent, Files: map[string]string{"one.js": "upload();\n"}})
	wantAuthors(t, r, false, map[string]string{"one.js": "person", "upload()": "agent"})
}

func TestReformattingMakesNobodyAnAuthor(t *testing.T) {
	r := onBranch(t)
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent, Files: manifest("1", postinstall)})
	r.CommitWith(gittest.Commit{Message: "minify", Files: map[string]string{"package.json": `{"scripts":{"postinstall":"node one.js"}}`}})
	wantAuthors(t, r, false, map[string]string{"one.js": "agent"})
}

func TestAMergeIsNamedOnlyForWhatNoParentHad(t *testing.T) {
	r := onBranch(t)
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent, Files: manifest("1", postinstall)})
	r.Git("switch", "main")
	r.CommitWith(gittest.Commit{Message: "bump", Files: manifest("2")})
	r.Git("switch", "feature")
	r.Git("merge", "--no-commit", "-s", "ours", "main")
	r.CommitWith(gittest.Commit{Message: "merge", Files: manifest("2", postinstall, prepare)})
	wantAuthors(t, r, false, map[string]string{"one.js": "agent", "two.js": "merge"})
}

func TestUncommittedWorkNamesNoCommit(t *testing.T) {
	r := onBranch(t)
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent, Files: manifest("1", postinstall)})
	r.Write("package.json", manifest("1", postinstall, prepare)["package.json"])
	wantAuthors(t, r, true, map[string]string{"one.js": "agent", "two.js": "uncommitted"})
}

func TestAFileTooLargeToTraceNamesEveryCommitThatChangedIt(t *testing.T) {
	r := onBranch(t)
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent, Files: manifest(strings.Repeat("1", maxVersionSize), postinstall)})
	r.CommitWith(gittest.Commit{Message: "elsewhere", Files: map[string]string{"README": "hello"}})
	r.CommitWith(gittest.Commit{Message: "bump", Files: manifest("2", postinstall)})
	wantAuthors(t, r, false, map[string]string{"one.js": "agent bump"})
}

func TestAgentCommitsOfTheBaseDoNotTaint(t *testing.T) {
	r := onBranch(t)
	r.CommitWith(gittest.Commit{Message: "docs", Files: map[string]string{"README": "hello"}})
	r.Git("switch", "main")
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent, Files: manifest("1", postinstall)})
	r.Git("switch", "feature")
	r.Git("merge", "main")
	result, err := run(t, r, false)
	if err != nil || result.Tainted() || result.Worst() != 0 || result.Base.String() != r.Rev("main") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAHistoryWithNoSingleMergeBaseStillShowsItsTaint(t *testing.T) {
	r := onBranch(t)
	r.CommitWith(gittest.Commit{Message: "left", Files: map[string]string{"left": "1"}})
	r.Git("switch", "main")
	right := r.CommitWith(gittest.Commit{Message: "right", Files: map[string]string{"right": "1"}})
	r.Git("merge", "feature")
	r.Git("switch", "feature")
	r.Git("merge", right)
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent})
	if result, err := run(t, r, false); !errors.Is(err, ErrSeveralMergeBases) || !result.Tainted() {
		t.Errorf("criss-cross: tainted %v, %v", result.Tainted(), err)
	}

	r.Git("checkout", "--orphan", "island")
	r.CommitWith(gittest.Commit{Message: "agent", Author: byAgent})
	if result, err := run(t, r, false); !errors.Is(err, ErrNoMergeBase) || !result.Tainted() {
		t.Errorf("unrelated: tainted %v, %v", result.Tainted(), err)
	}
}
