package gate

import (
	"slices"
	"testing"
	"time"
)

func at(second int) time.Time { return time.Unix(1_700_000_000+int64(second), 0) }

func push(second int, before, after string) Push {
	return Push{Before: before, After: after, At: at(second)}
}

func force(second int, before, after string) Push {
	return Push{Before: before, After: after, At: at(second), Force: true}
}

func TestHeadsReadFromACompleteRecord(t *testing.T) {
	for name, c := range map[string]struct {
		pushes []Push
		named  string
		want   []string
	}{
		"the head":                       {[]Push{push(0, "", "a")}, "a", []string{"a"}},
		"an older head":                  {[]Push{push(0, "", "a"), push(5, "a", "b")}, "a", []string{"a"}},
		"moved by a force-push":          {[]Push{push(0, "", "a"), force(20, "a", "b")}, "b", []string{"a"}},
		"moved by an ordinary push":      {[]Push{push(0, "", "a"), push(20, "a", "b")}, "b", []string{"a"}},
		"moved back to an older head":    {[]Push{push(0, "", "a"), push(5, "a", "b"), force(20, "b", "a")}, "a", []string{"b"}},
		"perhaps moved from older head":  {[]Push{push(0, "", "a"), push(5, "a", "b"), force(20, "b", "a"), force(30, "a", "c")}, "c", []string{"b", "a"}},
		"a push in the same second":      {[]Push{push(0, "", "a"), push(10, "a", "b")}, "b", []string{"a", "b"}},
		"created in the same second":     {[]Push{push(10, "", "a")}, "a", []string{"a"}},
		"a commit that was never a head": {[]Push{push(0, "", "b")}, "a", []string{"b", "a"}},
		"before the record begins":       {[]Push{force(20, "a", "b")}, "b", nil},
		"no commit":                      {[]Push{push(0, "", "a")}, "", nil},
	} {
		got := Timeline{Pushes: c.pushes, Complete: true}.HeadsRead(Review{At: at(10), Commit: c.named}, nil)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHeadsReadFromSightings(t *testing.T) {
	for name, c := range map[string]struct {
		forced  []Push
		sighted map[string]int
		named   string
		want    []string
	}{
		"seen before the review":            {nil, map[string]int{"a": 5}, "a", []string{"a"}},
		"first seen after it":               {nil, map[string]int{"a": 15}, "a", nil},
		"seen, but replaced in between":     {[]Push{force(7, "a", "b")}, map[string]int{"a": 5}, "a", nil},
		"brought by a force-push":           {[]Push{force(7, "b", "a")}, nil, "a", []string{"a"}},
		"moved from a head that was seen":   {[]Push{force(20, "a", "b")}, map[string]int{"a": 5}, "b", []string{"a"}},
		"moved from one that was not":       {[]Push{force(20, "c", "b")}, map[string]int{"a": 5}, "b", nil},
		"moved from one that is lost":       {[]Push{force(20, "", "b")}, map[string]int{"a": 5}, "b", nil},
		"a force-push in the review's time": {[]Push{force(10, "a", "b")}, map[string]int{"a": 5}, "b", nil},
	} {
		got := Timeline{Pushes: c.forced}.HeadsRead(Review{At: at(10), Commit: c.named}, func(commit string, from, until time.Time) bool {
			second, seen := c.sighted[commit]
			return seen && !at(second).Before(from) && at(second).Before(until)
		})
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBaseMoveInTheSameSecondGivesBothEpochs(t *testing.T) {
	timeline := Timeline{BaseMoves: []BaseMove{{At: at(10)}, {At: at(20)}}}
	for second, want := range map[int][]int{5: {0}, 10: {0, 1}, 15: {1}, 20: {1, 2}, 25: {2}} {
		if got := timeline.Epochs(at(second)); !slices.Equal(got, want) {
			t.Errorf("at %d: got %v, want %v", second, got, want)
		}
	}
}

func TestSightingIsTheLastBeforeElseTheFirstAfter(t *testing.T) {
	sightings := []Sighting{{at(10), "a", 0}, {at(20), "b", 0}, {at(30), "c", 1}, {at(40), "d", 1}}
	for _, c := range []struct {
		epoch, second int
		want          string
	}{{0, 5, "a"}, {0, 15, "a"}, {0, 25, "b"}, {1, 25, "c"}, {1, 45, "d"}, {2, 45, ""}} {
		if got, found := SightingAt(sightings, c.epoch, at(c.second)); got.MergeBase != c.want || found != (c.want != "") {
			t.Errorf("epoch %d at %d: got %q, want %q", c.epoch, c.second, got.MergeBase, c.want)
		}
	}
}
