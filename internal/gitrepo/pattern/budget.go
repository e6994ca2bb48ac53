package pattern

import "sync/atomic"

// maxSteps is enough for some 400,000 untracked files under a long, ordinary list.
const maxSteps = 600_000_000

// Budget bounds the work of matching, which is rules times paths. Once it is
// exhausted nothing matches, so no answer may be used. It is safe for concurrent
// use, and the zero Budget is full.
type Budget struct{ spent atomic.Int64 }

// Exhausted reports whether some answer may have been wrong.
func (b *Budget) Exhausted() bool { return b.spent.Load() >= maxSteps }

// matcher is one query's share of a budget.
type matcher struct{ left int64 }

func (b *Budget) lend() (m matcher, lent int64) {
	lent = maxSteps - b.spent.Load()
	return matcher{lent}, lent
}

func (b *Budget) settle(m *matcher, lent int64) { b.spent.Add(lent - m.left) }
