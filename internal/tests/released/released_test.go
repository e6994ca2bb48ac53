package released

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/cli"
)

const moduleRoot = "../../.."

var update = flag.Bool("update", false, "add today's names to the lists in testdata")

// stillOffered fails for each line of a list in testdata that is not in offered.
func stillOffered(t *testing.T, list string, offered []string) {
	t.Helper()
	for _, name := range frozen(t, list, offered) {
		if !slices.Contains(offered, name) {
			t.Errorf("%s: %q was released, and is gone", list, name)
		}
	}
}

// frozen returns the lines of a list. With -update it first adds offered to it.
func frozen(t *testing.T, list string, offered []string) []string {
	t.Helper()
	path := filepath.Join("testdata", list+".txt")
	data, err := os.ReadFile(path)
	if !*update || !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	names := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	if *update {
		names = slices.Compact(slices.Sorted(slices.Values(append(names, offered...))))
		check(t, os.WriteFile(path, []byte(strings.Join(names, "\n")+"\n"), 0o644))
	}
	if len(names) == 0 || !slices.IsSorted(names) {
		t.Fatalf("%s is empty or not sorted", path)
	}
	return names
}

// try runs taintgate with only the given environment.
func try(t *testing.T, env map[string]string, args ...string) (stdout, stderr string, exit int) {
	var out, errs strings.Builder
	exit = cli.Main(t.Context(), args, cli.Env{Stdout: &out, Stderr: &errs, Getenv: func(name string) string { return env[name] }})
	return out.String(), errs.String(), exit
}

// run returns the standard output of a command, which must get as far as a report.
func run(t *testing.T, env map[string]string, args ...string) string {
	t.Helper()
	stdout, stderr, exit := try(t, env, args...)
	if exit == cli.ExitUsage || exit == cli.ExitFailure && stdout == "" {
		t.Fatalf("taintgate %s: exit code %d: %s", strings.Join(args, " "), exit, stderr)
	}
	return stdout
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
