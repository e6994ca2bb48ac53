package catalog

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestGlobsMatchAsTheLibrarysDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	path := func(segments ...string) string {
		parts := make([]string, 1+random.IntN(4))
		for i := range parts {
			parts[i] = segments[random.IntN(len(segments))]
		}
		return strings.Join(parts, "/")
	}
	for range 20_000 {
		pattern, name := path("a", "b", "*", "**", "a*", "*b", "{a,b}", "{a,b/{a,ab}}"), path("a", "b", "ab", "A", "c")
		rule, plain := pattern, "**/"+pattern
		if random.IntN(2) == 0 {
			rule, plain = "/"+pattern, pattern
		}
		if strings.HasSuffix(plain, "/**") {
			plain += "/*"
		}
		if got, want := compileGlobs([]string{"never", rule}).Match(name), doublestar.MatchUnvalidated(plain, strings.ToLower(name)); got != want {
			t.Fatalf("%q on %q: got %v", rule, name, got)
		}
	}
}
