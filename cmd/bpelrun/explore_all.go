package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/explore"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

// errIncomplete is a search that has found nothing and has met a bound, for which the exit status is 3.
var errIncomplete = errors.New("not every order was tried")

// defineFaults adds the flags that explore and run share.
func defineFaults(command *cobra.Command, faults *scenario.Faults, usage string) {
	command.Flags().StringSliceVar(&faults.Kinds, "faults", nil, usage)
	command.Flags().Lookup("faults").NoOptDefVal = strings.Join(scenario.FaultKinds, ",")
	command.Flags().IntVar(&faults.Most, "max-faults", 1, "with --faults, allow up to `N` faults in one run")
}

// orderCommand returns the command that repeats an order.
func (f exploreFlags) orderCommand(file, order string, mode scenario.Conflicts) string {
	command := fmt.Sprintf("bpelrun run %s --order %s --conflicts %s", shellQuote(file), order, mode)
	if faults := f.bounds.Faults; len(faults.Kinds) > 0 {
		command += " --faults=" + strings.Join(faults.Kinds, ",")
		if faults.Most != 1 {
			command += fmt.Sprintf(" --max-faults %d", faults.Most)
		}
	}
	return command + f.dialectFlag()
}

func (f exploreFlags) dialectFlag() string {
	if f.dialect == "" {
		return ""
	}
	return " --dialect " + shellQuote(f.dialect)
}

// progressLine returns how to show a search's progress in one line, and how to clear that. It shows nothing unless out is a terminal.
func progressLine(out io.Writer) (show func(states, waiting int), erase func()) {
	const eraseLine, pause = "\r\x1b[K", 200 * time.Millisecond
	file, isFile := out.(*os.File)
	if !isFile {
		return nil, func() {}
	}
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return nil, func() {}
	}
	shown := time.Now()
	return func(states, waiting int) {
		if time.Since(shown) >= pause {
			shown = time.Now()
			fmt.Fprintf(out, "%s%s so far, and %s to try", eraseLine, countOf(states, "state"), countOf(waiting, "order"))
		}
	}, func() { fmt.Fprint(out, eraseLine) }
}

var boundAdvice = map[explore.Bound]string{
	explore.StatesBound: "it met the bound on states; raise --max-states, or let less happen together",
	explore.TimeBound:   "it met the bound on time; raise --max-time, or let less happen together",
	explore.LengthBound: "one run has too many steps; look for an endless loop, or shorten the scenario",
}

// describeCensus says how far a search has got.
func describeCensus(c *explore.Census) string {
	counts := countOf(c.States, "state") + ", " + countOf(c.Outcomes, "outcome")
	if c.Complete {
		return "tried every order (" + counts + ")"
	}
	return "did NOT try every order (" + counts + "): " + boundAdvice[c.Bound]
}

// printEndings says in short how the outcomes differ, if there are several.
func (f exploreFlags) printEndings(out io.Writer, file string, c *explore.Census) {
	const mostEndings, mostFacts, longestFact = 10, 5, 300
	if c.Outcomes < 2 {
		return
	}
	for i, ending := range c.Endings[:min(len(c.Endings), mostEndings)] {
		fmt.Fprintf(out, "outcome %d of %d:\n", i+1, c.Outcomes)
		for _, fact := range ending.Differences[:min(len(ending.Differences), mostFacts)] {
			if letters := []rune(fact); len(letters) > longestFact {
				fact = string(letters[:longestFact]) + "..."
			}
			fmt.Fprintf(out, "  %s\n", fact)
		}
		if more := len(ending.Differences) - mostFacts; more > 0 {
			fmt.Fprintf(out, "  and %d more, which --json lists\n", more)
		}
		fmt.Fprintf(out, "  repeat: %s\n", f.orderCommand(file, ending.Order, ending.Conflicts))
	}
	fmt.Fprintln(out)
}

// addOrder gives a play the order and the faults that explore has reported, if there are any.
func (f runFlags) addOrder(options *scenario.Options) (err error) {
	if f.order == "" && len(f.faults.Kinds) > 0 {
		return errors.New("--faults needs the --order that explore has printed; to try faults, use explore --faults")
	}
	if f.order == "" {
		return nil
	}
	options.Faults = f.faults
	options.Order, err = scenario.ParseOrder(f.order)
	return cmp.Or(err, f.faults.Check())
}
