package queries

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Variable reads a variable.
func (r Reader) Variable(ctx context.Context, ref instances.VariableRef) (described api.Variable, err error) {
	err = r.inspect(ctx, ref.Instance, func(in instances.Copy) error {
		if in.Flaw != nil {
			return errkind.State.Errorf("instance %s cannot be read: %v", in.ID, in.Flaw)
		}
		variable, err := instances.FindVariable(in.Instance, in.Deployed, kernel.Strand(ref.Handler), ref.Name)
		if err == nil {
			described = describeVariable(in, variable)
		}
		return err
	})
	return described, err
}

func describeVariable(in instances.Copy, variable instances.Variable) api.Variable {
	return api.Variable{
		Name: variable.Name, Scope: in.Deployed.Program.Describe(variable.Frame.Node).String(),
		Value: json.RawMessage(cmp.Or(variable.JSON, "null")), XML: variable.XML,
		Offer: offerOnVariable(in, variable),
	}
}
