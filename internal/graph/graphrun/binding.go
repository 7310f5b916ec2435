package graphrun

import (
	"encoding/json"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/option"
)

// NotBound is the error for a class or an application that has no binding. It is no exception.
func NotBound(name string) error {
	return fmt.Errorf("%s is not bound; bind it in the settings, or %s", name, option.BindPartner(name))
}

// MarshalCall writes a call as a remote binding gets it.
func MarshalCall(call *host.Call) []byte {
	text, _ := json.Marshal(call) // Its raw parts were written as JSON, and its times lie between 1970 and 9999.
	return text
}

// CallFunc calls a Go binding. An error that the function returns becomes an exception. A panic becomes an error that is
// no exception, so it fails one action and no handler hides it.
func CallFunc(function func(*host.Call) (host.Reply, error), call *host.Call) (reply host.Reply, err error) {
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil:
		case budget.Abandoned:
			panic(cause)
		default:
			err = fmt.Errorf("the Go function for %s panicked: %v", call.Class, cause)
		}
	}()
	reply, err = function(call)
	return reply, AsException(err)
}

// BindingGlobals returns what a script binding sees besides all that a script in a process sees:
//
//	call    the host.Call, as a remote binding gets it
//	config  call.config
//	reply   an empty host.Reply to fill in, as in reply.leave = "done" or reply.spawn = [{locals: {item: 1}}]
func BindingGlobals(call *host.Call) (Values, error) {
	seen, err := script.FromTrustedJSON(MarshalCall(call))
	if err != nil {
		return nil, err
	}
	return Values{"call": seen, "config": seen.Entries()["config"], "reply": script.Map(Values{})}, nil
}
