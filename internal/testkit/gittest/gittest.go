// Package gittest builds real repositories for tests with the git binary. Git
// sees none of the user's configuration, and its clock is fixed, so the same
// steps always give the same hashes.
package gittest

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"
)

// Person is the author and committer unless a test names another.
const Person = "Dana Reyes <dana@example.com>"

// epoch is 2024-01-01T00:00:00Z. Each git command runs a minute after the last,
// and a shortcut that stands in for one takes its minute too.
const epoch = 1704067200

// Repo is a repository in a temporary directory. Its methods fail the test on
// any error, except for [Repo.Try].
type Repo struct {
	// Dir is the working tree, or the git directory of a bare repository.
	Dir string

	t     testing.TB
	clock *atomic.Int64
}

// Init creates an empty repository on the branch main, passing flags such as
// --bare to `git init`.
func Init(t testing.TB, flags ...string) *Repo {
	t.Helper()
	r := At(t, t.TempDir())
	if layout := plainLayout.Load(); layout != nil && len(flags) == 0 {
		r.clock.Add(1)
		r.check(os.CopyFS(r.Dir, layout))
		return r
	}
	r.Git(append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, flags...)...)
	if len(flags) == 0 {
		plainLayout.Store(r.snapshot())
	}
	return r
}

// plainLayout is what the first `git init` without flags made. A copy of it costs
// far less than a process.
var plainLayout atomic.Pointer[fstest.MapFS]

func (r *Repo) snapshot() *fstest.MapFS {
	r.t.Helper()
	dir, files := os.DirFS(r.Dir), fstest.MapFS{}
	r.check(fs.WalkDir(dir, ".git", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		files[path] = &fstest.MapFile{Mode: entry.Type()}
		if !entry.IsDir() {
			files[path].Data, err = fs.ReadFile(dir, path)
		}
		return err
	}))
	return &files
}

// At wraps a directory that exists, such as a linked worktree.
func At(t testing.TB, dir string) *Repo {
	return &Repo{Dir: dir, t: t, clock: new(atomic.Int64)}
}

// Clone clones r over the file protocol, so that --depth and --filter work.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	clone := &Repo{Dir: r.t.TempDir(), t: r.t, clock: r.clock}
	args := append([]string{"clone", "--quiet", "--template="}, flags...)
	r.Git("config", "uploadpack.allowFilter", "true")
	r.Git(append(args, "file://"+filepath.ToSlash(r.Dir), clone.Dir)...)
	return clone
}

// Env returns the environment that isolates git from the machine.
func Env() []string {
	var env []string
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "GIT_") {
			env = append(env, variable)
		}
	}
	settings := [][2]string{
		{"protocol.file.allow", "always"}, {"gc.auto", "0"}, {"maintenance.auto", "false"}, {"core.fsync", "none"},
	}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s[1]))
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "XDG_CONFIG_HOME="+os.DevNull,
		"GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true", "LC_ALL=C")
}

// Command prepares git to run in the repository, as [Person].
func (r *Repo) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Dir
	now := time.Unix(epoch+60*r.clock.Add(1), 0)
	cmd.Env = append(Env(), identity("AUTHOR", Person, now)...)
	cmd.Env = append(cmd.Env, identity("COMMITTER", Person, now)...)
	return cmd
}

func identity(role, who string, when time.Time) []string {
	name, email, _ := strings.Cut(strings.TrimSuffix(who, ">"), " <")
	env := []string{"GIT_" + role + "_NAME=" + name, "GIT_" + role + "_EMAIL=" + email}
	if !when.IsZero() {
		env = append(env, fmt.Sprintf("GIT_%s_DATE=@%d +0000", role, when.Unix()))
	}
	return env
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", strings.Join(cmd.Args, " "), err, out, stderr.Bytes())
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

func (r *Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Try runs a git command that may fail, and returns its standard output
// without the final newline.
func (r *Repo) Try(args ...string) (string, error) { return output(r.Command(args...)) }

// Git is [Repo.Try] for a command that must succeed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.Pipe("", args...)
}

// Pipe is [Repo.Git] with standard input.
func (r *Repo) Pipe(stdin string, args ...string) string {
	r.t.Helper()
	cmd := r.Command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := output(cmd)
	r.check(err)
	return out
}

// Rev returns the full hash of a revision.
func (r *Repo) Rev(rev string) string {
	r.t.Helper()
	if rev == "HEAD" {
		if hash := r.looseHead(); hash != "" {
			r.clock.Add(1)
			return hash
		}
	}
	return r.Git("rev-parse", "--verify", rev)
}

var fullHash = regexp.MustCompile(`^[0-9a-f]{40}$`)

// looseHead reads HEAD without starting git. It returns "" if that takes more
// than reading two files.
func (r *Repo) looseHead() string {
	read := func(name string) string {
		data, _ := os.ReadFile(r.Path(".git/" + name))
		return strings.TrimSpace(string(data))
	}
	head := read("HEAD")
	if branch, ok := strings.CutPrefix(head, "ref: "); ok {
		head = read(branch)
	}
	return fullHash.FindString(head)
}

// Path returns where a slash-separated path of the working tree is on disk.
func (r *Repo) Path(path string) string { return filepath.Join(r.Dir, filepath.FromSlash(path)) }

// vacate makes room for a new file at path.
func (r *Repo) vacate(path string) string {
	r.t.Helper()
	r.Remove(path)
	r.check(os.MkdirAll(filepath.Dir(r.Path(path)), 0o750))
	return r.Path(path)
}

// Write creates or replaces a plain file, with its directories.
func (r *Repo) Write(path, content string) {
	r.t.Helper()
	r.check(os.WriteFile(r.vacate(path), []byte(content), 0o600))
}

// WriteExecutable is [Repo.Write] for a file with the executable bit.
func (r *Repo) WriteExecutable(path, content string) {
	r.t.Helper()
	r.check(os.WriteFile(r.vacate(path), []byte(content), 0o700))
}

// Symlink creates or replaces a symbolic link.
func (r *Repo) Symlink(path, target string) {
	r.t.Helper()
	r.check(os.Symlink(target, r.vacate(path)))
}

// Remove deletes a file or a directory, if it exists.
func (r *Repo) Remove(path string) {
	r.t.Helper()
	r.check(os.RemoveAll(r.Path(path)))
}

// Commit describes a commit for [Repo.CommitWith]. Every field is optional.
type Commit struct {
	Message string
	// Author and Committer read "Name <email>". The author defaults to
	// [Person], and the committer to the author.
	Author, Committer string
	When              time.Time
	// Files are written first, by path.
	Files map[string]string
}

// Commit commits the whole working tree as [Person] and returns the hash.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	return r.CommitWith(Commit{Message: message})
}

// CommitWith commits the whole working tree, changed or not, and returns the
// hash. No hook runs.
func (r *Repo) CommitWith(c Commit) string {
	r.t.Helper()
	for path, content := range c.Files {
		r.Write(path, content)
	}
	r.Git("add", "--all")
	cmd := r.Command("-c", "core.hooksPath="+os.DevNull, "commit", "--quiet", "--allow-empty", "--cleanup=verbatim", "--file=-")
	cmd.Stdin = strings.NewReader(strings.TrimSuffix(cmp.Or(c.Message, "Change"), "\n") + "\n")
	cmd.Env = append(cmd.Env, identity("AUTHOR", cmp.Or(c.Author, Person), c.When)...)
	cmd.Env = append(cmd.Env, identity("COMMITTER", cmp.Or(c.Committer, c.Author, Person), c.When)...)
	_, err := output(cmd)
	r.check(err)
	return r.Rev("HEAD")
}
