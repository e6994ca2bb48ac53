package record

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/gitrepo"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
	"github.com/taintgate/taintgate/internal/testkit/suite"
	"github.com/taintgate/taintgate/provenance"
)

// server is a repository behind git's own HTTP backend.
type server struct {
	*gittest.Repo
	t   *testing.T
	hub *fakegithub.Server
}

func newServer(t *testing.T) server {
	t.Parallel()
	hub, work := fakegithub.New(t), gittest.Init(t)
	work.Commit("Start")
	hub.SetToken(fakegithub.Token, fakegithub.Grant{Login: "gate", WriteContents: true})
	return server{gittest.At(t, hub.NewRepo("acme/meadow", work).GitDir()), t, hub}
}

func (s server) open() *gitrepo.Repo {
	token := func(context.Context) (string, error) { return fakegithub.Token, nil }
	return gitrepo.OpenRemote(gitrepo.RemoteOptions{URL: s.hub.URL + "/acme/meadow.git", Token: token})
}

func (s server) write(pull int, commits ...gitrepo.Hash) error {
	records := map[gitrepo.Hash]provenance.Record{}
	for _, commit := range commits {
		records[commit] = provenance.Record{Commit: commit.String(), Result: provenance.Result{Origin: provenance.OriginAgent}, Merges: []provenance.Merge{{Pull: pull}}}
	}
	return Write(s.t.Context(), s.open(), records, "Record", time.Unix(1, 0))
}

func (s server) read(commits ...gitrepo.Hash) map[gitrepo.Hash]Noted {
	s.t.Helper()
	notes, err := Read(s.t.Context(), s.open(), provenance.NewClassifier(nil, nil), commits)
	s.check(err)
	return notes.Of
}

func (s server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// plant starts a notes ref with files at the given paths.
func (s server) plant(ref string, files map[string]string) {
	stream := "commit " + ref + "\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
	for path, text := range files {
		stream += fmt.Sprintf("M 100644 inline %s\ndata %d\n%s\n", path, len(text), text)
	}
	s.Pipe(stream, "fast-import", "--quiet")
}

func noteOf(commit gitrepo.Hash, pull int) string {
	return fmt.Sprintf(`{"version": 1, "commit": %q, "origin": "agent", "merges": [{"pull": %d}]}`, commit, pull)
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	suite.SkipIfShort(t)
	s := newServer(t)
	const writers = 8
	shared := gitrepo.Hash{1}
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			if err := s.write(i, shared, gitrepo.Hash{1, 1, byte(i)}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	listed := strings.Count(s.Git("notes", "--ref", provenance.RecordRef, "list"), "\n") + 1
	if merges := s.read(shared)[shared].Merges; len(merges) != writers || listed != writers+1 {
		t.Errorf("git lists %d notes, and the shared one has %+v", listed, merges)
	}
	s.Git("fsck", "--strict")
}

func TestNotesAreFoundAndKeptAtAnyDepth(t *testing.T) {
	s := newServer(t)
	flat, deep, beside := gitrepo.Hash{0xaa, 1}, gitrepo.Hash{0xbb, 2}, gitrepo.Hash{0xbb, 2, 3}
	s.plant(provenance.RecordRef, map[string]string{flat.String(): noteOf(flat, 1), "bb/02/" + deep.String()[4:]: noteOf(deep, 1), "README": "Not a note"})
	s.check(s.write(2, flat, deep, beside))
	notes := s.read(flat, deep, beside, gitrepo.Hash{0xbb})
	if len(notes) != 3 || len(notes[flat].Merges) != 2 || len(notes[deep].Merges) != 2 || len(notes[beside].Merges) != 1 {
		t.Errorf("read %+v", notes)
	}
	if paths := strings.Fields(s.Git("ls-tree", "-r", "--name-only", provenance.RecordRef)); len(paths) != 4 || paths[0] != "README" {
		t.Errorf("the tree holds %q", paths)
	}
	tip := s.Rev(provenance.RecordRef)
	if s.check(s.write(2, flat)); s.Rev(provenance.RecordRef) != tip {
		t.Error("writing the same again made a commit")
	}
}

func TestANoteThatIsNoRecordTaintsAndIsKept(t *testing.T) {
	s := newServer(t)
	newer, huge, other := gitrepo.Hash{1}, gitrepo.Hash{2}, gitrepo.Hash{3}
	s.plant(provenance.RecordRef, map[string]string{newer.String(): `{"version": 2}`, huge.String(): strings.Repeat(" ", gitrepo.MaxNote+1)})
	if err := s.write(1, newer, other); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("writing over a newer note: %v", err)
	}
	notes := s.read(newer, huge, other)
	if notes[newer].Origin != provenance.OriginAgent || notes[newer].Merges != nil || notes[huge].Origin != provenance.OriginAgent || len(notes[other].Merges) != 1 {
		t.Errorf("read %+v", notes)
	}
}

func TestACopiedNoteKeepsItsTaintAndNoApproval(t *testing.T) {
	s := newServer(t)
	copied := gitrepo.Hash{1}
	s.plant(provenance.RecordRef, map[string]string{copied.String(): noteOf(gitrepo.Hash{2}, 1)})
	if note := s.read(copied)[copied]; note.Origin != provenance.OriginAgent || note.Merges != nil {
		t.Errorf("read %+v", note)
	}
	s.check(s.write(2, copied))
	if merges := s.read(copied)[copied].Merges; len(merges) != 1 || merges[0].Pull != 2 {
		t.Errorf("after its own merge: %+v", merges)
	}
}

func TestALongGitAINoteStillNamesItsAgent(t *testing.T) {
	s := newServer(t)
	commit := gitrepo.Hash{1}
	s.plant(provenance.GitAIRef, map[string]string{commit.String(): "a.go\n  0123456 1\n---\n" +
		`{"prompts": {"0123456": {"messages": ["` + strings.Repeat("talk ", 20_000) + `"], "agent_id": {"tool": "codex"}}}}`})
	if note := s.read(commit)[commit]; note.Agent != "codex" {
		t.Errorf("read %+v", note)
	}
}

func TestARefusedPushIsAnError(t *testing.T) {
	s := newServer(t)
	s.Git("config", "receive.hideRefs", "refs/notes")
	if err := s.write(1, gitrepo.Hash{1}); !errors.Is(err, gitrepo.ErrRejected) {
		t.Errorf("a forbidden ref: %v", err)
	}
	s.hub.SetToken(fakegithub.Token, fakegithub.Grant{})
	if err := s.write(1, gitrepo.Hash{1}); !errors.Is(err, gitrepo.ErrReadOnly) {
		t.Errorf("a token that may not write: %v", err)
	}
	s.hub.Intercept(func(fakegithub.Request) *fakegithub.Fault { return &fakegithub.Fault{Status: http.StatusBadGateway} })
	if _, err := Read(t.Context(), s.open(), provenance.NewClassifier(nil, nil), []gitrepo.Hash{{1}}); err == nil {
		t.Error("notes that could not be reached passed for none")
	}
}
