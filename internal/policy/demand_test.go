package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/rules"
)

// spell writes demands as "2 of [a] self; 1", in sorted order.
func spell(demands []Demand) string {
	var all []string
	for _, d := range demands {
		text := fmt.Sprint(d.Approvals)
		for _, list := range d.Approvers {
			text += fmt.Sprint(" of ", list)
		}
		if d.SelfApproval {
			text += " self"
		}
		all = append(all, text)
	}
	slices.Sort(all)
	return strings.Join(all, "; ")
}

const (
	byRisk = `review:
  - {paths: ["docs/**"], self_approval: true}
  - {paths: [infra], approvers: [ops]}
  - {severity: critical, approvals: 2}
`
	byBranch = `approvals: 2
approvers: [lead]
review:
  - {branches: [develop, "refs/heads/feature/*"], approvals: 1, approvers: []}
  - {branches: "release/**", paths: db, approvers: dba}
`
	quiet = "review: [{self_approval: true}]\n"
)

func TestDemands(t *testing.T) {
	for name, c := range map[string]struct {
		policy string
		file   File
		want   string
	}{
		"the default":                    {"", File{"a", "main", 0, false}, "1"},
		"no entry matches":               {byRisk, File{"docsite/a", "main", 0, false}, "1"},
		"an entry loosens":               {byRisk, File{"docs/a", "main", 0, false}, "1 self"},
		"but not with a finding":         {byRisk, File{"docs/a", "main", rules.Low, false}, "1"},
		"nor with a gap":                 {quiet, File{"a", "main", 0, true}, "1"},
		"nor on an unknown path":         {quiet, File{"", "main", 0, false}, "1"},
		"nor on an unknown base":         {quiet, File{"a", "", 0, false}, "1"},
		"no condition matches all":       {quiet, File{"a", "main", 0, false}, "1 self"},
		"a directory covers its files":   {byRisk, File{"infra/a/b", "main", rules.High, false}, "1 of [ops]"},
		"settings from two entries":      {byRisk, File{"infra/a", "main", rules.Critical, false}, "2 of [ops]"},
		"a gap may hide any finding":     {byRisk, File{"infra/a", "main", 0, true}, "2 of [ops]"},
		"any file may be in infra":       {byRisk, File{"", "main", 0, false}, "1 of [ops]"},
		"any file, with any finding":     {byRisk, File{"", "main", 0, true}, "2 of [ops]"},
		"a branch opens the list":        {byBranch, File{"a", "feature/x", 0, false}, "1"},
		"a branch is no directory":       {byBranch, File{"a", "develop/x", 0, false}, "2 of [lead]"},
		"every condition must hold":      {byBranch, File{"db/a", "main", 0, false}, "2 of [lead]"},
		"another list replaces":          {byBranch, File{"db/a", "release/1/2", 0, false}, "2 of [dba]"},
		"a finding keeps both lists":     {byBranch, File{"db/a", "release/1", rules.Low, false}, "2 of [dba]; 2 of [lead]"},
		"an unknown base may be either":  {byBranch, File{"db/a", "", 0, false}, "2 of [dba]; 2 of [lead]"},
		"the last entry wins":            {"review: [{approvals: 3}, {approvals: 2}]", File{"a", "main", 0, false}, "2"},
		"the minimum when high":          {"approvals_when_high: 3\n" + byRisk, File{"infra/a", "main", rules.High, false}, "3 of [ops]"},
		"the minimum with a gap":         {"approvals_when_high: 3\n", File{"a", "main", 0, true}, "3"},
		"no minimum below high":          {"approvals_when_high: 3\n", File{"a", "main", rules.Medium, false}, "1"},
		"a worse finding matches":        {"review: {severity: low, approvals: 2}", File{"a", "main", rules.High, false}, "2"},
		"a gap never picks a looser one": {"review: [{approvals: 3}, {severity: low, approvals: 1}]", File{"a", "main", 0, true}, "3"},
		"entries that may overlap": {
			"review: [{paths: a, approvers: x}, {paths: a/b, approvals: 2}]", File{"", "main", 0, false}, "2 of [x]",
		},
		"entries that cannot overlap": {
			"review: [{paths: a, approvers: x}, {paths: b, approvals: 2}]", File{"", "main", 0, false}, "1 of [x]; 2",
		},
	} {
		if got := spell(mustParse(t, c.policy).Demands(c.file)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDemandsUnderAFloor(t *testing.T) {
	for name, c := range map[string]struct{ floor, own, path, want string }{
		"no file":                      {byRisk, "", "docs/a", "1 self"},
		"a file about something else":  {"approvals: 2\nreview: {paths: docs, approvals: 1}", "gate: all", "docs/a", "1"},
		"the top level tightens":       {byRisk, "self_approval: false", "docs/a", "1"},
		"an entry tightens":            {byRisk, "review: {paths: docs, approvals: 2}", "docs/a", "2 self"},
		"an entry cannot loosen":       {"", quiet, "a", "1"},
		"nor open the floor's list":    {byRisk, "review: {approvers: []}", "infra/a", "1 of [ops]"},
		"a reader is on both lists":    {byRisk, "approvers: [ravi]", "infra/a", "1 of [ravi] of [ops]"},
		"an entry loosens its own top": {"", "approvals: 3\nreview: {paths: docs, approvals: 2}", "docs/a", "2"},
	} {
		p, err := ParseUnder(mustParse(t, c.floor), []byte(c.own))
		if got := spell(p.Demands(File{Path: c.path, Base: "main"})); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestNeitherARepositoryNorIgnoranceLoosens(t *testing.T) {
	policies := []string{"", byRisk, byBranch, quiet, "self_approval: true\napprovals_when_high: 2\n" + byRisk}
	var files []File
	for _, path := range []string{"a", "docs/a", "infra/a", "db/a"} {
		for _, base := range []string{"main", "develop", "release/1"} {
			for worst := range rules.Critical + 1 {
				files = append(files, File{Path: path, Base: base, Worst: worst})
			}
		}
	}
	for _, floorText := range policies {
		for _, own := range policies {
			floor := mustParse(t, floorText)
			p, err := ParseUnder(floor, []byte(own))
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range files {
				atLeast := func(got, want []Demand) {
					for _, d := range want {
						if !slices.ContainsFunc(got, func(g Demand) bool { return g.implies(d) }) {
							t.Fatalf("%q under %q, %v: %q is less than %q", own, floorText, f, spell(got), spell(want))
						}
					}
				}
				atLeast(p.Demands(f), floor.Demands(f))
				atLeast(p.Demands(File{Base: f.Base, Worst: f.Worst}), p.Demands(f))
				atLeast(p.Demands(File{Path: f.Path, Worst: f.Worst}), p.Demands(f))
				atLeast(p.Demands(File{Path: f.Path, Base: f.Base, Gap: true}), p.Demands(f))
				atLeast(p.Demands(File{Gap: true}), p.Demands(f))
			}
		}
	}
}

func TestApproverListsComeFromEverywhere(t *testing.T) {
	p, err := ParseUnder(mustParse(t, "approvers: sec\n"+byRisk), []byte(byBranch))
	if got := fmt.Sprint(p.ApproverLists()); err != nil || got != "[[lead] [sec] [ops] [dba]]" {
		t.Errorf("got %s, %v", got, err)
	}
	if printed := fmt.Sprint(p); strings.Contains(printed, "0x") {
		t.Errorf("the policy prints an address: %s", printed)
	}
}
