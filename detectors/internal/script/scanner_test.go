package script

import (
	"strings"
	"testing"
)

func valueOf(src, language string) string {
	var b strings.Builder
	for _, line := range Lines(src, language) {
		b.WriteString(line.Value)
	}
	return b.String()
}

// Each sample holds the word "live" in a literal that looks like a comment, or after one.
func TestALiteralIsKeptAndTheCommentAfterItIsNot(t *testing.T) {
	for language, samples := range map[string][]string{
		".js": {
			"a = `${`\n // `}`; live()", "a = /[/ //]'/; live()", "a = 1 /* ' */ + ' // '; live()", "a = b / 2; live('/')", "<a>it's</a>\nlive()",
			"a = b.map / 2, c = '/ // '; live()", "i++ / 2; a = '/ // '; live()", "a = 8\n / 2, b = '/ // '; live()", "a = b! / 2, c = `\n // live`",
		},
		".rb": {
			"a = \"\n # \"; live", "a = %q(a (b)\n # ); live", "a.match /a #/; live\nb = c / 2", "a = \"#{\" # \"}\"; live", "f(<<~A, <<'B')\n'\nA\n # live\nB",
			"a == ?/; live", "=begin\ndon't\n=end\nlive", "a;# don't\nlive", "a = b % 2 << c; live $'",
			"a = <<eos\n # live\neos", "a = <<E\n  E\n # live\nE", `a = /#{f("/")}/; b = " # "; live`, "a.inject(:/); live", "a <<b; live", `a<<"b"; live`,
		},
		".pl":     {"s{'} { # }; live", "tr/'/ #/; live", "$h{s} = -s $a; y => $#a; live", "print <<E;\n # @{[live]}\nE", "$a //= $b / 2; live", "s,a, #,; live"},
		".php":    {"<?php # don't\nlive();", "<?php f(<<<E\n/*\n  E); live();", "it's <?php $a = '\n // '; live(); ?> it's <?php"},
		".ps1":    {`$a = "C:\"; $b = " # "; live`, "$a = \"`\" # \"; live", "$a = @'\n<#\n'@ | live", `$a = "$(" # ")"; live`, "1 <# # #>; live", "#Requires -Modules live"},
		".exs":    {"a = ~s(x # y); live", "a = ~s(() <> live", "a = ~r/\"/\nb = \" # \"; live"},
		".swift":  {`a = #"x" // "#; live()`, `a = "\(" // ")"; live()`},
		".just":   {"# Don't format a/**/*.rs\na := `live`"},
		".rs":     {"fn f<'a>(c: &'a str) { g('\"', 'a', \"\n // \"); live() }", "g(r#\"\" // \"#, r\"\\\"); live()"},
		".go":     {"a := `\\`; b := ` // `; live()"},
		".gradle": {`a = "${" // "}"; live()`, `a = ~/'/; b = ' // '; live()`},
		".lua":    {"a = [=[\n ]] -- ]=]; live()"},
	} {
		for _, src := range samples {
			got := valueOf(src+"\n"+CommentMarker(language)+" don't note this\n", language)
			if !strings.Contains(got, "live") || strings.Contains(got, "note") {
				t.Errorf("%s: %q is read as %q", language, src, got)
			}
		}
	}
}

func TestQuotesAndLineBreaksCountOnlyWhereTheyChangeTheMeaning(t *testing.T) {
	for _, test := range []struct {
		language, before, after string
		same                    bool
	}{
		{".rb", `puts 'a@b'`, `puts "a@b"`, true},
		{".js", `f('${a}\n')`, `f("${a}\n")`, true},
		{".js", "f(a,\n  b)", "f(a, b)", true},
		{".rb", `puts '#{a}'`, `puts "#{a}"`, false},
		{".pl", `print '@{[a]}'`, `print "@{[a]}"`, false},
		{".php", `<?php echo '{$f()}';`, `<?php echo "{$f()}";`, false},
		{".ps1", `echo '$(a)'`, `echo "$(a)"`, false},
		{".gradle", `f '${a()}'`, `f "${a()}"`, false},
		{".js", "sh(`#a`)", "sh(`#\na`)", false},
	} {
		if same := valueOf(test.before, test.language) == valueOf(test.after, test.language); same != test.same {
			t.Errorf("%s: %q and %q are read alike: %t", test.language, test.before, test.after, same)
		}
	}
}
