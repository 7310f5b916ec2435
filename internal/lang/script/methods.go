package script

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

// commonMethods are those of every value but null.
var commonMethods = map[string]builtin{
	"equals/1":    func(c call) Value { return Bool(c.equal(c.this, c.clone(c.args[0]))) },
	"toString/0":  func(c call) Value { return String(c.TextOf(c.this)) },
	"compareTo/1": func(c call) Value { return count(compare(c.this, c.args[0])) },
}

var methods = map[Kind]map[string]builtin{
	KindBool:    {"booleanValue/0": func(c call) Value { return c.this }},
	KindInt:     numberMethods,
	KindDecimal: numberMethods,
	KindString:  stringMethods,
	KindList:    listMethods,
	KindMap:     mapMethods,
	KindDate: {
		"getTime/0": func(c call) Value { return Int(c.this.date().UnixMilli()) },
		"before/1":  func(c call) Value { return relation("<", c.this, c.args[0]) },
		"after/1":   func(c call) Value { return relation(">", c.this, c.args[0]) },
		"clone/0":   func(c call) Value { return c.clone(c.this) },
		"setTime/1": func(c call) Value {
			c.this.ref.at = c.DateOf(time.UnixMilli(c.args[0].long())).ref.at
			return Value{}
		},
	},
}

func count(n int) Value { return Int(int64(n)) }

var numberMethods = map[string]builtin{
	"intValue/0":    func(c call) Value { return cast("int", c.this) },
	"longValue/0":   func(c call) Value { return cast("long", c.this) },
	"floatValue/0":  func(c call) Value { return cast("double", c.this) },
	"doubleValue/0": func(c call) Value { return cast("double", c.this) },
}

func stringTest(test func(s, arg string) bool) builtin {
	return func(c call) Value { return Bool(test(c.this.text, c.text(0))) }
}

func stringSearch(find func(s, arg string) int) builtin {
	return func(c call) Value {
		if i := find(c.this.text, c.text(0)); i >= 0 {
			return count(len(units(c.this.text[:i])))
		}
		return Int(-1)
	}
}

// substring counts in UTF-16, as Java does.
func substring(c call) Value {
	all := units(c.this.text)
	if len(c.args) == 2 {
		all = all[:c.index(1, len(all)+1)]
	}
	return c.newString(string(utf16.Decode(all[c.index(0, len(all)+1):])))
}

// newString pays for a string that a method has made, which is about as long as the one that it was called on.
func (c call) newString(text string) Value {
	c.Allocate(int64(len(text)))
	return String(text)
}

// pattern compiles a regular expression, and pays for a search of the string that the method is called on. Go's
// regular expressions do not backtrack: at worst, each instruction runs once for each character.
func (c call) pattern(text string) *regexp.Regexp {
	const compileWork = 200
	c.WorkAtOnce(Times(len(text), compileWork))
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		c.unsupported("IllegalArgumentException", "%v", err)
	}
	instructions := instructionsOf(tree)
	c.WorkAtOnce(Times(len(c.this.text)+compileWork, instructions))
	return regexp.MustCompile(text)
}

// instructionsOf returns about how long the program of a regular expression is.
func instructionsOf(tree *syntax.Regexp) int64 {
	total := int64(1 + len(tree.Rune)/8)
	for _, part := range tree.Sub {
		total += instructionsOf(part)
	}
	return Times(max(tree.Min, tree.Max, 1), total)
}

// split allows more and more pieces, so that the meter hears of them before there are too many.
func split(c call) Value {
	const pieceWork = 40
	var parts []string
	for limit := 1 << 10; ; limit *= 4 {
		parts = c.pattern(c.text(0)).Split(c.this.text, limit)
		c.allocateList(len(parts))
		c.Work(Times(len(parts), pieceWork))
		if len(parts) < limit {
			break
		}
	}
	for c.this.text != "" && len(parts) > 0 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	return stringList(parts)
}

func stringList(texts []string) Value {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = String(text)
	}
	return List(items...)
}

var stringMethods = map[string]builtin{
	"length/0":           func(c call) Value { return count(len(units(c.this.text))) },
	"isEmpty/0":          func(c call) Value { return Bool(c.this.text == "") },
	"toUpperCase/0":      func(c call) Value { return c.newString(strings.ToUpper(c.this.text)) },
	"toLowerCase/0":      func(c call) Value { return c.newString(strings.ToLower(c.this.text)) },
	"concat/1":           func(c call) Value { return c.concat(c.this.text, c.text(0)) },
	"contains/1":         stringTest(strings.Contains),
	"startsWith/1":       stringTest(strings.HasPrefix),
	"endsWith/1":         stringTest(strings.HasSuffix),
	"matches/1":          func(c call) Value { return Bool(c.pattern("^(?:" + c.text(0) + ")$").MatchString(c.this.text)) },
	"indexOf/1":          stringSearch(strings.Index),
	"lastIndexOf/1":      stringSearch(strings.LastIndex),
	"substring/1":        substring,
	"substring/2":        substring,
	"equalsIgnoreCase/1": func(c call) Value { return Bool(!c.args[0].IsNull() && strings.EqualFold(c.this.text, c.text(0))) },
	"trim/0": func(c call) Value {
		return String(strings.TrimFunc(c.this.text, func(r rune) bool { return r <= ' ' }))
	},
	"charAt/1": func(c call) Value {
		all := units(c.this.text)
		return String(string(rune(all[c.index(0, len(all))])))
	},
	"replace/2": func(c call) Value {
		c.Allocate(int64(len(c.this.text)) + Times(strings.Count(c.this.text, c.text(0)), int64(len(c.text(1)))))
		return String(strings.ReplaceAll(c.this.text, c.text(0), c.text(1)))
	},
	"split/1": split,
}

