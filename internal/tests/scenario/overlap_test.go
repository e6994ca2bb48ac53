package scenario

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// Runs on pull_request_target do not wait for each other. Only one event knows
// that an agent pushed, and its run posts while the other is about to.
func TestASlowRunDoesNotCoverWhatAnotherLearntFromItsEvent(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		w.repo.Configure(fakegithub.Settings{PrivateForks: true})
		pr := w.repo.Open(fakegithub.Proposal{By: "dana", Branch: "fix", Fork: true, Head: w.byPerson(w.main(), change)})
		flow.deliver(w.hub.TakeEvents())
		pr.Push("claude[bot]", w.byPerson(pr.Head(), files{"b.js": "b();\n"}))
		pushed := w.hub.TakeEvents()
		pr.EditBody("dana", "Mine.")
		edited := w.hub.TakeEvents()

		var overlapped atomic.Bool
		w.hub.Intercept(func(r fakegithub.Request) *fakegithub.Fault {
			if r.Method == http.MethodPost && strings.Contains(r.Path, "/statuses/") && !overlapped.Swap(true) {
				flow.deliver(pushed)
			}
			return nil
		})
		flow.deliver(edited)
		w.stands(pr.Head(), failure)
	})
}
