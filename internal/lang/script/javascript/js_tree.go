package javascript

import "reflect"

// goja's tree has no visitor, so it is walked by reflection.

// treeNode is a pointer to a struct of goja's package ast. They have no method in common.
type treeNode = any

// eachNode visits the outermost nodes that a part of the tree holds.
func eachNode(v reflect.Value, visit func(treeNode)) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		eachNode(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			eachNode(v.Index(i), visit)
		}
	case reflect.Struct:
		if v.CanAddr() {
			visit(v.Addr().Interface())
		}
	}
}

// eachChild visits the children of a node.
func eachChild(node treeNode, visit func(treeNode)) {
	for field, value := range reflect.ValueOf(node).Elem().Fields() {
		// A DeclarationList repeats parts of the tree.
		if field.IsExported() && field.Name != "DeclarationList" {
			eachNode(value, visit)
		}
	}
}
