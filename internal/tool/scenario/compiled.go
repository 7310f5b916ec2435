package scenario

import (
	"os"
	"sync"

	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// compiled is what all plays of a scenario share, since compiling takes longer than playing.
type compiled struct {
	once    sync.Once
	sources []source.Source
	err     error
	bundles source.Bundles
}

func (s *Scenario) sources() ([]source.Source, error) {
	c := &s.compiled
	c.once.Do(func() {
		var paths []string
		for _, d := range s.deploy {
			if _, err := os.Stat(d.path); err != nil {
				c.err = d.at.errorf("cannot deploy: %w", err)
				return
			}
			paths = append(paths, d.path)
		}
		sources, err := source.OpenAll(paths)
		if err != nil {
			c.err = s.deploy[0].at.errorf("cannot deploy: %w", err)
		}
		for _, opened := range sources {
			opened.Dialect = s.dialect
			c.sources = append(c.sources, opened.Once())
		}
	})
	return c.sources, c.err
}

// preferredConflicts is the mode of a scenario that names none. What cannot be deployed is reported when it is played.
func (s *Scenario) preferredConflicts() Conflicts {
	sources, _ := s.sources()
	for _, deployed := range sources {
		units, _ := deployed.Compile()
		for _, unit := range units {
			if unit.Process != nil && unit.Process.PrefersStrictConflicts {
				return Strict
			}
		}
	}
	return Standard
}
