package scan

import (
	"context"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
)

// ReadPolicy returns the policy that a commit holds, or the default if it has
// none. A fault in the file, or a policy under a wrong name with none under the
// right one, is a [*policy.Error]; any other error means that it could not be read.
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
		if err := FindMisplacedPolicy(ctx, tree); err != nil {
			return policy.Policy{}, err
		}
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

// FindMisplacedPolicy returns a [*policy.Error] for a policy under a wrong name.
// Applying that file instead could loosen a gate that has never obeyed it.
func FindMisplacedPolicy(ctx context.Context, tree detectors.Tree) error {
	for _, path := range policy.NearMisses() {
		entry, err := tree.Lookup(ctx, path)
		if err != nil {
			return err
		}
		if !entry.Exists() || entry.Mode == detectors.ModeDir || entry.Mode == detectors.ModeSubmodule {
			continue
		}
		contents, err := tree.Read(ctx, []detectors.Entry{entry}, policy.MaxSize)
		if err != nil {
			return err
		}
		if contents[0].Truncated || policy.Misplaced(path, contents[0].Data) {
			return policy.MisplacedError(path)
		}
	}
	return nil
}
