package released

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/scorecard"
	"github.com/taintgate/taintgate/internal/scorecard/wire"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/scorecardtest"
	"github.com/taintgate/taintgate/provenance"
)

// TestMain lets the test binary stand in for taintgate-scorecard, which takes
// long to build.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "compare" {
		_, _ = io.Copy(io.Discard, os.Stdin)
		worse := []wire.Warning{{Check: "Pinned-Dependencies", Path: "setup.sh", Line: 1, Message: "not pinned"}}
		_ = json.NewEncoder(os.Stdout).Encode(wire.Reply{Version: wire.Version, Worse: worse})
		return
	}
	m.Run()
}

// fieldPaths returns the path of each field in a JSON value, such as ".commits[].sha".
func fieldPaths(path string, value any) (paths []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			paths = append(append(paths, path+"."+name), fieldPaths(path+"."+name, field)...)
		}
	case []any:
		for _, item := range value {
			paths = append(paths, fieldPaths(path+"[]", item)...)
		}
	}
	return paths
}

// TestOutputs takes a pull request from its branch to its record. A field that
// is left out when empty needs a step here that fills it.
func TestOutputs(t *testing.T) {
	s := newSite(t)
	var offered []string
	add := func(output, text string) { offered = append(offered, fieldPaths(output+" ", decode[any](t, text))...) }
	addJSON := func(command string, args ...string) {
		t.Helper()
		add(command, s.run(command, append(args, "--format", "json")...))
	}
	add("rules", run(t, nil, "rules", "--format", "json"))
	addJSON("doctor")

	pull := s.propose()
	add("sarif", s.run("scan", "--format", "sarif"))
	addJSON("scan", "--scorecard=offline")
	s.offerScorecard()
	addJSON("scan", "--scorecard")

	pull.Review("dana", fakegithub.Approved)
	pull.Review("ravi", fakegithub.Approved)
	s.sweep(nil)
	addJSON("status", "1")

	pull.Merge("ravi", fakegithub.Squash)
	s.sweep(map[string]string{"INPUT_TASK": "record"})
	s.git.Git("fetch", "-q", s.repo.GitDir(), "main:main", provenance.RecordRef+":"+provenance.RecordRef)
	s.git.Git("checkout", "-q", "main")
	add("record", s.git.Git("notes", "--ref", provenance.RecordRef, "show", "main"))
	addJSON("log")
	addJSON("replay", "--github")

	// A refusal gives replay an error to report, and doctor something it cannot tell.
	s.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
		if strings.Contains(r.Path, "/collaborators/") || strings.Contains(r.Path, "/protection") {
			return &fakegithub.Fault{Status: http.StatusForbidden, Body: "{}"}
		}
		return nil
	})
	addJSON("replay", "--github")
	addJSON("doctor")
	stillOffered(t, "json-fields", offered)

	columns, err := csv.NewReader(strings.NewReader(s.run("log", "--format", "csv"))).Read()
	check(t, err)
	for i, name := range columns {
		// Scripts pick a column by its position too.
		columns[i] = fmt.Sprintf("log %02d %s", i+1, name)
	}
	stillOffered(t, "csv-columns", columns)
}

// offerScorecard gives scan a service that rates one package, and a companion.
func (s *site) offerScorecard() {
	service := scorecardtest.New(s.t)
	service.Publish(scorecardtest.Package{System: "npm", Name: "pad", Version: "1.3.0", Project: "github.com/else/pad"})
	service.Rate("github.com/else/pad", scorecardtest.Project{Overall: 0.5, Checks: map[string]int{"Maintained": 0}})
	self, err := os.Executable()
	check(s.t, err)
	s.env[scorecard.URLVariable], s.env[scorecard.CompanionVariable] = service.URL, self
}
