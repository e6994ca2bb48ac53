package scenario

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/taintgate/taintgate/internal/evaluate"
	"github.com/taintgate/taintgate/internal/gate"
	"github.com/taintgate/taintgate/internal/github"
	"github.com/taintgate/taintgate/internal/testkit/fakegithub"
)

// faultyHost panics in the middle of an evaluation.
type faultyHost struct {
	evaluate.Host
	locks int
}

func (h *faultyHost) Lock(context.Context, string) (func(), error) {
	h.locks++
	return func() { h.locks-- }, nil
}

func (*faultyHost) Witnessed(context.Context, int) (gate.Witness, error) { panic("a fault of ours") }
func (*faultyHost) Settled(context.Context, evaluate.Result)             {}

func TestPanicTakesBackASuccess(t *testing.T) {
	playWorkflow(t, func(w *world, flow *workflow) {
		pr, _ := w.approvedPull()
		endpoints, _ := github.EndpointsFromEnv(func(name string) string { return flow.env[name] })
		client, err := github.NewClient(endpoints, w.repo.FullName, github.StaticToken(fakegithub.Token), time.Second)
		if err != nil {
			t.Fatal(err)
		}
		host := new(faultyHost)
		evaluate.NewHosted(client, slog.New(slog.DiscardHandler), host).Pull(t.Context(), pr.Number, "")
		if w.stands(pr.Head(), errored, "a fault of its own"); host.locks != 0 {
			t.Error("the commit stays locked")
		}
	})
}
