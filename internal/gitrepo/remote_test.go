package gitrepo_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/tree"
)

// noise returns text that hardly compresses.
func noise(seed string, size int) string {
	var text []byte
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, "%x\n", sha256.Sum256(fmt.Append(nil, seed, i)))
	}
	return string(text[:size])
}

// pullRequest is three commits that fork in the middle of a long main branch.
func pullRequest(t testing.TB, history, dirs int) (g *gittest.Repo, base, head gitrepo.Hash) {
	var stream importer
	tree := map[string]string{".github/taintgate.yml": "gate: all\n"}
	for i := range 20 * dirs {
		tree[fmt.Sprintf("src/%d/%d/file%d", i%dirs%10, i%dirs, i)] = fmt.Sprint(i)
	}
	tip := stream.commit(0, nil, tree)
	for i := range history {
		tip = stream.commit(i, []int{tip}, map[string]string{"log": noise(fmt.Sprint(i), 100)})
	}
	own := tip / 2
	for i := range 3 {
		own = stream.commit(history+i, []int{own}, map[string]string{"src/0/0/file0": noise(fmt.Sprint("change", i), 100)})
	}
	g = gittest.Init(t, "--bare")
	ids := stream.into(g)
	return g, ids[tip], ids[own]
}

// cost returns the bytes and the requests that do takes.
func (s *server) cost(do func()) (bytes, requests int64) {
	bytes, requests = s.bytes.Load(), s.requests.Load()
	do()
	return s.bytes.Load() - bytes, s.requests.Load() - requests
}

func TestDownloadsFollowTheChangeAndNotTheHistory(t *testing.T) {
	ctx := t.Context()
	g, base, head := pullRequest(t, 1000, 100)
	s := serve(t, g)
	r := s.open()
	var span gitrepo.Range
	var changes []tree.Change
	steps := []struct {
		name            string
		bytes, requests int64
		do              func()
	}{
		{"the policy", 1000, 4, func() { readPath(ctx, must(r.Tree(ctx, base)), ".github/taintgate.yml", 100) }},
		{"the range", 15_000, 3, func() { span = must(r.Range(ctx, base, head)) }},
		{"the first whole tree", 70_000, 2, func() { listing(ctx, must(r.Tree(ctx, span.MergeBases[0]))) }},
		{"a nearly equal tree", 1500, 1, func() { changes = must(r.Diff(ctx, span.MergeBases[0], head)) }},
		{"its files", 0, 0, func() { listing(ctx, must(r.Tree(ctx, head))) }},
		{"the changed file", 400, 1, func() { must(r.Read(ctx, []tree.Entry{changes[0].Base, changes[0].Head}, 100)) }},
		{"who changed it", 2500, 4, func() { must(r.Versions(ctx, span.Commits, []string{changes[0].Path})) }},
	}
	for _, step := range steps {
		if bytes, requests := s.cost(step.do); bytes > step.bytes || requests > step.requests {
			t.Errorf("%s took %d bytes in %d requests; want at most %d in %d", step.name, bytes, requests, step.bytes, step.requests)
		}
	}
	for _, step := range append(steps[:1:1], steps[2:]...) {
		if _, requests := s.cost(step.do); requests > 0 {
			t.Errorf("%s was fetched again", step.name)
		}
	}
}

func TestConcurrentReadersShareOneDownload(t *testing.T) {
	g, _, head := pullRequest(t, 2, 10)
	s := serve(t, g)
	r := s.open()
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			tree := must(r.Tree(t.Context(), head))
			must(tree.Read(t.Context(), must(tree.Files(t.Context(), all)), 100))
		})
	}
	if readers.Wait(); s.requests.Load() != 3 {
		t.Errorf("%d requests, want one each for the commit, the trees and the files", s.requests.Load())
	}
}

func TestOversizedFilesAreMeasuredAndNotDownloaded(t *testing.T) {
	large := noise("large", 6<<20)
	contents := files{"a": "small", "b": large, "c": large + "as a delta", "d": "small too"}
	var stream importer
	stream.snapshot(contents)
	g := gittest.Init(t, "--bare")
	head := stream.into(g)[1]
	s := serve(t, g)
	for _, r := range []*gitrepo.Repo{open(t, g.Dir), s.open()} {
		entries := must(must(r.Tree(t.Context(), head)).Files(t.Context(), all))
		for _, limit := range []int64{100, 8 << 20} {
			bytes, _ := s.cost(func() {
				for i, got := range must(r.Read(t.Context(), entries, limit)) {
					want := contents[entries[i].Path]
					if got.Size != int64(len(want)) || got.Truncated != (got.Size > limit) || !strings.HasPrefix(want, string(got.Data)) {
						t.Errorf("%s with limit %d: size %d, truncated %v", entries[i].Path, limit, got.Size, got.Truncated)
					}
				}
			})
			if limit == 100 && bytes > 1<<20 {
				t.Errorf("downloaded %d bytes", bytes)
			}
		}
	}
}

func TestTheServerLackingACommitIsNotAFailureToReachIt(t *testing.T) {
	ctx := t.Context()
	g, base, head := pullRequest(t, 2, 10)
	s := serve(t, g)
	_, err := s.open().Range(ctx, base, gitrepo.Hash{1})
	wantError(t, err, gitrepo.ErrMissingObject, "the server does not have")
	_, err = s.open().Range(ctx, gitrepo.Hash{1}, head)
	wantError(t, err, gitrepo.ErrMissingObject, "the server does not have")

	options := s.options()
	options.MaxBytes = 1000
	_, err = gitrepo.OpenRemote(options).Diff(ctx, base, head)
	wantError(t, err, gitrepo.ErrLimit, "1000 bytes")

	options.Token = func(context.Context) (string, error) { return "wrong", nil }
	if _, err = gitrepo.OpenRemote(options).Commit(ctx, head); !isTransport(err) || !strings.Contains(err.Error(), "token") {
		t.Errorf("with a wrong token: %v", err)
	}
}

func isTransport(err error) bool {
	return err != nil && !errors.Is(err, gitrepo.ErrMissingObject) && !errors.Is(err, gitrepo.ErrMalformed) && !errors.Is(err, gitrepo.ErrLimit)
}

func TestAServerCannotSubstituteOrShortenAnObject(t *testing.T) {
	g, base, head := pullRequest(t, 2, 1)
	reply := func(id gitrepo.Hash) []byte {
		pack := must(func() ([]byte, error) {
			cmd := g.Command("pack-objects", "--stdout", "--quiet")
			cmd.Stdin = strings.NewReader(id.String() + "\n")
			return cmd.Output()
		}())
		return fmt.Appendf(nil, "000dpackfile\n%04x\x01%s0000", len(pack)+5, pack)
	}
	fetch := func(body []byte) error {
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { must(io.Copy(w, bytes.NewReader(body))) }))
		defer web.Close()
		_, err := gitrepo.OpenRemote(gitrepo.RemoteOptions{URL: web.URL}).Commit(t.Context(), head)
		return err
	}
	sound := reply(head)
	must(0, fetch(sound))
	wantError(t, fetch(reply(base)), gitrepo.ErrMalformed, head.String())
	for _, body := range [][]byte{nil, []byte("<html>"), []byte("0000"), sound[:13], sound[:len(sound)/2]} {
		if err := fetch(body); !isTransport(err) {
			t.Errorf("%q: %v", body, err)
		}
	}
	sound[len(sound)/2] ^= 1
	wantError(t, fetch(sound), gitrepo.ErrMalformed, "damaged pack")
}
