package xpath

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/regex"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const unbounded = math.MaxInt

// function is a core function. One that takes at most one argument gets the context node if it is given none.
type function struct {
	min, max int
	needs    needs
	body     func(arguments) Value
}

var functions = map[string]function{
	"last":          {0, 0, needsSize, func(a arguments) Value { return a.place(a.at.Size) }},
	"position":      {0, 0, needsPosition, func(a arguments) Value { return a.place(a.at.Position) }},
	"count":         {1, 1, 0, count},
	"id":            {1, 1, needsNode, id},
	"local-name":    {0, 1, 0, naming(func(n Node) string { return n.Name().Local })},
	"namespace-uri": {0, 1, 0, naming(func(n Node) string { return n.Name().Space })},
	"name":          {0, 1, 0, naming(qualifiedName)},

	"string":           {0, 1, 0, func(a arguments) Value { return String(a.string(0)) }},
	"concat":           {2, unbounded, 0, concat},
	"starts-with":      {2, 2, 0, comparingPart(strings.HasPrefix)},
	"contains":         {2, 2, 0, func(a arguments) Value { return Boolean(a.ev.account.Index(a.string(0), a.string(1)) >= 0) }},
	"substring-before": {2, 2, 0, substringBefore},
	"substring-after":  {2, 2, 0, substringAfter},
	"substring":        {2, 3, 0, substring},
	"string-length":    {0, 1, 0, func(a arguments) Value { return Number(utf8.RuneCountInString(a.characters(0))) }},
	"normalize-space":  {0, 1, 0, normalizeSpace},
	"translate":        {3, 3, 0, translate},

	"boolean": {1, 1, 0, func(a arguments) Value { return Boolean(a.boolean(0)) }},
	"not":     {1, 1, 0, func(a arguments) Value { return Boolean(!a.boolean(0)) }},
	"true":    {0, 0, 0, func(arguments) Value { return Boolean(true) }},
	"false":   {0, 0, 0, func(arguments) Value { return Boolean(false) }},
	"lang":    {1, 1, needsNode, lang},

	"number":  {0, 1, 0, func(a arguments) Value { return Number(a.number(0)) }},
	"sum":     {1, 1, 0, sum},
	"floor":   {1, 1, 0, func(a arguments) Value { return Number(math.Floor(a.number(0))) }},
	"ceiling": {1, 1, 0, func(a arguments) Value { return Number(math.Ceil(a.number(0))) }},
	"round":   {1, 1, 0, func(a arguments) Value { return Number(round(a.number(0))) }},
}

// IsCoreFunction tells whether the evaluator itself has a function of this name, which is in no namespace.
func IsCoreFunction(name string) bool {
	_, ok := functions[name]
	return ok
}

func (f function) arity() string {
	switch {
	case f.max == unbounded:
		return fmt.Sprintf("at least %d arguments", f.min)
	case f.min != f.max:
		return fmt.Sprintf("%d or %d arguments", f.min, f.max)
	case f.min == 1:
		return "1 argument"
	default:
		return fmt.Sprintf("%d arguments", f.min)
	}
}

type coreCall struct {
	text        string
	body        func(arguments) Value
	args        []expr
	uncorrected bool          // as in Static
	search      *regex.Regexp // the pattern among the arguments, if it is constant
}

func (c *coreCall) eval(ev *evaluator, at Context) Value {
	ev.account.Work(callWork)
	return c.body(arguments{c, ev, at})
}

// arguments evaluates the arguments of a call, each as the type that the function asks for.
type arguments struct {
	*coreCall
	ev *evaluator
	at Context
}

func (a arguments) string(i int) string  { return a.ev.string(a.args[i], a.at) }
func (a arguments) number(i int) float64 { return a.ev.number(a.args[i], a.at) }
func (a arguments) boolean(i int) bool   { return a.ev.truth(a.args[i], a.at) }

// characters is string for a function that goes through the text one character at a time.
func (a arguments) characters(i int) string {
	text := a.string(i)
	a.ev.account.Decode(len(text))
	return text
}

// nodes returns a borrowed buffer.
func (a arguments) nodes(i int) []Node { return a.ev.nodes(a.args[i], a.at, a.text) }

func (a arguments) place(number int) Value {
	if a.at.Node.Tree == nil && a.ev.item == nil {
		return a.ev.fail(fmt.Errorf("there is no context node here, so %s has no value", a.text))
	}
	return Number(number)
}

func count(a arguments) Value {
	if p, isPath := a.args[0].(*path); isPath {
		return Number(p.size(a.ev, a.at))
	}
	nodes := a.nodes(0)
	a.ev.release(nodes)
	return Number(len(nodes))
}

func sum(a arguments) Value {
	nodes, total := a.nodes(0), 0.0
	for _, n := range nodes {
		total += readNumber(TextOf(n, a.ev.account), a.ev.account)
	}
	a.ev.release(nodes)
	return Number(total)
}

