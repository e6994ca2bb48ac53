package conceal

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func FuzzHits(f *testing.F) {
	f.Add([]byte("a\u202e\u200d\U0001F3F4\U000E0067\n\x00" + strings.Repeat(" ", 200) + "run();"))
	f.Fuzz(func(t *testing.T, data []byte) {
		hits := slices.Concat(Invisible(data), Padded(data), NULs(data))
		for _, hit := range hits {
			if hit.Line < 1 || hit.Line > bytes.Count(data, []byte("\n"))+1 || hit.Hidden == "" {
				t.Fatalf("%+v is not in the text", hit)
			}
		}
		if added := Added(hits, hits); len(added) > 0 && len(hits) < maxHits {
			t.Fatalf("a text adds %+v to itself", added)
		}
		if len(Invisible(slices.Concat(data, []byte("\na\u202e")))) == 0 {
			t.Fatal("the text hides an override that follows it")
		}
	})
}
