package memo

import (
	"strconv"
	"testing"
)

func TestATableComputesOnceAndStaysBounded(t *testing.T) {
	var table Table[string]
	computed := 0
	for i := range 6 * maxEntries {
		key := strconv.Itoa(i / 2)
		if got := table.Get(key, func(key string) string { computed++; return key + "!" }); got != key+"!" {
			t.Fatalf("%s gives %s", key, got)
		}
	}
	if computed != 3*maxEntries || len(table.answers) > maxEntries {
		t.Errorf("computed %d answers, and holds %d", computed, len(table.answers))
	}
}
