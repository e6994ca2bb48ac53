package detectors_test

import (
	"testing"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/fault"
	"github.com/taintgate/taintgate/internal/testkit/faulttest"
)

func TestAPanicInAWorkerIsAnError(t *testing.T) {
	in := input(t, nil, files{"package.json": `{"scripts": {"postinstall": "sh setup.sh"}}`})
	if _, err := detectors.Compare(faulttest.InWorker(t.Context(), "detectors"), in); !fault.IsPanic(err) {
		t.Errorf("got %v", err)
	}
}
