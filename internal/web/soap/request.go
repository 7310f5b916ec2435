package soap

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Service is the operations at one address, which may be those of several partner links and processes.
type Service struct {
	Endpoints []*outline.Endpoint // in their order of precedence
	// Placements say how endpoints come to be at the address. One that has none follows its link.
	Placements map[*outline.Endpoint]Placement
	// OlderForms gives the endpoints to try for an envelope that fits none of Endpoints. It may be nil.
	OlderForms func(*outline.Endpoint) []*outline.Endpoint
	// IsOwnPassword tells whether the password of a UsernameToken is meant for the server, not for a process. It may be nil.
	IsOwnPassword func(password string) bool
}

// Placement is how an endpoint comes to be at an address.
type Placement struct {
	Port *wsdl.Port // nil if each port of the link's port type will do
	// Standby means that the endpoint is there only for running instances, and yields to another operation with its body.
	Standby bool
}

// Request is an envelope that has come. It knows how its sender expects to be answered.
type Request struct {
	Endpoint *outline.Endpoint
	Body     message.Body
	// Rivals are the further endpoints with the same operation, from which the envelope does not tell Endpoint.
	Rivals []*outline.Endpoint

	version       *version
	relation      relation
	binding       binding    // zero until the operation is known
	notUnderstood []xml.Name // the mandatory headers for which it is refused
}

// Response is an answer as it is sent over HTTP.
type Response struct {
	Status      int
	ContentType string
	Data        []byte
}

// candidate is an operation, in one of the ways that it travels.
type candidate struct {
	binding
	endpoint *outline.Endpoint
	refused  error               // why the WSDL's own binding cannot be used
	found    []*xmltree.Node     // its parts, once it is known to fit
	rivals   []*outline.Endpoint // once it is chosen
}

// Read finds which operation an envelope is for, and its message. The body's elements decide, and the action breaks
// a tie. With a fault, which is the answer to the sender, the request is good only for sending that.
func (s Service) Read(data []byte, header http.Header) (*Request, *message.Fault) {
	media, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	e, refused := open(data, parameters["charset"])
	r := &Request{version: cmp.Or(e.version, soap11), relation: e.relation()}
	if refused != nil {
		if e.version == nil && media == media12 {
			r.version = soap12
		}
		return r, refused
	}
	if s.IsOwnPassword != nil {
		e.removePasswords(s.IsOwnPassword)
	}
	tooLarge := e.checkReferences()
	if tooLarge == nil {
		r.relation = e.withParameters(r.relation)
	}
	if unread := e.notUnderstood(s.readByAny()); unread != nil {
		r.notUnderstood = namesOf(unread)
		return r, mustUnderstand(unread, "no operation at this address reads it")
	}
	if tooLarge != nil {
		return r, ClientFault(tooLarge)
	}
	action := cmp.Or(textOf(e.header("Action", addressingSpaces)), parameters["action"], strings.Trim(header.Get("Soapaction"), `"`))
	c, err := s.chooseInAnyForm(&e, action)
	if err != nil {
		return r, ClientFault(err)
	}
	r.Endpoint = c.endpoint
	r.Rivals = c.rivals
	r.binding = c.binding
	process := c.endpoint.Process
	if unread := e.notUnderstood(func(entry *xmltree.Node) bool { return c.input().reads(process, entry) }); unread != nil {
		r.notUnderstood = namesOf(unread)
		return r, notReadBy(process, unread)
	}
	r.Body = c.input().read(process, &e, c.found)
	return r, nil
}

// Only returns the service with just one of its operations.
func (s Service) Only(p *outline.Endpoint) Service {
	s.Endpoints = []*outline.Endpoint{p}
	return s
}

