package cache

import "testing"

func TestCacheKeepsWhatIsUsedWithinItsBudget(t *testing.T) {
	c := New[int, int](10_000)
	c.Put(-1, -1, 6000)
	if _, ok := c.Get(-1); ok {
		t.Error("kept a value of more than half the budget")
	}
	for i := range 100 {
		c.Put(i, i, 1000)
		if _, ok := c.Get(0); !ok {
			t.Fatalf("dropped a value in use after %d more", i)
		}
	}
	if held := len(c.young) + len(c.old); held > 10 {
		t.Errorf("holds %d values", held)
	}
}
