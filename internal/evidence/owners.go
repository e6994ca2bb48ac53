package evidence

import (
	"context"
	"fmt"
	"slices"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/codeowners"
	"github.com/taintgate/taintgate/internal/gate"
)

var codeownersPaths = codeowners.Paths()

// findOwners reads CODEOWNERS from the default branch, as it does the policy: a
// pull request's own base may be an agent's work.
func (q *Inquiry) findOwners(ctx context.Context, c *Case) error {
	if !gate.UsesCodeowners(q.Policy) {
		return nil
	}
	rules, found, err := q.readCodeowners(ctx)
	if err != nil {
		return fmt.Errorf("reading CODEOWNERS: %w", err)
	}
	if !found {
		return nil
	}
	groups := ownerGroups{}
	for _, change := range c.Scan.Changes {
		for _, owners := range rules.Owners(change.Path) {
			groups.add(owners, change.Path)
		}
	}
	// A change that could not even be listed may touch anything.
	if c.Unscanned && len(c.Scan.Changes) == 0 {
		for _, rule := range rules {
			groups.add(rule.Owners, rule.Pattern)
		}
	}
	c.Facts.Ownership = gate.Ownership{Found: true, Groups: groups}
	return nil
}

func (q *Inquiry) readCodeowners(ctx context.Context) (rules codeowners.Rules, found bool, err error) {
	tree, err := q.repo.Tree(ctx, q.tip)
	if err != nil {
		return nil, false, err
	}
	for _, path := range codeownersPaths {
		entry, err := tree.Lookup(ctx, path)
		if err != nil {
			return nil, false, err
		}
		if entry.Mode != detectors.ModeFile && entry.Mode != detectors.ModeExecutable {
			continue
		}
		contents, err := tree.Read(ctx, []detectors.Entry{entry}, codeowners.MaxSize)
		if err != nil {
			return nil, false, err
		}
		if contents[0].Truncated {
			return codeowners.Unreadable("CODEOWNERS is over GitHub's limit of 3 MB; shorten it"), true, nil
		}
		return codeowners.Parse(contents[0].Data), true, nil
	}
	return nil, false, nil
}

type ownerGroups []gate.OwnerGroup

func (g *ownerGroups) add(owners []string, path string) {
	i := slices.IndexFunc(*g, func(group gate.OwnerGroup) bool { return slices.Equal(group.Owners, owners) })
	if i >= 0 {
		(*g)[i].Paths = append((*g)[i].Paths, path)
	} else if len(owners) > 0 {
		*g = append(*g, gate.OwnerGroup{Owners: owners, Paths: []string{path}})
	}
}
