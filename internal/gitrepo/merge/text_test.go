package merge

import (
	"bytes"
	"testing"
)

// The comparison with git is in package gitrepo, which merges whole trees.
func FuzzText(f *testing.F) {
	f.Add([]byte("a\nb\nc\n"), []byte("A\nb\nc\n"), []byte("a\nb\nC"))
	f.Add([]byte("x\nx\na\nx\n"), []byte("a\nx\nx\nx\n"), []byte("x\na\nx\n"))
	f.Fuzz(func(t *testing.T, base, ours, theirs []byte) {
		merged, ok := Text(base, ours, theirs)
		if swapped, swappedOK := Text(base, theirs, ours); ok != swappedOK || !bytes.Equal(merged, swapped) {
			t.Fatalf("%q, %v; but with the sides swapped %q, %v", merged, ok, swapped, swappedOK)
		}
		if alone, ok := Text(base, ours, base); ok && !bytes.Equal(alone, ours) || !ok && !bytes.Contains(append(base[:len(base):len(base)], ours...), []byte{0}) {
			t.Fatalf("one side alone gives %q, %v", alone, ok)
		}
	})
}
