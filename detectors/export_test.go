package detectors

import "context"

// InputFromFS lets tests add to an Input what no file system holds.
var InputFromFS = inputFromFS

// CompareWithoutPresearch is [Compare] that searches every file in its turn.
func CompareWithoutPresearch(ctx context.Context, in Input) (Result, error) {
	c := newComparison(in)
	c.presearch.limit = 0
	return c.compare(ctx)
}
