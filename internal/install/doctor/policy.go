package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/taintgate/taintgate/internal/codeowners"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/install/setup"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/rules"
)

func (e *exam) policy(ctx context.Context) {
	e.topic = "policy"
	if e.unread != nil {
		e.unknown(vital, e.unread)
		return
	}
	if broken := e.installed.BrokenPolicy; broken != nil {
		e.add(Stuck, broken.Error(), "merge a pull request that mends the file; the gate lets that one through once it is approved.")
		return
	}
	p := e.installed.Policy
	if p.Mode == policy.ModeReport {
		e.add(Unsafe, fmt.Sprintf("The policy only reports: the gate posts %q, and holds nothing.", gate.ReportContext), "set `mode: enforce` in "+policy.Path+".")
	}
	if p.SelfApproval || slices.ContainsFunc(p.Review, func(entry policy.Review) bool { return entry.SelfApproval }) {
		e.add(Warning, "Whoever asked for a change may approve it, so an agent that holds their token can approve its own work.",
			"give agents an account or an App of their own, and list it under `agents`.")
	}
	for _, ignore := range p.Ignore {
		if _, known := rules.Lookup(ignore.Rule); ignore.Rule != "" && !known {
			e.add(Warning, fmt.Sprintf("The policy ignores %q, which is no rule.", ignore.Rule), "`taintgate rules` lists the names.")
		}
	}
	e.secondPolicy(ctx)
	e.approvers(ctx, p)
	e.okIfQuiet("It is valid: gate: %s, approvals: %d.", p.Gate, p.Approvals)
}

// secondPolicy finds a policy under a wrong name, beside the one that counts.
func (e *exam) secondPolicy(ctx context.Context) {
	var misplaced *policy.Error
	switch err := scan.FindMisplacedPolicy(ctx, e.installed.Tree); {
	case errors.As(err, &misplaced):
		e.add(Warning, misplaced.File()+" is never read.", "move what you need of it into "+policy.Path+", and delete it.")
	case err != nil:
		e.unknown(minor, fmt.Errorf("the files that are named like the policy: %w", err))
	}
}

func (e *exam) holdsAny(ctx context.Context, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		entry, err := e.installed.Tree.Lookup(ctx, path)
		if err != nil {
			e.unknown(minor, fmt.Errorf("%s: %w", path, err))
		}
		return entry.Exists()
	})
}

func (e *exam) approvers(ctx context.Context, p policy.Policy) {
	if gate.UsesCodeowners(p) && !e.holdsAny(ctx, codeowners.Paths()...) {
		e.add(Warning, "The policy lets code owners approve, but "+e.branch+" has no CODEOWNERS file.", "add one, or change `approvers`.")
	}
	readsTeams := len(e.gates) == 0 || slices.ContainsFunc(e.gates, func(job setup.GateJob) bool {
		_, asApp := job.App()
		return asApp || usesOtherToken(job)
	})
	// seats says how many people each approver stands for.
	const anyNumber = 1 << 20
	seats := map[string]int{}
	for _, approver := range slices.Concat(p.ApproverLists()...) {
		if _, checked := seats[strings.ToLower(approver)]; checked {
			continue
		}
		people := 0
		switch team := strings.HasPrefix(approver, "@"); {
		case team && !readsTeams:
			e.add(Warning, "A workflow's token cannot read who is in "+approver+", so its members' approvals do not count.",
				"list logins, or post as an App that may read members.")
		case team || approver == "codeowners":
			people = anyNumber
		case e.canWrite(ctx, approver):
			people = 1
		}
		seats[strings.ToLower(approver)] = people
	}
	// The most that the policy can ask is for an unknown file with a gap.
	for _, demand := range p.Demands(policy.File{Gap: true}) {
		for _, list := range demand.Approvers {
			able := 0
			for _, approver := range list {
				able += seats[strings.ToLower(approver)]
			}
			if able < demand.Approvals {
				e.add(Stuck, fmt.Sprintf("The policy can ask for approval by %d of %s, and %d of its approvers can give it.",
					demand.Approvals, strings.Join(list, ", "), able), "add approvers, or ask for fewer.")
			}
		}
	}
}

// canWrite gives an approver who cannot be looked up the benefit of the doubt.
func (e *exam) canWrite(ctx context.Context, login string) bool {
	can, err := e.client.CanWrite(ctx, login)
	if err != nil {
		e.unknown(minor, err)
	} else if !can {
		e.add(Warning, "The approver "+login+" has no write access, so their approval does not count.", "grant it, or check the spelling.")
	}
	return can || err != nil
}
