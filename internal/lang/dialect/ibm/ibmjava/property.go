package ibmjava

import (
	"cmp"
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/javacode"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// property is a child element, an attribute, or the text of an element with simple content.
type property struct {
	kind       propertyKind
	name       xml.Name
	schemaType *xsd.Type
	preset     *xsd.Preset // or nil
	isMany     bool
	isNillable bool
}

type propertyKind uint8

const (
	elementProperty propertyKind = iota
	attributeProperty
	textProperty
)

func ofChild(c xsd.Child) property {
	return property{name: c.Name, schemaType: c.Type, preset: c.Preset, isMany: c.Max > 1, isNillable: c.Nillable}
}

func ofAttribute(a *xsd.Attribute) property {
	return property{kind: attributeProperty, name: a.Name, schemaType: a.Type, preset: a.Preset}
}

// findProperty takes an element before an attribute of the same name, unless the name begins with "@".
func (o *dataObject) findProperty(name string) (property, bool) {
	t := o.schemaType
	outline := t.Outline()
	if i := outline.Labelled(name); i >= 0 {
		return ofChild(outline.Children[i]), true
	}
	o.session.Account.Work(len(t.Attributes))
	for _, a := range t.Attributes {
		if a.Name.Local == strings.TrimPrefix(name, "@") {
			return ofAttribute(a), true
		}
	}
	if name == "value" && t.BuiltinBase() != "" {
		return property{kind: textProperty, schemaType: t}, true
	}
	if len(outline.Wildcards) == 0 {
		return property{}, false
	}
	for c := range xmltree.Elements(o.node) {
		o.session.Account.Work(1)
		if c.Data == name {
			found := property{name: xmltree.Name(c), schemaType: anyType, isMany: len(o.elements(xmltree.Name(c))) > 1}
			if declared := o.session.Schemas.Element(found.name); declared != nil {
				found.schemaType = declared.Type
			}
			return found, true
		}
	}
	return property{name: xml.Name{Local: name}, schemaType: anyType}, xsd.IsNCName(name) && !zeroBasedStep.MatchString(name)
}

// propertyAt counts the elements first, and then the attributes.
func (o *dataObject) propertyAt(index int64) property {
	children, attributes := o.schemaType.Outline().Children, o.schemaType.Attributes
	switch {
	case index < 0 || index >= int64(len(children)+len(attributes)):
		javacode.Throw("IndexOutOfBoundsException", "%s has no property %d", o, index)
	case index >= int64(len(children)):
		return ofAttribute(attributes[index-int64(len(children))])
	}
	return ofChild(children[index])
}

// place is where a path leads. Its owner is nil if an object on the way is missing.
type place struct {
	owner *dataObject
	property
	// index chooses one item of the property, unless it is wholeProperty.
	index int
}

const wholeProperty = -1

var (
	pathStep      = regexp.MustCompile(`(?:[^/\[]|\[(?:'[^']*'|"[^"]*"|[^\]])*\])+`)
	zeroBasedStep = regexp.MustCompile(`^(.+)\.(\d{1,9})$`)
	oneBasedStep  = regexp.MustCompile(`^(.+)\[\s*0*([1-9]\d{0,8})\s*\]$`)
	searchingStep = regexp.MustCompile(`^([^\[]+)\[\s*([^=\s]+)\s*=\s*['"]?(.*?)['"]?\s*\]$`)
)

// locate follows a path of SDO, or takes the number of a property. For a change it creates the single objects on the way.
func (o *dataObject) locate(path script.Value, forChange bool) place {
	if index, isNumber := path.Int(); isNumber {
		return place{o, o.propertyAt(index), wholeProperty}
	}
	text := javacode.StringOf(path)
	o.session.Account.Parse(len(text))
	steps := pathStep.FindAllString(text, -1)
	if len(steps) == 0 {
		javacode.Throw("IllegalArgumentException", "the path %.60q names no property", text)
	}
	for _, step := range steps[:len(steps)-1] {
		if o = o.follow(step, forChange); o == nil {
			return place{}
		}
	}
	return o.placeOf(steps[len(steps)-1])
}

// follow returns the object that one step of a path leads to, or nil.
func (o *dataObject) follow(step string, forChange bool) *dataObject {
	if step == ".." {
		return o.container()
	}
	at := o.placeOf(step)
	if at.isMany && at.index == wholeProperty {
		at.index = 0
	}
	value := at.get()
	switch {
	case !value.IsNull():
		return javacode.ObjectOf[*dataObject](value, "DataObject")
	case forChange && !at.isMany:
		return at.create(at.schemaType)
	}
	return nil
}

func (o *dataObject) placeOf(step string) place {
	if p, found := o.findProperty(step); found {
		return place{o, p, wholeProperty}
	}
	if form := zeroBasedStep.FindStringSubmatch(step); form != nil {
		index, _ := strconv.Atoi(form[2])
		return place{o, o.mustFindProperty(form[1]), index}
	}
	if form := oneBasedStep.FindStringSubmatch(step); form != nil {
		position, _ := strconv.Atoi(form[2])
		return place{o, o.mustFindProperty(form[1]), position - 1}
	}
	if form := searchingStep.FindStringSubmatch(step); form != nil {
		return o.search(o.mustFindProperty(form[1]), form[2], form[3])
	}
	return place{o, o.mustFindProperty(step), wholeProperty}
}

// search returns the first item whose property of a name has some text, or else the place after the last item.
func (o *dataObject) search(p property, name, wanted string) place {
	at := place{o, p, 0}
	for ; at.index < len(o.elements(p.name)); at.index++ {
		if item, ok := at.get().Object().(*dataObject); ok {
			if text, isSet := (place{item, item.mustFindProperty(name), wholeProperty}).text(); isSet && text == wanted {
				break
			}
		}
	}
	return at
}

func (o *dataObject) mustFindProperty(name string) property {
	p, found := o.findProperty(name)
	if !found {
		javacode.Throw("IllegalArgumentException", "%s has no property %.60q", o, name)
	}
	return p
}

// element returns nil if there is none at the place.
func (at place) element() *xmltree.Node {
	if at.owner == nil || at.kind != elementProperty {
		return nil
	}
	if elements := at.owner.elements(at.name); max(at.index, 0) < len(elements) {
		return elements[max(at.index, 0)]
	}
	return nil
}

func (at place) isSet() bool {
	if at.owner != nil && at.kind == attributeProperty {
		_, isSet := xmltree.Attr(at.owner.node, at.name.Space, at.name.Local)
		return isSet
	}
	return at.kind == textProperty || at.element() != nil
}

// text returns that of a simple value, or else its default.
func (at place) text() (text string, found bool) {
	switch n := at.element(); {
	case !at.isSet() && at.preset != nil:
		text = at.preset.Text
	case !at.isSet() || (n != nil && isNil(n)):
		return "", false
	case at.kind == attributeProperty:
		text, _ = xmltree.Attr(at.owner.node, at.name.Space, at.name.Local)
	default:
		text = at.owner.session.Account.Text(cmp.Or(n, at.owner.node))
	}
	at.owner.session.Account.Decode(len(text))
	return text, true
}

func (at place) get() script.Value {
	if at.isMany && at.index == wholeProperty {
		return script.Host(&list{owner: at.owner, property: at.property})
	}
	if n := at.element(); n != nil {
		return at.owner.session.valueOf(n, at.schemaType)
	}
	if text, found := at.text(); found {
		return javacode.FromText(at.schemaType, text)
	}
	return script.Value{}
}

func (at place) mustExist() {
	if at.owner == nil {
		javacode.Throw("IllegalArgumentException", "the path leads through an item that does not exist")
	}
}

func (at place) set(value script.Value) {
	at.mustExist()
	o := at.owner
	o.session.prepareChange(o)
	switch {
	case value.IsNull() && at.index == wholeProperty && (at.isMany || !at.isNillable):
		at.unset()
	case at.kind == attributeProperty:
		at.setAttribute(o.session.textFor(at.schemaType, value))
	case at.kind == textProperty:
		o.willChange(o.node)
		xmltree.SetText(o.node, o.session.textFor(at.schemaType, value))
	case at.isMany && at.index == wholeProperty:
		items := itemsOf(value)
		o.removeAll(at.name)
		(&list{owner: o, property: at.property}).addAll(items)
	default:
		at.setElement(value)
	}
}

func (at place) setAttribute(text string) {
	n := at.owner.node
	at.owner.willChange(n)
	at.owner.session.Account.Work(len(n.Attr))
	n.Attr = slices.Clone(n.Attr)
	xmltree.SetAttr(n, at.name.Space, at.name.Local, text)
}

func (at place) setElement(value script.Value) {
	o, index := at.owner, max(at.index, 0)
	if contained, ok := value.Object().(*dataObject); ok && contained.node == at.element() {
		return
	}
	if index > len(o.elements(at.name)) || (index > 0 && !at.isMany) {
		javacode.Throw("IndexOutOfBoundsException", "%s has no item %d", at.name.Local, index)
	}
	child := o.elementFor(at.property, value)
	if count := len(o.elements(at.name)); index < count {
		o.replace(child, index)
	} else {
		o.insert(child, count)
	}
}

func (at place) unset() {
	if !at.isSet() {
		return
	}
	o := at.owner
	o.session.prepareChange(o)
	o.willChange(o.node)
	switch {
	case at.kind == attributeProperty:
		o.node.Attr = slices.DeleteFunc(slices.Clone(o.node.Attr), func(a xmlquery.Attr) bool {
			return a.Name.Local == at.name.Local && a.NamespaceURI == at.name.Space
		})
	case at.kind == textProperty:
		xmltree.SetText(o.node, "")
	case at.index == wholeProperty:
		o.removeAll(at.name)
	default:
		o.remove(at.element())
	}
}

// create sets a property to a new object, or adds one to a list.
func (at place) create(t *xsd.Type) *dataObject {
	at.mustExist()
	created := at.owner.session.newObject(t)
	if at.isMany {
		at.index = len(at.owner.elements(at.name))
	}
	at.set(script.Host(created))
	return created
}
