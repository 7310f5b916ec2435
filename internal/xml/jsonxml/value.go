package jsonxml

// Value is a partner's JSON, in which numbers keep their digits and fields their order. The zero value is null.
type Value struct{ value }

// Object returns an object of values that have names.
func Object(fields []Value) Value {
	members := make([]value, len(fields))
	for i, field := range fields {
		members[i] = field.value
	}
	return Value{objectOf(members...)}
}

// Name returns the name that the value has as a field.
func (v Value) Name() string { return v.name }

// Named returns the value as a field of a name.
func (v Value) Named(name string) Value { return Value{named(name, v.value)} }

// Text returns a scalar without quotes, and "" for any other value.
func (v Value) Text() string { return v.text }

// IsScalar tells whether the value is a string, a number or a boolean.
func (v Value) IsScalar() bool { return v.isScalar() }

// IsArray tells whether the value is an array.
func (v Value) IsArray() bool { return v.kind == array }

// IsObject tells whether the value is an object.
func (v Value) IsObject() bool { return v.kind == object }

// Field returns a field of an object, or null.
func (v Value) Field(name string) Value {
	if found := v.field(name); found != nil {
		return Value{*found}
	}
	return Value{}
}

// Members returns the fields of an object, or the items of an array.
func (v Value) Members() []Value {
	members := make([]Value, len(v.members))
	for i, member := range v.members {
		members[i] = Value{member}
	}
	return members
}

// AppendTo prints the value.
func (v Value) AppendTo(out []byte) []byte {
	switch v.kind {
	case null:
		return append(out, "null"...)
	case text:
		return appendString(out, v.text)
	case array:
		out = append(out, '[')
		for _, item := range v.members {
			out = Value{item}.AppendTo(appendComma(out))
		}
		return append(out, ']')
	case object:
		out = append(out, '{')
		for _, field := range v.members {
			out = Value{field}.AppendTo(appendKey(out, field.name))
		}
		return append(out, '}')
	}
	return append(out, v.text...)
}