// chooseInAnyForm gives the error for the newest forms, if no older one fits either.
func (s Service) chooseInAnyForm(e *envelope, action string) (candidate, error) {
	c, refusal := s.choose(e, action)
	if refusal == nil || s.OlderForms == nil {
		return c, refusal
	}
	var older [][]*outline.Endpoint // It has the first older form of each operation, then the second, and so on.
	for _, p := range s.Endpoints {
		for age, form := range s.OlderForms(p) {
			if age == len(older) {
				older = append(older, nil)
			}
			older[age] = append(older[age], form)
		}
	}
	for _, endpoints := range older {
		if c, err := (Service{Endpoints: endpoints}).choose(e, action); err == nil {
			return c, nil
		}
	}
	return c, refusal
}

func (s Service) candidates() []candidate {
	all := make([]candidate, 0, len(s.Endpoints))
	for _, p := range s.Endpoints {
		usable, refused := bindings(p.Link.MyRole.PortType, p.Operation.WSDL, cmp.Or(s.Placements[p].Port, p.Link.MyRole.Port))
		if usable[0].port == noPort && needsRPC(p.Link.MyRole.PortType, p.Operation.WSDL) {
			usable = append(usable, usable[0].asRPC())
		}
		for _, b := range usable {
			all = append(all, candidate{binding: b, endpoint: p, refused: refused})
		}
	}
	return all
}

func (s Service) choose(e *envelope, action string) (candidate, error) {
	all := s.candidates()
	var fitting []candidate // There is at most one for each operation.
	for _, c := range all {
		if c.beginsOtherwise(e) || c.locate(e) != nil {
			continue
		}
		if last := len(fitting) - 1; last < 0 || fitting[last].endpoint != c.endpoint {
			fitting = append(fitting, c)
		} else if fitting[last].version() != e.version && c.version() == e.version {
			fitting[last] = c
		}
	}
	if len(fitting) == 0 {
		return candidate{}, misfit(all, e)
	}
	return s.breakTie(fitting, e, action)
}

// breakTie chooses among the operations that a body fits.
func (s Service) breakTie(fitting []candidate, e *envelope, action string) (candidate, error) {
	if len(fitting) == 1 {
		return fitting[0], nil
	}
	hasAction := func(c candidate) bool { return s.hasAction(c, action) }
	fitting = preferring(fitting, hasAction)
	// A dialect may let an element fit by its local name alone.
	fitting = preferring(fitting, func(c candidate) bool { return len(e.body) > 0 && c.input().first() == xmltree.Name(e.body[0]) })
	best := preferring(fitting, func(c candidate) bool { return !s.Placements[c.endpoint].Standby })
	if action == "" { // That is the action of an operation whose binding gives none.
		best = preferring(best, func(c candidate) bool { return c.Action == "" && c.port != noPort })
	}
	chosen := best[0]
	isOtherOperation := func(c candidate) bool {
		return c.operation.Name != chosen.operation.Name || c.soapAction() != chosen.soapAction()
	}
	if !hasAction(chosen) && slices.ContainsFunc(best, isOtherOperation) {
		return candidate{}, fmt.Errorf("the body fits several operations; set SOAPAction to one of: %s",
			list(best, func(c candidate) string { return fmt.Sprintf("%q", c.soapAction()) }))
	}
	for _, c := range fitting {
		if c.endpoint != chosen.endpoint && c.operation.Name == chosen.operation.Name {
			chosen.rivals = append(chosen.rivals, c.endpoint)
		}
	}
	return chosen, nil
}

// hasAction tells whether an action is that of a candidate. The port at the address may be that of an older version, whose
// clients still send its actions.
func (s Service) hasAction(c candidate, action string) bool {
	if port := s.Placements[c.endpoint].Port; port != nil && action != "" {
		if bound := port.Binding[c.operation.Name]; bound != nil && bound.Action == action {
			return true
		}
	}
	return action == c.soapAction() || action == c.inputAction()
}

// preferring returns the candidates that pass a test, or all if none does.
func preferring(candidates []candidate, passes func(candidate) bool) []candidate {
	if !slices.ContainsFunc(candidates, passes) {
		return candidates
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !passes(c) })
}

