package coverage

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/report/diagram"
)

// Report is the coverage of all processes.
type Report struct {
	Count
	Processes []ProcessReport `json:"processes"`
}

// ProcessReport is the coverage of one process.
type ProcessReport struct {
	File    string `json:"file"`
	Process string `json:"process"`
	Count
	Unreached []Unreached `json:"unreached"`

	compiled *source.Process
}

// Unreached is a part that no scenario has reached.
type Unreached struct {
	// File is that of the process, or of a subprocess that it calls.
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Category Category `json:"category"`
	Label    string   `json:"label"`

	points []kernel.Point
}

// Category is a sort of part.
type Category string

// The values of Category.
const (
	Activity   Category = "activity"
	Branch     Category = "branch"
	Handler    Category = "handler"
	Node       Category = "node"
	Transition Category = "transition"
	Timer      Category = "timer"
	Task       Category = "task"
)

// Count says how many parts are reached.
type Count struct {
	Reached int `json:"reached"`
	Total   int `json:"total"`
	// Percent is rounded down to a tenth. It is zero if there are no parts.
	Percent float64 `json:"percent"`
}

func newCount(reached, total int) Count {
	tenths := 1000 * reached / max(total, 1)
	return Count{Reached: reached, Total: total, Percent: float64(tenths) / 10}
}

func (c Count) String() string {
	return fmt.Sprintf("%d of %d parts reached (%.1f%%)", c.Reached, c.Total, c.Percent)
}

// Diagram draws the process as SVG, with its unreached parts marked.
func (p ProcessReport) Diagram() []byte {
	var unreached []kernel.Point
	for _, part := range p.Unreached {
		unreached = append(unreached, part.points...)
	}
	return diagram.Coverage(p.compiled, unreached, words(fmt.Sprintf("%s: %s", p.Process, p.Count)))
}

// Minimum is the least percentage that passes, as the value of a flag. With the zero value any passes.
type Minimum struct {
	text    string
	percent *big.Rat
}

var decimalNumber = regexp.MustCompile(`^\d{1,3}(\.\d{1,20})?$`)

// Set reads a percentage such as 90, 99.5 or 80%.
func (m *Minimum) Set(text string) error {
	text = strings.TrimSuffix(text, "%")
	if decimalNumber.MatchString(text) {
		if percent, _ := new(big.Rat).SetString(text); percent.Cmp(big.NewRat(100, 1)) <= 0 {
			*m = Minimum{text: text, percent: percent}
			return nil
		}
	}
	return errors.New("give a percentage from 0 to 100, such as 90 or 99.5")
}

func (m *Minimum) String() string { return m.text }

// Type is the name of the value for package pflag.
func (m *Minimum) Type() string { return "percent" }

// IsSet tells whether a percentage has been given.
func (m *Minimum) IsSet() bool { return m.percent != nil }

// IsMetBy compares without rounding.
func (m *Minimum) IsMetBy(c Count) bool {
	return !m.IsSet() || big.NewRat(100*int64(c.Reached), int64(max(c.Total, 1))).Cmp(m.percent) >= 0
}
