package gate

import (
	"slices"
	"strconv"
	"testing"

	"github.com/taintgate/taintgate/internal/policy"
)

func TestAccountTaint(t *testing.T) {
	for account, want := range map[Account]TaintKind{
		{Login: "dana"}:                       "",
		{Login: "dependabot[bot]", Bot: true}: "",
		{Login: "claude[bot]", Bot: true}:     TaintPusher,
		{Login: "CLAUDE[BOT]"}:                TaintPusher,
		{Login: "newcomer[bot]"}:              TaintUnknownBot,
		{Login: "newcomer", Bot: true}:        TaintUnknownBot,
	} {
		if got, found := AccountTaint(policy.Default().Classifier(), account, TaintPusher); got.Kind != want || found != (want != "") {
			t.Errorf("%v: got %q, want %q", account, got.Kind, want)
		}
	}
}

func TestWitnessLacks(t *testing.T) {
	body, formerBody := Taint{Kind: TaintBody}, Taint{Kind: TaintFormerBody}
	var commits, rewritten []Taint
	for i := range maxWitnessedCommits + 1 {
		commits = append(commits, Taint{Kind: TaintCommit, Source: strconv.Itoa(i)})
		rewritten = append(rewritten, Taint{Kind: TaintRewritten, Source: strconv.Itoa(i)})
	}
	for name, tc := range map[string]struct{ has, taints, want []Taint }{
		"a description can be edited":  {nil, []Taint{body}, []Taint{formerBody}},
		"what it has is not repeated":  {[]Taint{formerBody}, []Taint{body}, nil},
		"a bot may yet be listed":      {nil, []Taint{{Kind: TaintUnknownBot}}, nil},
		"a few commits are enough":     {nil, commits, rewritten[:maxWitnessedCommits]},
		"they leave room for the rest": {rewritten, append(commits[:1:1], body), []Taint{formerBody}},
	} {
		if got := (Witness{Taints: tc.has}).Lacks(tc.taints); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", name, got, tc.want)
		}
	}
}

func TestTheWorstVerdictComesFirst(t *testing.T) {
	verdicts := []Verdict{{Outcome: Clear}, {Outcome: Approved}, {Outcome: AutoMergeArmed}, {Outcome: NeedsApproval}}
	slices.SortFunc(verdicts, WorstFirst)
	for i, want := range []Outcome{NeedsApproval, AutoMergeArmed, Approved, Clear} {
		if verdicts[i].Outcome != want {
			t.Errorf("place %d: got %d, want %d", i, verdicts[i].Outcome, want)
		}
	}
}
