package cli

import (
	"fmt"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

type backlog struct {
	Version, Open int
	Gate          bool
	At            time.Time
	Held, Stale   []struct {
		Number   int
		Since    *time.Time `json:"held_since"`
		WaitsFor []string   `json:"waits_for"`
	}
	Unjudged []struct{ Number int }
}

// numbers names the held, the stale and the unjudged pull requests.
func (b backlog) numbers() string {
	var held, stale []int
	for _, pull := range b.Held {
		held = append(held, pull.Number)
	}
	for _, pull := range b.Stale {
		stale = append(stale, pull.Number)
	}
	return fmt.Sprint(held, stale, b.Unjudged)
}

func (s *site) lists(exit int, want string) backlog {
	s.t.Helper()
	var got backlog
	if s.runJSON("status", exit, &got); got.numbers() != want {
		s.t.Errorf("it lists %s, want %s", got.numbers(), want)
	}
	return got
}

func TestStatusListsWhatIsHeldForHowLongAndWhoCanApprove(t *testing.T) {
	s := installed(t, false)
	s.run("status", ExitOK, "0 open pull requests: 0 held")
	first := s.propose("first", "Work"+claudeMark, map[string]string{"a": "a"})
	second := s.propose("second", "Work"+claudeMark, map[string]string{"b": "b"})
	s.propose("plain", "Work", map[string]string{"c": "c"})
	s.run("status", ExitFindings, "no status from the gate", "#3 A change open for", "2 held, 1 waiting for the gate")
	s.sweep(nil)
	s.hub.Advance(72 * time.Hour)
	first.Push("dana", s.commit(first.Head(), "More"+claudeMark, map[string]string{"a": "more"}))
	s.sweep(nil)
	s.hub.Advance(5 * time.Hour)

	s.hub.TakeRequests()
	s.run("status", ExitFindings, "#2 A change held for 3 days Needs 1 approval: claude-code wrote it",
		"#1 A change held for 5 hours, open for 3 days", "Waits for 1 approval from anyone with write access other than dana",
		"3 open pull requests: 2 held.")
	got := s.lists(ExitFindings, "[2 1] [] []")
	s.onlyRead()
	held := got.Held[0]
	if got.Version != 1 || !got.Gate || got.At.Sub(*held.Since).Round(time.Hour) != 77*time.Hour ||
		len(held.WaitsFor) != 1 {
		t.Errorf("got %+v", got)
	}

	first.Review("ravi", fakegithub.ChangesRequested)
	second.Review("ravi", fakegithub.Approved)
	s.run("status", ExitFindings, "an approval from ravi, who requested changes", "It would pass, but GitHub shows failure")
	first.Close("dana")
	s.lists(ExitOK, "[] [2] []")
	s.sweep(nil)
	s.lists(ExitOK, "[] [] []")
}

func TestStatusSpendsNothingOnAPullRequestThatIsSeenToPass(t *testing.T) {
	s := installed(t, false)
	cost := func(name string) int {
		s.propose(name, "Work", map[string]string{name: "a"})
		marked := s.propose(name+"-agent", "Work"+claudeMark, map[string]string{name + "-agent": name})
		marked.Review("ravi", fakegithub.Approved)
		s.sweep(nil)
		s.hub.TakeRequests()
		s.lists(ExitOK, "[] [] []")
		return len(s.spent())
	}
	if two, four := cost("a"), cost("b"); two != four || four > 3 {
		t.Errorf("two pull requests took %d requests, and four took %d", two, four)
	}
}

func TestStatusTrustsNoSuccessThatIsForgedOrOutOfDate(t *testing.T) {
	s := installed(t, false)
	pull := s.propose("topic", "Work"+claudeMark, map[string]string{"a": "a"})
	s.sweep(nil)
	forged := s.repo.Statuses(pull.Head(), "taintgate")[0]
	forged.State, forged.By = "success", "dana"
	s.repo.PostStatus(pull.Head(), forged)
	s.run("status", ExitFindings, "GitHub shows success, posted by dana")

	pull.Review("ravi", fakegithub.Approved)
	s.sweep(nil)
	s.lists(ExitOK, "[] [] []")
	pull.Review("ravi", fakegithub.ChangesRequested)
	if got := s.lists(ExitFindings, "[1] [] []"); got.Held[0].Since != nil {
		t.Errorf("GitHub shows a success, and it is held since %v", got.Held[0].Since)
	}
}

func TestStatusListsTheRestWhenAVerdictIsMissing(t *testing.T) {
	s := newSite(t)
	first := s.propose("first", "Work"+claudeMark, map[string]string{"a": "a"})
	s.propose("second", "Work"+claudeMark, map[string]string{"b": "b"})
	s.propose("plain", "Work", map[string]string{"c": "c"})
	s.hub.TakeRequests()
	s.run("status", ExitFindings, "acme/meadow has no gate", "3 open pull requests: 2 held.")
	whole := len(s.spent())
	mend := s.refuse(first.Head()+"/statuses", forbidden)
	s.lists(ExitFailure, "[2] [] [{1}]")
	mend()
	s.hub.SetQuota(whole - 1)
	s.run("status", ExitFailure, "#3 A change no verdict GitHub's rate limit is used up", "no verdict on 1 of 3")
}

func TestStatusOfAnOrganisation(t *testing.T) {
	e := newEstate(t)
	e.propose("topic", "Work"+claudeMark, map[string]string{"a": "a"})
	named := e.commit(e.gated, "Name an approver", map[string]string{policy.Path: "approvers: [ravi]"})
	north, hosted := e.in(e.add("north", named)), e.in(e.add("hosted", e.bare))
	e.add("old", e.gated, archived)
	e.add("empty", e.bare).Empty()
	hosted.propose("topic", "Work", map[string]string{"a": "a"})
	key := string(e.hub.InstallApp(fakegithub.Grant{}).Key)
	hosted.sweep(map[string]string{"INPUT_APP_ID": "4242", "INPUT_PRIVATE_KEY": key})
	e.run("status --org acme", ExitOK, "acme/empty, acme/meadow",
		"2 read, 2 without a gate, 1 archived", "1 open pull request: 0 held")

	head := north.propose("topic", "Work"+claudeMark, map[string]string{"a": "a"}).Head()
	north.sweep(nil)
	e.hub.TakeRequests()
	e.run("status --org acme", ExitFindings, "acme/north #1 A change held for", "Waits for 1 approval from ravi")
	e.onlyRead()

	mend := e.refuse("/acme/hosted/pulls", forbidden)
	var got roundOf[backlog]
	e.runJSON("status --org acme", ExitFailure, &got)
	if got.outcomes() != "empty:no_gate hosted:failed meadow:no_gate north:done old:archived" ||
		got.Repositories[3].Result.numbers() != "[1] [] []" {
		t.Errorf("got %+v", got)
	}
	mend()
	e.refuse(head+"/statuses", fakegithub.Fault{Status: forbidden.Status, Header: map[string]string{"Retry-After": "600"}})
	e.run("status --org acme", ExitFailure, "again in 10 minutes with --from north")
}

func TestStatusKeepsSomeFlagsForOnePullRequest(t *testing.T) {
	s := newSite(t)
	for _, flags := range []string{"--diff", "--format markdown", "--org acme --format markdown"} {
		s.run("status "+flags, ExitUsage, "is for one pull request")
	}
	s.run("status 1 --org acme", ExitUsage, "--org goes only with")
	s.run("status -R acme/other", ExitFailure, "no repository acme/other")
}
