package gate

import (
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/policy"
)

// The verdicts on whole situations are tested in package scenario.

func approvedFacts() Facts {
	return Facts{
		Policy: policy.Default(), Head: "a", Base: "main", Pieces: Pieces{{Taints: []Taint{{Kind: TaintBody}}}},
		Reviews: []Review{{By: Account{Login: "Ravi"}, At: at(10), Stance: Approve, Coverage: Coverage{Covers: true}}},
		Access:  map[string]Access{"ravi": {Write: true}, "mei": {Write: true}},
	}
}

func TestMissingFactClosesTheGate(t *testing.T) {
	if verdict := Decide(approvedFacts()); verdict.Outcome != Approved {
		t.Fatalf("the complete facts give %+v", verdict)
	}
	for name, spoil := range map[string]func(*Facts){
		"everything":        func(f *Facts) { *f = Facts{} },
		"access":            func(f *Facts) { f.Access = nil },
		"coverage":          func(f *Facts) { f.Reviews[0].Coverage = Coverage{} },
		"the reviewer":      func(f *Facts) { f.Reviews[0].By = Account{} },
		"the stance":        func(f *Facts) { f.Reviews[0].Stance = StanceUnknown },
		"team membership":   func(f *Facts) { f.Policy.Approvers = []string{"@acme/security"} },
		"code owners":       func(f *Facts) { f.Policy.Approvers = []string{"codeowners"} },
		"who armed a merge": func(f *Facts) { f.AutoMerge = &AutoMerge{Queue: true, At: at(20)} },
		"what a dismissed review said": func(f *Facts) {
			f.Reviews = append(f.Reviews, Review{By: Account{Login: "mei"}, At: at(20), Dismissed: true})
		},
		"the scan, where a high finding takes two": func(f *Facts) { f.Pieces[0].Gaps, f.Policy.ApprovalsWhenHigh = []string{"limit"}, 2 },
	} {
		facts := approvedFacts()
		if spoil(&facts); Decide(facts).Open() {
			t.Errorf("the gate opens without %s", name)
		}
	}
}

func TestFlawedCommentDoesNotUndoAnApproval(t *testing.T) {
	facts := approvedFacts()
	flawed, _ := Comment{By: Account{Login: "ravi"}, At: at(20), Body: "/taintgate approve"}.Approval()
	facts.Reviews = append(facts.Reviews, flawed)
	if verdict := Decide(facts); verdict.Outcome != Approved || len(verdict.Ignored) != 0 {
		t.Errorf("got %+v", verdict)
	}
}

func TestRequestForChangesWinsATieWithAComment(t *testing.T) {
	facts := approvedFacts()
	facts.Reviews[0].Comment = true
	facts.Reviews = append([]Review{{By: Account{Login: "ravi"}, At: at(10), Stance: RequestChanges}}, facts.Reviews...)
	if verdict := Decide(facts); verdict.Outcome != ChangesRequested {
		t.Errorf("got %+v", verdict)
	}
}

func FuzzApprovalComment(f *testing.F) {
	f.Add("/taintgate approve " + strings.Repeat("a", 40))
	f.Add("\r\n/TaintGate  approve abc\nmore")
	f.Fuzz(func(t *testing.T, body string) {
		review, ok := Comment{Body: body}.Approval()
		if ok && review.Flaw == "" && (len(review.Commit) != 40 || !strings.Contains(strings.ToLower(body), review.Commit)) {
			t.Errorf("%q approves %q", body, review.Commit)
		}
	})
}
