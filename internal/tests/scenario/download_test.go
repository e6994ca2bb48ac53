package scenario

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/suite"
)

// countingWriter adds up the bodies that a server sends.
type countingWriter struct {
	http.ResponseWriter
	total *atomic.Int64
}

func (c countingWriter) Write(p []byte) (int, error) {
	c.total.Add(int64(len(p)))
	return c.ResponseWriter.Write(p)
}

// noise is text of about size bytes that compresses to half, and no further.
func noise(seed, size int) string {
	var text []byte
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, "%x\n", sha256.Sum256(fmt.Append(nil, seed, " ", i)))
	}
	return string(text)
}

// downloaded returns what the Action takes from git to hold a pull request that
// adds changed bytes. The request forks ten commits before the end of a history,
// each commit of which rewrites two kilobytes, beside a file of unwatched bytes.
func downloaded(t *testing.T, commits, unwatched, changed int) int64 {
	w := newWorld(t)
	flow := newWorkflow(w)
	var total atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.hub.ServeHTTP(countingWriter{out, &total}, r)
	}))
	defer server.Close()
	w.door, flow.env["GITHUB_SERVER_URL"] = flow, server.URL

	history := []draft{{message: "Add data", files: files{"data/table.csv": noise(-1, unwatched)}}}
	for i := range commits {
		history = append(history, draft{message: noise(i, 200), files: files{"src/app.js": noise(i, 2000)}})
	}
	hashes := w.importDrafts(w.main(), history, true)
	w.repo.Push("mei", "main", hashes[commits])
	w.loseEvents()
	pr := w.open(w.byAgent(hashes[commits-10], files{"package.json": withPostinstall, "src/new.js": noise(-2, changed)}))
	w.expect(pr, failure)
	w.comment(pr, "postinstall")
	t.Logf("%d commits, %d bytes unwatched and %d changed: downloaded %d", commits, unwatched, changed, total.Load())
	return total.Load()
}

func TestTheActionDownloadsTheChangeAndNotTheHistory(t *testing.T) {
	suite.SkipIfShort(t)
	t.Parallel()
	const slack, large = 1 << 10, 1 << 20
	small := downloaded(t, 20, 1000, 1000)
	if long := downloaded(t, 2000, 4*large, 1000); long > small+slack {
		t.Errorf("a long history and large files took %d bytes, against %d", long, small)
	}
	if big := downloaded(t, 20, 1000, large); big < large/2 || big > small+large {
		t.Errorf("a change of %d bytes took %d", large, big)
	}
}
