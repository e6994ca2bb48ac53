package merge

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

var rounds = flag.Int("merge.rounds", 1, "how many batches of files to compare with git")

// author writes files in which many lines are equal, and edits them.
type author struct {
	*rand.Rand
	repeats, fresh int
}

func (a *author) lines(n int) (lines []string) {
	for range n {
		if a.fresh++; a.IntN(10) < a.repeats {
			lines = append(lines, []string{"}\n", "\n", "end\n"}[a.IntN(3)])
		} else {
			lines = append(lines, fmt.Sprintf("line %d\n", a.fresh))
		}
	}
	return lines
}

// edit replaces, copies or moves some lines, once or twice.
func (a *author) edit(lines []string) []string {
	lines = slices.Clone(lines)
	for range 1 + a.IntN(2) {
		start := a.IntN(len(lines) + 1)
		end := min(len(lines), start+a.IntN(4))
		block := slices.Clone(lines[start:end])
		switch a.IntN(6) {
		case 0:
			lines = slices.Delete(lines, start, end)
			fallthrough
		case 1:
			lines = slices.Insert(lines, a.IntN(len(lines)+1), block...)
		default:
			lines = slices.Replace(lines, start, end, a.lines(a.IntN(4))...)
		}
	}
	return lines
}

// versions returns a base and two edits of it, which sometimes share a part.
func (a *author) versions() (texts [3]string) {
	a.repeats, a.fresh = []int{0, 3, 6, 9}[a.IntN(4)], 0
	base := a.lines(5 + a.IntN(30))
	start := base
	if a.IntN(5) == 0 {
		start = a.edit(base)
	}
	for i, lines := range [][]string{base, a.edit(start), a.edit(start)} {
		texts[i] = strings.Join(lines, "")
	}
	return texts
}

// gitMerges merges every file in one go, and returns what git made of each.
func gitMerges(t *testing.T, files [][3]string) (merged []string) {
	var stream, names strings.Builder
	for side, branch := range []string{"base", "ours", "theirs"} {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter %s 1 +0000\ndata 0\n", branch, gittest.Person)
		if side > 0 {
			stream.WriteString("from refs/heads/base\n")
		}
		for i, versions := range files {
			fmt.Fprintf(&stream, "M 100644 inline %d\ndata %d\n%s\n", i, len(versions[side]), versions[side])
		}
	}
	g := gittest.Init(t, "--bare")
	g.Pipe(stream.String(), "fast-import", "--quiet")
	report, _ := g.Try("merge-tree", "--write-tree", "ours", "theirs") // Conflicts fail it, and are marked in the files.
	tree, _, _ := strings.Cut(report, "\n")
	for i := range files {
		fmt.Fprintf(&names, "%s:%d\n", tree, i)
	}
	for rest := g.Pipe(names.String(), "cat-file", "--batch=%(objectsize)") + "\n"; rest != ""; {
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil {
			t.Fatal(err)
		}
		merged, rest = append(merged, body[:size]), body[size+1:]
	}
	return merged
}

func TestTextGivesGitsResultOrNone(t *testing.T) {
	a := author{Rand: rand.New(rand.NewPCG(1, 2))}
	var total, clean, kept int
	for range *rounds {
		var files [][3]string
		for len(files) < 1000 {
			if v := a.versions(); v[0] != v[1] && v[0] != v[2] && v[1] != v[2] {
				files = append(files, v)
			}
		}
		for i, want := range gitMerges(t, files) {
			if total++; !strings.Contains(want, "<<<<<<<") {
				clean++
			}
			got, ok := Text([]byte(files[i][0]), []byte(files[i][1]), []byte(files[i][2]))
			if !ok {
				continue
			}
			if kept++; string(got) != want {
				t.Errorf("merging %q\n got %q\nwant %q", files[i], got, want)
			}
		}
	}
	t.Logf("of %d files, git merged %d and Text %d", total, clean, kept)
	if kept < clean/4 {
		t.Error("too few were merged")
	}
}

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
