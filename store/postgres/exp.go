package postgres

import (
	"os"
	"time"
)

var linger, yield = envDuration("LINGER", 0), envDuration("YIELD", 1)

func envDuration(n string, d time.Duration) time.Duration {
	if v, err := time.ParseDuration(os.Getenv(n)); err == nil {
		return v
	}
	return d
}
