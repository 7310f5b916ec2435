package script_test

import (
	"math"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/lang/script/scripttest"
)

func TestJSONKeepsKinds(t *testing.T) {
	scripttest.Check(t, `
{"b":[1,2.0,1e30,null,true],"a":{"":"é"}} ==> {"a":{"":"é"},"b":[1,2.0,1.0E30,null,true]}
9007199254740993 ==> 9007199254740993
1e999 ==> read! out of range
1 2 ==> read! invalid character
`+strings.Repeat("[", 65)+strings.Repeat("]", 65)+` ==> read! nested`, func(text string) string {
		v, err := script.FromJSON([]byte(text))
		if err != nil {
			return "read! " + err.Error()
		}
		return string(v.JSON())
	})
}

func TestStoredValuesKeepKinds(t *testing.T) {
	deep := script.String("\xff")
	for range script.MaxDepth {
		deep = script.List(deep)
	}
	mixed := script.Map(map[string]script.Value{"a": script.List(script.Int(-1), script.Decimal(1), script.Map(nil), script.Value{}), "b": script.Date(scripttest.NewEnv().Now), "": script.Decimal(math.NaN())})
	for _, v := range []script.Value{{}, script.Bool(true), deep, mixed} {
		var read map[string]script.Value
		if err := codec.Decode(codec.Encode(map[string]script.Value{"v": v}), &read); err != nil || !read["v"].Equal(v) {
			t.Errorf("%v came back as %v, %v", v, read, err)
		}
	}
	if err := new(script.Value).UnmarshalCBOR(codec.Encode([]script.StoredPart{{Kind: script.KindList, Number: 2}, {}})); err == nil {
		t.Error("a list without its second item was read")
	}
}