func (c call) position() int {
	wanted := c.clone(c.args[0])
	return slices.IndexFunc(c.this.ref.items, func(item Value) bool { return c.equal(item, wanted) })
}

// allocateList pays for a new list.
func (r *Run) allocateList(length int) { r.Allocate(ContainerBytes + Times(length, PartBytes)) }

// copyItemsOf returns a copy of a list's items, which it shares with the list.
func (r *Run) copyItemsOf(list Value) []Value {
	r.allocateList(len(list.Items()))
	return slices.Clone(list.Items())
}

// splice replaces the items from i up to j.
func (c call) splice(i, j int, with ...Value) {
	if added := len(with) - (j - i); added != 0 {
		c.Allocate(Times(added, PartBytes))
		c.Work(int64(c.size()-j) / 2) // The items behind them are moved.
	}
	c.this.ref.items = slices.Replace(c.this.ref.items, i, j, with...)
}

func (c call) size() int { return len(c.this.ref.items) + len(c.this.ref.entries) }

func removeItem(c call) Value {
	i := c.position()
	if i >= 0 {
		c.splice(i, i+1)
	}
	return Bool(i >= 0)
}

// replaceItem serves remove(i) and set(i, v).
func replaceItem(c call) Value {
	i := c.index(0, c.size())
	old := c.this.ref.items[i]
	c.splice(i, i+1, c.args[1:]...)
	return old
}

// removeBoxed is the name given to remove where its argument is plainly an object, as in remove(new Integer(1)).
const removeBoxed = "remove an object"

var listMethods = map[string]builtin{
	"size/0":           func(c call) Value { return count(c.size()) },
	"isEmpty/0":        func(c call) Value { return Bool(c.size() == 0) },
	"get/1":            func(c call) Value { return c.this.ref.items[c.index(0, c.size())] },
	"contains/1":       func(c call) Value { return Bool(c.position() >= 0) },
	"indexOf/1":        func(c call) Value { return count(c.position()) },
	"toArray/0":        func(c call) Value { return List(c.copyItemsOf(c.this)...) },
	"iterator/0":       func(c call) Value { return Host(&iterator{left: c.copyItemsOf(c.this)}) },
	"clear/0":          func(c call) Value { c.this.ref.items = nil; return Value{} },
	"add/1":            func(c call) Value { c.splice(c.size(), c.size(), c.args[0]); return Bool(true) },
	"set/2":            replaceItem,
	removeBoxed + "/1": removeItem,
	"add/2": func(c call) Value {
		i := c.index(0, c.size()+1)
		c.splice(i, i, c.args[1])
		return Value{}
	},
	"addAll/1": func(c call) Value {
		more := asList(c.args[0]).must(KindList).ref.items
		c.splice(c.size(), c.size(), more...)
		return Bool(len(more) > 0)
	},
	"remove/1": func(c call) Value {
		if c.args[0].kind == KindInt {
			return replaceItem(c)
		}
		return removeItem(c)
	},
}

// replaceEntry serves remove(key) and put(key, v).
func replaceEntry(c call) Value {
	key := c.key()
	old := c.this.ref.entries[key]
	if len(c.args) == 2 {
		c.put(c.this, key, c.args[1])
	} else {
		delete(c.this.ref.entries, key)
	}
	return old
}

func mapItems(item func(key string, v Value) Value) builtin {
	return func(c call) Value {
		var items []Value
		c.allocateList(c.size())
		for _, key := range c.KeysOf(c.this) {
			items = append(items, item(key, c.this.ref.entries[key]))
		}
		return List(items...)
	}
}

var mapMethods = map[string]builtin{
	"size/0":    listMethods["size/0"],
	"isEmpty/0": listMethods["isEmpty/0"],
	"get/1":     func(c call) Value { return c.this.ref.entries[c.key()] },
	"put/2":     replaceEntry,
	"remove/1":  replaceEntry,
	"clear/0":   func(c call) Value { c.this.ref.entries = map[string]Value{}; return Value{} },
	"keySet/0":  mapItems(func(key string, _ Value) Value { return String(key) }),
	"values/0":  mapItems(func(_ string, v Value) Value { return v }),
	"containsKey/1": func(c call) Value {
		_, ok := c.this.ref.entries[c.key()]
		return Bool(ok)
	},
	"putAll/1": func(c call) Value {
		for _, key := range c.KeysOf(c.args[0].must(KindMap)) {
			c.put(c.this, key, c.args[0].ref.entries[key])
		}
		return Value{}
	},
}

// noProperties completes an Object that has only methods.
type noProperties struct{}

func (noProperties) Get(string) (Value, error) { return Value{}, ErrNoMember }
func (noProperties) Set(string, Value) error   { return ErrNoMember }
