package script

import (
	"fmt"
	"math"

	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// What things cost in units of work, of which one takes about five nanoseconds.
const (
	// RunWork is the cost of beginning a run.
	RunWork = 2000
	// PartWork is the cost of visiting or copying one part of a value.
	PartWork = 8
	// methodWork is the cost of finding and calling a method of Java's, and hostWork that of a call into the engine.
	methodWork = 60
	hostWork   = 300
	// TextPerUnit is how many characters one unit copies or compares.
	TextPerUnit = 16
)

// What things cost in bytes of memory.
const (
	// PartBytes is the size of a Value in a list, and entryBytes that of one in a map.
	PartBytes  = 40
	EntryBytes = 96
	// ContainerBytes is the size of a list or a map without its parts.
	ContainerBytes = 64
)

// MaxAtOnce bounds the work of one operation that cannot report to the meter while it runs. It is about a second.
const MaxAtOnce = 200_000_000

// ErrTooMuchAtOnce is the error of an operation that passes MaxAtOnce.
var ErrTooMuchAtOnce = fmt.Errorf("%w: one operation would take more than %d units of work, which no setting allows", ErrLimit, MaxAtOnce)

// An account tells the meter once it has gathered this much, so that most charges cost one addition.
const (
	workPerPayment   = 1 << 10
	memoryPerPayment = 16 << 10
)

// Account is how one run spends from the meter of its step.
//
// The meter stops a run with a panic, which goja lets no script catch. But goja closes open iterators as it unwinds,
// and that runs more of the script. So the account keeps the panic, and repeats it at every later charge.
type Account struct {
	meter  *budget.Meter
	unpaid budget.Usage
	// stoppedBy is the value of the panic that has ended the run, or nil.
	stoppedBy any
}

// NewAccount applies the default limits if there is no meter.
func NewAccount(meter *budget.Meter) Account {
	if meter == nil {
		meter = budget.NewMeter(budget.Limits{}, nil)
	}
	return Account{meter: meter}
}

// Work counts units of work.
func (a *Account) Work(units int64) {
	a.unpaid.Work += units
	if a.unpaid.Work >= workPerPayment {
		a.Pay()
	}
}

// WorkAtOnce counts, before it begins, the work of an operation that cannot be stopped halfway.
func (a *Account) WorkAtOnce(units int64) {
	a.Work(units)
	if units > MaxAtOnce {
		a.stop(failure{ErrTooMuchAtOnce})
	}
}

// Allocate counts bytes of memory, and the work of filling them.
func (a *Account) Allocate(bytes int64) {
	a.unpaid.Memory += bytes
	if a.unpaid.Memory >= memoryPerPayment {
		a.Pay()
	}
	a.Work(bytes / TextPerUnit)
}

// Pay tells the meter what has been counted.
func (a *Account) Pay() {
	if a.stoppedBy != nil {
		panic(a.stoppedBy)
	}
	defer func() {
		if cause := recover(); cause != nil {
			a.stop(cause)
		}
	}()
	a.meter.Allocate(int(min(a.unpaid.Memory, math.MaxInt)))
	a.meter.Work(int(min(a.unpaid.Work, math.MaxInt)))
	a.unpaid = budget.Usage{}
}

// Abort ends the run with an error that no script can catch.
func (a *Account) Abort(err error) { a.stop(failure{err}) }

// stop ends the run with a panic.
func (a *Account) stop(cause any) {
	a.stoppedBy = cause
	a.unpaid.Work = workPerPayment
	panic(cause)
}

// cover calls f and pays for it. It returns the failure of f or the limit that f has passed, and passes on any other panic.
func (a *Account) cover(f func()) (err error) {
	defer budget.Catch(&err)
	return Attempt(func() {
		defer func() {
			if a.stoppedBy != nil {
				_ = recover() // Whatever went wrong while goja unwound must not hide the reason.
			}
			a.Pay()
		}()
		f()
	})
}

// Times multiplies a count that a script has chosen by a cost. The result is never negative, and sums of it do not overflow.
func Times[N int | int64](count N, each int64) int64 {
	const most = 1 << 50
	if each > 0 && int64(count) > most/each {
		return most
	}
	return max(int64(count), 0) * each
}
