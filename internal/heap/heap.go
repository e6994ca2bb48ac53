// Package heap paces the garbage collector for a short process that may meet
// huge input. Go's default collects a small heap too often, and lets a large
// one double.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// floor is the size below which the heap is not collected.
	floor = 32 << 20
	// ceiling is the memory that the process keeps to, while what is live fits.
	ceiling = 150 << 20
	// goFloor is Go's own floor, which it scales by GOGC.
	goFloor = 4 << 20
)

// Pace takes over for the rest of the process, unless the user has set GOGC or
// GOMEMLIMIT.
func Pace() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		adjust(0)
	}
}

// adjust sets the targets, and has the next collection call it again.
func adjust(live int64) {
	percent, limit := targets(live)
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		adjust(int64(sample[0].Value.Uint64()))
	}, struct{}{})
}

// targets always leaves room above what is live, so that the collector cannot
// run without pause.
func targets(live int64) (percent int, limit int64) {
	return int(max(100, min(100*floor/goFloor, 100*(floor-live)/max(live, 1)))), max(ceiling, live+live/4)
}
