package ibmjava

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/javacode"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

const (
	managerClass  = "com.ibm.websphere.sca.ServiceManager"
	factoryClass  = "com.ibm.websphere.bo.BOFactory"
	copierClass   = "com.ibm.websphere.bo.BOCopy"
	typeClass     = "commonj.sdo.Type"
	processClass  = "com.ibm.bpe.api.ProcessInstanceData"
	activityClass = "com.ibm.bpe.api.ActivityInstanceData"
	faultClass    = "com.ibm.bpe.api.BpelException"
)

var classes = []string{dataObjectClass, managerClass, factoryClass, copierClass, typeClass, processClass, activityClass}

// services has the class of each service that can be located.
var services = map[string]string{
	"com/ibm/websphere/bo/BOFactory":   factoryClass,
	"com/ibm/websphere/bo/BOCopy":      copierClass,
	"com/ibm/wbiserver/map/MapService": mapServiceClass,
}

// methods returns the signatures of the methods of all objects in this package, but for those that any list has.
func methods() []string {
	all := strings.Fields("getName/0 getURI/0 getID/0 getProcessTemplateName/0 getFaultName/0 getFaultNamespaceURI/0")
	all = slices.AppendSeq(all, maps.Keys(dataObjectMethods))
	for _, ofService := range serviceMethods {
		all = slices.AppendSeq(all, maps.Keys(ofService))
	}
	return all
}

type function = javacode.Function[*session]

var functions = map[string]function{
	managerClass + ".new/0":    (*session).manager,
	managerClass + ".INSTANCE": (*session).manager,
	"raiseFault/1":             (*session).raiseFault,
	"raiseFault/2":             (*session).raiseFault,
	"getLinkStatus/1":          (*session).linkStatus,
	"processInstance/0":        (*session).processInstance,
	"activityInstance/0":       (*session).activityInstance,
	"getVariableType/1":        (*session).variableType,

	"getCurrentFaultAsException/0": (*session).currentFault,
}

func (s *session) manager([]script.Value) script.Value {
	return script.Host(service{session: s, class: managerClass})
}

func (s *session) variable(name script.Value) *model.Variable {
	v := s.code.Visible[javacode.StringOf(name)]
	if v == nil {
		javacode.Throw("IllegalArgumentException", "there is no variable %.60q here", name)
	}
	return v
}

func (s *session) variableType(args []script.Value) script.Value {
	return script.Host(sdoType{schemaType: typeOf(s.variable(args[0]))})
}

// raiseFault ends the Java as a return does, so that the fault can take the value that the Java has given a variable.
func (s *session) raiseFault(args []script.Value) script.Value {
	name := javacode.ObjectOf[*javacode.Bean](args[0], "QName")
	if len(args) == 2 {
		s.raisedWith = s.variable(args[1])
	}
	s.raised = &message.Fault{Name: name.Text}
	script.Fail(script.ErrReturn)
	return script.Value{}
}

func (s *session) linkStatus(args []script.Value) script.Value {
	name := javacode.StringOf(args[0])
	i := slices.IndexFunc(s.code.Links, func(l *model.Link) bool { return l.Name == name })
	if i < 0 {
		javacode.Throw("IllegalArgumentException", "only a join condition sees links, and only those that enter its activity; %.60q is none", name)
	}
	return script.Bool(s.workspace.LinkIsTrue(s.code.Links[i]))
}

func (s *session) processInstance([]script.Value) script.Value {
	id := script.String(s.Instance)
	return script.Host(&javacode.Bean{Class: processClass, Text: s.Instance, Getters: map[string]script.Value{
		"getID/0": id, "getName/0": id, "getProcessTemplateName/0": script.String(s.Process),
	}})
}

func (s *session) activityInstance([]script.Value) script.Value {
	return script.Host(&javacode.Bean{Class: activityClass, Text: s.Activity, Getters: map[string]script.Value{
		"getName/0": script.String(s.Activity), "getProcessTemplateName/0": script.String(s.Process),
	}})
}

