package xpath

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// function2 finds a function of XPath 2.0. Those of 1.0 serve where they mean the same.
func function2(name string) (function, bool) {
	for _, table := range []map[string]function{sequenceFunctions, numberFunctions, textFunctions, nodeFunctions, timeFunctions, functions} {
		if f, ok := table[name]; ok {
			return f, true
		}
	}
	return componentFunction(name)
}

// IsFunction2 tells whether the evaluator has a function of this name for XPath 2.0.
func IsFunction2(name string) bool {
	_, ok := function2(name)
	return ok
}

func (a arguments) items(i int) []Value { return a.ev.items(a.args[i].eval(a.ev, a.at)) }
func (a arguments) atoms(i int) []Value { return a.ev.atoms(a.args[i].eval(a.ev, a.at)) }

// ownItems returns the items of the first argument, for a function that goes through them all and may change the slice.
func (a arguments) ownItems() []Value {
	all := a.items(0)
	own := a.ev.newItems(len(all))
	copy(own, all)
	return own
}

// atom returns nil for the empty sequence, and after an error.
func (a arguments) atom(i int) Value { return a.ev.atom(a.args[i], a.at, a.text) }

// typed is atom with a cast.
func (a arguments) typed(i int, to string) Value {
	v := a.atom(i)
	if v == nil {
		return nil
	}
	v, err := Cast(v, to)
	if err != nil {
		a.result(nil, err)
	}
	return v
}

func (a arguments) result(v Value, err error) Value {
	if err != nil {
		return a.ev.fail(fmt.Errorf("%s: %w", a.text, err))
	}
	return v
}

var sequenceFunctions = map[string]function{
	"count":           {1, 1, 0, func(a arguments) Value { return integer(a.size()) }},
	"exists":          {1, 1, 0, func(a arguments) Value { return Boolean(a.size() > 0) }},
	"empty":           {1, 1, 0, func(a arguments) Value { return Boolean(a.size() == 0) }},
	"data":            {1, 1, 0, func(a arguments) Value { return pack(a.atoms(0)) }},
	"unordered":       {1, 1, 0, func(a arguments) Value { return pack(a.items(0)) }},
	"zero-or-one":     {1, 1, 0, counting(0, 1)},
	"exactly-one":     {1, 1, 0, counting(1, 1)},
	"one-or-more":     {1, 1, 0, counting(1, unbounded)},
	"reverse":         {1, 1, 0, reverse},
	"subsequence":     {2, 3, 0, subsequence},
	"remove":          {2, 2, 0, remove},
	"insert-before":   {3, 3, 0, insertBefore},
	"index-of":        {2, 2, 0, indexOf},
	"distinct-values": {1, 1, 0, distinctValues},
	"deep-equal":      {2, 2, 0, func(a arguments) Value { return Boolean(slices.EqualFunc(a.items(0), a.items(1), a.ev.sameItem)) }},
}

func counting(least, most int) func(arguments) Value {
	return func(a arguments) Value {
		all := a.items(0)
		if len(all) < least || len(all) > most {
			return a.result(nil, fmt.Errorf("it is given %d items", len(all)))
		}
		return pack(all)
	}
}

func reverse(a arguments) Value {
	all := a.ownItems()
	slices.Reverse(all)
	return pack(all)
}

func keeping(all []Value, keep func(position float64) bool) Value {
	var kept []Value
	for i, item := range all {
		if keep(float64(i + 1)) {
			kept = append(kept, item)
		}
	}
	return pack(kept)
}

func subsequence(a arguments) Value {
	first, limit := round(a.number(1)), math.Inf(1)
	if len(a.args) == 3 {
		limit = first + round(a.number(2))
	}
	return keeping(a.ownItems(), func(position float64) bool { return position >= first && position < limit })
}

func remove(a arguments) Value {
	unwanted := a.number(1)
	return keeping(a.ownItems(), func(position float64) bool { return position != unwanted })
}

func insertBefore(a arguments) Value {
	all, at := a.ownItems(), 0
	if position := a.number(1); position > 1 {
		at = int(min(position-1, float64(len(all))))
	}
	return pack(append(a.ev.extend(slices.Clone(all[:at]), pack(a.items(2))), all[at:]...))
}

func indexOf(a arguments) Value {
	var found []Value
	wanted := a.atom(1)
	for i, v := range a.atoms(0) {
		if wanted != nil && a.ev.sameItem(v, wanted) {
			found = a.ev.appendInteger(found, i+1)
		}
	}
	return pack(found)
}

func distinctValues(a arguments) Value {
	seen := map[[2]string]bool{}
	return pack(slices.DeleteFunc(a.atoms(0), func(v Value) bool {
		key := [2]string{TypeName(v), StringOf(v, a.ev.account)}
		switch v := v.(type) {
		case moment:
			key[1] = v.Time().UTC().String()
		case duration:
			key = [2]string{"duration", v.Duration.String()}
		case QName:
			key[1] = xmltree.Clark(v.Name)
		}
		a.ev.account.Work(8 * callWork)
		a.ev.account.Scan(len(key[1]))
		known := seen[key]
		if !known {
			a.ev.account.Hold(2 * cost.MapEntrySize)
			seen[key] = true
		}
		return known
	}))
}

