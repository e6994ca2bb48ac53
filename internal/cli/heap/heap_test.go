package heap

import (
	"runtime"
	"runtime/metrics"
	"testing"
)

func TestTargetsSpareASmallHeapAndHoldALargeOne(t *testing.T) {
	const overhead = 10 << 20
	for _, test := range []struct{ liveMB, nextMB int64 }{{0, 32}, {2, 32}, {8, 32}, {16, 32}, {50, 100}, {100, 130}, {400, 500}} {
		live := test.liveMB << 20
		percent, limit := targets(usualFloor, live, overhead)
		next := min(limit-overhead, max(goFloor*int64(percent)/100, live+live*int64(percent)/100))
		if next>>20 != test.nextMB {
			t.Errorf("with %d MB live, the next collection is at %d MB, want %d", test.liveMB, next>>20, test.nextMB)
		}
	}
}

func TestMeasureSeesWhatIsLive(t *testing.T) {
	const size = 20 << 20
	held := make([]byte, size)
	runtime.GC()
	if live, overhead := measure(); live < size || overhead <= 0 || overhead > size {
		t.Errorf("%d bytes live, and %d of overhead", live, overhead)
	}
	runtime.KeepAlive(held)
}

func TestReserveRaisesTheFloorOnlyOfAPacedHeap(t *testing.T) {
	t.Setenv("GOGC", "100")
	Pace()
	if Reserve(); floor.Load() != 0 {
		t.Errorf("with GOGC set, the floor is %d", floor.Load())
	}
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	defer floor.Store(0)
	Pace()
	Reserve()
	goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
	if metrics.Read(goal); goal[0].Value.Uint64() < usualFloor*3/2 {
		t.Errorf("the next collection is at %d MB", goal[0].Value.Uint64()>>20)
	}
}
