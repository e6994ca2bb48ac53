package gate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/rules"
)

// work is an agent's piece in one file, with who asked for it and who read it before.
func work(path, askedBy string, readBy ...string) Piece {
	piece := Piece{Paths: []string{path}, Taints: []Taint{{Kind: TaintCommit}}}
	piece.Ask(RoleAuthor, strings.Fields(askedBy)...)
	for _, login := range readBy {
		piece.Pull, piece.Readings = 1, append(piece.Readings, Reading{By: Account{Login: login}, Pull: 1})
	}
	return piece
}

func factsOf(t *testing.T, text string, pieces Pieces, approvers string) Facts {
	t.Helper()
	p, err := policy.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	f := Facts{
		Policy: p, Head: "a", Base: "main", Opener: Account{Login: "dana"}, Pieces: pieces,
		Files:  map[string]rules.Severity{"app.js": 0, "docs/a.md": 0, "docs/conf.py": rules.Medium, "infra/a.tf": 0, "package.json": rules.High},
		Access: map[string]Access{"dana": {Write: true}, "ravi": {Write: true}, "mei": {Write: true}},
		Ownership: Ownership{Found: true, Groups: []OwnerGroup{
			{Owners: []string{"mei"}, Paths: []string{"infra/a.tf"}}, {Owners: []string{"ravi"}, Paths: []string{"package.json"}},
		}},
	}
	for i, login := range strings.Fields(approvers) {
		f.Reviews = append(f.Reviews, Review{By: Account{Login: login}, At: at(i), Stance: Approve, Coverage: Coverage{Covers: true}})
	}
	return f
}

func TestEveryPieceNeedsItsReaders(t *testing.T) {
	const (
		docs    = `review: [{paths: ["docs/**"], self_approval: true}]`
		infra   = `review: [{paths: ["infra/**"], approvers: [mei]}]`
		two     = `review: [{branches: [main], approvals: 2}]`
		owners  = "approvers: [codeowners]"
		highTwo = "approvals_when_high: 2"
	)
	beside := work("docs/a.md", "dana")
	beside.Beside = []string{"app.js"}
	gap := Piece{Paths: []string{"app.js"}, Gaps: []string{"lost"}}
	for name, tc := range map[string]struct {
		policy    string
		pieces    Pieces
		approvers string
		want      Outcome
		unread    string
	}{
		"a person's change":                   {"", nil, "", Clear, ""},
		"unread":                              {"", Pieces{work("app.js", "dana")}, "", NeedsApproval, "app.js"},
		"read by its requester":               {"", Pieces{work("app.js", "dana")}, "dana", NeedsApproval, "app.js"},
		"read by another":                     {"", Pieces{work("app.js", "dana")}, "ravi", Approved, ""},
		"two requesters, one approves":        {"", Pieces{work("app.js", "dana"), work("docs/a.md", "ravi")}, "ravi", NeedsApproval, "docs/a.md"},
		"two requesters read each other's":    {"", Pieces{work("app.js", "dana"), work("docs/a.md", "ravi")}, "ravi dana", Approved, ""},
		"two requesters of one piece":         {"", Pieces{work("app.js", "dana ravi")}, "ravi dana", NeedsApproval, "app.js"},
		"read before":                         {"", Pieces{work("app.js", "dana", "ravi"), work("docs/a.md", "ravi", "dana")}, "", ReadBefore, ""},
		"read before by its requester":        {"", Pieces{work("app.js", "dana", "dana")}, "", NeedsApproval, "app.js"},
		"part read before":                    {"", Pieces{work("app.js", "dana", "ravi"), work("docs/a.md", "ravi")}, "", NeedsApproval, "docs/a.md"},
		"read before, where this base asks 2": {two, Pieces{work("app.js", "dana", "ravi")}, "", NeedsApproval, "app.js"},
		"the same reader again":               {two, Pieces{work("app.js", "dana", "ravi")}, "ravi", NeedsApproval, "app.js"},
		"one reader then and one now":         {two, Pieces{work("app.js", "dana", "ravi")}, "mei", Approved, ""},
		"read before, and held by policy":     {"gate: all", Pieces{work("app.js", "dana", "ravi")}, "dana", NeedsApproval, "app.js docs/a.md docs/conf.py infra/a.tf package.json"},
		"docs by their requester":             {docs, Pieces{work("docs/a.md", "dana")}, "dana", Approved, ""},
		"docs by nobody":                      {docs, Pieces{work("docs/a.md", "dana")}, "", NeedsApproval, "docs/a.md"},
		"docs that run":                       {docs, Pieces{work("docs/conf.py", "dana")}, "dana", NeedsApproval, "docs/conf.py"},
		"docs beside code":                    {docs, Pieces{beside}, "dana", NeedsApproval, "app.js"},
		"docs in a change with a gap":         {docs, Pieces{work("docs/a.md", "dana"), gap}, "dana", NeedsApproval, "docs/a.md"},
		"a listed approver is absent":         {infra, Pieces{work("infra/a.tf", "dana"), work("app.js", "dana")}, "ravi", NeedsApproval, "infra/a.tf"},
		"a high finding in its file":          {highTwo, Pieces{work("package.json", "dana")}, "ravi", NeedsApproval, "package.json"},
		"a high finding in read work":         {highTwo, Pieces{work("package.json", "dana", "ravi", "mei"), work("app.js", "dana")}, "ravi", Approved, ""},
		"a gap counts as high":                {highTwo, Pieces{gap}, "ravi", NeedsApproval, "app.js"},
		"one of two owners":                   {owners, Pieces{work("infra/a.tf", "dana"), work("package.json", "dana")}, "mei", NeedsOwner, "package.json"},
		"an unowned file read by anyone":      {owners, Pieces{work("app.js", "ravi", "dana"), work("infra/a.tf", "dana")}, "mei", Approved, ""},
		"its file is gone":                    {docs, Pieces{work("docs/gone.md", "dana")}, "dana", NeedsApproval, "app.js docs/conf.py infra/a.tf package.json"},
	} {
		v := Decide(factsOf(t, tc.policy, tc.pieces, tc.approvers))
		if unread := strings.Join(v.Unread(), " "); v.Outcome != tc.want || unread != tc.unread {
			t.Errorf("%s: got outcome %d with %q unread, want %d with %q", name, v.Outcome, unread, tc.want, tc.unread)
		}
	}
}

