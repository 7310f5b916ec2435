// Package memory bounds the bytes that an engine has in flight.
//
// Each stage of the work has a pool of its own, and work waits for a pool only while it holds earlier ones: first
// Calls, then Texts, then Messages, then Instances. So the stages cannot deadlock, and a flood at one starves no other.
// Sizes are estimated by counting, before anything is built.
package memory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// DefaultNodes is the most XML nodes that a message may have, unless the settings say otherwise.
const DefaultNodes = 2_000_000

// Least is the smallest total that the pools can usefully share.
const Least = 32 << 20

// Pools divides an engine's memory among the stages of its work. The rest is for idle instances, what queries keep, the
// store and the garbage collector.
type Pools struct {
	Calls     *Pool // the messages of calls that are under way
	Texts     *Pool // bodies that are being read from the network
	Messages  *Pool // parsed messages, until their instance has committed them
	Instances *Pool // instances that are loaded for a step or a query, and what their steps make

	total    int64
	nodes    int
	partners sync.Map // of *Pool, by name
}

// New divides a total of bytes. Nodes is the limit for one message.
func New(total int64, nodes int) *Pools {
	return &Pools{
		Calls: NewPool(total / 8), Texts: NewPool(total / 8), Messages: NewPool(total / 4), Instances: NewPool(total / 4),
		total: total, nodes: nodes,
	}
}

// Unpooled has the same limits for one message and one instance as New, and lets nothing wait.
func Unpooled(total int64, nodes int) *Pools { return &Pools{total: total, nodes: nodes} }

// partnersAtOnce is how many partners must hang before the calls to any other wait.
const partnersAtOnce = 4

// ReserveForPartner reserves bytes of one partner's part of Calls. A call does so before it reserves them in Calls itself.
// It takes at most half of the part, so that the text of one call that hangs does not keep a large call waiting.
func (p *Pools) ReserveForPartner(ctx context.Context, partner string, bytes int) (Reservation, error) {
	if p.Calls == nil {
		return Reservation{}, nil
	}
	size := p.total / 8 / partnersAtOnce
	part, _ := p.partners.LoadOrStore(partner, NewPool(size))
	return part.(*Pool).Reserve(ctx, min(bytes, int(size/2)))
}

// Largest is the most bytes that one message or one instance may take.
func (p *Pools) Largest() int { return int(min(p.total/2, math.MaxInt)) }

// ForReadings is the most bytes that queries may keep of instances between two looks at them.
func (p *Pools) ForReadings() int { return int(min(p.total/8, math.MaxInt)) }

// ErrTooLarge is in the error for a message that would pass a limit once it was parsed.
var ErrTooLarge = errors.New("the message is too large")

// copiesInFlight is how often a message's text is in memory at the worst moment: as it came, in its tree, as a record,
// and three times in the store's commit.
const copiesInFlight = 6

// Measure returns the bytes that a message in XML or JSON takes from its parsing to its commit.
func (p *Pools) Measure(text []byte, isXML bool) (bytes int, err error) {
	var nodes, tagBytes int
	if isXML {
		nodes = xmltree.CountNodes(text)
	} else {
		nodes, tagBytes = jsonxml.Count(text)
	}
	bytes = nodes*xmltree.NodeSize + copiesInFlight*(len(text)+tagBytes)
	switch {
	case nodes > p.nodes:
		return 0, fmt.Errorf("%w: it has about %d nodes, and %s allows %d", ErrTooLarge, nodes, option.MaxNodes, p.nodes)
	case bytes > p.Largest():
		return 0, fmt.Errorf("%w: it needs about %d MiB of memory, and may have half of the %s of %s",
			ErrTooLarge, bytes>>20, budget.Bytes(p.total), option.MaxMemory)
	}
	return bytes, nil
}

// patience is how long a caller waits for a pool before being told to come again.
const patience = 30 * time.Second

// ErrFull means that a pool has had no room for as long as a caller waits.
var ErrFull = errors.New("other large messages take all the memory")

// ReserveForCaller is Reserve for somebody who can come again. It gives up with ErrFull.
func (p *Pool) ReserveForCaller(ctx context.Context, bytes int) (Reservation, error) {
	if r, reserved := p.TryReserve(bytes); reserved {
		return r, nil
	}
	var r Reservation
	err := withPatience(ctx, func(ctx context.Context) (err error) {
		r, err = p.Reserve(ctx, bytes)
		return err
	})
	return r, err
}

// GrowForCaller is Grow for somebody who can come again. It gives up with ErrFull.
func (r *Reservation) GrowForCaller(ctx context.Context, bytes int) error {
	return withPatience(ctx, func(ctx context.Context) error { return r.Grow(ctx, bytes) })
}

func withPatience(ctx context.Context, wait func(context.Context) error) error {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := wait(waiting)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w that %s gives them; try again shortly", ErrFull, option.MaxMemory)
	}
	return err
}
