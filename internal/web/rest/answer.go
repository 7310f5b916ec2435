package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
)

// IsAboutTheCall tells whether a status asks for other credentials or a later attempt, and so says nothing of the request.
// A range such as 4xx leaves those out.
func IsAboutTheCall(status int) bool {
	return slices.Contains([]int{
		http.StatusUnauthorized, http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests,
	}, status)
}

// faultFor returns the name of the fault that a status stands for, or "".
func faultFor(o partner.HTTPOperation, status int) string {
	exact := strconv.Itoa(status)
	if IsAboutTheCall(status) {
		return o.Faults[exact]
	}
	return cmp.Or(o.Faults[exact], o.Faults[exact[:1]+"xx"], o.Faults[exact[:1]+"XX"])
}

func declaredFault(operation *outline.Operation, name string) *outline.Fault {
	for i, fault := range operation.Faults {
		if fault.Name.Local == name {
			return &operation.Faults[i]
		}
	}
	return nil
}

func readJSONAnswer(operation *outline.Operation, o partner.HTTPOperation, response *outbound.Response) (message.Answer, error) {
	if fault := declaredFault(operation, faultFor(o, response.Code)); fault != nil {
		return readFault(fault, response)
	}
	if !response.Succeeded() {
		return message.Answer{}, failure(operation, response)
	}
	return readJSON(operation.Output, response)
}

// failure judges a status that is neither 2xx nor a fault. For a one-way call, 303 says that it has been carried out.
func failure(operation *outline.Operation, response *outbound.Response) error {
	if operation.OneWay && response.Code == http.StatusSeeOther {
		return nil
	}
	return response.StatusError("")
}

func readJSON(output payload.Shape, response *outbound.Response) (message.Answer, error) {
	if err := response.Admit(response.Body, false); err != nil {
		return message.Answer{}, err
	}
	document, err := jsonxml.ParseForeign(response.Body)
	if names, _ := output.ForeignFields(); err != nil && len(names) > 0 { // An output without fields needs no JSON.
		return message.Answer{}, outbound.Permanent("the answer of %s cannot be read: %w", response.Address, err)
	} else if err != nil {
		document = jsonxml.Value{}
	}
	body, err := output.FromForeign(document)
	if err != nil {
		return message.Answer{}, outbound.Permanent("the answer of %s (%s) is not the operation's output: %w", response.Address, outbound.StatusText(response.Code), err)
	}
	return message.Answer{Body: body}, nil
}

// readFault goes by the status alone. If the body does not fit, the fault has empty data where its schema allows that, and
// otherwise none.
func readFault(fault *outline.Fault, response *outbound.Response) (message.Answer, error) {
	if err := response.Admit(response.Body, false); err != nil {
		return message.Answer{}, err
	}
	reason := "the partner answered " + outbound.StatusText(response.Code)
	document, err := jsonxml.ParseForeign(response.Body)
	if explanation := cmp.Or(document.Field("detail").Text(), document.Field("title").Text()); explanation != "" {
		reason += fmt.Sprintf(": %.300q", explanation)
	}
	var data message.Body
	if err == nil {
		data, err = fault.Data.FromForeign(document)
	}
	if err != nil {
		reason += fmt.Sprintf("; its body is not the fault's data: %.300s", err)
		data, err = fault.Data.FromForeign(jsonxml.Value{})
	}
	thrown := fault.With(data, reason)
	if err != nil {
		thrown.MessageType = ""
	}
	return message.Answer{Fault: thrown}, nil
}
