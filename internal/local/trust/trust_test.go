package trust

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/gitconfig"
	"github.com/taintgate/taintgate/internal/gitrepo"
)

func localFile(path, text string) detectors.LocalFile {
	return detectors.LocalFile{Path: path, Content: detectors.Content{Data: []byte(text), Size: int64(len(text))}}
}

func sample(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/trust-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// The sample's digests were made apart from this code, by docs/hooks.md.
func TestAVersion1FileStillTrustsTheSameThings(t *testing.T) {
	items, err := parse(sample(t))
	if err != nil {
		t.Fatal(err)
	}
	s := &Store{digests: map[string]bool{}}
	s.include(items)
	left := s.Untrusted(&detectors.Local{
		Hooks:   []detectors.LocalFile{localFile(".git/hooks/post-merge", "#!/bin/sh\nmake deps\n"), localFile(".git/hooks/post-commit", "#!/bin/sh\nmake deps\n")},
		Configs: []detectors.LocalFile{localFile(".git/config", "[core]\n\tpager = delta\n\teditor = delta\n")},
	})
	if len(left.Hooks) != 1 || left.Hooks[0].Path != ".git/hooks/post-commit" || string(left.Configs[0].Content.Data) != "\n\n[core] editor = \"delta\"\n" {
		t.Errorf("left untrusted: %+v", left)
	}
	if !s.Has(NewItem(Finding, "", "npm-lifecycle-script", "package.json", "100644", "0967ef424bce6791893e9a57bb952f80fd536e93")) {
		t.Error("the finding is not trusted")
	}
}

func TestTrustBelongsToOneRepositoryAndAddsUp(t *testing.T) {
	home := t.TempDir()
	open := func(repository string) *Store {
		s, err := Open(gitrepo.Places{Common: repository}, func(name string) string {
			return map[string]string{"HOME": home, "XDG_STATE_HOME": "relative"}[name]
		})
		if err != nil || filepath.Dir(s.Path) != filepath.Join(home, ".local", "state", "taintgate", "trust") {
			t.Fatalf("%s: %v", s.Path, err)
		}
		return s
	}
	one, two := NewItem(Key, "", "a", "bc"), NewItem(Key, "", "ab", "c")
	first, second := open("one"), open("one")
	if err := first.Add([]Item{one}, time.Now()); err != nil || first.Has(two) {
		t.Fatalf("trusting one item: %v", err)
	}
	if err := second.Add([]Item{two}, time.Now()); err != nil || !open("one").Has(one) || !open("one").Has(two) || open("other").Has(one) {
		t.Errorf("trusting another: %v", err)
	}
	if homeless, _ := Open(gitrepo.Places{}, func(string) string { return "" }); homeless.Add([]Item{one}, time.Now()) == nil {
		t.Error("something was trusted with nowhere to keep it")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if items, err := parse(data); err != nil && items != nil {
			t.Errorf("%q is damaged, and trusts %v", data, items)
		}
	})
}

// Leaving trusted keys out must not change what the others say.
func FuzzWithKeys(f *testing.F) {
	f.Add("[core] pager = \" a\\tb \\\n c\" # d\n\tbare\n[url \"a\\\"b\"]\ninsteadOf=\\\\\n[a.b]c=\"\\n;\"")
	f.Add("[ \"0\"]a\n[.]a")
	f.Add("[ \"0\x00\"]a")
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := gitconfig.Parse([]byte(text))
		if err != nil {
			return
		}
		file := withKeys(localFile(".git/config", text), entries...)
		again, err := gitconfig.Parse(file.Content.Data)
		if err != nil || !slices.EqualFunc(entries, again, func(a, b gitconfig.Entry) bool {
			return a.Key() == b.Key() && a.Value == b.Value && a.NoValue == b.NoValue && a.Line == b.Line
		}) {
			t.Errorf("%q became %q: %v", text, file.Content.Data, err)
		}
	})
}
