package xmltree

import (
	"encoding/xml"
	"fmt"
	"testing"
)

func FuzzReadPrinted(f *testing.F) {
	for _, seed := range []string{
		`<a/>`, `<p:a xmlns:p="urn:p" p:b="&quot;&#9;&#10;" xml:lang="ro">x&amp;lt;&#13;<b xmlns="urn:d"><c xmlns=""/></b><!-- > --><?pi > ?></p:a>`,
		`<a`, `</a>`, `<a b="`, `<a><b></a>`, `x`, ``,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ReadPrinted(text) // Whatever the text is, it must not panic or hang.
		root, err := Parse([]byte(text))
		if err != nil {
			return
		}
		printed := String(root)
		read, err := ReadPrinted(printed)
		if err != nil || String(read) != printed || Text(read) != Text(root) || Name(read) != Name(root) {
			t.Fatalf("%s was read as %v: %v", printed, read, err)
		}
	})
}

func TestReadPrintedHasNoLimitsAndNoRulesForNames(t *testing.T) {
	root := NewElement(xml.Name{Local: "oraș"})
	for i := range 2 * MaxAttributes {
		SetAttr(root, "urn:x", fmt.Sprint("ș", i), "")
	}
	for n, depth := root, 0; depth < 2*MaxDepth; n, depth = n.FirstChild, depth+1 {
		Append(n, NewElement(xml.Name{Local: "𐐀"}))
	}
	if read, err := ReadPrinted(String(root)); err != nil || String(read) != String(root) {
		t.Errorf("it was not read back: %v", err)
	}
}

func TestCountPrintedNodes(t *testing.T) {
	for printed, want := range map[string]int{
		``:                                     0,
		`<a/>`:                                 1,
		`<a b="1" c="2">text</a>`:              4,
		`<a> <b>"quoted"</b> <!--c--><d/></a>`: 7,
		`<a>cut short<`:                        2,
	} {
		if got := CountPrintedNodes([]byte(printed)); got != want {
			t.Errorf("%s has %d nodes, want %d", printed, got, want)
		}
	}
}

func TestCountNodes(t *testing.T) {
	for document, want := range map[string]int{
		`<a/>`:                                     1,
		"<a>\n <b>x</b>\n <b/>\n</a>":              7,
		`<a b="1" c = '2'><!--c--></a>`:            4,
		`<a><![CDATA[<b>x</b><b/>]]></a>`:          2,
		`<a><!-- <![CDATA[ --><b/><b/></a>`:        4,
		`<a><?p <!-- ?><b/><b/>--></a>`:            4,
		"<\x00a\x00>\x00x\x00<\x00/\x00a\x00>\x00": 2,
	} {
		if got := CountNodes([]byte(document)); got != want {
			t.Errorf("%q has %d nodes, not %d", document, want, got)
		}
	}
}
