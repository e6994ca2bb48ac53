package gate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/policy"
)

var (
	dana, ravi, mei = Account{Login: "dana"}, Account{Login: "ravi"}, Account{Login: "mei"}
	claude, newBot  = Account{Login: "claude[bot]", Bot: true}, Account{Login: "new[bot]", Bot: true}
	trailer         = []Taint{{Kind: TaintCommit, Agent: "claude-code"}}
	footer          = []Taint{{Kind: TaintBody, Agent: "claude-code"}}
)

func pushesBy(accounts ...Account) (pushes []Push) {
	for i, account := range accounts {
		pushes = append(pushes, Push{By: account, At: at(100 + i)})
	}
	return pushes
}

func TestWhoseWorkAndWhoAsked(t *testing.T) {
	type commits = []Contribution
	called := func(by Account, second int, agent string) Mention {
		return Mention{By: by, At: at(second), Agent: agent}
	}
	day := int(24 * time.Hour / time.Second)
	for name, tc := range map[string]struct {
		origin Origin
		// want has each piece's requesters.
		want string
	}{
		"a person's commit":            {Origin{Opener: dana, Contributions: commits{{Pushes: pushesBy(dana)}}}, ""},
		"a mark does not spread":       {Origin{Opener: dana, Contributions: commits{{Marks: trailer, Pushes: pushesBy(dana)}, {Pushes: pushesBy(ravi)}}}, "[dana]"},
		"a description spreads":        {Origin{Opener: dana, Taints: footer, Contributions: commits{{Pushes: pushesBy(dana)}, {Pushes: pushesBy(ravi)}}}, "[dana][ravi]"},
		"but not to another's work":    {Origin{Opener: dana, Taints: footer, Contributions: commits{{Pushes: pushesBy(dana)}, {Foreign: true, Pushes: pushesBy(ravi)}}}, "[dana]"},
		"a description and no commit":  {Origin{Opener: dana, Taints: footer}, "[dana]"},
		"a gap":                        {Origin{Opener: dana, Gaps: []string{"lost"}}, "[dana]"},
		"another person's push":        {Origin{Opener: dana, Contributions: commits{{Marks: trailer, Pushes: pushesBy(ravi)}}}, "[ravi]"},
		"a co-author frees nobody":     {Origin{Opener: dana, Contributions: commits{{Marks: trailer, People: []string{"ravi"}}}}, "[dana ravi]"},
		"whoever alters it asks too":   {Origin{Opener: dana, Contributions: commits{{Marks: trailer, Pushes: pushesBy(ravi, mei)}}}, "[ravi mei]"},
		"an agent's push":              {Origin{Opener: dana, Contributions: commits{{Pushes: pushesBy(claude)}}}, "[dana]"},
		"an agent only pressed merge":  {Origin{Opener: dana, Contributions: commits{{Pushes: []Push{{By: claude, Merge: true}}}}}, ""},
		"an agent's fixed line":        {Origin{Opener: claude, Named: []string{"ravi"}, Contributions: commits{{Pushes: pushesBy(claude)}}}, "[ravi]"},
		"nobody can be named":          {Origin{Opener: claude, Contributions: commits{{Pushes: pushesBy(claude)}}}, "[]"},
		"an applied suggestion":        {Origin{Opener: dana, Contributions: commits{{Marks: trailer, People: []string{"ravi"}, Pushes: pushesBy(ravi), Suggested: true}}}, "[dana]"},
		"a requester who has vanished": {Origin{Opener: dana, Seen: []string{"Ravi"}, Contributions: commits{{Marks: trailer}}}, "[dana Ravi]"},
		"one who is still in sight":    {Origin{Opener: dana, Seen: []string{"Ravi"}, Contributions: commits{{Marks: trailer}, {Marks: trailer, Pushes: pushesBy(ravi)}}}, "[dana][ravi]"},
		"a mention adds":               {Origin{Opener: dana, Mentions: []Mention{called(ravi, 50, "claude-code")}, Contributions: commits{{Pushes: pushesBy(claude)}}}, "[dana ravi]"},
		"a mention after the push":     {Origin{Opener: dana, Mentions: []Mention{called(ravi, 150, "claude-code")}, Contributions: commits{{Pushes: pushesBy(claude)}}}, "[dana]"},
		"a mention of another agent":   {Origin{Opener: dana, Mentions: []Mention{called(ravi, 50, "codex")}, Contributions: commits{{Pushes: pushesBy(claude)}}}, "[dana]"},
		"an unknown bot may be any":    {Origin{Opener: dana, Mentions: []Mention{called(ravi, 50, "codex")}, Contributions: commits{{Pushes: pushesBy(newBot)}}}, "[dana ravi]"},
		"of old mentions, only the last": {Origin{
			Opener: claude, Mentions: []Mention{called(mei, -3*day, "claude-code"), called(ravi, -2*day, "claude-code")},
			Contributions: commits{{Pushes: pushesBy(claude)}},
		}, "[ravi]"},
		"a mention that an earlier push answered": {Origin{
			Opener: claude, Mentions: []Mention{called(mei, 10, "claude-code"), called(ravi, 50, "claude-code")},
			Pushes: []Push{{By: claude, At: at(20)}}, Contributions: commits{{Pushes: pushesBy(claude)}},
		}, "[ravi]"},
	} {
		var got strings.Builder
		for _, piece := range tc.origin.Pieces(policy.Default().Classifier()) {
			fmt.Fprint(&got, Pieces{piece}.Requesters())
		}
		if got.String() != tc.want {
			t.Errorf("%s: got %s, want %s", name, &got, tc.want)
		}
	}
}

