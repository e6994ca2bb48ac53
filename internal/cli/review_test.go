package cli

import (
	"fmt"
	"testing"

	"github.com/taintgate/taintgate/internal/policy"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

const reviewPolicy = `review:
  - {paths: ["docs/**"], self_approval: true}
  - {paths: ["infra/**"], approvers: [mei, lena]}
  - {severity: high, approvals: 2}
  - {branches: [release], approvals: 3}
`

func TestStatusListsWhatEachFileStillNeeds(t *testing.T) {
	s := newSite(t)
	s.land(files{policy.Path: reviewPolicy})
	pull := s.propose("topic", "Work"+claudeMark, files{"docs/a.md": "a", "infra/dns": "zone", "package.json": postinstall})
	pull.Review("ravi", fakegithub.Approved)
	s.run("status 1", ExitFindings, "To read package.json (high risk) infra/dns (added) Still needed",
		"1 approval from mei or lena, for infra/dns", "other than dana or ravi, for package.json")
	var got struct {
		Asked, Needs []struct {
			Paths, Not []string
			Approvals  int
			Approvers  [][]string
		}
	}
	s.runJSON("status 1", ExitFindings, &got)
	const want = "[{[infra/dns] [dana] 1 [[mei lena]]} {[package.json] [dana ravi] 1 []}]"
	if fmt.Sprint(got.Needs) != want || len(got.Asked) != 3 {
		t.Errorf("got %v", got)
	}
}

func TestReplayShowsWhatAPolicyWouldHaveAskedOfWhom(t *testing.T) {
	s := newSite(t)
	s.propose("docs", "Explain"+claudeMark, files{"docs/a.md": "a"}).Merge("dana", fakegithub.MergeCommit)
	infra := s.propose("infra", "Move"+claudeMark, files{"infra/dns": "zone", "package.json": postinstall})
	infra.Review("ravi", fakegithub.Approved)
	s.git.Git("checkout", "-q", "-B", "main", infra.Merge("dana", fakegithub.MergeCommit))
	s.git.Write("trial.yml", reviewPolicy)
	trial := "replay --policy " + s.git.Path("trial.yml")
	for flags, requester := range map[string]string{"": "whoever asked for it", " --github": "dana"} {
		s.run(trial+flags, ExitOK,
			"asks for 2 approvals from people with write access other than "+requester+", for package.json",
			"asks for 1 approval from mei or lena, for infra/dns",
			"asks for 1 approval from anyone with write access, including whoever asked for it",
			"own reading would have been enough for 1")
	}
	s.git.Git("update-ref", "refs/remotes/upstream/release", "main")
	s.run(trial+" --branch upstream/release~1", ExitOK, "asks for 3 approvals")
}

func TestScanForecastsWhomThePolicyWillAsk(t *testing.T) {
	s := newSite(t)
	s.land(files{policy.Path: reviewPolicy})
	s.git.Git("branch", "release")
	s.git.Git("update-ref", "refs/remotes/upstream/release", "main")
	scan := "scan --head " + s.commit("main", "Work"+claudeMark, files{"docs/a.md": "a", "infra/dns": "zone"})
	for _, format := range []string{"text", "markdown"} {
		s.run(scan+" --format "+format, ExitOK, "including whoever asked for it, for docs/a.md", "from mei or lena, for infra/dns")
	}
	for _, base := range []string{"release", "upstream/release", "refs/heads/release"} {
		s.run(scan+" --base "+base, ExitOK, "held until 3 people approve", "names too few people")
	}
}
