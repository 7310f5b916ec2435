package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// posted is a post that has been made, and how it has ended.
type posted struct {
	*post
	number  int
	request bool
	// submitted is false while the post waits for its turn among others that happen together.
	submitted bool
	// isRepeat marks the copy of a post that a fault has sent. Nothing is expected of it.
	isRepeat bool
	ending
}

// ending has at most one field set, and none while a request is open.
type ending struct {
	refusal error
	status  string
	reply   *value
	fault   *api.Fault
}

func (e ending) open() bool { return e == ending{} }

func (e ending) String() string {
	switch {
	case e.refusal != nil:
		return "refused: " + e.refusal.Error()
	case e.status != "":
		return e.status
	case e.reply != nil:
		return "reply " + e.reply.String()
	case e.fault != nil:
		return describeFault(e.fault)
	}
	return "no answer yet"
}

func describeFault(f *api.Fault) string {
	description := "fault " + localName(f.Name)
	if len(f.Data) > 0 {
		description += " " + fromJSON(f.Data).String()
	}
	if f.Reason != "" {
		description += ": " + f.Reason
	}
	return description
}

// body reads new trees each time, because the engine takes them over.
func (c content) body(shape payload.Shape) (message.Body, error) {
	switch {
	case c.xml != nil:
		root, err := xmltree.ParseCharset([]byte(c.xml.text), "utf-8")
		if err != nil {
			return nil, err
		}
		return shape.FromXML(root)
	case c.json != nil:
		return shape.FromJSON(c.json.json())
	}
	return shape.FromJSON(nil)
}

// suffix is the content after a space, if there is any.
func (c content) suffix() string {
	switch {
	case c.xml != nil:
		return " " + strings.Join(strings.Fields(c.xml.text), " ")
	case c.json != nil:
		return " " + c.json.String()
	}
	return ""
}

func (s *post) label() string {
	if s.name != "" {
		return s.operation + " (" + s.name + ")"
	}
	return s.operation
}

func (s *post) start(p *player) (func(), error) { return p.startAlone(s) }

func (s *post) prepare(p *player) (submit, check func(), err error) {
	p.announce(s.at, "post "+s.label()+s.body.suffix())
	sent := &posted{post: s, number: len(p.posts) + 1}
	p.posts = append(p.posts, sent)
	p.guidance.notePost(sent)
	return func() { sent.submit(p) }, func() { p.checkEnding(s.label(), s.expect, sent.ending) }, nil
}

func (s *posted) submit(p *player) {
	s.submitted = true
	p.clock.Because(engine.Label(fmt.Sprint("post ", s.number, s.isRepeat)), func() { s.send(p) })
}

func (s *posted) send(p *player) {
	endpoint, err := s.endpoint(p.engine)
	var submission engine.Submission
	if err == nil {
		submission, err = p.engine.Read(endpoint, s.body.body)
	}
	if err != nil {
		s.end(p, ending{refusal: err})
		return
	}
	key := s.key
	s.request = !endpoint.Operation.OneWay
	if s.request || p.options.Outage != nil {
		key = cmp.Or(key, "scenario request "+strconv.Itoa(s.number)) // With a key it can be sent again after a restart.
	}
	submission.IdempotencyKey = key
	p.engine.Submit(submission, func(o engine.Outcome, err error) {
		switch {
		case errors.Is(err, errkind.Closed), p.retryAfterOutage(err, func() { s.submit(p) }):
		case err != nil:
			s.end(p, ending{refusal: err})
		case o.Receipt.Dead:
			s.end(p, ending{status: deadLetter})
		case o.Answer == nil:
			s.end(p, ending{status: queries.DescribeReceipt(o.Receipt).Status})
		case o.Answer.Fault != nil:
			s.end(p, ending{fault: queries.DescribeFault(o.Endpoint.Version, o.Answer.Fault)})
		default:
			s.end(p, ending{reply: fromJSON(o.Endpoint.Operation.Output.JSON(o.Answer.Body))})
		}
	})
}

// end notes an ending. Answers are listed at the end of the trace, and a delivery shows in the instance's events.
func (s *posted) end(p *player, e ending) {
	s.ending = e
	undelivered := e.status != "" && e.status != api.Delivered
	if e.refusal != nil || undelivered {
		p.trace.remark(p.clock.Now(), s.label()+": "+e.String())
	}
}

func (s *post) endpoint(e *engine.Engine) (*catalog.Endpoint, error) {
	if s.process != "" {
		return e.Catalog.Endpoint(s.process, s.link, s.operation)
	}
	var offering, operations []string
	for _, v := range e.Catalog.CatchUp().All() { // An old version may have an operation that the newest lacks.
		for _, endpoint := range v.Endpoints {
			name := endpoint.Operation.Name
			matches := name == s.operation && (s.link == "" || s.link == endpoint.Link.Name)
			if matches && !slices.Contains(offering, v.DisplayName()) {
				offering = append(offering, v.DisplayName())
			}
			if s.link != "" {
				name += " on " + endpoint.Link.Name
			}
			operations = append(operations, name)
		}
	}
	switch len(offering) {
	case 0:
		slices.Sort(operations)
		return nil, fmt.Errorf("no process has that operation; there are: %s", strings.Join(slices.Compact(operations), ", "))
	case 1:
		return e.Catalog.Endpoint(offering[0], s.link, s.operation)
	}
	return nil, fmt.Errorf("several processes offer %s; add `process:` with one of: %s", s.operation, strings.Join(offering, ", "))
}

// checkUnexpectedFailures fails the posts that went wrong and of which no step expects anything.
func (p *player) checkUnexpectedFailures() {
	for _, sent := range p.posts {
		hasExpectation := sent.expect != nil || sent.expectedLater
		failed := sent.refusal != nil || sent.fault != nil
		if failed && !hasExpectation {
			p.fail(sent.at, "%s: %s", sent.label(), sent.ending)
		}
	}
}
