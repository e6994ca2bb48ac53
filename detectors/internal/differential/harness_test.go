package differential

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/testkit/suite"
	"github.com/taintgate/taintgate/rules"
)

// A grammar makes files from pieces. Each MARK in a piece becomes a word that
// occurs once in the file, by which the tool's answer names what it would run.
type grammar struct {
	head, tail string
	pieces     []string
}

var marks = regexp.MustCompile(`mark\d+x`)

// samples returns each piece alone, and then count mixtures.
func (g grammar) samples(count int) []string {
	bodies := slices.Clone(g.pieces)
	random := rand.New(rand.NewPCG(1, 2))
	for range suite.Size(count/4, count, count*3) {
		var body strings.Builder
		for range 2 + random.IntN(5) {
			body.WriteString(g.pieces[random.IntN(len(g.pieces))])
		}
		bodies = append(bodies, body.String())
	}
	for i, body := range bodies {
		bodies[i] = g.head + body + g.tail
		for n := 0; strings.Contains(bodies[i], "MARK"); n++ {
			bodies[i] = strings.Replace(bodies[i], "MARK", fmt.Sprintf("mark%dx", n), 1)
		}
	}
	return bodies
}

// check fails unless changing each mark that the tool acts on is a finding in the
// file. answers holds, for each sample, some text with those marks in it.
func check(t *testing.T, name string, samples, answers []string) {
	t.Helper()
	checked, failed := 0, 0
	for i, sample := range samples {
		for _, mark := range marks.FindAllString(answers[i], -1) {
			checked++
			if scan(t, name, strings.Replace(sample, mark, "other", 1), sample) != nil {
				continue
			}
			t.Errorf("no finding for %s in %q", mark, sample)
			if failed++; failed == 8 {
				t.FailNow()
			}
		}
	}
	if checked < len(samples)/10 {
		t.Errorf("the tool acted on only %d marks in %d samples", checked, len(samples))
	}
	t.Logf("%d marks in %d samples", checked, len(samples))
}

// scan returns the findings above low, in a tree whose hook runs the scripts.
func scan(t *testing.T, name, before, after string) (found []detectors.Finding) {
	t.Helper()
	tree := func(content string) fstest.MapFS {
		return fstest.MapFS{name: {Data: []byte(content)}, ".husky/pre-push": {Data: []byte("sh run.sh; python run.py; node run.js; ruby run.rb; perl run.pl; php run.php; pwsh run.ps1")}}
	}
	result, err := detectors.CompareFS(t.Context(), tree(before), tree(after))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		if strings.Contains(f.Message, "which is a bug") {
			t.Fatalf("%q: %s", after, f.Message)
		}
		if f.Path == name && f.Severity > rules.Low {
			found = append(found, f)
		}
	}
	return found
}

// tool returns a command that runs in dir and sees nothing of the user's setup.
func tool(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LC_ALL=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

// each runs a program on each sample, and returns what it printed and the names
// of the files that it made. Many samples are wrong on purpose, so it may fail.
func each(t *testing.T, name string, samples []string, program string, args ...string) (answers []string) {
	t.Helper()
	for _, sample := range samples {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(sample), 0o600); err != nil {
			t.Fatal(err)
		}
		printed, _ := tool(t, dir, program, args...).Output()
		if program != "git" {
			printed = nil
		}
		made, _ := filepath.Glob(filepath.Join(dir, "mark*"))
		answers = append(answers, string(printed)+strings.Join(made, " "))
	}
	return answers
}

// batch hands a program all samples as a JSON list in base 64, and reads its list
// of answers. The program exits with 3 if it lacks the parser.
func batch(t *testing.T, samples []string, program string, args ...string) (answers []string) {
	t.Helper()
	raw := make([][]byte, len(samples))
	for i, sample := range samples {
		raw[i] = []byte(sample)
	}
	input, _ := json.Marshal(raw)
	var problems bytes.Buffer
	cmd := tool(t, t.TempDir(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &problems
	output, err := cmd.Output()
	if cmd.ProcessState.ExitCode() == 3 {
		t.Skipf("%s lacks the parser", program)
	}
	if err != nil || json.Unmarshal(output, &answers) != nil || len(answers) != len(samples) {
		t.Fatalf("%s: %v\n%s", program, err, &problems)
	}
	return answers
}
