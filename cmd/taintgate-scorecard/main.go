// Command taintgate-scorecard runs OpenSSF Scorecard's file checks for taintgate,
// in a process that has no credentials and uses no network.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/taintgate/taintgate/internal/scorecard/engine"
	"github.com/taintgate/taintgate/internal/scorecard/wire"
)

const usage = `taintgate-scorecard runs OpenSSF Scorecard's file checks for taintgate, which
starts it. Keep the two programs in one folder, and run:

  taintgate scan --scorecard=offline
`

func main() {
	switch args := os.Args[1:]; {
	case slices.Equal(args, []string{"compare"}):
		go limitMemory()
		if err := compare(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, "taintgate-scorecard:", err)
			os.Exit(3)
		}
	case len(args) == 0 || slices.Contains([]string{"-h", "--help", "help"}, args[0]):
		fmt.Print(usage)
	default:
		fmt.Fprint(os.Stderr, usage)
		os.Exit(2)
	}
}

// compare answers a request of another version with nothing but its own, which
// lets taintgate explain the mismatch.
func compare(in io.Reader, out io.Writer) error {
	var request wire.Request
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return fmt.Errorf("reading the request: %w", err)
	}
	if request.Version != wire.Version {
		request.Files = nil
	}
	return json.NewEncoder(out).Encode(engine.Compare(request.Files))
}

// limitMemory ends the process before a file that expands without end, through
// YAML aliases for one, can starve the gate beside it.
func limitMemory() {
	const limit = 512 << 20
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > limit {
			fmt.Fprintf(os.Stderr, "taintgate-scorecard: the files need more than %d MiB of memory\n", limit>>20)
			os.Exit(3)
		}
	}
}
