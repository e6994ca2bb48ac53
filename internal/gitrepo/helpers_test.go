package gitrepo_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/tree"
)

func TestMain(m *testing.M) {
	// The package reads the user's git configuration, as git does.
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("XDG_CONFIG_HOME", os.DevNull)
	// Property tests are short and repeatable, unless the command line says otherwise.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// must unwraps a result that the test has no reason to see fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func hash(text string) gitrepo.Hash { return must(gitrepo.ParseHash(text)) }

func open(t testing.TB, dir string) *gitrepo.Repo {
	t.Helper()
	r, err := gitrepo.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

// server serves a repository with real git, and counts what the client reads.
type server struct {
	url             string
	requests, bytes atomic.Int64
}

const token = "s3cret"

func serve(t testing.TB, g *gittest.Repo) *server {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "x-access-token" || password != token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		cmd := g.Command("-c", "uploadpack.allowFilter=true", "upload-pack", "--stateless-rpc", ".")
		cmd.Env = append(cmd.Env, "GIT_PROTOCOL="+r.Header.Get("Git-Protocol"))
		cmd.Stdin, cmd.Stdout = r.Body, w
		_ = cmd.Run() // A refusal is in the reply, and a client may hang up.
	}))
	t.Cleanup(web.Close)
	return &server{url: web.URL + "/repo.git"}
}

func (s *server) options() gitrepo.RemoteOptions {
	return gitrepo.RemoteOptions{
		URL:    s.url,
		Token:  func(context.Context) (string, error) { return token, nil },
		Client: &http.Client{Transport: s},
	}
}

func (s *server) open() *gitrepo.Repo { return gitrepo.OpenRemote(s.options()) }

func (s *server) RoundTrip(r *http.Request) (*http.Response, error) {
	if s.requests.Add(1); r.GetBody == nil {
		return nil, errors.New("the request cannot be retried")
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil {
		response.Body = countedBody{response.Body, &s.bytes}
	}
	return response, err
}

type countedBody struct {
	io.ReadCloser
	total *atomic.Int64
}

func (c countedBody) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.total.Add(int64(n))
	return n, err
}

// everywhere runs a test on a repository from disk and from a server.
func everywhere(t *testing.T, g *gittest.Repo, test func(t *testing.T, r *gitrepo.Repo)) {
	t.Helper()
	t.Run("disk", func(t *testing.T) { test(t, open(t, g.Dir)) })
	t.Run("server", func(t *testing.T) { test(t, serve(t, g).open()) })
}

func all(string, string, tree.Mode) bool { return true }

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal(t failer, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func wantError(t *testing.T, err, kind error, advice string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), advice) {
		t.Errorf("error = %v; want %q, mentioning %q", err, kind, advice)
	}
}

func records(output string) []string {
	return strings.FieldsFunc(output, func(c rune) bool { return c == 0 })
}

// describe and gitDiff put a diff in one form.
func describe(changes []tree.Change) (lines []string) {
	id := func(e tree.Entry) string { return e.ID + strings.Repeat("0", 40-len(e.ID)) }
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf(":%06o %06o %s %s %s", c.Base.Mode, c.Head.Mode, id(c.Base), id(c.Head), c.Path))
	}
	return lines
}

func gitDiff(g *gittest.Repo, from, to string) (lines []string) {
	for pair := range slices.Chunk(records(g.Git("diff-tree", "-r", "-z", "--no-renames", from, to)), 2) {
		lines = append(lines, pair[0][:len(pair[0])-1]+pair[1])
	}
	return lines
}

// listing and gitListing put a tree in one form.
func listing(ctx context.Context, files tree.Tree) (lines []string) {
	for _, e := range must(files.Files(ctx, all)) {
		lines = append(lines, fmt.Sprintf("%06o %s\t%s", e.Mode, e.ID, e.Path))
	}
	return lines
}

func gitListing(g *gittest.Repo, rev string) []string {
	lines := records(g.Git("ls-tree", "-r", "-z", "--full-tree", rev))
	for i, line := range lines {
		parts := strings.SplitN(line, " ", 3)
		lines[i] = parts[0] + " " + parts[2]
	}
	return lines
}

func readPath(ctx context.Context, files tree.Tree, path string, limit int64) tree.Content {
	return must(files.Read(ctx, []tree.Entry{must(files.Lookup(ctx, path))}, limit))[0]
}

func sortedHashes(ids []gitrepo.Hash) (texts []string) {
	for _, id := range ids {
		texts = append(texts, id.String())
	}
	slices.Sort(texts)
	return texts
}

func commitIDs(commits []gitrepo.Commit) (ids []gitrepo.Hash) {
	for _, c := range commits {
		ids = append(ids, c.ID)
	}
	return ids
}

func sortedFields(text string) []string { return slices.Sorted(strings.FieldsSeq(text)) }

// importer writes a history for `git fast-import`. Commit N is the branch cN.
type importer struct {
	strings.Builder
	commits int
}

// commit returns the new commit's number. Files map a path to its content.
func (s *importer) commit(date int, parents []int, files map[string]string) int {
	s.commits++
	fmt.Fprintf(s, "commit refs/heads/c%d\nmark :%[1]d\ncommitter %s %d +0000\ndata <<.\nCommit %[1]d\n.\n", s.commits, gittest.Person, 1_700_000_000+date)
	for i, parent := range parents {
		fmt.Fprintf(s, "%s :%d\n", []string{"from", "merge"}[min(i, 1)], parent)
	}
	for path, content := range files {
		fmt.Fprintf(s, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
	}
	return s.commits
}

// into imports the history, and returns the hashes by commit number.
func (s *importer) into(g *gittest.Repo) []gitrepo.Hash {
	ids := make([]gitrepo.Hash, 1, s.commits+1)
	for n := range s.commits {
		fmt.Fprintf(s, "get-mark :%d\n", n+1)
	}
	for line := range strings.FieldsSeq(g.Pipe(s.String(), "fast-import", "--quiet", "--force")) {
		ids = append(ids, hash(line))
	}
	return ids
}