// beginsOtherwise rules out most candidates without the cost of saying why, as locate does.
func (c *candidate) beginsOtherwise(e *envelope) bool {
	if c.RPC || len(e.body) == 0 || len(c.Input.Body) == 0 {
		return false
	}
	return !payload.Shape{Schemas: c.endpoint.Process.WSDL.Schemas}.Accepts(c.Input.Body[0], e.body[0])
}

func (c *candidate) locate(e *envelope) (err error) {
	input := c.input()
	if c.RPC && len(e.body) > 0 {
		got, want := xmltree.Name(e.body[0]), input.first()
		if got.Local != want.Local || (want.Space != "" && got.Space != want.Space) {
			return fmt.Errorf("the element is %s, but must be %s", xmltree.Clark(got), xmltree.Clark(want))
		}
	}
	c.found, err = input.locate(c.endpoint.Process.WSDL.Schemas, e)
	return err
}

// soapAction is the operation's name if its binding gives none.
func (b binding) soapAction() string { return cmp.Or(b.Action, b.operation.Name) }

// misfit explains why a body fits no operation.
func misfit(all []candidate, e *envelope) error {
	got, local := "an empty body", ""
	if len(e.body) > 0 {
		got = xmltree.Clark(xmltree.Name(e.body[0]))
		local = e.body[0].Data
	}
	for _, c := range all {
		if c.refused != nil && local == c.operation.Name {
			return c.refused
		}
		if c.input().first().Local == local {
			return fmt.Errorf("the message does not fit %s: %w", c.operation.Name, c.locate(e))
		}
	}
	return fmt.Errorf("no operation takes %s; %s", got, list(all, func(c candidate) string {
		if first := c.input().first(); first.Local != "" {
			return c.operation.Name + " takes " + xmltree.Clark(first)
		}
		return c.operation.Name + " takes an empty body"
	}))
}

func list(candidates []candidate, describe func(candidate) string) string {
	var texts []string
	for _, c := range candidates {
		if text := describe(c); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, ", ")
}

// AnsweredBy makes the answer follow the WSDL of the process and version that gave it, in the style in which the request came.
func (r *Request) AnsweredBy(p *outline.Endpoint) {
	if p == r.Endpoint || p.Operation.WSDL == nil {
		return
	}
	all := Service{Endpoints: []*outline.Endpoint{p}}.candidates()
	place := slices.IndexFunc(all, func(c candidate) bool { return c.port.Name == r.binding.port.Name && c.RPC == r.binding.RPC })
	r.Endpoint = p
	r.binding = all[max(place, 0)].binding
}

// Reply answers with the operation's output.
func (r *Request) Reply(body message.Body) Response {
	e := envelope{version: r.version}
	r.binding.output().write(&e, body.Parts())
	headers := body.Headers()
	headers.Parameters = r.relation.replyParameters
	e.addHeaders(headers)
	if r.relation.space != "" {
		e.addressReply(r.relation, r.binding.outputAction())
	}
	return Response{http.StatusOK, e.contentType, e.print()}
}

// Fault answers with a fault.
func (r *Request) Fault(f *message.Fault) Response {
	e := envelope{version: r.version}
	headers := f.Data.Headers()
	headers.Parameters = r.relation.faultParameters
	e.addHeaders(headers)
	e.addNotUnderstood(r.notUnderstood)
	if r.relation.space != "" {
		action := ""
		if r.Endpoint != nil {
			action = r.binding.faultAction(f)
		}
		general := map[string]string{addressingNamespace: "/soap/fault", addressing2004: "/fault"}[r.relation.space]
		e.addressReply(r.relation, cmp.Or(action, r.relation.space+general))
	}
	status := http.StatusInternalServerError
	if e.version == soap12 && (f.QName() == soap11.name(codeClient) || isSecurityFault(f.QName())) {
		status = http.StatusBadRequest
	}
	return Response{status, e.contentType, e.printFault(f)}
}
