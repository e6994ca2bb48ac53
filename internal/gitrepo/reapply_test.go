package gitrepo_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// files is a whole tree. A content that starts with "x:" is an executable's,
// and one that starts with "l:" a link's.
type files map[string]string

func (f files) with(changes files) files {
	f = maps.Clone(f)
	for path, content := range changes {
		if f[path] = content; content == "" {
			delete(f, path)
		}
	}
	return f
}

// snapshot adds a commit whose tree is exactly f.
func (s *importer) snapshot(f files, parents ...int) int {
	n := s.commit(s.commits, parents, nil)
	s.WriteString("deleteall\n")
	for path, content := range f {
		mode := "100644"
		if rest, ok := strings.CutPrefix(content, "x:"); ok {
			mode, content = "100755", rest
		} else if rest, ok := strings.CutPrefix(content, "l:"); ok {
			mode, content = "120000", rest
		}
		fmt.Fprintf(s, "M %s inline %s\ndata %d\n%s\n", mode, path, len(content), content)
	}
	return n
}

func text(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }

func TestReapplyKeepsOnlyTheSameChange(t *testing.T) {
	base := files{"f": text("a b c d e"), "dir/g": "g", "bin": "\x00" + text("a b c"), "same": text("top - - - - end")}
	edit := files{"f": text("a B c d e")}
	tests := []struct {
		name                     string
		approved, upstream, head files // head is upstream with these changes
		differing                string
	}{
		{"reworded", edit, nil, edit, ""},
		{"rebased", edit, files{"new": "n"}, edit, ""},
		{"rebased over an edit of the same file", edit, files{"f": text("a b c D e")}, files{"f": text("a B c D e")}, ""},
		{"rebased across repeated lines", files{"same": text("TOP - - - - end")}, files{"same": text("top - - - - END")}, files{"same": text("TOP - - - - END")}, ""},
		{"rebased over a new mode", edit, files{"f": "x:" + base["f"]}, files{"f": "x:" + edit["f"]}, ""},
		{"partly merged already", files{"f": text("a B c D e")}, edit, files{"f": text("a B c D e")}, ""},
		{"also edits a file", edit, files{"new": "n"}, edit.with(files{"dir/g": "h"}), "dir/g"},
		{"drops part of the change", edit.with(files{"dir/g": "h"}), nil, edit, "dir/g"},
		{"resolves a conflict", edit, files{"f": text("a 2 c d e")}, edit, "f"},
		{"joins adjacent edits", edit, files{"f": text("a b C d e")}, files{"f": text("a B C d e")}, "f"},
		{"reindents", edit, nil, files{"f": text("a \tB c d e")}, "f"},
		{"changes a mode", edit, nil, files{"f": "x:" + edit["f"]}, "f"},
		{"moves the added line", files{"f": text("a + b c d e")}, files{"f": text("a b c d E")}, files{"f": text("a b + c d E")}, "f"},
		{"reverts the base", edit, files{"new": "n"}, files{"f": edit["f"], "new": ""}, "new"},
		{"merges a binary file", files{"bin": "\x00" + text("A b c")}, files{"bin": "\x00" + text("a b C")}, files{"bin": "\x00" + text("A b C")}, "bin"},
		{"merges what attributes forbid", edit, files{"f": text("a b c D e"), ".gitattributes": "f binary"}, files{"f": text("a B c D e")}, "f"},
		{"adds to a renamed directory", files{"dir/new": "n"}, files{"dir/g": "", "to/g": "g"}, files{"dir/new": "n"}, "dir/new"},
		{"renames what the base deleted", files{"dir/g": "", "g": "g"}, files{"dir/g": ""}, files{"g": "g"}, "dir/g"},
		{"puts a file over the base's directory", files{"p": "1"}, files{"p/q": "2"}, files{"p": "1", "p/q": ""}, "p/q"},
	}
	var stream importer
	root := stream.snapshot(base)
	for _, test := range tests {
		stream.snapshot(base.with(test.approved), root)
		stream.snapshot(base.with(test.upstream).with(test.head), stream.snapshot(base.with(test.upstream), root))
	}
	g := gittest.Init(t, "--bare")
	ids := stream.into(g)
	everywhere(t, g, func(t *testing.T, r *gitrepo.Repo) {
		for i, test := range tests {
			own := ids[2+3*i:]
			got := must(r.Reapply(t.Context(), gitrepo.Span{Base: ids[root], Head: own[0]}, gitrepo.Span{Base: own[1], Head: own[2]}))
			equal(t, test.name, got, strings.Fields(test.differing))
		}
	})
}

// editor draws edits to trees. Its lines are often equal, to provoke ambiguity.
type editor struct {
	*rapid.T
	repeats, fresh int
}

func (e *editor) below(n int) int { return int(rapid.Uint32().Draw(e.T, "choice")*2654435761>>8) % n }

