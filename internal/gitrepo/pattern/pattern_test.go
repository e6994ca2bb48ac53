package pattern

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

func TestIgnoreAgreesWithGitOnGeneratedPatterns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split(`a|b|a|b|/|/|*|*|?|**/|/**/|[ab]|[!a]|[a-c]|[]a]|[[:upper:]]|[[:x:]]|[|]|\*|\|-| |\ |#|{a,b}`, "|")
	names := []string{"a", "b", "ab", "ba", "B", "*", "]", "a ", "-", "[", "#", "é"}
	g := gittest.Init(t)
	var paths []string
	rules := map[string]*Ignore{}
	for i := range 400 {
		var text string
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		// Git lets ** cross directories after plain text too, against its manual.
		if i := strings.Index(text, "**"); i > 0 && text[i-1] != '/' {
			continue
		}
		dir := fmt.Sprint("case", i)
		g.Write(dir+"/.gitignore", text)
		rules[dir] = new(Ignore).With(dir, []byte(text))
		for range 40 {
			file := dir
			for range 1 + random.IntN(3) {
				file += "/" + names[random.IntN(1+random.IntN(len(names)))]
			}
			paths = append(paths, file)
		}
	}
	ignored := map[string]bool{}
	for file := range strings.SplitSeq(g.Pipe(strings.Join(paths, "\x00"), "check-ignore", "-z", "--stdin"), "\x00") {
		ignored[file] = true
	}
	for _, file := range paths {
		dir, _, _ := strings.Cut(file, "/")
		got := false
		for p := file; p != dir; p = path.Dir(p) {
			got = got || rules[dir].Match(p, p != file, new(Budget))
		}
		if got != ignored[file] {
			t.Errorf("%+v on %q: ignored = %v", rules[dir].rules, file, got)
		}
	}
}

func TestAttributesAgreeWithGit(t *testing.T) {
	const top = "[attr]lock -text merge=ours loop\n[attr]loop lock\n* text=auto\n*.bin binary\n*.lock lock text\n\"a b\" eol=lf\n# *.c -text\nsub/ -text\n"
	const sub = "*.bin !merge\n/x.c eol=crlf\r\n[attr]binary text\n"
	g := gittest.Init(t)
	g.Write(".gitattributes", top)
	g.Write("sub/.gitattributes", sub)
	outer := new(Attributes).With("", []byte(top))
	for attributes, files := range map[*Attributes][]string{
		outer:                          {"x.c", "x.bin", "x.lock", "a b"},
		outer.With("sub", []byte(sub)): {"sub/x.c", "sub/y/x.c", "sub/x.bin"},
	} {
		for _, file := range files {
			for answer := range slices.Chunk(strings.Split(g.Git("check-attr", "-z", "text", "merge", "eol", "--", file), "\x00")[:9], 3) {
				got := strings.TrimSpace(attributes.Of(file, new(Budget))[answer[1]])
				if want := strings.TrimSuffix(answer[2], "unspecified"); got != want {
					t.Errorf("%s of %s = %q, want %q", answer[1], file, got, want)
				}
			}
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add("**/a[!b-c[:alpha:]]\\ \n!x/\n[attr]m m -a\n\"q\" m b=c", "x/ab")
	f.Add(strings.Repeat("*a", 40)+"*b?\n"+strings.Repeat("**/a/", 40)+"b?", strings.Repeat("a/", 60)+strings.Repeat("a", 90))
	f.Fuzz(func(t *testing.T, rules, file string) {
		new(Attributes).With("", []byte(rules)).Of(file, new(Budget))
		ignore := new(Ignore).With("", []byte(rules))
		ignore.Match(file, false, new(Budget))
		if ignore.With("", []byte("!*")).Match(file, true, new(Budget)) {
			t.Fatal("the innermost rule did not win")
		}
	})
}
