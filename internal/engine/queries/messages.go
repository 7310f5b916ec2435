package queries

import (
	"context"
	"errors"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// MessageFilter narrows a list of messages. Empty fields match all. State is "held" or "dead".
//
// It is public as bpelrun.MessageFilter, and so is whatever is added to it.
type MessageFilter struct {
	Process, Instance, State string
	Key                      string // a value of one of the message's correlation keys
	KeyPrefix                string // the beginning of such a value
}

var tablesOfState = map[string][]store.Table{
	"":     {kernel.HeldEnvelopes, records.Parked, records.DeadLetters},
	"held": {kernel.HeldEnvelopes, records.Parked},
	"dead": {records.DeadLetters},
}

// Messages lists, oldest first, the messages that no activity has taken.
func (r Reader) Messages(ctx context.Context, filter MessageFilter, paging Paging) (api.Page[api.Message], error) {
	holder, err := r.rangeOf(&filter.Process, filter.Instance)
	if err == nil && tablesOfState[filter.State] == nil {
		err = errkind.Invalid.Errorf("a message has no state %q; there are: held, dead", filter.State)
	}
	if err != nil {
		return api.Page[api.Message]{}, err
	}
	expectations := map[ident.ID]*expectation{}
	key := keyTerm{value: filter.Key, prefix: filter.KeyPrefix}
	isListed := func(l kernel.Letter) bool {
		hasKey := key.isEmpty() || key.matchesAny(l.Message.Keys)
		return hasKey && passes(filter.Process, l.Message.Process) && passes(holder.Prefix, l.Holder.Key())
	}
	read := func(record store.Record) (m api.Message, keep bool, err error) {
		l, err := kernel.DecodeEnvelope(record.Value)
		if err != nil || !isListed(l) {
			return m, false, err
		}
		if isHeld := l.DeadReason == "" && !l.Holder.IsZero(); isHeld && expectations[l.Holder] == nil {
			err = r.instances.Inspect(ctx, l.Holder, func(in instances.Copy) error {
				expectations[l.Holder] = expectationOf(in.Instance)
				return nil
			})
		}
		if errors.Is(err, errkind.NotFound) {
			return m, false, nil
		}
		return r.describeLetter(l, expectations[l.Holder]), err == nil, err
	}
	decoded := 0
	matches := func(record store.Record) (bool, error) {
		decoded++
		if decoded > mostCostly {
			return false, errCountEnds
		}
		l, err := kernel.DecodeEnvelope(record.Value)
		return err == nil && isListed(l), err
	}
	return listing[api.Message]{tablesOfState[filter.State], store.Range{Limit: records.LargeAtOnce}, read, matches}.page(ctx, r.records, paging)
}

// Message returns a held message or a dead letter, with its body.
func (r Reader) Message(ctx context.Context, id string) (api.Message, error) {
	l, err := r.records.FindLetter(ctx, id)
	if err != nil {
		return api.Message{}, err
	}
	var holder *expectation
	if l.Table == kernel.HeldEnvelopes { // The body is among the parts of its instance.
		held := l.Message.ID
		err = r.instances.Inspect(ctx, l.Holder, func(in instances.Copy) error {
			l.Message = in.HeldMessage(held)
			holder = expectationOf(in.Instance)
			return nil
		})
	}
	if err != nil {
		return api.Message{}, err
	}
	if l.Message == nil {
		return api.Message{}, records.NoLetter(id)
	}
	shape := payload.OfElements(nil, l.Message.Body)
	if p := r.catalog.Current().ReaderOf(l.Message); p != nil {
		shape = p.Operation.Input
	}
	m := r.describeLetter(l.Letter, holder)
	m.XML = string(shape.XML(l.Message.Body))
	m.JSON = shape.JSON(l.Message.Body)
	return m, nil
}

func (r Reader) describeHeld(in instances.Copy) []api.Message {
	held, messages := []api.Message{}, firstFew(in.HeldMessages())
	if len(messages) == 0 {
		return held
	}
	expected := expectationOf(in.Instance)
	for _, m := range messages {
		held = append(held, r.describeLetter(kernel.Letter{Message: m, Since: kernel.At(m.ID.Time()), Holder: in.ID}, expected))
	}
	return held
}

// describeLetter describes a message that no activity has taken. Holder is nil unless an instance holds it.
func (r Reader) describeLetter(l kernel.Letter, holder *expectation) api.Message {
	process := r.catalog.Current().DisplayName(l.Message.Process)
	m := api.Message{ID: l.Message.ID.String(), Process: process, Keys: records.KeyNames(l.Message.Keys), Since: l.Since.Time()}
	m.Offer = offerOnMessage(l)
	m.PartnerLink, m.Operation = outline.SplitPort(l.Message.Port)
	if !l.Holder.IsZero() {
		m.Instance = l.Holder.String()
	}
	kept := r.retention.Held
	switch {
	case l.DeadReason != "":
		m.DeadLetter = true
		m.Reason = l.DeadReason
		kept = r.retention.Instances
	case holder != nil:
		m.Reason = holder.whyHeld(l.Message.Port)
	case len(m.Keys) == 0:
		m.Reason = "no instance waits for " + m.Operation + " yet"
	default:
		m.Reason = "no instance has " + strings.Join(m.Keys, " or ") + " yet, and " + m.Operation + " starts none"
	}
	waitsForOperator := !m.DeadLetter && holder != nil && holder.hindrance != ""
	if kept > 0 && !waitsForOperator {
		m.Expires = m.Since.Add(kept)
	}
	return m
}

// DescribeReceipt says what became of a one-way message.
func DescribeReceipt(r engine.Receipt) api.Receipt {
	described := api.Receipt{Status: api.Delivered, DeadLetter: r.Dead}
	if r.Held {
		described.Status = api.Held
	}
	if !r.Instance.IsZero() {
		described.Instance = r.Instance.String()
	}
	return described
}
