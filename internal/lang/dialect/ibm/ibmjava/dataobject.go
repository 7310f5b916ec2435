package ibmjava

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/javacode"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

const dataObjectClass = "commonj.sdo.DataObject"

// dataObject is a view of an element of a complex type.
type dataObject struct {
	javacode.NoFields
	session    *session
	node       *xmltree.Node
	schemaType *xsd.Type
	number     int
	// children has the elements of the node by name. It is nil until they are needed.
	children map[xml.Name][]*xmltree.Node
}

// String is different for each object, because objects with the same text are equal.
func (o *dataObject) String() string {
	return fmt.Sprintf("%s@%d", cmp.Or(o.schemaType.Name.Local, "DataObject"), o.number)
}

func (o *dataObject) InstanceOf(class string) bool { return class == dataObjectClass }

func (o *dataObject) Call(method string, args []script.Value) (script.Value, error) {
	if do := dataObjectMethods[javacode.Signature(method, args)]; do != nil {
		return do(o, args), nil
	}
	return script.Value{}, script.ErrNoMember
}

type dataObjectMethod func(o *dataObject, args []script.Value) script.Value

var dataObjectMethods = makeDataObjectMethods()

func makeDataObjectMethods() map[string]dataObjectMethod {
	set := func(o *dataObject, args []script.Value) script.Value {
		o.locate(args[0], true).set(args[1])
		return script.Value{}
	}
	detach := func(o *dataObject, _ []script.Value) script.Value {
		o.detach()
		return script.Value{}
	}
	all := map[string]dataObjectMethod{
		"get/1": func(o *dataObject, args []script.Value) script.Value { return o.locate(args[0], false).get() },
		"getDataObject/1": func(o *dataObject, args []script.Value) script.Value {
			value := o.locate(args[0], false).get()
			if !value.IsNull() {
				javacode.ObjectOf[*dataObject](value, "DataObject")
			}
			return value
		},
		"getList/1": func(o *dataObject, args []script.Value) script.Value {
			at := o.locate(args[0], false)
			if at.owner == nil {
				return script.Value{}
			}
			if !at.isMany && at.schemaType != anyType {
				javacode.Throw("ClassCastException", "%s is not a list", at.name.Local)
			}
			return script.Host(&list{owner: at.owner, property: at.property})
		},
		"isSet/1": func(o *dataObject, args []script.Value) script.Value {
			return script.Bool(o.locate(args[0], false).isSet())
		},
		"unset/1": func(o *dataObject, args []script.Value) script.Value {
			o.locate(args[0], false).unset()
			return script.Value{}
		},
		"createDataObject/1": func(o *dataObject, args []script.Value) script.Value {
			at := o.locate(args[0], true)
			return script.Host(at.create(at.schemaType))
		},
		"createDataObject/3": func(o *dataObject, args []script.Value) script.Value {
			return script.Host(o.locate(args[0], true).create(o.session.mustFindType(nameOf(args[1], args[2]))))
		},
		"getType/0": func(o *dataObject, _ []script.Value) script.Value {
			return script.Host(sdoType{schemaType: o.schemaType})
		},
		"getContainer/0": func(o *dataObject, _ []script.Value) script.Value {
			if container := o.container(); container != nil {
				return script.Host(container)
			}
			return script.Value{}
		},
		"detach/0": detach, "delete/0": detach,
		"set/2": set, "setDataObject/2": set, "setList/2": set,
	}
	for kind, getter := range typedGetters {
		all["get"+kind+"/1"] = getter.get
		all["set"+kind+"/2"] = set
	}
	return all
}

// typedGetter reads the text of a property as one type of Java, whatever type the schema gives it.
type typedGetter struct {
	convert func(text string) script.Value
	unset   script.Value
}

