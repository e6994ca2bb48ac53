package scan

import (
	"context"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
)

// ReadPolicy returns the policy that a commit holds, or the default if it has
// none. A fault in the file is a [*policy.Error]; any other error means that
// the file could not be read.
func ReadPolicy(ctx context.Context, repo *gitrepo.Repo, commit gitrepo.Hash) (policy.Policy, error) {
	return ReadPolicyWith(ctx, repo, commit, policy.Parse)
}

// ReadPolicyWith is [ReadPolicy] with another parser, which gets no data where
// the commit has no policy.
func ReadPolicyWith(ctx context.Context, repo *gitrepo.Repo, commit gitrepo.Hash, parse func([]byte) (policy.Policy, error)) (policy.Policy, error) {
	tree, err := repo.Tree(ctx, commit)
	if err != nil {
		return policy.Policy{}, err
	}
	entry, err := tree.Lookup(ctx, policy.Path)
	switch {
	case err != nil:
		return policy.Policy{}, err
	case !entry.Exists():
		return parse(nil)
	case entry.Mode != detectors.ModeFile && entry.Mode != detectors.ModeExecutable:
		return policy.Policy{}, &policy.Error{Line: 1, Message: "this is not a plain file; replace it with one"}
	}
	contents, err := tree.Read(ctx, []detectors.Entry{entry}, policy.MaxSize)
	switch {
	case err != nil:
		return policy.Policy{}, err
	case contents[0].Truncated:
		return policy.Policy{}, policy.ErrTooLarge
	}
	return parse(contents[0].Data)
}