// sameItem is deep equality. Values that cannot be compared differ.
func (ev *evaluator) sameItem(a, b Value) bool {
	ev.account.Work(1)
	if x, y, ok := both[NodeSet](a, b); ok {
		return ev.sameNode(x[0], y[0])
	}
	if is[NodeSet](a) || is[NodeSet](b) || is[String](a) != is[String](b) {
		return false
	}
	ev.chargeComparison(a, b)
	same, _ := equal.ofAtoms(a, b)
	return same || (isNaN(a) && isNaN(b))
}

func isNaN(v Value) bool { return is[Number](v) && math.IsNaN(v.Number()) }

var numberFunctions = map[string]function{
	"last":          exact("last"),
	"position":      exact("position"),
	"string-length": exact("string-length"),
	"number":        {0, 1, 0, number2},
	"abs":           {1, 1, 0, numeric(math.Abs, func(r *big.Rat) *big.Rat { return new(big.Rat).Abs(r) })},
	"floor":         {1, 1, 0, numeric(math.Floor, floor)},
	"ceiling":       {1, 1, 0, numeric(math.Ceil, ceiling)},
	"round":         {1, 1, 0, numeric(round, roundHalfUp)},
	"sum":           {1, 2, 0, sum2},
	"avg":           {1, 1, 0, average},
	"min":           {1, 1, 0, extreme(less)},
	"max":           {1, 1, 0, extreme(greater)},

	"round-half-to-even": {1, 2, 0, roundHalfToEven},
}

// exact makes a function of XPath 1.0 return an integer, and not a double.
func exact(name string) function {
	f := functions[name]
	return function{f.min, f.max, f.needs, func(a arguments) Value {
		a.ev.account.Work(2 * callWork)
		return integer(int64(f.body(a).Number()))
	}}
}

func number2(a arguments) Value {
	if all := a.atoms(0); len(all) > 0 {
		a.ev.account.Work(atomWork(all[0]))
		if n, ok := toDouble(all[0]); ok {
			return n
		}
	}
	return Number(math.NaN())
}

// numeric returns the first argument as a decimal or Number, or nil.
func (a arguments) numeric() Value {
	v := a.atom(0)
	if v == nil || isNumeric(v) {
		return v
	}
	v, err := Cast(v, "double")
	if err != nil {
		a.result(nil, err)
	}
	return v
}

func numeric(ofDouble func(float64) float64, ofDecimal func(*big.Rat) *big.Rat) func(arguments) Value {
	return func(a arguments) Value {
		switch v := a.numeric().(type) {
		case decimal:
			return decimal{ofDecimal(v.exact)}
		case Number:
			return Number(ofDouble(float64(v)))
		default:
			return nothing()
		}
	}
}

func roundHalfToEven(a arguments) Value {
	v, places := a.numeric(), 0.0
	if len(a.args) == 2 {
		places = a.number(1)
	}
	if v == nil {
		return nothing()
	} else if places != math.Trunc(places) || math.Abs(places) > maxPlaces {
		return a.result(nil, errors.New("the precision must be a whole number from -100 to 100"))
	}
	d, finite := exactly(v)
	if !finite {
		return v
	}
	const scaleWork, operations = 100, 3 // The number is scaled, rounded and scaled back.
	a.ev.account.Work(scaleWork + operations*d.work())
	scale, _ := new(big.Rat).SetString(fmt.Sprintf("1e%d", int(places)))
	scaled := new(big.Rat).Mul(d.exact, scale)
	whole := roundHalfUp(scaled)
	if half := scaled.Denom().Cmp(big.NewInt(2)) == 0; half && whole.Num().Bit(0) == 1 {
		whole = floor(scaled)
	}
	d = (decimal{whole.Quo(whole, scale)})
	if is[Number](v) {
		return Number(d.Number())
	}
	return d
}

// amounts returns the items of the first argument with each node read as a double, or none after an error.
func (a arguments) amounts() []Value {
	all := a.ownItems()
	for i, item := range all {
		if is[NodeSet](item) {
			text := String(StringOf(item, a.ev.account))
			a.ev.account.Work(atomWork(text))
			var err error
			all[i], err = Cast(text, "double")
			if err != nil {
				a.result(nil, err)
				return nil
			}
		}
	}
	return all
}

func (ev *evaluator) total(all []Value) (sum Value, err error) {
	ev.account.Work(atomWork(all[0]))
	sum = all[0]
	if !is[duration](sum) {
		sum, err = calculate("+", integer(0), sum)
	}
	for i := 1; i < len(all) && err == nil; i++ {
		ev.account.Work(atomWork(sum) + atomWork(all[i]))
		sum, err = calculate("+", sum, all[i])
	}
	return sum, err
}

func sum2(a arguments) Value {
	if all := a.amounts(); len(all) > 0 {
		return a.result(a.ev.total(all))
	} else if len(a.args) == 2 {
		return pack(a.atoms(1))
	}
	return integer(0)
}

func average(a arguments) Value {
	all := a.amounts()
	if len(all) == 0 {
		return nothing()
	}
	sum, err := a.ev.total(all)
	if err != nil {
		return a.result(nil, err)
	}
	return a.result(calculate("div", sum, integer(len(all))))
}

func extreme(better relation) func(arguments) Value {
	return func(a arguments) Value {
		all := a.amounts()
		if len(all) == 0 {
			return nothing()
		}
		best := all[0]
		for _, v := range all[1:] {
			a.ev.chargeComparison(v, best)
			if wins, err := better.ofAtoms(v, best); err != nil {
				return a.result(nil, err)
			} else if wins || isNaN(v) {
				best = v
			}
		}
		return best
	}
}