func TestReadWorkIsAPersonsUnlessAnAgentDrives(t *testing.T) {
	for driven, want := range map[bool]Outcome{false: ReadBefore, true: NeedsApproval} {
		f := factsOf(t, "", Pieces{work("app.js", "dana", "ravi")}, "")
		f.AgentDriven, f.AutoMerge = driven, &AutoMerge{}
		if v := Decide(f); v.Outcome != want || v.Disarm != driven || v.Tainted() != driven {
			t.Errorf("driven by an agent, %v: got %+v", driven, v)
		}
	}
}

func TestWhichReadingsGoOnward(t *testing.T) {
	for name, tc := range map[string]struct {
		spoil   func(*Facts)
		landing string
		want    string
	}{
		"merged":          {func(*Facts) {}, "m", "[mei ravi]"},
		"not merged":      {func(*Facts) {}, "", "[mei]"},
		"outdated":        {func(f *Facts) { f.Reviews[0].Coverage.Covers = false }, "m", "[mei]"},
		"dismissed":       {func(f *Facts) { f.Reviews[0].Dismissed = true }, "m", "[mei]"},
		"no write access": {func(f *Facts) { delete(f.Access, "ravi") }, "m", "[mei]"},
		"an agent pushed": {func(f *Facts) { f.AgentDriven = true }, "m", "[ravi]"},
		"merged over a veto": {func(f *Facts) {
			f.Reviews = append(f.Reviews, Review{By: Account{Login: "dana"}, Stance: RequestChanges})
		}, "m", "[mei]"},
	} {
		f := factsOf(t, "", Pieces{work("app.js", "dana", "mei")}, "ravi")
		tc.spoil(&f)
		var readers []string
		for _, reading := range f.Onward(2, tc.landing).Readings() {
			readers = append(readers, reading.By.Login)
		}
		if fmt.Sprint(readers) != tc.want {
			t.Errorf("%s: got %v, want %s", name, readers, tc.want)
		}
	}
}

func TestReadingGoesOnFromAnApprovalOnlyIfThatIsEnough(t *testing.T) {
	for name, tc := range map[string]struct{ policy, approvers, want string }{
		"the latest of two":  {"", "ravi mei", "mei"},
		"both are needed":    {"approvals: 2", "ravi mei", "ravi"},
		"another must start": {"approvals: 2", "ravi", ""},
		"a requester's":      {"", "dana", ""},
	} {
		f := factsOf(t, tc.policy, Pieces{work("app.js", "dana")}, tc.approvers)
		for i := range f.Reviews {
			f.Reviews[i].Coverage = Coverage{Read: "b", Changed: []string{"app.js"}}
		}
		if last, _ := Decide(f).LastReading(); last.By.Login != tc.want {
			t.Errorf("%s: got %q, want %q", name, last.By.Login, tc.want)
		}
	}
}
