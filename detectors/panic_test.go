package detectors_test

import (
	"testing"

	"github.com/taintgate/taintgate/detectors"
	"github.com/taintgate/taintgate/internal/fault"
	"github.com/taintgate/taintgate/internal/testkit/faulttest"
)

func TestAPanicInAWorkerIsAnError(t *testing.T) {
	head := newTree(files{"package.json": `{"scripts": {"postinstall": "sh setup.sh"}}`})
	changes := []detectors.Change{{Path: "package.json", Head: head.entries["package.json"]}}
	input := detectors.Input{Base: newTree(nil), Head: head, Changes: changes}
	if _, err := detectors.Compare(faulttest.InWorker(t.Context(), "detectors"), input); !fault.IsPanic(err) {
		t.Errorf("got %v", err)
	}
}
