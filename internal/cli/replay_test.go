package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

type replayed struct {
	Totals struct{ Merges, Held, Approved, High, Unjudged int }
	Merges []struct {
		Number int
		Title  string
		Held   bool
	}
}

func (r replayed) held() (numbers []int) {
	for _, m := range r.Merges {
		if m.Held {
			numbers = append(numbers, m.Number)
		}
	}
	return numbers
}

// withPast merges five pull requests. An agent wrote all but the fourth, and the
// squash of the second leaves no mark.
func withPast(t *testing.T) *site {
	s := newSite(t)
	for i, method := range []fakegithub.MergeMethod{fakegithub.MergeCommit, fakegithub.Squash, fakegithub.Rebase} {
		pull := s.propose(fmt.Sprint("topic", i), "Work"+claudeMark, map[string]string{fmt.Sprint("file", i): "text"})
		pull.Push("dana", s.commit(pull.Head(), "Mend", map[string]string{fmt.Sprint("mend", i): "text"}))
		if method == fakegithub.Squash {
			pull.Review("ravi", fakegithub.Approved)
		}
		pull.Merge("dana", method)
	}
	s.propose("install", "Install", map[string]string{"package.json": postinstall}).Merge("dana", fakegithub.Squash)
	last := s.propose("copilot/fix", "Fix", map[string]string{"fix": "text"})
	s.propose("abandoned", "Work"+claudeMark, map[string]string{"b": "b"}).Close("dana")
	last.Merge("dana", fakegithub.MergeCommit)
	s.git.Git("checkout", "-q", "-B", "main", s.repo.Tip("main"))
	s.git.Git("commit", "-q", "--amend", "-m", "Merge pull request #5 from acme/copilot/fix\n\nFix \x1b[2Jit")
	s.hub.TakeRequests()
	return s
}

func TestReplayReadsAClonesCommits(t *testing.T) {
	s := withPast(t)
	out := s.run("replay", ExitOK, "The latest 6 merges into main", "flagged", "postinstall", "3 of 6 would have needed an approval", "--github")
	if strings.Contains(out, "\x1b") {
		t.Error("a title reached the terminal as an escape")
	}
	var got replayed
	if s.runJSON("replay", ExitOK, &got); !slices.Equal(got.held(), []int{5, 0, 1}) || got.Totals.High != 1 {
		t.Errorf("got %+v", got)
	}
	s.git.Write("trial.yml", "gate: findings")
	if s.runJSON("replay -n 2 --policy "+s.git.Path("trial.yml"), ExitOK, &got); !slices.Equal(got.held(), []int{5, 4}) {
		t.Errorf("got %+v", got)
	}
	s.run("replay --branch main~5", ExitOK, "1 of 1")
	s.run("replay --branch main~6", ExitOK, "Nothing has been merged")
	s.run("replay -C "+s.git.Clone("--depth", "3").Dir, ExitOK, "of 2 would", "--unshallow")
	s.run("replay -C "+s.git.Clone("--depth", "1").Dir, ExitFailure, "no history")
	if requests := s.hub.TakeRequests(); len(requests) > 0 {
		t.Errorf("it sent %v", requests)
	}
}

func TestReplayOnGitHubSeesWhatASquashDropped(t *testing.T) {
	s := withPast(t)
	s.run("replay --github", ExitOK, "approved by ravi", "4 of 5 would have needed an approval, and 1 of those had it")
	var got replayed
	s.git.Write("trial.yml", "gate: all")
	if s.runJSON("replay -R acme/meadow -n 3 --policy "+s.git.Path("trial.yml"), ExitOK, &got); !slices.Equal(got.held(), []int{5, 4, 3}) {
		t.Errorf("got %+v", got)
	}
	s.onlyRead()
	s.hub.SetQuota(12)
	if s.runJSON("replay --github", ExitFailure, &got); got.Totals.Unjudged == 0 || got.Totals.Unjudged == 5 || got.Totals.Merges != 5 {
		t.Errorf("out of quota midway: %+v", got)
	}
}

func TestReplayRefusesBadInput(t *testing.T) {
	s := newSite(t)
	s.git.Write(policy.Path, "gate: nobody")
	s.push()
	for flags, words := range map[string]string{
		"-n 0": "1 merge or more", "-n many": "invalid argument", "--branch=": "is empty", "--branch nowhere": "nowhere",
		"--github --branch main": "for a clone", "--policy " + filepath.Join(t.TempDir(), "none"): "--policy",
		"": "line 1", "--github": "line 1",
	} {
		s.run("replay "+flags, ExitUsage, words)
	}
}