var typedGetters = map[string]typedGetter{
	"String": {}, "Boolean": {javacode.ToBoolean, script.Bool(false)}, "Date": {convert: javacode.ToDate},
	"Int": {javacode.ToLong, script.Int(0)}, "Long": {javacode.ToLong, script.Int(0)},
	"Short": {javacode.ToLong, script.Int(0)}, "Byte": {javacode.ToLong, script.Int(0)},
	"Double": {javacode.ToDouble, script.Decimal(0)}, "Float": {javacode.ToDouble, script.Decimal(0)},
	"BigDecimal": {convert: javacode.BigNumber}, "BigInteger": {convert: javacode.BigInteger},
}

func (g typedGetter) get(o *dataObject, args []script.Value) script.Value {
	text, found := o.locate(args[0], false).text()
	switch {
	case found && g.convert == nil:
		return script.String(text)
	case xmltree.IsSpace(text):
		return g.unset
	}
	return g.convert(xmltree.TrimSpace(text))
}

// list is the live view of a property that can repeat.
type list struct {
	javacode.NoFields
	owner *dataObject
	property
}

func (l *list) size() int { return len(l.owner.elements(l.name)) }

func (l *list) at(index int) place { return place{l.owner, l.property, index} }

func (l *list) Items() []script.Value {
	const itemSize = 40
	l.owner.session.Account.Hold(itemSize * l.size())
	items := make([]script.Value, l.size())
	for i := range items {
		items[i] = l.at(i).get()
	}
	return items
}

func (l *list) String() string { return script.List(l.Items()...).String() }

func (l *list) InstanceOf(class string) bool {
	return class == "java.util.List" || class == "java.util.Collection"
}

func itemsOf(value script.Value) []script.Value {
	if value.Kind() == script.KindList {
		return value.Items()
	}
	return javacode.ObjectOf[*list](value, "List").Items()
}

func (l *list) index(arg script.Value, limit int) int {
	index, isNumber := arg.Int()
	if !isNumber || index < 0 || index >= int64(limit) {
		javacode.Throw("IndexOutOfBoundsException", "the index %.20s is out of range, as %s has %d items", arg, l.name.Local, l.size())
	}
	return int(index)
}

func (l *list) insert(index int, value script.Value) {
	l.owner.session.prepareChange(l.owner)
	child := l.owner.elementFor(l.property, value) // This may take an item out of the same list.
	l.owner.insert(child, min(index, l.size()))
}

func (l *list) addAll(items []script.Value) {
	for _, item := range items {
		l.insert(l.size(), item)
	}
}

func (l *list) indexOf(wanted script.Value) int { return slices.IndexFunc(l.Items(), wanted.Equal) }

func (l *list) remove(which script.Value) script.Value {
	if which.Kind() == script.KindInt {
		at := l.at(l.index(which, l.size()))
		old := at.get()
		at.unset()
		return old
	}
	index := l.indexOf(which)
	if index >= 0 {
		l.at(index).unset()
	}
	return script.Bool(index >= 0)
}

func (l *list) Call(method string, args []script.Value) (result script.Value, err error) {
	switch javacode.Signature(method, args) {
	case "size/0":
		result = script.Int(int64(l.size()))
	case "isEmpty/0":
		result = script.Bool(l.size() == 0)
	case "get/1":
		result = l.at(l.index(args[0], l.size())).get()
	case "set/2":
		at := l.at(l.index(args[0], l.size()))
		result = at.get()
		at.set(args[1])
	case "add/1":
		l.insert(l.size(), args[0])
		result = script.Bool(true)
	case "add/2":
		l.insert(l.index(args[0], l.size()+1), args[1])
	case "addAll/1":
		items := itemsOf(args[0])
		l.addAll(items)
		result = script.Bool(len(items) > 0)
	case "remove/1":
		result = l.remove(args[0])
	case "clear/0":
		l.at(wholeProperty).unset()
	case "contains/1":
		result = script.Bool(l.indexOf(args[0]) >= 0)
	case "indexOf/1":
		result = script.Int(int64(l.indexOf(args[0])))
	case "iterator/0":
		result = script.Iterate(l.Items())
	case "toArray/0":
		result = script.List(l.Items()...)
	default:
		err = script.ErrNoMember
	}
	return result, err
}