func (s *session) currentFault([]script.Value) script.Value {
	fault := s.workspace.CaughtFault()
	if fault == nil {
		return script.Value{}
	}
	name := fault.QName()
	return script.Host(&javacode.Bean{Class: faultClass, Text: fault.Error(), Getters: map[string]script.Value{
		"getFaultName/0": script.String(name.Local), "getFaultNamespaceURI/0": script.String(name.Space),
		"getMessage/0": script.String(fault.Error()),
	}})
}

// service is the ServiceManager, or one of the services that it locates.
type service struct {
	javacode.NoFields
	session *session
	class   string
}

func (v service) String() string { return v.class }

func (v service) InstanceOf(class string) bool { return class == v.class }

func (v service) Call(method string, args []script.Value) (script.Value, error) {
	if do := serviceMethods[v.class][javacode.Signature(method, args)]; do != nil {
		return do(v.session, args), nil
	}
	return script.Value{}, script.ErrNoMember
}

// serviceMethods is keyed by class, and then by signature.
var serviceMethods = map[string]map[string]function{
	managerClass: {"locateService/1": func(s *session, args []script.Value) script.Value {
		class := services[javacode.StringOf(args[0])]
		if class == "" {
			javacode.Throw("UnsupportedOperationException", "there is no service %.60q here", args[0])
		}
		return script.Host(service{session: s, class: class})
	}},
	factoryClass: {
		"create/2": func(s *session, args []script.Value) script.Value {
			return script.Host(s.newObject(s.mustFindType(nameOf(args[0], args[1]))))
		},
		"createByElement/2": func(s *session, args []script.Value) script.Value {
			name := nameOf(args[0], args[1])
			element := s.Schemas.Element(name)
			if element == nil {
				javacode.Throw("IllegalArgumentException", "no schema that the process imports has the element %.200s", xmltree.Clark(name))
			}
			return script.Host(s.newObject(element.Type))
		},
		"createByType/1": func(s *session, args []script.Value) script.Value {
			return script.Host(s.newObject(javacode.ObjectOf[sdoType](args[0], "Type").schemaType))
		},
	},
	mapServiceClass: {"transform/5": (*session).transform},
	copierClass: {
		"copy/1": func(s *session, args []script.Value) script.Value {
			return script.Host(s.copyOf(javacode.ObjectOf[*dataObject](args[0], "DataObject")))
		},
		"copyInto/3": func(s *session, args []script.Value) script.Value {
			copied := script.Host(s.copyOf(javacode.ObjectOf[*dataObject](args[0], "DataObject")))
			at := javacode.ObjectOf[*dataObject](args[1], "DataObject").locate(args[2], true)
			if at.isMany && at.index == wholeProperty {
				at.index = len(at.owner.elements(at.name))
			}
			at.set(copied)
			return script.Value{}
		},
	},
}

func nameOf(namespace, local script.Value) xml.Name {
	return xml.Name{Space: namespace.Text(), Local: javacode.StringOf(local)}
}

// mustFindType also finds the anonymous type of a global element, which SDO names after that.
func (s *session) mustFindType(name xml.Name) *xsd.Type {
	if t := s.Schemas.Type(name); t != nil {
		return t
	}
	element := s.Schemas.Element(name)
	if element == nil {
		javacode.Throw("IllegalArgumentException", "no schema that the process imports has the type %.200s", xmltree.Clark(name))
	}
	return element.Type
}

// sdoType is a commonj.sdo.Type.
type sdoType struct {
	javacode.NoFields
	schemaType *xsd.Type
}

func (t sdoType) String() string { return xmltree.Clark(t.schemaType.Name) }

func (t sdoType) InstanceOf(class string) bool { return class == typeClass }

func (t sdoType) Call(method string, args []script.Value) (script.Value, error) {
	switch javacode.Signature(method, args) {
	case "getName/0":
		return script.String(t.schemaType.Name.Local), nil
	case "getURI/0":
		return script.String(t.schemaType.Name.Space), nil
	}
	return script.Value{}, script.ErrNoMember
}
