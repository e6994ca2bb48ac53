package gitconfig_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/gitconfig"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

var samples = []string{
	"[core] hooksPath = x",
	"\xef\xbb\xbf[Core]\r\n\tPager = less \"-R ; \" # why\r\n\tbare\r\n",
	"[remote \"Or\\\"i\\gin\"]\nurl=a\\\n  b\\t\\n\n[Old.Style]k=\n",
	"[a.B \"C\"]k = \"\" x \"\"\n[a][b]k=1;2\n",
	"[core \"pager\x00\"]\nharmless = evil\x00tail\n",
	"top = 1\n[a]\nk = v\\",
	"[a]\nk = \"open\n", "[a]\nk = \\q\n", "[a\n]", "[]", "[a \"b\" ]", "[a]\n1k = v", "[a]\nk # c", "[a]\nk_k = v",
}

func TestParseAgreesWithGit(t *testing.T) {
	repo := gittest.Init(t)
	for _, text := range samples {
		repo.Write("sample", text)
		want, gitErr := repo.Try("config", "--file", "sample", "--list")
		entries, err := gitconfig.Parse([]byte(text))
		if (err != nil) != (gitErr != nil) {
			t.Errorf("%q: error %v, but git's is %v", text, err, gitErr)
		}
		var lines []string
		for _, e := range entries {
			if e.NoValue {
				lines = append(lines, e.Key())
			} else {
				lines = append(lines, e.Key()+"="+e.Value)
			}
		}
		if got := strings.Join(lines, "\n"); err == nil && got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestParseNumbersLinesAndKeepsWhatPrecedesAFault(t *testing.T) {
	got, err := gitconfig.Parse([]byte("# c\n[alias \"X\"]\nA = 1\\\n2\n\nb\nc = \"\n"))
	want := []gitconfig.Entry{
		{Section: "alias", Subsection: "X", Name: "a", Value: "12", Line: 3, EndLine: 4},
		{Section: "alias", Subsection: "X", Name: "b", NoValue: true, Line: 6, EndLine: 6},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if syntax, ok := errors.AsType[*gitconfig.SyntaxError](err); !ok || syntax.Line != 7 {
		t.Errorf("error = %v, want one on line 7", err)
	}
}

func TestBoolReadsGitsSpellings(t *testing.T) {
	for text, want := range map[string][2]bool{
		"Yes": {true, true}, "2": {true, true}, "off": {false, true}, "": {false, true}, "0": {false, true}, "./hook": {},
	} {
		if value, ok := (gitconfig.Entry{Value: text}).Bool(); [2]bool{value, ok} != want {
			t.Errorf("%q = %v, %v; want %v", text, value, ok, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _ := gitconfig.Parse(data)
		for _, e := range entries {
			if e.Name == "" || e.Line < 1 || e.EndLine < e.Line || e.EndLine > 1+strings.Count(string(data), "\n") {
				t.Fatalf("impossible entry %+v", e)
			}
		}
	})
}
