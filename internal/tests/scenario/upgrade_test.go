package scenario

import (
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
	"github.com/taintgate/taintgate/internal/testkit/gittest"
)

// These are frozen: release 0d72381 stored them. Only hashes, ids and logins
// differ. In each test, they are the only evidence that is left.
const (
	releasedTaintMemo = `[{"n":1,"b":"$base","h":true,"t":true,"l":true,"a":"claude-code","s":"4H1TGsBA","p":"9pjpdMhB"}]`
	releasedPinMemo   = `[{"n":1,"b":"$base","h":true,"t":true,"s":"4H1TGsBA","p":"Din8EvUy","r":{"$review":"$read"}}]`

	releasedNote = `{"version": 1, "commit": "$squash", "origin": "agent", "agent": "claude-code",
  "evidence": [{"kind": "trailer", "text": "Co-Authored-By: Claude <noreply@anthropic.com>"}],
  "merges": [{"pull": 1, "url": "https://github.com/acme/meadow/pull/1", "author": "ravi", "requesters": ["ravi"],
    "base": "develop", "head": "$head", "merge_commit": "$squash", "merged_at": "2026-03-02T09:07:01Z",
    "verdict": "unapproved", "approvals": [], "evidence": [],
    "agent_commits": [{"sha": "$head", "subject": "Write part 1", "agent": "claude-code",
      "evidence": [{"kind": "trailer", "text": "Co-Authored-By: Claude <noreply@anthropic.com>"}]}],
    "findings": [], "gaps": []}]}`

	releasedRows = `
INSERT INTO taintgate_pushes VALUES ($repository, 1, '$pushed', 'claude[bot]', 1);
INSERT INTO taintgate_taints VALUES ($repository, 2, 'former-body', 'claude-code', '');
INSERT INTO taintgate_reviews VALUES ($repository, 3, $review, '$read');`
)

func filled(fixture string, values map[string]string) string {
	return os.Expand(fixture, func(name string) string { return values[name] })
}

// postAsReleased posts a status with memos, as the released gate did.
func (w *world) postAsReleased(pr *pull, state, memos string) {
	w.repo.PostStatus(pr.Head(), fakegithub.Status{
		Context: "taintgate", State: state, By: w.door.login(),
		TargetURL: w.hub.URL + "/acme/meadow/pull/1#taintgate-v1:" + base64.RawURLEncoding.EncodeToString([]byte(memos)),
	})
}

// takeReviewEvent loses all events, and returns the ids in the last, which is a review's.
func (w *world) takeReviewEvent() (repository, review string) {
	var event struct{ Repository, Review struct{ ID json.Number } }
	events := w.hub.TakeEvents()
	if err := json.Unmarshal(events[len(events)-1].Payload, &event); err != nil {
		w.t.Fatal(err)
	}
	return event.Repository.ID.String(), event.Review.ID.String()
}

func TestUpgradeKeepsARememberedTaint(t *testing.T) {
	play(t, func(w *world) {
		pr := w.personPull()
		w.postAsReleased(pr, failure, filled(releasedTaintMemo, map[string]string{"base": w.main()}))
		w.loseEvents()
		for _, name := range []string{"first", "second"} {
			pr.Push("dana", w.byPerson(w.main(), module(name)))
			w.expect(pr, failure, "an earlier check saw the work of claude-code")
		}
		pr.Review("dana", approved)
		w.refuses(pr)
		w.heldUntilReadBy(pr, "ravi")
	})
}

func TestUpgradeKeepsAPinnedApproval(t *testing.T) {
	play(t, func(w *world) {
		w.repo.Configure(fakegithub.Settings{ReviewMoves: fakegithub.MoveAllReviews})
		// Ravi approves a head that is no longer the latest. Once GitHub has moved
		// his review, only the pin tells which.
		pr := w.agentPull()
		read := pr.Head()
		pr.Push("dana", w.byAgent(read, module("unread")))
		latest := pr.Head()
		pr.ReviewCommit("ravi", approved, read)
		_, review := w.takeReviewEvent()
		w.postAsReleased(pr, failure, filled(releasedPinMemo, map[string]string{"base": w.main(), "review": review, "read": read}))

		base := w.land(module("other"))
		pr.Push("dana", w.rebase(read, base))
		w.expect(pr, success, "ravi")
		pr.Push("dana", w.rebase(latest, base))
		w.expect(pr, failure, "read at "+read[:7])
	})
}

func TestUpgradeKeepsARecordedSquashAndItsRequester(t *testing.T) {
	play(t, func(w *world) {
		c := newCrew(w, fakegithub.Squash, viewLost)
		pr := c.offer("lena", "develop", c.commitAs("lena", noClue, w.main(), module("search")))
		squash := c.mergeAnyway(pr)
		note := filled(releasedNote, map[string]string{"head": pr.Head(), "squash": squash})
		gittest.At(w.t, w.repo.GitDir()).Pipe(note, "notes", "--ref", "refs/notes/taintgate", "add", "-F", "-", squash)

		release := c.promote()
		release.Review("ravi", approved)
		w.refuses(release)
		w.repo.Grant("omar", "write")
		w.heldUntilReadBy(release, "omar")
	})
}

func TestUpgradeKeepsWhatTheAppsDatabaseHolds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.repo.Configure(fakegithub.Settings{PrivateForks: true, ReviewMoves: fakegithub.MoveAllReviews})
	pushed := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byPerson(w.main(), module("a"))})
	pushed.Push("claude[bot]", w.byPerson(pushed.Head(), module("b")))
	erased := w.open(w.byPerson(w.main(), module("c")))
	moved := w.agentPull()
	read := moved.Head()
	moved.Push("dana", w.byAgent(read, module("unread")))
	moved.ReviewCommit("ravi", approved, read)
	repository, review := w.takeReviewEvent()
	moved.Push("dana", w.byAgent(w.main(), change))
	w.loseEvents()

	schema, err := os.ReadFile("../../app/store/testdata/version1.sql")
	if err != nil {
		t.Fatal(err)
	}
	database := filepath.Join(t.TempDir(), "app.db")
	db, err := sql.Open("sqlite", database)
	if err != nil {
		t.Fatal(err)
	}
	rows := filled(releasedRows, map[string]string{"repository": repository, "pushed": pushed.Head(), "review": review, "read": read})
	_, err = db.Exec(strings.TrimSpace(string(schema)) + rows)
	if err = errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}

	w.door = newHosted(w, database)
	w.door.sweep()
	w.stands(pushed.Head(), failure, "claude[bot] pushed")
	w.stands(erased.Head(), failure, "earlier description")
	w.stands(moved.Head(), success, "ravi")
}
