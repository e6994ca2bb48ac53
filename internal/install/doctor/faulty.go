package doctor

// Faulty reports whether the gate is known not to work.
func (h Health) Faulty() bool { return h == Stuck || h == Unsafe }
