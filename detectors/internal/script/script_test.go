package script

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/detectors/internal/trigger"
)

// sample is one line of a file in testdata, with the words of its heading.
type sample struct{ language, danger, src string }

func samples(tb testing.TB, name string) []sample {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	var all []sample
	var s sample
	for line := range strings.Lines(string(data)) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "[."):
			s.language, s.danger, _ = strings.Cut(strings.Trim(line, "[]"), " ")
		case line != "" && s.language != "":
			s.src = strings.ReplaceAll(line, "⏎", "\n")
			all = append(all, s)
		}
	}
	return all
}

func TestDangers(t *testing.T) {
	for _, s := range samples(t, "dangers.txt") {
		var found []string
		for _, command := range Program(trigger.Trigger{}, s.src, s.language, "") {
			if command.Danger.Rule != "" {
				found = append(found, command.Danger.Rule)
			}
		}
		if got := cmp.Or(last(found), "none"); got != s.danger {
			t.Errorf("%s: got %s, want %s, for %q", s.language, got, s.danger, s.src)
		}
	}
}

func TestCalls(t *testing.T) {
	anchors := strings.NewReplacer(trigger.Here, "~", trigger.Root, "^", trigger.Unknown, "?")
	for _, s := range samples(t, "calls.txt") {
		src, want, _ := strings.Cut(s.src, " => ")
		var got []string
		for _, command := range Program(trigger.Trigger{}, src, s.language, "") {
			for _, call := range command.Calls {
				if call.Name != "" {
					got = append(got, call.Runner+" "+call.Name)
				} else {
					got = append(got, anchors.Replace(trigger.Join(call.Dir, call.Path)))
				}
			}
		}
		if want == "-" && len(got) > 0 || want != "-" && !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %s, for %q", s.language, got, want, src)
		}
	}
}

func FuzzProgram(f *testing.F) {
	for _, s := range slices.Concat(samples(f, "dangers.txt"), samples(f, "calls.txt")) {
		f.Add(s.src, s.language)
	}
	f.Fuzz(func(t *testing.T, src, language string) {
		lines := strings.Count(src, "\n") + 1
		for _, command := range Program(trigger.Trigger{}, src, language, "") {
			if command.Line < 1 || command.EndLine < command.Line || command.EndLine > lines {
				t.Fatalf("lines %d to %d are not within the script's %d", command.Line, command.EndLine, lines)
			}
		}
	})
}
