package scenario

// Order returns the choices that a seed makes, for the Choose of a Stepper. It is nil for seed 0, the engine's own order.
func Order(seed uint64) func(n int) int { return chooser(seed) }