func TestWhichFilesAPieceAnswersFor(t *testing.T) {
	for name, tc := range map[string]struct {
		made Contribution
		want string
	}{
		"its own, beside people's": {Contribution{Paths: []string{"a"}}, "[a] [b]"},
		"force-pushed away":        {Contribution{Paths: []string{"a"}, Removed: true}, "[a b] []"},
		"undone by a later commit": {Contribution{Paths: []string{"c"}}, "[c a b] []"},
	} {
		tc.made.Marks = trailer
		piece := Origin{Files: []string{"a", "b"}, Contributions: []Contribution{tc.made}}.Pieces(policy.Default().Classifier())[0]
		if got := fmt.Sprint(distinct(piece.Paths), piece.Beside); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestWhenAnAgentDrives(t *testing.T) {
	for name, tc := range map[string]struct {
		origin Origin
		want   bool
	}{
		"a person pushed a marked commit":     {Origin{Pushes: pushesBy(dana), Contributions: []Contribution{{Marks: trailer}}}, false},
		"the description is signed":           {Origin{Taints: footer}, true},
		"an agent pushed, changing nothing":   {Origin{Pushes: pushesBy(claude)}, true},
		"an agent pressed merge":              {Origin{Pushes: []Push{{By: claude, Merge: true}}}, false},
		"an unknown bot changed nothing":      {Origin{Pushes: pushesBy(newBot)}, false},
		"an unknown bot pushed some work too": {Origin{Contributions: []Contribution{{Pushes: pushesBy(newBot)}}}, true},
	} {
		if got := tc.origin.AgentDriven(policy.Default().Classifier()); got != tc.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhoHadTheWorkFirst(t *testing.T) {
	came := func(pull, pushed, opened int) Arrival {
		return Arrival{Pull: pull, Pushed: at(pushed), Opened: at(opened)}
	}
	merged := came(1, 20, 30)
	merged.Merged = true
	for name, tc := range map[string]struct {
		a, b Arrival
		want bool
	}{
		"the original":                         {came(1, 10, 20), came(2, 30, 40), true},
		"a later copy":                         {came(2, 30, 40), came(1, 10, 20), false},
		"an old pull request takes it over":    {came(2, 30, 40), came(1, 50, 20), true},
		"one branch, proposed twice":           {came(1, 10, 20), came(2, 10, 40), true},
		"a branch cut from a long-lived one":   {came(1, 20, 30), came(2, 10, 40), false},
		"a merged parent, pushed after":        {merged, came(2, 10, 40), true},
		"a later copy of a fork out of sight":  {came(2, 30, 40), Arrival{Pull: 1, Opened: at(20)}, false},
		"a fork out of sight takes it over":    {came(2, 30, 40), Arrival{Pull: 1, Opened: at(20), Seen: at(50)}, true},
		"in the same second, the lower number": {came(1, 10, 20), came(2, 10, 20), true},
	} {
		if got := tc.a.Precedes(tc.b); got != tc.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
