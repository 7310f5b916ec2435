package queries

import (
	"encoding/json"
	"strings"

	"github.com/bpelrun/bpelrun/internal/web/api"
)

// A variable whose JSON and XML together pass longestUnclipped is clipped to the first clippedLength bytes of its JSON.
const (
	longestUnclipped = 4000
	clippedLength    = 400
)

// ClipVariables leaves only the beginning of each variable that is long.
func ClipVariables(variables []api.Variable) {
	for i := range variables {
		v := &variables[i]
		if len(v.Value)+len(v.XML) <= longestUnclipped {
			continue
		}
		v.Beginning = strings.ToValidUTF8(string(v.Value[:min(len(v.Value), clippedLength)]), "")
		v.Value = json.RawMessage("null")
		v.XML = ""
	}
}
