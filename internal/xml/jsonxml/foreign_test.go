package jsonxml

import (
	"encoding/xml"
	"testing"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

func TestEveryFieldHasAnXMLNameOfItsOwn(t *testing.T) {
	for _, field := range []string{"", "a", "1", "a b", "a:b", "@id", "_item", "_entry", "_x_", "_x0020_", "_x0020 ", "_x005F_item", "😀", "\x00", "é"} {
		if name := XMLName(field); !xsd.IsNCName(name) || fieldName(name) != field || name == Item || name == Entry {
			t.Errorf("%q becomes %q, and then %q", field, name, fieldName(name))
		}
	}
}

func TestForeignJSONWithoutATypeCanBePassedOn(t *testing.T) {
	const text = `{"a b":[[1,2.50e400],["x"]],"@type":true,"_item":null,"#text":"1","":{"n":12345678901234567890123}}`
	set, _ := xsd.Load(nil, nil)
	v, err := ParseForeign([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	n, err := ForeignToXML(set, xml.Name{Local: "r"}, nil, v)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := xmltree.ReadPrinted(string(xmltree.AppendXML(nil, n)))
	if err != nil {
		t.Fatal(err)
	}
	back, err := ForeignOf(set, nil, stored)
	if got := string(back.AppendTo(nil)); err != nil || got != text {
		t.Errorf("got %s, %v", got, err)
	}
}
