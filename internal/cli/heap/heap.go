// Package heap paces the garbage collector for a short process that may meet
// huge input. Go's default collects a small heap too often, and lets a large
// one double.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// The heap is not collected below usualFloor, or after [Reserve] below scanFloor,
	// which holds all that most scans allocate.
	usualFloor = 32 << 20
	scanFloor  = 64 << 20
	// ceiling is the memory that the process keeps to, while what is live fits.
	ceiling = 140 << 20
	// goFloor is Go's own floor, which it scales by GOGC.
	goFloor = 4 << 20
)

// floor is the one in force. It is zero until Pace takes over.
var floor atomic.Int64

// Pace takes over for the rest of the process, unless the user has set GOGC or
// GOMEMLIMIT.
func Pace() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		floor.Store(usualFloor)
		adjust(0, 0)
	}
}

// Reserve readies the heap for a scan. Call it before the work starts, since what
// is allocated meanwhile gets no large pages. It acts once, and only after [Pace].
func Reserve() {
	if floor.CompareAndSwap(usualFloor, scanFloor) {
		percent, _ := targets(scanFloor, 0, 0)
		debug.SetGCPercent(percent)
		useLargePages(scanFloor * 3 / 4)
	}
}

// adjust sets the targets, and has the next collection call it again.
func adjust(live, overhead int64) {
	percent, limit := targets(floor.Load(), live, overhead)
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new(*byte), func(struct{}) { adjust(measure()) }, struct{}{})
}

// measure returns what the last collection kept, and the memory that counts
// against the limit but cannot hold new objects.
func measure() (live, overhead int64) {
	const classes = "/memory/classes/"
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: classes + "total:bytes"},
		{Name: classes + "heap/objects:bytes"}, {Name: classes + "heap/free:bytes"}, {Name: classes + "heap/released:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return value(0), value(1) - value(2) - value(3) - value(4)
}

// targets always leaves room above what is live, so that the collector cannot
// run without pause.
func targets(floor, live, overhead int64) (percent int, limit int64) {
	return int(max(100, min(100*floor/goFloor, 100*(floor-live)/max(live, 1)))), max(ceiling, overhead+live+live/4)
}
