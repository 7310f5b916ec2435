package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// engineTypes are the classes of jBPM whose names a script may give to host objects.
var engineTypes = strings.Fields(`ExecutionContext Token Node Transition Task TaskInstance ProcessInstance ProcessDefinition
	ContextInstance TaskMgmtInstance SwimlaneInstance`)

// UnknownClass is the error for a class that scripts do not have.
func UnknownClass(name string) error {
	return fmt.Errorf("scripts cannot use the Java class %s: move this work to a binding", name)
}

func isException(class string) bool {
	return strings.HasSuffix(class, "Exception") || strings.HasSuffix(class, "Error") || strings.HasSuffix(class, "Throwable")
}

func simpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

func capitalised(name string) bool { return strings.IndexFunc(name, unicode.IsUpper) == 0 }

func isEngineType(class string) bool {
	return slices.Contains(engineTypes, simpleName(class)) && (class == simpleName(class) || strings.HasPrefix(class, "org.jbpm."))
}

// builtinClass qualifies a name by the packages that BeanShell imports by itself.
func builtinClass(name string) (string, bool) {
	if _, ok := superclasses[name]; ok {
		return "java.lang." + name, true
	}
	for _, prefix := range []string{"", "java.lang.", "java.util."} {
		if _, ok := classKinds[prefix+name]; ok {
			return prefix + name, true
		}
	}
	return name, false
}

// ClassIn returns how many names at the start of a path spell a qualified class, as in org.acme.Orders.find, or 0.
func ClassIn(path []string) int {
	at := slices.IndexFunc(path, capitalised)
	if at >= 2 && slices.Contains([]string{"java", "javax", "org", "com", "net"}, path[0]) {
		return at + 1
	}
	return 0
}

func (t *translator) qualify(name string) string {
	class, _ := t.findClass(cmp.Or(t.imports[name], name))
	return class
}

func (t *translator) dottedName() string {
	names := []string{t.word()}
	for back := t.lexer; t.take("."); back = t.lexer {
		if t.kind != wordToken {
			t.lexer = back
			break
		}
		names = append(names, t.word())
	}
	return strings.Join(names, ".")
}

func (t *translator) importClass() {
	at := t.start
	name := t.dottedName()
	_, known := classKinds[name]
	if t.take(".") {
		t.expect("*")
		known = strings.HasPrefix(name, "java.") || strings.HasPrefix(name, "org.jbpm.")
		name += ".*"
	}
	if !known && !t.isJava() && !isException(name) && !isEngineType(name) {
		t.failAt(at, "%w", UnknownClass(name))
	}
	t.imports[simpleName(name)] = name
}

// typeName reads what has the form of a type, dropping its type arguments. If it returns no name, the caller goes back.
func (t *translator) typeName() (name string, dimensions int) {
	if t.kind != wordToken || slices.Contains(reservedWords, t.text) || slices.Contains(unsupportedWords, t.text) {
		return "", 0
	}
	name = t.dottedName()
	if capitalised(simpleName(name)) && t.take("<") {
		for open := 1; open > 0; t.next() {
			switch {
			case t.text == "<":
				open++
			case t.text == ">":
				open--
			case t.kind != wordToken && !slices.Contains([]string{",", ".", "?", "[", "]"}, t.text):
				return "", 0
			}
		}
	}
	for back := t.lexer; t.take("["); back = t.lexer {
		if !t.take("]") {
			t.lexer = back
			break
		}
		dimensions++
	}
	return name, dimensions
}

// resolveType returns a key of classKinds, a class of the platform, or in Java one of those with arraySuffix.
func (t *translator) resolveType(at int, name string, dimensions int) string {
	class := t.qualify(name)
	if isException(class) || (!t.isJava() && isEngineType(class)) || class == "var" {
		class = "java.lang.Object"
	}
	if !t.knowsClass(class) {
		t.failAt(at, "%w", UnknownClass(name))
	}
	if t.isJava() {
		return class + strings.Repeat(arraySuffix, dimensions)
	}
	if dimensions > 0 {
		return arrayType
	}
	return class
}

// knownMethod reports whether any value at all has the method. Which value it is called on shows only when it runs.
func knownMethod(name string, args int, members []string) bool {
	key := signature(name, args)
	for _, table := range methods {
		if table[key] != nil {
			return true
		}
	}
	property, _ := beanProperty(name, args)
	return commonMethods[key] != nil || slices.ContainsFunc(slices.Concat(members, libraryMembers), func(member string) bool {
		return member == name || member == property
	})
}
