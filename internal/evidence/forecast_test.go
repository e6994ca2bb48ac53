package evidence

import (
	"testing"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/scan"
	"github.com/taintgate/taintgate/provenance"
	"github.com/taintgate/taintgate/rules"
)

func TestForecast(t *testing.T) {
	high := func(local bool) []scan.Finding {
		f := scan.Finding{Finding: detectors.Finding{Severity: rules.High}}
		f.Local = local
		return []scan.Finding{f}
	}
	marked := []scan.Commit{{Result: provenance.Result{Origin: provenance.OriginAgent}}}
	for name, tc := range map[string]struct {
		result scan.Result
		branch string
		want   gate.Hold
	}{
		"nothing":                        {scan.Result{}, "fix", gate.NotHeld},
		"a marked commit":                {scan.Result{Commits: marked}, "fix", gate.HeldByTaint},
		"an agent's branch":              {scan.Result{}, "codex/fix", gate.HeldByTaint},
		"a high finding":                 {scan.Result{Findings: high(false)}, "fix", gate.HeldByFinding},
		"a finding that no push carries": {scan.Result{Findings: high(true)}, "fix", gate.NotHeld},
	} {
		p := policy.Default()
		p.Gate = policy.GateFindings
		if got := Forecast(tc.result, p, tc.branch, "main").Verdict.Hold; got != tc.want {
			t.Errorf("%s: got hold %d, want %d", name, got, tc.want)
		}
	}
}
