package script

import "slices"

// switchLabel leads to the statement at an index of the body.
type switchLabel struct {
	matches func(s *interpreter, selected Value) bool
	index   int
}

func (t *translator) switchStatement() statement {
	t.expect("(")
	selector := t.expression()
	t.expect(")")
	defer t.enter()()
	t.switches++
	defer func() { t.switches-- }()
	var labels, defaults []switchLabel
	var body []statement
	for t.expect("{"); !t.take("}"); {
		switch {
		case t.kind == endToken:
			t.unexpected(`"}"`)
		case t.take("case"):
			value := t.expression()
			t.expect(":")
			equals, _ := t.operator("==", selector.class, value.class)
			matches := func(s *interpreter, selected Value) bool { return equals(s, selected, value.code(s)).truth() }
			labels = append(labels, switchLabel{matches, len(body)})
		case t.take("default"):
			t.expect(":")
			defaults = append(defaults, switchLabel{func(*interpreter, Value) bool { return true }, len(body)})
		default:
			body = append(body, t.statement())
		}
	}
	labels = append(labels, defaults...)
	return func(s *interpreter) completion {
		selected := selector.code(s)
		if selected.IsNull() {
			selected.mismatch("a value to switch on")
		}
		found := slices.IndexFunc(labels, func(label switchLabel) bool { return label.matches(s, selected) })
		if found < 0 {
			return normally
		}
		if ended := inOrder(body[labels[found].index:]...)(s); ended != breaking {
			return ended
		}
		return normally
	}
}