// id finds elements by xml:id, the only kind of ID that a document without a DTD has.
func id(a arguments) Value {
	value := a.args[0].eval(a.ev, a.at)
	texts := []string{StringOf(value, a.ev.account)}
	if nodes, ok := value.(NodeSet); ok {
		for _, n := range nodes {
			texts = append(texts, TextOf(n, a.ev.account))
		}
	}
	wanted := map[string]bool{}
	for _, text := range texts {
		for name := range a.ev.account.Fields(text) {
			a.ev.account.Hold(cost.MapEntrySize)
			wanted[name] = true
		}
	}
	var found NodeSet
	if a.ev.hasContext(a.at) {
		descendantAxis.walk(RootOf(a.at.Node, a.ev.account), func(n Node) bool {
			name, _ := xmltree.Attr(n.Tree, xmltree.XMLNamespace, "id")
			a.ev.account.Work(len(n.Tree.Attr))
			a.ev.account.Scan(len(name))
			if wanted[name] {
				found = append(found, n)
				delete(wanted, name)
			}
			return len(wanted) > 0
		})
	}
	return found
}

func naming(name func(Node) string) func(arguments) Value {
	return func(a arguments) Value {
		nodes := a.nodes(0)
		defer a.ev.release(nodes)
		if len(nodes) == 0 {
			return String("")
		}
		visit(nodes[0], a.ev.account)
		text := name(nodes[0])
		a.ev.account.Hold(len(text))
		return String(text)
	}
}

func qualifiedName(n Node) string { return NameOf(n).String() }

func concat(a arguments) Value {
	const usualCount = 8
	parts := make([]string, 0, usualCount)
	for i := range a.args {
		parts = append(parts, a.string(i))
	}
	return String(a.ev.account.Join(parts, ""))
}

// comparingPart makes starts-with() or ends-with().
func comparingPart(has func(text, part string) bool) func(arguments) Value {
	return func(a arguments) Value {
		text, part := a.string(0), a.string(1)
		a.ev.account.Scan(len(part))
		return Boolean(has(text, part))
	}
}

func substringBefore(a arguments) Value {
	text, part := a.string(0), a.string(1)
	if at := a.ev.account.Index(text, part); at >= 0 {
		return String(text[:at])
	}
	return String("")
}

func substringAfter(a arguments) Value {
	text, part := a.string(0), a.string(1)
	if at := a.ev.account.Index(text, part); at >= 0 {
		return String(text[at+len(part):])
	}
	return String("")
}

// substring keeps its bounds as floats, because NaN and the infinities have defined effects.
func substring(a arguments) Value {
	text, first, limit := a.string(0), round(a.number(1)), math.Inf(1)
	if len(a.args) == 3 {
		limit = first + round(a.number(2))
	}
	if math.IsNaN(first) || math.IsNaN(limit) {
		return String("")
	}
	first = max(first, 1)
	text = text[skipCharacters(text, first-1, a.ev.account):]
	return String(text[:skipCharacters(text, limit-first, a.ev.account)])
}

// skipCharacters returns the index after some characters of a text, or its length if it has no more than that.
func skipCharacters(text string, count float64, account *cost.Account) (index int) {
	if count >= float64(len(text)) {
		return len(text)
	}
	for ; count > 0 && index < len(text); count-- {
		_, width := utf8.DecodeRuneInString(text[index:])
		index += width
	}
	account.Decode(index)
	return index
}

func normalizeSpace(a arguments) Value {
	var text strings.Builder
	for word := range a.ev.account.Fields(a.string(0)) {
		a.ev.account.Hold(len(word) + 1)
		if text.Len() > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(word)
	}
	return String(text.String())
}

func translate(a arguments) Value {
	text, from, toText := a.string(0), a.string(1), a.characters(2)
	a.ev.account.Hold(utf8.UTFMax * len(toText))
	to := []rune(toText)
	replace := func(r rune) rune {
		index := strings.IndexRune(from, r)
		if index < 0 {
			a.ev.account.Scan(len(from))
			return r
		}
		a.ev.account.Decode(index)
		index = utf8.RuneCountInString(from[:index])
		if index < len(to) {
			return to[index]
		}
		return -1
	}
	return String(a.ev.account.Convert(text, func(piece string) string { return strings.Map(replace, piece) }))
}

func lang(a arguments) Value {
	wanted := a.ev.account.Convert(a.string(0), strings.ToLower) + "-"
	if a.ev.hasContext(a.at) {
		a.ev.account.Climb(a.at.Node.Tree)
		for n := a.at.Node.Tree; n != nil; n = n.Parent {
			if language, ok := xmltree.Attr(n, xmltree.XMLNamespace, "lang"); ok {
				return Boolean(strings.HasPrefix(a.ev.account.Convert(language, strings.ToLower)+"-", wanted))
			}
		}
	}
	return Boolean(false)
}

// round takes a half upwards. Adding 0.5 first would go wrong just below a half and beyond 2^52.
func round(x float64) float64 {
	whole := math.Floor(x)
	if x-whole >= 0.5 {
		whole++
	}
	return math.Copysign(whole, x)
}
