package evidence

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hmarr/codeowners"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gate"
)

// GitHub uses the first of these that exists, and none above this size.
var codeownersPaths = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}

const maxCodeownersSize = 3_000_000

// findOwners reads CODEOWNERS from the default branch, as it does the policy: a
// pull request's own base may be an agent's work.
func (q *Inquiry) findOwners(ctx context.Context, c *Case) error {
	if !gate.UsesCodeowners(q.Policy) {
		return nil
	}
	text, found, err := q.readCodeowners(ctx)
	if err != nil {
		return fmt.Errorf("reading CODEOWNERS: %w", err)
	}
	if !found {
		return nil
	}
	rules := parseCodeowners(text)
	groups := ownerGroups{}
	for _, change := range c.Scan.Changes {
		if rule, _ := rules.Match(change.Path); rule != nil {
			groups.add(*rule, change.Path)
		}
	}
	// A change that could not even be listed may touch anything.
	if c.Unscanned && len(c.Scan.Changes) == 0 {
		for _, rule := range rules {
			groups.add(rule, rule.RawPattern())
		}
	}
	c.Facts.Ownership = gate.Ownership{Found: true, Groups: groups}
	return nil
}

func (q *Inquiry) readCodeowners(ctx context.Context) (text string, found bool, err error) {
	tree, err := q.repo.Tree(ctx, q.tip)
	if err != nil {
		return "", false, err
	}
	for _, path := range codeownersPaths {
		entry, err := tree.Lookup(ctx, path)
		if err != nil {
			return "", false, err
		}
		if entry.Mode != detectors.ModeFile && entry.Mode != detectors.ModeExecutable {
			continue
		}
		contents, err := tree.Read(ctx, []detectors.Entry{entry}, maxCodeownersSize)
		if err != nil {
			return "", false, err
		}
		return string(contents[0].Data), !contents[0].Truncated, nil
	}
	return "", false, nil
}

// parseCodeowners skips invalid lines, as GitHub does.
func parseCodeowners(text string) codeowners.Ruleset {
	var rules codeowners.Ruleset
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if rule, err := codeowners.ParseFile(strings.NewReader(line)); err == nil {
			rules = append(rules, rule...)
		}
	}
	return rules
}

type ownerGroups []gate.OwnerGroup

func (g *ownerGroups) add(rule codeowners.Rule, path string) {
	var owners []string
	for _, owner := range rule.Owners {
		owners = append(owners, owner.Value)
	}
	if i := slices.IndexFunc(*g, func(group gate.OwnerGroup) bool { return slices.Equal(group.Owners, owners) }); i >= 0 {
		(*g)[i].Paths = append((*g)[i].Paths, path)
	} else if len(owners) > 0 {
		*g = append(*g, gate.OwnerGroup{Owners: owners, Paths: []string{path}})
	}
}
