package object

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

var treeLine = "tree " + EmptyTree.String() + "\n"

func TestCommitHeadersCannotHideInOneAnother(t *testing.T) {
	const author = "author A <a@x> 60 +0130\n"
	c, err := ParseCommit(Hash{}, []byte(treeLine+author+"gpgsig x\n \n author B <b@x> 1 +0000\nparent "+EmptyTree.String()+"\n\nHi\n\nauthor C\n"))
	if err != nil || c.Author.Name != "A" || c.Author.When.Format(time.RFC3339) != "1970-01-01T01:31:00+01:30" || c.Parents != nil || c.Message != "Hi\n\nauthor C\n" {
		t.Errorf("got %+v, %v", c, err)
	}
	for _, text := range []string{
		"", author, treeLine + "parent 12\n",
		treeLine + author + "author B <b@x> 1 +0000\n",
		treeLine + author + "committer B <b@x> 1 +0000\nauthor B <b@x> 1 +0000\n",
	} {
		if _, err := ParseCommit(Hash{}, []byte(text)); !errors.Is(err, ErrMalformed) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestADamagedSignatureKeepsWhatItCan(t *testing.T) {
	for text, want := range map[string]Signature{
		"Bot":                            {Name: "Bot"},
		"<b@x>":                          {Email: "b@x"},
		"Bot<b@x> 99999999999999999 +00": {Name: "Bot", Email: "b@x"},
		"Bot <b@x> <c@x> 5 +9999":        {Name: "Bot", Email: "b@x", When: time.Unix(5, 0).UTC()},
	} {
		if got := parseSignature(text); got != want {
			t.Errorf("%q = %+v, want %+v", text, got, want)
		}
	}
}

func FuzzCommit(f *testing.F) {
	f.Add(treeLine + "parent " + EmptyTree.String() + "\nauthor A <a@x> 60 -0130\ncommitter B <> 1 +0000\n\nHi\n")
	f.Add("object " + EmptyTree.String() + "\ntype tree\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := TagTarget(Hash{}, []byte(text)); err == nil && !strings.HasPrefix(text, "object ") {
			t.Fatal("not a tag")
		}
		c, err := ParseCommit(Hash{}, []byte(text))
		if err != nil {
			return
		}
		again, err := ParseCommit(Hash{}, c.Encode())
		if err != nil || again.Tree != c.Tree || !slices.Equal(again.Parents, c.Parents) || again.Message != c.Message {
			t.Fatalf("%+v came back as %+v, %v", c, again, err)
		}
		if _, err := c.Author.When.MarshalJSON(); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzTree(f *testing.F) {
	f.Add(Tree{{Name: "a", Mode: 0o40000}, {Name: "a.c", Mode: 0o100644}, {Name: "b", Mode: 0o120000}}.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		tree, _ := ParseTree(Hash{}, data)
		seen := map[string]bool{}
		for _, entry := range tree {
			if seen[entry.Name] || tree.Find(entry.Name) != entry {
				t.Fatalf("%q is ambiguous in %v", entry.Name, tree)
			}
			seen[entry.Name] = true
		}
	})
}
