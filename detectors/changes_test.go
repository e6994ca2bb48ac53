package detectors_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/rules"
)

// change is one case of a file in testdata/changes, whose README has the format.
type change struct {
	name        string
	want        []string
	base, edits files
	local       *detectors.Local
}

var escape = regexp.MustCompile(`‹([0-9A-F]+)(?:×(\d+))?›`)

func unescape(s string) string {
	return escape.ReplaceAllStringFunc(s, func(match string) string {
		groups := escape.FindStringSubmatch(match)
		code, _ := strconv.ParseInt(groups[1], 16, 32)
		count, _ := strconv.Atoi(groups[2])
		return strings.Repeat(string(rune(code)), max(count, 1))
	})
}

func readChanges(tb testing.TB) []change {
	tb.Helper()
	names, err := filepath.Glob("testdata/changes/*.txt")
	if err != nil || len(names) == 0 {
		tb.Fatalf("no cases: %v", err)
	}
	var all []change
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			tb.Fatal(err)
		}
		for _, text := range strings.Split("\n"+string(data), "\n== ")[1:] {
			all = append(all, parseChange(txtar.Parse([]byte(unescape(text)))))
		}
	}
	return all
}

func parseChange(archive *txtar.Archive) change {
	lines := strings.Split(strings.TrimSpace(string(archive.Comment)), "\n")
	c := change{name: lines[0], want: lines[1:], base: files{}, edits: files{}}
	for _, file := range archive.Files {
		name, mode, _ := strings.Cut(file.Name, " as ")
		text := strings.TrimRight(string(file.Data), "\n") + "\n"
		if mode == "symlink" {
			text = strings.TrimSpace(text)
		}
		prefix := map[string]string{"symlink": symlink, "executable": executable}[mode]
		switch path := name[1:]; name[0] {
		case '+':
			c.edits[path] = prefix + text
		case '-':
			c.base[path], c.edits[path] = prefix+text, ""
		case '~':
			c.base[path], c.edits[path] = version(text, '-', '+'), prefix+version(text, '+', '-')
		case '!':
			c.addLocal(path, text)
		default:
			c.base[name] = prefix + text
		}
	}
	return c
}

func (c *change) addLocal(path, text string) {
	if c.local == nil {
		c.local = &detectors.Local{}
	}
	file := detectors.LocalFile{Path: path, Content: detectors.Content{Data: []byte(text), Size: int64(len(text))}}
	if strings.HasSuffix(path, "config") {
		c.local.Configs = append(c.local.Configs, file)
	} else {
		c.local.Hooks = append(c.local.Hooks, file)
	}
}

func version(diff string, keep, drop byte) string {
	var b strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] != drop {
			b.WriteString(strings.TrimPrefix(line, string(keep)))
		}
	}
	return b.String()
}

func (c change) findings(tb testing.TB) []detectors.Finding {
	in := input(tb, c.base, c.edits)
	in.Local = c.local
	return compare(tb, in).Findings
}

// sketch writes a finding as the cases do, with more detail toward the end.
func sketch(f detectors.Finding) string {
	text := fmt.Sprintf("%s %s %s via", f.Severity, f.Path, f.Rule)
	for _, step := range f.Via {
		text += fmt.Sprintf(" %s:%d", step.Path, step.Line)
	}
	return text + " "
}

func TestChanges(t *testing.T) {
	for _, c := range readChanges(t) {
		t.Run(c.name, func(t *testing.T) {
			var got, loud []string
			for _, f := range c.findings(t) {
				if got = append(got, sketch(f)); f.Severity > rules.Low {
					loud = append(loud, sketch(f))
				}
			}
			for _, want := range c.want {
				if !slices.ContainsFunc(got, func(s string) bool { return strings.HasPrefix(s, want+" ") }) {
					t.Errorf("no finding is %q; got %q", want, got)
				}
			}
			for _, s := range loud {
				if !slices.ContainsFunc(c.want, func(want string) bool { return strings.HasPrefix(s, want+" ") }) {
					t.Errorf("unwanted finding %q", s)
				}
			}
		})
	}
}

func TestChangesGiveTheSameFindingsHoweverTheyAreSaved(t *testing.T) {
	for _, c := range readChanges(t) {
		want := outline(c.findings(t))
		for _, v := range variants {
			if v.content == nil {
				continue
			}
			saved := c
			saved.edits = files{}
			for name, content := range c.edits {
				if saved.edits[name] = content; content != "" && !strings.Contains(content, "\x00") {
					saved.edits[name] = v.content(content)
				}
			}
			if got := outline(saved.findings(t)); !slices.Equal(got, want) {
				t.Errorf("%s, as %s: got %q, want %q", c.name, v.name, got, want)
			}
		}
	}
}

func FuzzCompare(f *testing.F) {
	for _, c := range readChanges(f) {
		for name, content := range c.edits {
			f.Add(name, c.base[name], content)
		}
	}
	for _, rule := range rules.All() {
		for _, e := range rule.Examples.Flagged {
			f.Add(e.Path, e.Before, e.After)
		}
	}
	f.Fuzz(func(t *testing.T, name, before, after string) {
		if !fs.ValidPath(name) || !filepath.IsLocal(name) || name == "." || strings.HasPrefix(name, ".husky") {
			t.Skip("no tree holds this path")
		}
		base := files{".husky/pre-push": "sh tools/x.sh; node tools/x.js; python tools/x.py; make; npm test", name: before}
		for _, found := range compare(t, input(t, base, files{name: after})).Findings {
			if _, known := rules.Lookup(found.Rule); !known || found.Severity < rules.Low || found.Runs.Phrase() == "" || found.Message == "" ||
				strings.Contains(found.Message, "which is a bug") {
				t.Fatalf("incomplete finding: %+v", found)
			}
		}
	})
}
