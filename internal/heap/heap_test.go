package heap

import "testing"

func TestTargetsSpareASmallHeapAndHoldALargeOne(t *testing.T) {
	for _, test := range []struct{ liveMB, nextMB int64 }{{0, 32}, {2, 32}, {8, 32}, {16, 32}, {50, 100}, {100, 150}, {400, 500}} {
		live := test.liveMB << 20
		percent, limit := targets(live)
		next := min(limit, max(goFloor*int64(percent)/100, live+live*int64(percent)/100))
		if next>>20 != test.nextMB {
			t.Errorf("with %d MB live, the next collection is at %d MB, want %d", test.liveMB, next>>20, test.nextMB)
		}
	}
}
