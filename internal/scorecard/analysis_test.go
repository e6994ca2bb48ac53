//go:build unix

package scorecard

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/scorecard/wire"
)

const agrees = `echo '{"version": 1}'`

var addsScript = files{"build.sh": "make\n"}

// standIn writes a companion that keeps its request and its environment beside
// itself, and then runs a script.
func standIn(t *testing.T, script string) string {
	name := filepath.Join(t.TempDir(), companionName)
	if err := os.WriteFile(name, []byte("#!/bin/sh\n/bin/cat > \"$0.request\"\nexport -p > \"$0.env\"\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestCompanionGetsOnlyRelevantFilesAndNoVariable(t *testing.T) {
	t.Setenv("INPUT_TOKEN", "hunter2")
	companion := standIn(t, agrees)
	program := "\x7fELF\x00" + strings.Repeat("x", 2*maxFileSize)
	change := changeOf(t, files{"old.sh": "make\n", "gone.txt": "text\n", "Dockerfile": "FROM scratch\n"}, files{
		"old.sh": "", "gone.txt": "", "Dockerfile": "FROM scratch\nUSER 1\n", "run": "#!/bin/sh\n", "tool": program,
		"main.go": "package main\n", "logo.png": "\x89PNG\x00", "long.sh": strings.Repeat("make\n", maxFileSize),
	})
	result := advisorFor(t, env{CompanionVariable: companion}).Advise(t.Context(), change).Files
	if result.Absent != "" || result.Relevant != 4 || !slices.Equal(result.Unchecked, []string{"long.sh"}) {
		t.Errorf("got %+v", result)
	}
	var request wire.Request
	data, _ := os.ReadFile(companion + ".request")
	if err := json.Unmarshal(data, &request); err != nil {
		t.Fatal(err)
	}
	var sides []string
	for _, f := range request.Files {
		for side, data := range map[string][]byte{"-": f.Base, "+": f.Head} {
			if data != nil && len(data) < 2*sniffed {
				sides = append(sides, f.Path+side)
			}
		}
	}
	if slices.Sort(sides); !slices.Equal(sides, []string{"Dockerfile+", "Dockerfile-", "old.sh-", "run+", "tool+"}) {
		t.Errorf("it was given %q", sides)
	}
	if variables, err := os.ReadFile(companion + ".env"); err != nil || strings.Contains(string(variables), "hunter2") || strings.Contains(string(variables), "HOME") {
		t.Errorf("its environment was %s: %v", variables, err)
	}
}

// allOrNothing gives no part of a file that is above the limit.
type allOrNothing struct{ detectors.Tree }

func (a allOrNothing) Read(ctx context.Context, files []detectors.Entry, limit int64) ([]detectors.Content, error) {
	contents, err := a.Tree.Read(ctx, files, limit)
	for i := range contents {
		if contents[i].Truncated {
			contents[i].Data = nil
		}
	}
	return contents, err
}

func TestALargeBinaryOnAServerIsStillChecked(t *testing.T) {
	change := changeOf(t, nil, files{"tool": "\x7fELF\x00" + strings.Repeat("x", 2*maxFileSize), "table.csv": strings.Repeat("1,2\n", maxFileSize)})
	change.Head = allOrNothing{change.Head}
	if result := advisorFor(t, env{CompanionVariable: standIn(t, agrees)}).Advise(t.Context(), change).Files; result.Relevant != 1 || len(result.Unchecked) > 0 {
		t.Errorf("got %+v", result)
	}
}

func TestCompanionIsNotStartedForOrdinaryCode(t *testing.T) {
	result := advisorFor(t, env{CompanionVariable: standIn(t, "exit 1")}).Advise(t.Context(), changeOf(t, nil, files{"main.go": "package main\n"})).Files
	if result.Absent != "" || result.Relevant != 0 {
		t.Errorf("got %+v", result)
	}
}

func TestAFaultyCompanionIsAStatedAbsence(t *testing.T) {
	for want, variables := range map[string]env{
		"is not installed":     {},
		"turned off":           {CompanionVariable: standIn(t, agrees), ModeVariable: Off},
		"could not be started": {CompanionVariable: filepath.Join(t.TempDir(), "missing")},
		"exit status 3":        {CompanionVariable: standIn(t, "exit 3")},
		"another release":      {CompanionVariable: standIn(t, `echo '{"version": 2}'`)},
		"failed":               {CompanionVariable: standIn(t, "exec yes")},
	} {
		if result := advisorFor(t, variables).Advise(t.Context(), changeOf(t, nil, addsScript)).Files; !strings.Contains(result.Absent, want) || result.Relevant != 1 {
			t.Errorf("%s: got %+v", want, result)
		}
	}
}

func TestACompanionThatHangsIsEnded(t *testing.T) {
	companion := standIn(t, "exec sleep 600")
	ctx, expire := context.WithCancel(t.Context())
	go func() {
		for _, err := os.Stat(companion + ".env"); err != nil && ctx.Err() == nil; _, err = os.Stat(companion + ".env") {
			time.Sleep(time.Millisecond)
		}
		expire()
	}()
	if result := advisorFor(t, env{CompanionVariable: companion}).Advise(ctx, changeOf(t, nil, addsScript)).Files; !strings.Contains(result.Absent, "out of time") {
		t.Errorf("got %+v", result)
	}
}

func TestACompanionThatTheChangeHoldsIsNotRun(t *testing.T) {
	companion := standIn(t, agrees)
	change := changeOf(t, nil, files{companionName: "#!/bin/sh\n"})
	change.Folder = filepath.Dir(companion)
	result := advisorFor(t, env{CompanionVariable: companion}).Advise(t.Context(), change).Files
	if _, err := os.Stat(companion + ".request"); err == nil || !strings.Contains(result.Absent, "scanned repository") {
		t.Errorf("got %+v", result)
	}
}
