package prepush

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/local/trust"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
	"github.com/taintgate/taintgate/rules"
)

// Inspection gathers what stands in the way of pushes from one repository.
type Inspection struct {
	// Findings are high or critical, come from an agent's commits that the remote
	// lacks, and are not trusted. Items are what trusting them takes.
	Findings []scan.Finding
	Items    []trust.Item
	// Commits are those agent commits.
	Commits []scan.Commit
	// Policy is that of the published default branch, which no push has changed.
	Policy policy.Policy

	repo    *gitrepo.Repo
	trusted *trust.Store
}

// NewInspection starts an inspection of pushes to a remote. If the policy cannot be read,
// it returns the reason with an Inspection under the default one.
func NewInspection(ctx context.Context, repo *gitrepo.Repo, trusted *trust.Store, remote string) (*Inspection, error) {
	r := &Inspection{Policy: policy.Default(), repo: repo, trusted: trusted}
	known, err := readPublished(ctx, repo, remote)
	if err != nil || len(known.trunks) == 0 {
		return r, err
	}
	p, err := scan.ReadPolicy(ctx, repo, known.trunks[0])
	if err == nil {
		r.Policy = p
	}
	return r, err
}

// Blocks reports whether a finding is bad enough to stop a push.
func Blocks(f scan.Finding) bool { return f.Severity >= rules.High }

// Add looks at each ref of a push. If it fails, Commits tells whether it had
// found an agent's.
func (r *Inspection) Add(ctx context.Context, push Push) error {
	known, err := readPublished(ctx, r.repo, push.Remote)
	if err != nil {
		return err
	}
	var failures []error
	for _, update := range push.Updates {
		if err := r.addUpdate(ctx, known, update); err != nil {
			failures = append(failures, fmt.Errorf("scanning %s: %w", update.Ref, err))
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b scan.Finding) int { return int(b.Severity) - int(a.Severity) })
	return errors.Join(failures...)
}

func (r *Inspection) addUpdate(ctx context.Context, known published, update Update) error {
	head, err := r.repo.Resolve(ctx, update.To.String())
	if errors.Is(err, gitrepo.ErrUnknownRevision) {
		return nil // A tag of a blob, or a commit that has been pruned since.
	}
	if err != nil {
		return err
	}
	// Most pushes hold no agent's commit, and need no look at every branch.
	base, commits, err := r.agentCommits(ctx, known.trunksOnly(), update.From, head)
	if err == nil && len(commits) > 0 {
		base, commits, err = r.agentCommits(ctx, known, update.From, head)
	}
	byAgent := map[gitrepo.Hash]bool{}
	for _, commit := range commits {
		byAgent[commit.ID], r.Commits = true, append(r.Commits, commit)
	}
	if err != nil || len(commits) == 0 {
		return err
	}
	result, err := scan.Run(ctx, r.repo, scan.Request{Base: base, Head: head, Policy: r.Policy})
	if err != nil {
		return err
	}
	earlier := len(r.Items)
	for _, f := range result.Findings {
		// A finding that could not be traced to a commit may be an agent's.
		if !Blocks(f) || len(f.Commits) > 0 && !slices.ContainsFunc(f.Commits, func(id gitrepo.Hash) bool { return byAgent[id] }) {
			continue
		}
		item, err := r.itemFor(ctx, head, f)
		if err != nil {
			return err
		}
		if !r.trusted.Has(item) && !slices.Contains(r.Items[:earlier], item) {
			r.Findings, r.Items = append(r.Findings, f), append(r.Items, item)
		}
	}
	return nil
}

// agentCommits is [published.unpublished] for the commits of agents alone.
func (r *Inspection) agentCommits(ctx context.Context, known published, from, head gitrepo.Hash) (gitrepo.Hash, []scan.Commit, error) {
	base, commits, err := known.unpublished(ctx, r.repo, from, head)
	if err != nil {
		return base, nil, err
	}
	classified, err := scan.ClassifyWithNotes(ctx, r.repo, r.Policy.Classifier(), commits)
	return base, slices.DeleteFunc(classified, func(c scan.Commit) bool { return c.Origin != provenance.OriginAgent }), err
}

// itemFor digests the whole of the files behind a finding, since it quotes only
// part of them. Commits are left out, so that trust survives a rebase.
func (r *Inspection) itemFor(ctx context.Context, head gitrepo.Hash, f scan.Finding) (trust.Item, error) {
	tree, err := r.repo.Tree(ctx, head)
	if err != nil {
		return trust.Item{}, err
	}
	paths, parts := []string{f.Path}, []string{f.Rule}
	for _, step := range f.Via {
		paths = append(paths, step.Path)
	}
	for _, path := range paths {
		entry, err := tree.Lookup(ctx, path)
		if err != nil {
			return trust.Item{}, err
		}
		parts = append(parts, path, fmt.Sprintf("%o", entry.Mode), entry.ID)
	}
	return trust.NewItem(trust.Finding, f.Path+" "+f.Rule, parts...), nil
}
