package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/policy"
)

// Local returns what runs in the state of a checkout, whatever its tree holds.
func Local(ctx context.Context, local *detectors.Local, p policy.Policy) ([]Finding, error) {
	found, err := inspectLocal(ctx, local)
	var findings []Finding
	for _, f := range found {
		if !p.Ignores(f.Rule, f.Path) {
			findings = append(findings, Finding{Finding: f, Local: true})
		}
	}
	return findings, err
}

func inspectLocal(ctx context.Context, local *detectors.Local) ([]detectors.Finding, error) {
	empty, err := gitrepo.NewMemory().Tree(ctx, gitrepo.Hash{})
	if err != nil {
		return nil, err
	}
	found, err := inspect(ctx, detectors.Input{Base: empty, Head: empty, Local: local})
	return found.Findings, err
}

// withoutTrusted replaces the findings in the checkout's own state with those in
// its untrusted part. The first look needs all of it: a trusted hook may call a
// script that has changed.
func (r Request) withoutTrusted(ctx context.Context, input detectors.Input, findings []detectors.Finding) ([]detectors.Finding, error) {
	local := func(f detectors.Finding) bool { return isLocal(input, f.Path) }
	if r.Untrusted == nil || !slices.ContainsFunc(findings, local) {
		return findings, nil
	}
	left, err := inspectLocal(ctx, r.Untrusted(input.Local))
	findings = append(slices.DeleteFunc(findings, local), slices.DeleteFunc(left, func(f detectors.Finding) bool { return !local(f) })...)
	slices.SortStableFunc(findings, func(a, b detectors.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Path, b.Path))
	})
	return findings, err
}
