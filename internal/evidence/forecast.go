package evidence

import (
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
)

// Forecast returns what the gate would know of a new pull request with a scanned
// change, from a branch of that name, and its verdict. Findings inside .git are
// left out, since no push carries them.
func Forecast(result scan.Result, p policy.Policy, branch string) *Case {
	c := &Case{Scan: result, Facts: gate.Facts{Policy: p, Head: result.Head.String()}}
	for _, commit := range result.Commits {
		c.taintIf(commit.Result, gate.TaintCommit, commit.ID.String())
	}
	c.taintIf(p.Classifier().Branch(branch), gate.TaintBranch, branch)
	for _, f := range result.Findings {
		if !f.Local {
			c.Facts.Worst = max(c.Facts.Worst, f.Severity)
		}
	}
	c.Verdict = gate.Decide(c.Facts)
	return c
}
