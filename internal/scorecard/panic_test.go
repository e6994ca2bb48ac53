package scorecard

import (
	"net/http"
	"testing"

	"github.com/taintgate/taintgate/internal/fault"
)

type faultyTransport struct{}

func (faultyTransport) RoundTrip(*http.Request) (*http.Response, error) { panic("a fault of ours") }

func TestAPanicInALookUpReachesTheCaller(t *testing.T) {
	advisor, change := advisorFor(t, env{URLVariable: serviceWithPad(t).URL}), changeOf(t, nil, addsPad)
	usual := http.DefaultTransport
	http.DefaultTransport = faultyTransport{}
	defer func() {
		http.DefaultTransport = usual
		if err, _ := recover().(error); !fault.IsPanic(err) {
			t.Errorf("recovered %v", err)
		}
	}()
	advisor.Advise(t.Context(), change)
}
