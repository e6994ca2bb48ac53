package scan

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// commitFiles returns a repository with a commit of files, and that commit's parent.
func commitFiles(t *testing.T, files map[string]string) (repo *gitrepo.Repo, base, head gitrepo.Hash) {
	t.Helper()
	r := onBranch(t)
	r.CommitWith(gittest.Commit{Message: "Add files", Files: files})
	repo, err := gitrepo.Open(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	base, baseErr := repo.Resolve(t.Context(), "HEAD^")
	head, headErr := repo.Resolve(t.Context(), "HEAD")
	if err := errors.Join(baseErr, headErr); err != nil {
		t.Fatal(err)
	}
	return repo, base, head
}

func TestAPolicyUnderAWrongNameIsAFault(t *testing.T) {
	for path, text := range map[string]string{
		".github/taintgate.yaml":       "gate: all",
		".github/TaintGate.yml":        "gaet: all",
		".GitHub/taintgate.yml":        "",
		".github/taintgate/policy.yml": "gate: all",
		".taintgate.yml":               "approvals: 2",
		"taintgate.yaml":               "approvers: [@ravi]",
	} {
		repo, _, head := commitFiles(t, map[string]string{path: text})
		_, err := ReadPolicy(t.Context(), repo, head)
		if fault, ok := errors.AsType[*policy.Error](err); !ok || fault.File() != path || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestASimilarNameIsNoFaultBesideThePolicyOrWithAnotherUse(t *testing.T) {
	for want, files := range map[policy.Gate]map[string]string{
		policy.GateFindings: {policy.Path: "gate: findings", ".github/taintgate.yaml": "gate: all"},
		policy.GateAgents:   {"taintgate.yaml": "kind: Deployment\n---\nkind: Service", ".github/workflows/taintgate.yml": "on: push"},
	} {
		repo, _, head := commitFiles(t, files)
		if p, err := ReadPolicy(t.Context(), repo, head); err != nil || p.Gate != want {
			t.Errorf("%q: got gate %q, %v", files, p.Gate, err)
		}
	}
}

func TestEveryWrongNameIsAFindingThatCannotBeIgnored(t *testing.T) {
	// One spelling of each, since a file system may ignore case.
	files := map[string]string{}
	for _, path := range policy.NearMisses() {
		if files[strings.ToLower(path)] = "mode: report"; !policy.IsFile(path) {
			t.Errorf("%s is not protected", path)
		}
	}
	repo, base, head := commitFiles(t, files)
	silent := policy.Policy{Ignore: []policy.Ignore{{Paths: []string{"**"}}}}
	result, err := Run(t.Context(), repo, Request{Base: base, Head: head, Policy: silent})
	if err != nil {
		t.Fatal(err)
	}
	for path := range files {
		if !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Path == path && f.Rule == "gate-policy" }) {
			t.Errorf("%s has no finding", path)
		}
	}
}
