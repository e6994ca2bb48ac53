package prepush

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
)

const (
	none = "0000000000000000000000000000000000000000"
	some = "1111111111111111111111111111111111111111"

	threeLines = "HEAD@{1 day ago} " + some + " refs/heads/a " + none + "\n(delete) " + none + " refs/heads/b " + some + "\n" +
		"refs/notes/ai " + some + " refs/notes/ai " + none + "\n"
)

func TestParse(t *testing.T) {
	to, _ := gitrepo.ParseHash(some)
	push, err := Parse("https://dana:secret@example.invalid/a.git", threeLines)
	if want := (Push{Updates: []Update{{Ref: "refs/heads/a", To: to}}}); err != nil || !reflect.DeepEqual(push, want) {
		t.Errorf("got %+v, %v", push, err)
	}
}

func TestAStoppedPushIsReadOnlyInItsOwnVersion(t *testing.T) {
	places := gitrepo.Places{Git: t.TempDir()}
	for version, updates := range map[string]int{"1": 1, "2": 0} {
		text := `{"version":` + version + `,"remote":"origin","updates":[{"ref":"refs/heads/a","from":"` + none + `","to":"` + some + `"}]}`
		if err := os.WriteFile(stoppedPath(places), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := Stopped(places); len(got.Updates) != updates {
			t.Errorf("version %s: %+v", version, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(threeLines)
	f.Fuzz(func(t *testing.T, input string) {
		push, err := Parse("origin", input+"\nx "+some+" refs/heads/last "+none)
		if err == nil && (len(push.Updates) > strings.Count(input, "\n")+2 || push.Updates[len(push.Updates)-1].Ref != "refs/heads/last") {
			t.Errorf("after %q: %+v", input, push)
		}
	})
}
