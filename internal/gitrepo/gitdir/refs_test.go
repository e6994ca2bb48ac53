package gitdir

import (
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/gitconfig"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

func FuzzRefs(f *testing.F) {
	digits := strings.Repeat("a", 40)
	f.Add("ref: refs/heads/main\n", "# pack-refs with: peeled\n"+digits+" refs/heads/main\n^"+digits+"\n")
	f.Add("ref: ../secret\n", "")
	f.Add("ref: HEAD", " refs/heads/main\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, head, packed string) {
		files := gittest.At(t, dir)
		files.Write("secret", digits)
		files.Write(".git/HEAD", head)
		files.Write(".git/packed-refs", packed)
		d := &Dir{Git: files.Path(".git"), Common: files.Path(".git")}
		refs, _ := d.Refs(nil)
		ref, _ := d.FirstRef("HEAD")
		for _, ref := range append(refs, ref) {
			if !ref.ID.IsZero() && !strings.Contains(strings.ToLower(head+packed), ref.ID.String()) {
				t.Fatalf("%v came from elsewhere", ref)
			}
		}
	})
}

func FuzzRefspec(f *testing.F) {
	f.Add("+refs/heads/*:refs/remotes/origin/*", "refs/heads/main")
	f.Add("refs/pull/*/head:refs/pr/*", "refs/pull/1/head")
	f.Add("^refs/heads/x", "refs/heads/x")
	f.Fuzz(func(t *testing.T, refspec, merge string) {
		d := &Dir{Config: &Config{settings: []setting{
			{Entry: gitconfig.Entry{Section: "branch", Subsection: "b", Name: "remote", Value: "origin"}},
			{Entry: gitconfig.Entry{Section: "branch", Subsection: "b", Name: "merge", Value: merge}},
			{Entry: gitconfig.Entry{Section: "remote", Subsection: "origin", Name: "fetch", Value: refspec}},
		}}}
		_, destination, _ := strings.Cut(refspec, ":")
		prefix, suffix, _ := strings.Cut(destination, "*")
		if got := d.Upstream("b"); got != "" && (!strings.HasPrefix(got, prefix) || !strings.HasSuffix(got, suffix)) {
			t.Fatalf("%q is outside the destination", got)
		}
	})
}
