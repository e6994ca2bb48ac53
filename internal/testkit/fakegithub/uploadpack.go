package fakegithub

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// gitReplies holds what git has answered, by [Repo.replyKey]. Starting git is
// the largest cost of a scenario, and most of them ask for the same few objects.
var gitReplies sync.Map

// maxKeptReply keeps large packs out of [gitReplies].
const maxKeptReply = 64 << 10

// uploadPack answers a command of protocol version 2 as git http-backend would,
// with one process fewer, or with none if git has answered the same before.
func (r *Repo) uploadPack(w http.ResponseWriter, request []byte) {
	w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
	key := r.replyKey(request)
	if reply, known := gitReplies.Load(key); known {
		_, _ = w.Write(reply.([]byte))
		return
	}
	var reply bytes.Buffer
	git := exec.Command("git", "upload-pack", "--stateless-rpc", r.GitDir())
	git.Env = append(gittest.Env(), "GIT_PROTOCOL=version=2")
	git.Stdin, git.Stdout = bytes.NewReader(request), io.MultiWriter(w, &reply)
	err := git.Run()
	if git.Process == nil {
		r.server.t.Errorf("the fake GitHub needs git: %v", err)
	}
	// The key differs now if a ref moved while git ran.
	if err == nil && key != "" && reply.Len() <= maxKeptReply && key == r.replyKey(request) {
		gitReplies.Store(key, reply.Bytes())
	}
}

// replyKey is a digest of a request and of all that decides git's reply to it,
// in any repository. It is empty if the fake cannot tell what that is.
func (r *Repo) replyKey(request []byte) string {
	digest := sha256.New()
	digest.Write(request)
	// The scanner predates the delimiter that follows the command.
	lines := pktline.NewScanner(bytes.NewReader(bytes.Replace(request, []byte("\n0001"), []byte("\n"), 1)))
	namesSomething := false
	for lines.Scan() {
		word, argument, _ := strings.Cut(strings.TrimSpace(string(lines.Bytes())), " ")
		switch word {
		case "want", "have":
			// A hash fixes all that it reaches, so it is enough that the object is here.
			if !r.hasLoose(argument) {
				return ""
			}
			namesSomething = true
		case "ref-prefix":
			if r.describeRefs(digest, argument) != nil {
				return ""
			}
			namesSomething = true
		case "", "command=fetch", "command=ls-refs", "symrefs", "no-progress", "ofs-delta", "filter", "deepen", "done":
		default:
			return ""
		}
	}
	if lines.Err() != nil || !namesSomething {
		return ""
	}
	return string(digest.Sum(nil))
}

// gitAnswers holds the output of [Repo.ask], by its arguments.
var gitAnswers sync.Map

// ask runs a git command whose output depends only on the commits that it is
// given, unless it has run before. It leaves the clock of the test's repository alone.
func (r *Repo) ask(command []string, commits ...string) (string, error) {
	args := slices.Concat(command, commits)
	key := strings.Join(args, "\x00")
	absent := func(id string) bool { return !r.hasLoose(id) }
	if answer, known := gitAnswers.Load(key); known && !slices.ContainsFunc(commits, absent) {
		return answer.(string), nil
	}
	answer, err := gittest.At(r.server.t, r.work.Dir).Try(args...)
	if err == nil {
		gitAnswers.Store(key, answer)
	}
	return answer, err
}

// hasLoose does not look in packs, which only large histories have.
func (r *Repo) hasLoose(id string) bool {
	if !plumbing.IsHash(id) {
		return false
	}
	_, err := os.Stat(filepath.Join(r.work.Dir, ".git", "objects", id[:2], id[2:]))
	return err == nil
}

// describeRefs writes out HEAD, the default branch, and every ref that starts
// with the prefix. The served repository never packs its refs.
func (r *Repo) describeRefs(out io.Writer, prefix string) error {
	dir := os.DirFS(r.GitDir())
	names, err := fs.Glob(dir, prefix+"*")
	if err != nil {
		return err
	}
	for _, name := range append(names, "HEAD", "refs/heads/"+DefaultBranch) {
		err = errors.Join(err, fs.WalkDir(dir, name, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			value, err := fs.ReadFile(dir, path)
			fmt.Fprintf(out, "%q %q\n", path, value)
			return err
		}))
	}
	return err
}