func (e *editor) lines(n int) (lines []string) {
	for range n {
		if e.fresh++; e.below(10) < e.repeats {
			lines = append(lines, []string{"}\n", "\n", "end\n"}[e.below(3)])
		} else {
			lines = append(lines, fmt.Sprintf("line %d\n", e.fresh))
		}
	}
	return lines
}

func (e *editor) edit(tree files) files {
	tree = maps.Clone(tree)
	for range 1 + e.below(3) {
		paths := slices.Sorted(maps.Keys(tree))
		if len(paths) == 0 {
			break
		}
		path, other := paths[e.below(len(paths))], []string{"new", "d/new", "d/e/new", "d", "a/new", "z/b"}[e.below(6)]
		switch content := tree[path]; e.below(20) {
		case 0:
			delete(tree, path)
		case 1, 2:
			tree.put(other, strings.Join(e.lines(3), ""))
		case 3, 4:
			delete(tree, path)
			tree.put(other, content)
		case 5:
			for _, path := range paths {
				if content, ok := tree[path]; ok && strings.HasPrefix(path, "d/") {
					delete(tree, path)
					tree.put("z/"+path[2:], content)
				}
			}
		case 6:
			tree[path] = []string{"x:" + content, "l:target", "\x00" + content}[e.below(3)]
		case 7:
			tree[".gitattributes"] = "* " + []string{"-merge", "merge=union", "binary", "merge=binary"}[e.below(4)]
		default:
			lines := slices.Collect(strings.Lines(content))
			at := e.below(len(lines) + 1)
			tree[path] = strings.Join(slices.Replace(lines, at, min(len(lines), at+e.below(3)), e.lines(e.below(3))...), "")
		}
	}
	return tree
}

// put adds a file in place of whatever is in its way.
func (f files) put(path, content string) {
	maps.DeleteFunc(f, func(old, _ string) bool { return strings.HasPrefix(old, path+"/") || strings.HasPrefix(path, old+"/") })
	f[path] = content
}

// Whatever git makes of a merge or a rebase is offered as the new head. Where
// git conflicts, so is the result of resolving for either side.
func TestReapplyNeverKeepsWhatGitWouldNot(t *testing.T) {
	var clean, kept, conflicts int
	g := gittest.Init(t)
	rapid.Check(t, func(rt *rapid.T) {
		e := &editor{T: rt}
		e.repeats = []int{0, 3, 9}[e.below(3)]
		base := files{}
		for _, path := range []string{"a", "d/b", "d/e/c"}[e.below(3):] {
			base[path] = strings.Join(e.lines(8+e.below(16)), "")
		}
		approved, upstream := e.edit(base), e.edit(base)
		var stream importer
		stream.WriteString("reset refs/heads/c1\n")
		root := stream.snapshot(base)
		stream.snapshot(approved, root)
		stream.snapshot(upstream, root)
		for _, order := range [][2]files{{approved, upstream}, {upstream, approved}} {
			stream.snapshot(union(base, order[0], order[1]), 3)
		}
		ids := stream.into(g)
		r := must(gitrepo.Open(g.Dir))
		defer r.Close()
		carries := func(head gitrepo.Hash) bool {
			return len(must(r.Reapply(t.Context(), gitrepo.Span{Base: ids[1], Head: ids[2]}, gitrepo.Span{Base: ids[3], Head: head}))) == 0
		}
		for _, command := range []string{"merge", "rebase"} {
			g.Git("checkout", "--quiet", "--force", "--detach", "c2")
			result := ""
			if _, err := g.Try(command, "--quiet", "c3"); err != nil {
				g.Commit("Resolve")
				g.Git(command, "--quit")
				conflicts++
			} else {
				result = g.Rev("HEAD^{tree}")
				clean++
			}
			for i, head := range []gitrepo.Hash{hash(g.Rev("HEAD")), ids[2], ids[3], ids[4], ids[5]} {
				if !carries(head) {
					continue
				}
				if must(r.Commit(t.Context(), head)).Tree.String() != result {
					rt.Fatalf("kept head %d, but git %s gives %q\nbase %q\napproved %q\nupstream %q", i, command, result, base, approved, upstream)
				}
				if i == 0 {
					kept++
				}
			}
		}
	})
	t.Logf("git conflicted %d times; of its %d clean results, %d were kept", conflicts, clean, kept)
	if kept < clean/2 {
		t.Error("too few clean results were kept")
	}
}

// union applies both sides' changes file by file, the second side winning.
func union(base, first, second files) files {
	result := maps.Clone(first)
	for path := range base {
		if _, ok := second[path]; !ok {
			delete(result, path)
		}
	}
	for path, content := range second {
		if old, ok := base[path]; !ok || old != content {
			result.put(path, content)
		}
	}
	return result
}
