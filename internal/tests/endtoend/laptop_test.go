//go:build unix

package endtoend

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/testkit/suite"
)

const (
	plainManifest   = "{\n  \"name\": \"shop\"\n}\n"
	hookedManifest  = "{\n  \"name\": \"shop\",\n  \"scripts\": {\"postinstall\": \"node setup.js\"}\n}\n"
	claudesTrailer  = "Assisted-by: claude-code"
	stoppedPushText = "taintgate trust"
)

// laptop is a clone with a remote, as one shell sees it. Git and taintgate run
// as processes, with none of this machine's variables.
type laptop struct {
	*gittest.Repo
	t      *testing.T
	remote *gittest.Repo
	home   string
	env    []string
	stdin  string
}

func newLaptop(t *testing.T) laptop {
	suite.Sample(t, shortShare)
	t.Parallel()
	l := laptop{Repo: gittest.Init(t), t: t, remote: gittest.Init(t, "--bare"), home: t.TempDir()}
	l.CommitWith(gittest.Commit{Message: "Start", Files: map[string]string{"package.json": plainManifest}})
	l.Git("remote", "add", "origin", l.remote.Dir)
	l.Git("push", "--quiet", "--set-upstream", "origin", "main")
	l.Git("switch", "--quiet", "--create", "topic")
	return l
}

// hookedLaptop has the hooks installed.
func hookedLaptop(t *testing.T) laptop {
	l := newLaptop(t)
	l.taintgate(0, "hook", "install")
	return l
}

// with returns a shell that has more variables.
func (l laptop) with(env ...string) laptop {
	l.env = slices.Concat(l.env, env)
	return l
}

func (l laptop) asAgent() laptop { return l.with("CLAUDECODE=1") }

func (l laptop) typing(input string) laptop {
	l.stdin = input
	return l
}

// exits runs a command, checks its exit code, and returns all that it printed.
func (l laptop) exits(code int, name string, args ...string) string {
	l.t.Helper()
	env := slices.DeleteFunc(l.Command().Env, func(variable string) bool {
		return !strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "PATH=")
	})
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = l.Dir, slices.Concat(env, []string{"HOME=" + l.home}, l.env), strings.NewReader(l.stdin)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != code {
		l.t.Fatalf("%s %q: %v, want exit code %d\n%s", filepath.Base(name), args, err, code, out)
	}
	return string(out)
}

func (l laptop) git(args ...string) string {
	l.t.Helper()
	return l.exits(0, "git", args...)
}

func (l laptop) taintgate(code int, args ...string) string {
	l.t.Helper()
	return l.exits(code, binary, args...)
}

// commit writes one file and commits it, with the hooks.
func (l laptop) commit(path, content string, flags ...string) {
	l.t.Helper()
	l.Write(path, content)
	l.git("add", "--", path)
	l.git(append([]string{"commit", "--quiet", "--message", "Change " + path}, flags...)...)
}

// trailers expects git itself to find these Assisted-by trailers, and the message
// to hold no more of them.
func (l laptop) trailers(rev string, want ...string) {
	l.t.Helper()
	parsed, message := l.Git("log", "-1", "--format=%(trailers:key=Assisted-by)", rev), l.Git("log", "-1", "--format=%B", rev)
	if strings.TrimSpace(parsed) != strings.Join(want, "\n") || strings.Count(message, "Assisted-by:") != len(want) {
		l.t.Errorf("%s should have the trailers %q:\n%s", rev, want, message)
	}
}

func (l laptop) pushes(args ...string) string {
	l.t.Helper()
	return l.git(append([]string{"push", "origin"}, args...)...)
}

// stops expects a push to fail, to change nothing on the remote, and to name why.
func (l laptop) stops(why string, args ...string) string {
	l.t.Helper()
	before := l.remote.Git("for-each-ref")
	out := l.exits(1, "git", append([]string{"push", "origin"}, args...)...)
	if l.says(out, why, stoppedPushText); l.remote.Git("for-each-ref") != before {
		l.t.Errorf("the stopped push changed the remote")
	}
	return out
}

func (l laptop) says(out string, words ...string) {
	l.t.Helper()
	for _, word := range words {
		if absent, negated := strings.CutPrefix(word, "!"); strings.Contains(out, absent) == negated {
			l.t.Errorf("the output does not fit %q:\n%s", word, out)
		}
	}
}

func (l laptop) read(path string) string {
	data, _ := os.ReadFile(l.Path(path))
	return string(data)
}

// snapshot describes each file below a folder of the clone.
func (l laptop) snapshot(dir string) (files []string) {
	_ = filepath.WalkDir(l.Path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != l.Path(dir) {
			info, _ := entry.Info()
			target, _ := os.Readlink(path)
			data, _ := os.ReadFile(path)
			files = append(files, strings.Join([]string{path, info.Mode().String(), target, string(data)}, " "))
		}
		return nil
	})
	return files
}
