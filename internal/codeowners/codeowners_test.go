package codeowners

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func owners(text, path string) string {
	return strings.Trim(fmt.Sprint(Parse([]byte(text)).Owners(path)), "[]")
}

func TestAPlainLineReplacesTheOwnersOfItsFiles(t *testing.T) {
	for _, c := range []struct{ pattern, in, out string }{
		{"*.js", "a/b.js", "a/b.jsx"},
		{"docs", "a/docs/b", "a/docsite"},
		{"docs/", "a/docs/b", "a/docs"},
		{"/docs", "docs", "a/docs"},
		{"/docs/**", "docs/a/b", "docs"},
		{"docs/*", "docs/a", "docs/a/b"},
		{"docs/*/", "docs/a/b", "docs/a"},
		{"docs/api", "docs/api/a", "a/docs/api"},
		{"**/logs", "logs/a", "Logs/a"},
		{"/a/**/b?", "a/b1", "a/b"},
		{"/*", "a", "a/b"},
		{"/routes/$id.tsx", "routes/$id.tsx", "routes/id.tsx"},
		{"/données/", "données/a", "donnees/a"},
		{"/文档/", "文档/a", "文/a"},
		{`/my\ docs/`, "my docs/a", "my/a"},
		{`/app/\[id\]/`, "app/[id]/a", "app/i/a"},
		{`/a\*`, "a*", "ab"},
		{"/app/(shop)/@modal/+page~%=&,.ts", "app/(shop)/@modal/+page~%=&,.ts", "app/a"},
		{"/{{name}}/", "{{name}}/a", "name/a"},
	} {
		text := "* @all\n" + c.pattern + " @mei\n"
		if in, out := owners(text, c.in), owners(text, c.out); in != "mei" || out != "all" {
			t.Errorf("%s: %s is owned by %q, and %s by %q", c.pattern, c.in, in, c.out, out)
		}
	}
}

func TestOwnersAreReadInEveryForm(t *testing.T) {
	for line, want := range map[string]string{
		"/a @mei\t@acme/ops.eu":           "mei acme/ops.eu",
		"/a @mei_acme":                    "mei_acme",
		"/a o'neil+x@acme.technology":     "o'neil+x@acme.technology",
		"  /a @mei # and @ravi, caf\xe9":  "mei",
		"/a @mei#why":                     "mei",
		"/a # nobody's":                   "",
		"/a":                              "",
		"# /a @mei":                       "all",
		"/a @mei, @ravi":                  "mei ravi] [all",
		"/a @mei @tidy[bot]":              "mei] [all",
		"/a @mei and @ravi":               "mei ravi] [all",
		"/a acme/ops":                     "acme/ops] [all",
		"/a\u00a0@mei":                    "mei] [all",
		"/a @mei\u200b":                   "mei] [all",
		"/a @méi":                         "(nobody: mend CODEOWNERS line 2)] [all",
		"/a @ mei":                        "(nobody: mend CODEOWNERS line 2)] [all",
		"/a @mei,\n/a @ravi":              "ravi",
		"/a @mei,\n/a @ravi,":             "ravi] [mei] [all",
		"# a stray return\r/a":            "all",
		"/b @ravi\r/a @mei\r/c @ravi\r\n": "mei] [all",
	} {
		if got := owners("* @all\n"+line, "a"); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestADoubtfulLineAddsItsOwnersOnlyWhereItMayApply(t *testing.T) {
	for _, c := range []struct{ pattern, in, out string }{
		{"/app/[id]/", "app/[id]/a", "app/home/a"},
		{"*.[ch]", "src/a.c", "src/a.go"},
		{"/app/[id", "app/[id/a", "app/i"},
		{"/app/[...slug]/[z-a].ts", "app/[...slug]/[z-a].ts", "app/a.ts"},
		{"!/docs/", "docs/a", "src/a"},
		{`\#notes`, "#notes", "src/a"},
		{"/c#/", "c#/a", "c/a"},
		{"/my docs/", "my docs/a", "docs/a"},
		{`"/my old docs/"`, "my old docs/a", "docs/a"},
		{`\docs\api`, "docs/api/a", "docs/a"},
		{`docs\api\`, "docs/api/a", "docs/a"},
		{"/docs/***", "docs/a/b", "src/a"},
		{"/docs//api", "docs/api/a", "docs/a"},
		{"/caf\xe9/", "café/a", "docs/a"},
		{"/cafe\u0301/", "caf\u00e9/a", "cafe/a"},
		{"/caf\u00e9/", "cafe\u0301/a", "cafe/a"},
		{"\ufeff/docs/", "docs/a", "src/a"},
		{"/a\u200cb/", "a\u200cb/c", "src/a"},
	} {
		text := "* @all\n" + c.pattern + " @mei\n"
		if in, out := owners(text, c.in), owners(text, c.out); in != "mei] [all" || out != "all" {
			t.Errorf("%q: %s is owned by %q, and %s by %q", c.pattern, c.in, in, c.out, out)
		}
		if got := owners("* @all\n"+c.pattern+"\n", c.in); !strings.HasSuffix(got, "all") {
			t.Errorf("%q without owners leaves %s to %q", c.pattern, c.in, got)
		}
	}
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	const text = "/é/ @mei\n\n# Docs\n/docs/ @ravi\n"
	files := []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r")}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, bom := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			wide, err := unicode.UTF16(order, bom).NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, wide)
		}
	}
	for _, file := range files {
		if first, last := owners(file, "é/a"), owners(file, "docs/a"); first != "mei" || last != "ravi" {
			t.Errorf("%q: got %q and %q", file, first, last)
		}
	}
}

func TestAnUnreadableFileLeavesEveryPathToNobody(t *testing.T) {
	for _, path := range []string{"a", ".github/a/b"} {
		if got := fmt.Sprint(Unreadable("too large").Owners(path)); got != "[[(nobody: too large)]]" {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func FuzzALineThatIsNotPlainNeverLoosens(f *testing.F) {
	f.Add("/app/[id]/ @mei", "app/[id]/a")
	f.Add(`a\ @mei`, "a")
	f.Fuzz(func(t *testing.T, line, path string) {
		rules := Parse([]byte("** @all\n" + line))
		plain := slices.ContainsFunc(rules[1:], func(r Rule) bool { return r.exact != nil })
		if sets := rules.Owners(path); !plain && rules[0].exact.match(path) && !strings.Contains(fmt.Sprint(sets), "[all]") {
			t.Fatalf("the owners are %q", sets)
		}
	})
}
