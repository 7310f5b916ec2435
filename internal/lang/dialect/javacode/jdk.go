package javacode

import (
	"encoding/xml"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// QNameClass is the class of what NewQName makes.
const QNameClass = "javax.xml.namespace.QName"

var classes = []string{
	bigDecimalClass, bigIntegerClass, roundingModeClass, QNameClass, dateFormatClass, "java.text.DateFormat",
	"java.lang.StringBuffer", "java.lang.StringBuilder",
}

var methods = strings.Fields(`append/1 subtract/1 multiply/1 divide/1 divide/2 divide/3 setScale/1 setScale/2 scale/0 negate/0 abs/0
	signum/0 toPlainString/0 format/1 getLocalPart/0 getNamespaceURI/0`)

var functions = makeFunctions()

func makeFunctions() map[string]Function[*cost.Account] {
	all := map[string]Function[*cost.Account]{
		QNameClass + ".new/1": func(_ *cost.Account, args []script.Value) script.Value {
			return NewQName(xml.Name{Local: StringOf(args[0])})
		},
		QNameClass + ".new/2": func(_ *cost.Account, args []script.Value) script.Value {
			return NewQName(xml.Name{Space: args[0].Text(), Local: StringOf(args[1])})
		},
	}
	addBigNumbers(all)
	all[dateFormatClass+".new/1"] = newDateFormat
	for count := 1; count <= maxFormatArguments; count++ {
		all[formatFunction+"/"+strconv.Itoa(count)] = formatString
	}
	for _, class := range []string{"java.lang.StringBuffer", "java.lang.StringBuilder"} {
		all[class+".new/0"] = newBuilder
		all[class+".new/1"] = newBuilder
	}
	return all
}

// NewQName makes a QName, whose text is its name in Clark's notation.
func NewQName(name xml.Name) script.Value {
	return script.Host(&Bean{Class: QNameClass, Text: xmltree.Clark(name), Getters: map[string]script.Value{
		"getLocalPart/0": script.String(name.Local), "getNamespaceURI/0": script.String(name.Space),
	}})
}

// builder is a StringBuffer or a StringBuilder.
type builder struct {
	NoFields
	account *cost.Account
	text    strings.Builder
}

func newBuilder(account *cost.Account, args []script.Value) script.Value {
	b := &builder{account: account}
	if len(args) == 1 && args[0].Kind() == script.KindString { // A number is only a capacity.
		b.append(args[0].String())
	}
	return script.Host(b)
}

func (b *builder) append(text string) {
	b.account.Hold(2 * len(text))
	b.text.WriteString(text)
}

func (b *builder) String() string { return b.text.String() }

// TextLength implements script.LongText.
func (b *builder) TextLength() int { return b.text.Len() }

func (b *builder) InstanceOf(class string) bool {
	return strings.HasPrefix(class, "java.lang.StringBu")
}

func (b *builder) Call(method string, args []script.Value) (script.Value, error) {
	switch Signature(method, args) {
	case "append/1":
		b.append(args[0].String())
		return script.Host(b), nil
	case "length/0":
		b.account.Decode(b.text.Len())
		return script.Int(int64(len(utf16.Encode([]rune(b.String()))))), nil
	}
	return script.Value{}, script.ErrNoMember
}
