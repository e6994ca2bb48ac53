package inert

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestUntrustedTextStaysText(t *testing.T) {
	const j = "&#8288;"
	for _, tc := range []struct {
		escape   func(string) string
		in, want string
	}{
		{Line, "café 日本 a::b", "café 日本 a::b"},
		{Line, "a\x1b[2J\r\n\tb\xff", `a\x1b[2J\r\n\tb\xff`},
		{Line, "a\u202eb\u200b\u0085\u3164\U000e0041", `a\u{202E}b\u{200B}\u{0085}\u{3164}\u{E0041}`},
		{Line, "  ::error::x", `  \x3a:error::x`},
		{Line, "a ###[error]", `a ###\x5berror]`},
		{Markdown, "runs on install: yes", "runs on install: yes"},
		{Markdown, "**a** <b>|[x](y) &amp;", `\*\*a\*\* &lt;b&gt;\|\[x\](y) &amp;amp;`},
		{Markdown, "@org/team #1 GH-2", "@" + j + `org/team \#` + j + "1 GH-" + j + "2"},
		{Markdown, "https://a.example www.b.example", "https:" + j + "//a.example www." + j + "b.example"},
		{Markdown, "    - item", `\- item`},
		{Markdown, "1. item", `1\. item`},
		{Code, "a b", "`a b`"},
		{Code, "`a``\n", "``` `a``\\n ```"},
		{Code, "", "` `"},
	} {
		if got := tc.escape(tc.in); got != tc.want {
			t.Errorf("%q: got %q, want %q", tc.in, got, tc.want)
		}
	}
}

func TestClipCountsCharacters(t *testing.T) {
	for n, want := range []string{"", "…", "é…", "ééé", "ééé"} {
		if got := Clip("ééé", n); got != want {
			t.Errorf("Clip to %d: got %q, want %q", n, got, want)
		}
	}
}

func FuzzEscapes(f *testing.F) {
	f.Add(" ::set-output ##[x]\x1b\n`@a <b>")
	f.Fuzz(func(t *testing.T, s string) {
		for _, out := range []string{Line(s), Markdown(s), Code(s)} {
			if !utf8.ValidString(out) || strings.ContainsFunc(out, Hidden) ||
				strings.Contains(out, "##[") || strings.HasPrefix(strings.TrimSpace(out), "::") {
				t.Fatalf("%q became %q", s, out)
			}
		}
		if out := Markdown(s); strings.ContainsAny(out, "<>") {
			t.Fatalf("%q became %q", s, out)
		}
	})
}
