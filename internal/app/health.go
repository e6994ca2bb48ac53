package app

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// probeRest is how long a probe's answer stands, so that asking often costs no more writes.
const probeRest = time.Second

const unwritable = "the database takes no writes; check that it is running and that its disk has room"

// health tells whether a delivery would be stored now. Only a write can show
// that: a database that is full or read-only still answers queries.
type health struct {
	probe func() error
	rest  time.Duration
	// outdated is set when a delivery has failed since the last probe began.
	outdated atomic.Bool

	mu     sync.Mutex
	err    error
	probed time.Time
}

func (h *health) check() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.outdated.Swap(false) || time.Since(h.probed) >= h.rest {
		h.err = h.probe()
		h.probed = time.Now()
	}
	return h.err
}

func (h *health) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if h.check() != nil {
		http.Error(w, unwritable, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// probe does not end with a request, since other requests share its answer.
func (s *server) probe() error {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	err := s.queue.Probe(ctx, eventLane)
	if err != nil {
		s.log.Error(unwritable, "error", err)
	}
	return err
}
