package gitdir

import (
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/gittest"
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
