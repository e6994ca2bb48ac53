package scan

import (
	"context"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/record"
	"github.com/taintgate/taintgate/provenance"
)

// ClassifyWithNotes is [Classify] for commits of repo, whose notes can show an
// agent where no mark is left. On an error it still returns what the marks say.
func ClassifyWithNotes(ctx context.Context, repo *gitrepo.Repo, classifier *provenance.Classifier, commits []gitrepo.Commit) ([]Commit, error) {
	classified := Classify(classifier, commits)
	if len(commits) == 0 {
		return classified, nil
	}
	ids := make([]gitrepo.Hash, len(commits))
	for i, commit := range commits {
		ids[i] = commit.ID
	}
	notes, err := record.Read(ctx, repo, classifier, ids)
	for i, id := range ids {
		classified[i].Result = record.Add(classified[i].Result, notes.Of[id].Result)
	}
	return classified, err
}
