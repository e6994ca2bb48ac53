package cli

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func output(t *testing.T, exit int, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if code := Main(t.Context(), args, Env{Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }}); code != exit {
		t.Fatalf("%q: exit code %d, want %d: %s", args, code, exit, &stderr)
	}
	return stdout.String()
}

// section returns the lines under a heading of a help text.
func section(help, heading string) []string {
	_, rest, _ := strings.Cut(help, "\n"+heading+":\n")
	body, _, _ := strings.Cut(rest, "\n\n")
	return strings.FieldsFunc(body, func(r rune) bool { return r == '\n' })
}

func TestEveryCommandsHelpHasAnExampleWithRealFlags(t *testing.T) {
	seen := 0
	var visit func(path ...string)
	visit = func(path ...string) {
		seen++
		help, name := output(t, ExitOK, append(path, "--help")...), strings.Join(append([]string{"taintgate"}, path...), " ")
		examples, commands := section(help, "Examples"), section(help, "Available Commands")
		if !strings.Contains(strings.Join(examples, "\n"), name) {
			t.Errorf("%s has no example of itself", name)
		}
		for _, example := range examples {
			_, arguments, _ := strings.Cut(example, name+" ")
			for word := range strings.FieldsSeq(strings.Split(arguments, "|")[0]) {
				if strings.HasPrefix(word, "--") && commands == nil && !strings.Contains(strings.Join(section(help, "Flags"), "\n"), word+" ") {
					t.Errorf("%s has no flag %s", name, word)
				}
			}
		}
		for line := range strings.SplitSeq(help, "\n") {
			if utf8.RuneCountInString(line) > 100 {
				t.Errorf("the help of %s is too wide: %q", name, line)
			}
		}
		for _, line := range commands {
			if child := strings.Fields(line)[0]; child != "help" {
				visit(append(path[:len(path):len(path)], child)...)
			}
		}
	}
	if visit(); seen < 12 {
		t.Errorf("only %d commands were found", seen)
	}
}

func TestCompletion(t *testing.T) {
	for _, shell := range []string{"bash", "fish", "powershell", "zsh"} {
		if !strings.Contains(output(t, ExitOK, "completion", shell), "__complete") {
			t.Errorf("the script for %s never asks taintgate", shell)
		}
	}
	if script := output(t, ExitUsage, "completion", "csh"); script != "" {
		t.Errorf("a shell would source %q", script)
	}
	for typed, want := range map[string]string{"doc": "doctor", "init --reviewers ": "solo", "scan --format s": "sarif", "explain npm": "npm-lifecycle-script"} {
		if offered := output(t, ExitOK, strings.Split("__complete "+typed, " ")...); !strings.Contains(offered, want) {
			t.Errorf("after %q it offers %q", typed, offered)
		}
	}
}
