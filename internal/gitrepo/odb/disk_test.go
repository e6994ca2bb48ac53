package odb

import (
	"path/filepath"
	"testing"
)

func FuzzAlternate(f *testing.F) {
	for _, seed := range []string{"../../other/objects\n", `"/with\ttab"`, "# comment", "\r\n"} {
		f.Add(seed)
	}
	from := f.TempDir()
	f.Fuzz(func(t *testing.T, line string) {
		if path := alternate(from, line); path != "" && (!filepath.IsAbs(path) || path != filepath.Clean(path)) {
			t.Fatalf("%q would depend on the working directory, or be listed twice", path)
		}
	})
}
