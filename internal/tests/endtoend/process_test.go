//go:build unix

package endtoend

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	// The test cache must know that the binary is built from this.
	_ "github.com/taintgate/taintgate/internal/cli"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// binary is the path of taintgate, which TestMain builds.
var binary string

// shortShare has -short play one in so many of the tests of a kind.
const shortShare = 4

// launch, as the first argument, makes the test binary run one command.
const launch = "launch"

func TestMain(m *testing.M) {
	run := func() (int, error) { return withBinary(m) }
	if len(os.Args) > 2 && os.Args[1] == launch {
		run = func() (int, error) { return 0, measure(os.Args[2:]) }
	}
	code, err := run()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func withBinary(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "taintgate")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "taintgate")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "../../../cmd/taintgate")
	if out, err := build.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("building taintgate: %w\n%s", err, out)
	}
	return m.Run(), nil
}

// usage is what one process cost.
type usage struct {
	Exit      int
	Wall, CPU time.Duration
	PeakMB    float64
}

// measure runs a command and writes its usage to descriptor 3. It is a process
// of its own because a child starts with its parent's peak memory, and the
// tests' own is large.
func measure(args []string) error {
	const stuck = 3 * time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), stuck)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	state := cmd.ProcessState
	u := usage{state.ExitCode(), time.Since(start), state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1e6}
	if runtime.GOOS != "darwin" { // It alone counts bytes, not kibibytes.
		u.PeakMB *= 1024
	}
	return json.NewEncoder(os.NewFile(3, "usage")).Encode(u)
}

// run measures a command in dir. Nil streams are discarded.
func run(t testing.TB, dir string, stdout, stderr io.Writer, args ...string) usage {
	t.Helper()
	reader, writer, err := os.Pipe()
	check(t, err)
	defer reader.Close()
	self, err := os.Executable()
	check(t, err)
	cmd := exec.Command(self, append([]string{launch}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = dir, gittest.Env(), stdout, stderr, []*os.File{writer}
	err = cmd.Run()
	writer.Close()
	check(t, err)
	var u usage
	check(t, json.NewDecoder(reader).Decode(&u))
	return u
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// outcome is one finished `taintgate scan`.
type outcome struct {
	usage
	t              testing.TB
	stdout, stderr string
}

// scan reports in JSON, unless args name another format.
func scan(t testing.TB, dir string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	u := run(t, dir, &stdout, &stderr, append([]string{binary, "scan", "--format", "json"}, args...)...)
	return outcome{u, t, stdout.String(), stderr.String()}
}

type finding struct {
	Rule, Severity, Path string
	Commits              []string
}

type report struct {
	Tainted  bool
	Commits  []struct{ SHA string }
	Findings []finding
}

func (o outcome) report() (r report) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil || o.Exit > 1 {
		o.t.Fatalf("exit code %d and no report (%v): %.2000s", o.Exit, err, o.stderr)
	}
	return r
}

// paths returns the sorted paths that have findings.
func (o outcome) paths() (paths []string) {
	o.t.Helper()
	for _, f := range o.report().Findings {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// flags expects findings at these paths and no others.
func (o outcome) flags(paths ...string) {
	o.t.Helper()
	if got, want := o.paths(), slices.Sorted(slices.Values(paths)); !slices.Equal(got, want) || o.Exit != min(1, len(want)) {
		o.t.Errorf("exit code %d, with findings at %.80q; want them at %.80q", o.Exit, got[:min(len(got), 20)], want)
	}
}

// refuses expects exit code 3, no report, and a message that holds advice.
func (o outcome) refuses(advice string) {
	o.t.Helper()
	if o.Exit != 3 || o.stdout != "" || !strings.Contains(o.stderr, advice) {
		o.t.Errorf("want a refusal that says %q; got exit code %d\n%.1000s\n%.1000s", advice, o.Exit, o.stderr, o.stdout)
	}
}
