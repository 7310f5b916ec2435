package people

import (
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// peopleSchema declares the elements and types in which a process keeps people. It takes the forms of both versions.
const peopleSchema = `<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:t="%[1]s" targetNamespace="%[1]s" elementFormDefault="qualified">
  <simpleType name="tUser"><restriction base="string"/></simpleType>
  <simpleType name="tGroup"><restriction base="string"/></simpleType>
  <element name="user" type="t:tUser"/>
  <element name="group" type="t:tGroup"/>
  <element name="users" type="t:tOrganizationalEntity"/>
  <element name="groups" type="t:tOrganizationalEntity"/>
  <element name="organizationalEntity" type="t:tOrganizationalEntity"/>
  <complexType name="tOrganizationalEntity">
    <choice minOccurs="0" maxOccurs="unbounded">
      <element ref="t:user"/><element ref="t:group"/><element ref="t:users"/><element ref="t:groups"/>
    </choice>
  </complexType>
</schema>`

// supplyTypes lets a process that declares the namespace of the types use them without an import. The deployment's own copy
// of the schema goes first.
func (r *reader) supplyTypes(namespace string) {
	var isDeclared bool
	syntax.EachElement(r.File.Root, func(e *xmltree.Node) { isDeclared = isDeclared || syntax.DeclaresNamespace(e, namespace) })
	if !isDeclared {
		return
	}
	isSchema := func(root *xmltree.Node) bool {
		return root.NamespaceURI == wsdl.SchemaNamespace && syntax.Attr(root, "targetNamespace") == namespace
	}
	isCopy := func(name string) bool {
		if !project.IsDefinitionFile(name) {
			return false
		}
		file, err := r.Files.Peek(name)
		return err == nil && isSchema(file.Root)
	}
	if slices.ContainsFunc(r.Files.List(), isCopy) {
		r.Wanted = append(r.Wanted, isSchema)
		return
	}
	file, err := xmltree.ParseFile("ws-humantask-types.xsd", fmt.Appendf(nil, peopleSchema, namespace))
	if err != nil {
		panic(err) // The text is a constant.
	}
	r.BuiltIn = append(r.BuiltIn, file)
}
