package app

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/taintgate/taintgate/internal/app/store"
)

func TestDeliveriesShareAWriteButNotAFault(t *testing.T) {
	const count, refused = 10, 7
	var sizes []int
	var mu sync.Mutex
	desk := intake{write: func(deliveries []news) error {
		mu.Lock()
		defer mu.Unlock()
		sizes = append(sizes, len(deliveries))
		if slices.ContainsFunc(deliveries, func(n news) bool { return n.pull.Number == refused }) {
			return errors.New("refused")
		}
		return nil
	}}
	desk.turn.Lock()
	var senders sync.WaitGroup
	for number := range count {
		senders.Go(func() {
			if err := desk.store(news{pull: store.Pull{Number: number}}); (err != nil) != (number == refused) {
				t.Errorf("delivery %d: %v", number, err)
			}
		})
	}
	for gathered := false; !gathered; runtime.Gosched() {
		desk.mu.Lock()
		gathered = desk.next != nil && len(desk.next.deliveries) == count
		desk.mu.Unlock()
	}
	desk.turn.Unlock()
	if senders.Wait(); sizes[0] != count {
		t.Errorf("the writes held %v deliveries", sizes)
	}
}
