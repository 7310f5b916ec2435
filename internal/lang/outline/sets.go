package outline

// These name the correlation keys that a runtime makes for its own routing, and that mean nothing to people. No process
// can give such a name to a correlation set.
const (
	SessionSet = "ode:session"
	SignalSet  = "on signal"
)
