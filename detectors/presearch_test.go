package detectors_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

func TestSearchingEarlyFindsTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	content := func() string {
		s := pick("", "", "", executable, "#!/bin/sh\n", "\xFF\xFE")
		for range 1 + random.IntN(3) {
			s += pick("echo a\n", "a\u200Bb\n", "a\u202E\n", "M\xFCller\n", "\x00\n", "a"+strings.Repeat(" ", 200)+"eval(x)\n")
		}
		if random.IntN(40) == 0 {
			s = strings.Repeat("# filler\n", 16<<10) + s
		}
		return s
	}
	rules := map[string]bool{}
	for game := range suite.Size(20, 40, 1000) {
		base, edits := files{".husky/pre-push": "true\n"}, files{}
		for i := range 8 + random.IntN(8) + 100*(game%20/19) {
			name := fmt.Sprint("tools/", i, pick("", ".sh", ".js", ".c", ".md", ".txt", ".png"))
			edits[name] = content()
			switch random.IntN(4) {
			case 0:
				base[name] = content()
			case 1:
				base["old/"+name], edits["old/"+name] = edits[name], ""
			}
			if random.IntN(3) == 0 {
				base[".husky/pre-push"] += pick("sh ", "node ", "./") + name + "\n"
			}
		}
		in := input(t, base, edits)
		want, err := detectors.CompareWithoutPresearch(t.Context(), in)
		if got := compare(t, in); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("game %d: got %v, want %v, %v", game, got, want, err)
		}
		for _, f := range want.Findings {
			rules[f.Rule] = true
		}
	}
	if !rules["invisible-text"] || !rules["code-after-padding"] || !rules["disguised-script"] {
		t.Errorf("the games raised only %v", rules)
	}
}

// lacking is a tree that fails to read one file.
type lacking struct {
	detectors.Tree
	path string
}

func (t lacking) Read(ctx context.Context, files []detectors.Entry, limit int64) ([]detectors.Content, error) {
	if slices.ContainsFunc(files, func(file detectors.Entry) bool { return file.Path == t.path }) {
		return nil, io.ErrUnexpectedEOF
	}
	return t.Tree.Read(ctx, files, limit)
}

func TestAFileThatCannotBeSearchedEarlyFailsTheComparison(t *testing.T) {
	edits := files{}
	for i := range 20 {
		edits[fmt.Sprint(i, ".png")] = "a"
	}
	in := input(t, nil, edits)
	in.Head = lacking{in.Head, "7.png"}
	if _, err := detectors.Compare(t.Context(), in); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}
