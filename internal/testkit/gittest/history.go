package gittest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Load builds the history in testdata/repos/NAME.txtar at the module's root.
// The README there describes the format.
func Load(t testing.TB, name string) *Repo {
	t.Helper()
	r := Init(t)
	dir, err := os.Getwd()
	r.check(err)
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	archive, err := txtar.ParseFile(filepath.Join(dir, "testdata", "repos", name+".txtar"))
	r.check(err)
	r.apply(archive)
	return r
}

// Build is [Load] for a history written in the test itself.
func Build(t testing.TB, history string) *Repo {
	t.Helper()
	r := Init(t)
	r.apply(txtar.Parse([]byte(history)))
	return r
}

func (r *Repo) apply(archive *txtar.Archive) {
	r.t.Helper()
	for _, section := range archive.Files {
		body := string(section.Data)
		verb, argument, _ := strings.Cut(section.Name, " ")
		switch verb {
		case "@commit":
			r.CommitWith(parseCommit(body))
			if argument != "" {
				r.Git("tag", argument)
			}
		case "@git":
			r.Git(strings.Fields(argument)...)
		case "@executable":
			r.WriteExecutable(argument, body)
		case "@symlink":
			r.Symlink(argument, strings.TrimSpace(body))
		case "@remove":
			r.Remove(argument)
		default:
			if strings.HasPrefix(verb, "@") {
				r.t.Fatalf("unknown step %q: see testdata/repos/README.md", section.Name)
			}
			r.Write(section.Name, body)
		}
	}
}

func parseCommit(body string) Commit {
	var c Commit
	for {
		line, rest, _ := strings.Cut(body, "\n")
		switch key, value, _ := strings.Cut(line, ": "); key {
		case "Author":
			c.Author = value
		case "Committer":
			c.Committer = value
		default:
			c.Message = strings.TrimSpace(body)
			return c
		}
		body = rest
	}
}
