package scorecard

import (
	"maps"
	"testing"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

type (
	files = map[string]string
	env   = map[string]string
)

// changeOf compares two trees as a scan does. The head is the base with edits,
// where an empty text deletes a file.
func changeOf(t *testing.T, base, edits files) Change {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	head := files{}
	maps.Copy(head, base)
	maps.Copy(head, edits)
	repo := gitrepo.NewMemory()
	var commits [2]gitrepo.Hash
	var trees [2]detectors.Tree
	for i, side := range []files{base, head} {
		contents := map[string]gitrepo.File{}
		for name, text := range side {
			if text != "" {
				contents[name] = gitrepo.File{Data: []byte(text)}
			}
		}
		var err error
		who := gitrepo.Signature{Name: "Dana", Email: "dana@example.invalid"}
		commits[i], err = repo.WriteCommit(t.Context(), nil, contents, who, who, "Change")
		check(err)
		trees[i], err = repo.Tree(t.Context(), commits[i])
		check(err)
	}
	changes, err := repo.Diff(t.Context(), commits[0], commits[1])
	check(err)
	found, err := detectors.Compare(t.Context(), detectors.Input{Base: trees[0], Head: trees[1], Changes: changes})
	check(err)
	return Change{Base: trees[0], Head: trees[1], Files: changes, Dependencies: found.Dependencies, Owner: "acme"}
}

func advisorFor(t *testing.T, variables env) *Advisor {
	t.Helper()
	advisor, err := New("", "", func(name string) string { return variables[name] })
	if err != nil {
		t.Fatal(err)
	}
	return advisor
}
