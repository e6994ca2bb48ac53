package doc

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

var generated = []struct {
	format Format
	text   string
}{
	{JSON, `{"v": 3, "packages": {"a": {"x": [1, {}]},` + "\n" + `"b": null}, "list": [{"c": "d"}]}`},
	{YAML, "---\nv: '9.0'\n\npackages:\n\n  '@a/b@1':\n    resolution: {integrity: sha512-x==, tarball: https://h/a.tgz}\n    os: [a, 'b']\n    peers:\n      - c\n  d@1: {}\n---\nv: 2\n"},
	{YAML, "packages:\n  a:\n    note: |-\n      b:\n      # c\n\n  ? long\n  : e: \"\\x41\"\n  f: 'it''s' # g\n"},
	{TOML, "v = 1\n[[package]]\nname = 'a'\n[package.x]\ny = [{z = 1}]\n[[package]]\nname = 'b'\n[meta]\nk = 1\n[package.late]\n[[package]]\n[[package]]\n"},
}

func entries(read func(Format, []byte, int, Visitor) error, format Format, text string, depth int) ([]string, error) {
	var all []string
	err := read(format, []byte(text), depth, func(section string, n *Node) {
		all = append(all, fmt.Sprintf("%q %q %d %s", section, n.Key, n.Line, n.Canonical()))
	})
	slices.Sort(all)
	return all, err
}

func TestStreamVisitsWhatWalkVisits(t *testing.T) {
	for _, c := range generated {
		got, err := entries(Stream, c.format, c.text, 2)
		want, _ := entries(Walk, c.format, c.text, 2)
		if err != nil || len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q, %v\nwant %q", c.text, got, err, want)
		}
	}
}

func TestStreamDeclinesYAMLWhoseMeaningCrossesEntries(t *testing.T) {
	for _, text := range []string{
		"p:\n  a: &x {v: 1}\n  b: *x\n",
		"p:\n  <<: {a: 1}\n",
		"p:\n  a: \"open\n  b: closed\"\n",
		"p:\n  # c\r  a: 1\n",
		"{p: {a: 1}}",
	} {
		if _, err := entries(Stream, YAML, text, 2); !errors.Is(err, ErrIrregular) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestStreamReportsDuplicateEntries(t *testing.T) {
	for format, text := range map[Format]string{JSON: `{"p": {"a": 1, "a": 2}}`, YAML: "p:\n  a: 1\np:\n  b: 1"} {
		if _, err := entries(Stream, format, text, 2); !errors.As(err, new(*DuplicateKeyError)) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestStreamRefusesAnEntryOfUnboundedSize(t *testing.T) {
	text := `{"p": {"a": [` + strings.Repeat("{},", maxEntryNodes) + `]}}`
	if _, err := entries(Stream, JSON, text, 2); !errors.As(err, new(*SyntaxError)) {
		t.Errorf("got %v", err)
	}
}

// FuzzStream holds the streaming readers to the full parsers: where both accept
// a file, they must agree on it.
func FuzzStream(f *testing.F) {
	for _, c := range generated {
		f.Add(c.text, true)
		f.Add(c.text, false)
	}
	f.Fuzz(func(t *testing.T, text string, deep bool) {
		depth := 1
		if deep {
			depth = 2
		}
		for _, format := range []Format{JSON, YAML, TOML} {
			got, err := entries(Stream, format, text, depth)
			if err != nil {
				continue
			}
			if want, err := entries(Walk, format, text, depth); err == nil && !slices.Equal(got, want) {
				t.Fatalf("%s:\n got %q\nwant %q", format, got, want)
			}
		}
	})
}
