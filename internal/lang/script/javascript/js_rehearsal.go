package javascript

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/dlclark/regexp2/v2/syntax"
	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// matchStepWork is the cost of one step of a rehearsal, and of the same step when regexp2 takes it.
const matchStepWork = 5

// maxStacked bounds how many nodes of repeated groups one match passes, since each takes room on Go's stack. There the
// rehearsal ends. regexp2 has a limit of its own on how much it can take back.
const maxStacked = 500_000

// continuation matches the rest of a pattern from a place in the text.
type continuation func(at int) bool

// rehearsal is a backtracking matcher that pays for each step. It works on the tree that regexp2's parser makes and
// optimises, so it tries what regexp2 tries.
type rehearsal struct {
	account *script.Account
	match   continuation // nil if the pattern cannot be read
	unicode bool

	text goja.String
	// groups has the span of each group that has matched, by its number.
	groups map[int]*span
	// resume is the first place at which a search that has failed need be tried again.
	resume  int
	stacked int
	spent   int64
}

type span struct{ from, to int }

func newRehearsal(a *script.Account, tree *syntax.RegexTree) *rehearsal {
	h := &rehearsal{account: a, groups: map[int]*span{}}
	if tree != nil {
		h.unicode = tree.Options&syntax.Unicode != 0
		h.match = h.compile(tree.Root, func(int) bool { return true })
	}
	return h
}

// search finds the first match from a place on, or all matches.
func (h *rehearsal) search(text goja.String, start int64, all bool) matches {
	found := matches{groups: int64(len(h.groups))}
	if h.match == nil || start > textLength(text) {
		return found
	}
	h.text = text.ToString().(goja.String)
	h.spent = 0
	for at := int(start); at <= h.text.Length(); {
		for _, group := range h.groups {
			*group = span{}
		}
		_, next, _ := h.read(at, false)
		next = max(next, at+1)
		h.resume = next
		h.steps(len(h.groups) / 4)
		if !h.match(at) {
			at = h.resume
			continue
		}
		found.count++
		found.captured += int64(h.longestGroup())
		if !all {
			break
		}
		at = max(h.groups[0].to, next)
	}
	return found
}

func (h *rehearsal) longestGroup() (longest int) {
	for _, group := range h.groups {
		longest = max(longest, group.to-group.from)
	}
	return longest
}

// steps pays for some steps. regexp2 will take all those of a search at once.
func (h *rehearsal) steps(count int) {
	units := int64(count) * matchStepWork
	h.account.Work(units)
	h.spent += units
	if h.spent > script.MaxAtOnce {
		h.account.Abort(script.ErrTooMuchAtOnce)
	}
}

func (h *rehearsal) group(number int) *span {
	if h.groups[number] == nil {
		h.groups[number] = &span{}
	}
	return h.groups[number]
}

// compile returns what matches a node and then the rest.
func (h *rehearsal) compile(n *syntax.RegexNode, rest continuation) continuation {
	switch n.T {
	case syntax.NtOne, syntax.NtNotone, syntax.NtSet:
		return h.character(n, characterTest(n), rest)
	case syntax.NtMulti:
		return h.sequence(n, len(n.Str), rest, func(i int, rest continuation) continuation {
			return h.character(n, func(c rune) bool { return c == n.Str[i] }, rest)
		})
	case syntax.NtConcatenate: // regexp2 has put the children in the order of matching.
		for _, child := range slices.Backward(n.Children) {
			rest = h.compile(child, rest)
		}
		return rest
	case syntax.NtOneloop, syntax.NtNotoneloop, syntax.NtSetloop:
		return h.greedyRun(n, true, rest)
	case syntax.NtOneloopatomic, syntax.NtNotoneloopatomic, syntax.NtSetloopatomic:
		return h.greedyRun(n, false, rest)
	case syntax.NtOnelazy, syntax.NtNotonelazy, syntax.NtSetlazy:
		return h.lazyRun(n, rest)
	case syntax.NtAlternate:
		return h.alternatives(n, rest)
	case syntax.NtLoop, syntax.NtLazyloop:
		return h.loop(n, rest)
	case syntax.NtCapture:
		return h.capture(n, rest)
	case syntax.NtResetCapture:
		return func(at int) bool { return h.withGroup(h.group(n.M), span{}, at, rest) }
	case syntax.NtRef:
		return h.reference(n, rest)
	case syntax.NtGroup:
		return h.compile(n.Children[0], rest)
	case syntax.NtPosLook, syntax.NtNegLook, syntax.NtAtomic:
		return h.once(n, rest)
	case syntax.NtUpdateBumpalong:
		return func(at int) bool {
			h.resume = max(h.resume, at)
			return rest(at)
		}
	}
	return func(at int) bool {
		h.steps(1)
		return h.holds(n, at) && rest(at)
	}
}

func backwards(n *syntax.RegexNode) bool { return n.Options&syntax.RightToLeft != 0 }

// sequence joins some parts that are numbered in the order of the text.
func (h *rehearsal) sequence(n *syntax.RegexNode, parts int, rest continuation, part func(int, continuation) continuation) continuation {
	for i := range parts {
		if backwards(n) {
			rest = part(i, rest)
		} else {
			rest = part(parts-1-i, rest)
		}
	}
	return rest
}

func characterTest(n *syntax.RegexNode) func(rune) bool {
	switch n.T {
	case syntax.NtOne, syntax.NtOneloop, syntax.NtOnelazy, syntax.NtOneloopatomic:
		return func(c rune) bool { return c == n.Ch }
	case syntax.NtNotone, syntax.NtNotoneloop, syntax.NtNotonelazy, syntax.NtNotoneloopatomic:
		return func(c rune) bool { return c != n.Ch }
	}
	return n.Set.CharIn
}

// read returns the character after a place, or before it, and the place beyond that character.
func (h *rehearsal) read(at int, back bool) (c rune, beyond int, found bool) {
	first, step := at, 1
	if back {
		first, step = at-1, -1
	}
	if first < 0 || first >= h.text.Length() {
		return 0, at, false
	}
	c = rune(h.text.CharAt(first))
	if second := first + step; h.unicode && utf16.IsSurrogate(c) && second >= 0 && second < h.text.Length() {
		pair := utf16.DecodeRune(rune(h.text.CharAt(min(first, second))), rune(h.text.CharAt(max(first, second))))
		if utf16.RuneLen(pair) == 2 {
			return pair, at + 2*step, true
		}
	}
	return c, at + step, true
}

// take passes over one character if it fits.
func (h *rehearsal) take(n *syntax.RegexNode, fits func(rune) bool, at int) (beyond int, taken bool) {
	h.steps(1)
	c, beyond, found := h.read(at, backwards(n))
	if !found || !fits(c) {
		return at, false
	}
	return beyond, true
}

func (h *rehearsal) character(n *syntax.RegexNode, fits func(rune) bool, rest continuation) continuation {
	return func(at int) bool {
		beyond, taken := h.take(n, fits, at)
		return taken && rest(beyond)
	}
}

// greedyRun matches from M to N characters of one kind, as many as it can.
func (h *rehearsal) greedyRun(n *syntax.RegexNode, givesBack bool, rest continuation) continuation {
	fits := characterTest(n)
	return func(at int) bool {
		count := 0
		for ; count < n.N; count++ {
			beyond, taken := h.take(n, fits, at)
			if !taken {
				break
			}
			at = beyond
		}
		for ; count >= n.M; count-- {
			h.steps(1)
			if matched := rest(at); matched || !givesBack {
				return matched
			}
			_, at, _ = h.read(at, !backwards(n))
		}
		return false
	}
}

// lazyRun matches from M to N characters of one kind, as few as it can.
func (h *rehearsal) lazyRun(n *syntax.RegexNode, rest continuation) continuation {
	fits := characterTest(n)
	return func(at int) bool {
		for count := 0; count < n.M || !rest(at); count++ {
			beyond, taken := h.take(n, fits, at)
			if !taken || count >= n.N {
				return false
			}
			at = beyond
		}
		return true
	}
}

func (h *rehearsal) alternatives(n *syntax.RegexNode, rest continuation) continuation {
	var choices []continuation
	for _, child := range n.Children {
		choices = append(choices, h.compile(child, rest))
	}
	return func(at int) bool {
		h.steps(1)
		return slices.ContainsFunc(choices, func(choice continuation) bool { return choice(at) })
	}
}

// loop matches a group from M to N times. Beyond M, a repeat that matches nothing fails.
func (h *rehearsal) loop(n *syntax.RegexNode, rest continuation) continuation {
	type progress struct{ count, from int }
	var now progress
	var body continuation
	size := nodesIn(n)
	repeat := func(at int) bool {
		if h.stacked >= maxStacked {
			return true
		}
		before := now
		now = progress{before.count + 1, at}
		h.stacked += size
		matched := body(at)
		h.stacked -= size
		now = before
		return matched
	}
	decide := func(at int) bool {
		h.steps(2)
		switch {
		case now.count < n.M:
			return repeat(at)
		case now.count > n.M && at == now.from:
			return false
		case now.count >= n.N:
			return rest(at)
		case n.T == syntax.NtLazyloop:
			return rest(at) || repeat(at)
		}
		return repeat(at) || rest(at)
	}
	body = h.compile(n.Children[0], decide)
	return func(at int) bool {
		outer := now
		now = progress{from: -1}
		matched := decide(at)
		now = outer
		return matched
	}
}

func nodesIn(n *syntax.RegexNode) int {
	count := 1 + len(n.Str)
	for _, child := range n.Children {
		count += nodesIn(child)
	}
	return count
}

// withGroup matches the rest with a new span for a group, and takes that back if the rest does not match.
func (h *rehearsal) withGroup(group *span, value span, at int, rest continuation) bool {
	h.steps(1)
	old := *group
	*group = value
	if rest(at) {
		return true
	}
	*group = old
	return false
}

func (h *rehearsal) capture(n *syntax.RegexNode, rest continuation) continuation {
	group := h.group(n.M)
	opened := 0
	body := h.compile(n.Children[0], func(at int) bool {
		return h.withGroup(group, span{min(opened, at), max(opened, at)}, at, rest)
	})
	return func(at int) bool {
		outer := opened
		opened = at
		matched := body(at)
		opened = outer
		return matched
	}
}

// reference matches what a group has matched.
func (h *rehearsal) reference(n *syntax.RegexNode, rest continuation) continuation {
	group := h.group(n.M)
	return func(at int) bool {
		length := group.to - group.from
		from, beyond := at, at+length
		if backwards(n) {
			from, beyond = at-length, at-length
		}
		if from < 0 || from+length > h.text.Length() {
			return false
		}
		for i := range length {
			h.steps(1)
			a := rune(h.text.CharAt(group.from + i))
			b := rune(h.text.CharAt(from + i))
			if a != b && (n.Options&syntax.IgnoreCase == 0 || unicode.ToLower(a) != unicode.ToLower(b)) {
				return false
			}
		}
		return rest(beyond)
	}
}

// once matches a group into which the matcher does not go back: a lookahead, a lookbehind or an atomic group.
func (h *rehearsal) once(n *syntax.RegexNode, rest continuation) continuation {
	end := 0
	body := h.compile(n.Children[0], func(at int) bool {
		end = at
		return true
	})
	return func(at int) bool {
		h.steps(1)
		switch matched := body(at); n.T {
		case syntax.NtNegLook:
			return !matched && rest(at)
		case syntax.NtPosLook:
			return matched && rest(at)
		default:
			return matched && rest(end)
		}
	}
}

// holds tests a place against a node that takes no character.
func (h *rehearsal) holds(n *syntax.RegexNode, at int) bool {
	const lineBreaks = "\n\r\u2028\u2029"
	before, _, hasBefore := h.read(at, true)
	after, _, hasAfter := h.read(at, false)
	atBoundary := syntax.IsECMAWordCharWithOptions(n.Options, before) != syntax.IsECMAWordCharWithOptions(n.Options, after)
	switch n.T {
	case syntax.NtNothing:
		return false
	case syntax.NtBeginning:
		return !hasBefore
	case syntax.NtEnd, syntax.NtEndZ:
		return !hasAfter
	case syntax.NtBol:
		return !hasBefore || strings.ContainsRune(lineBreaks, before)
	case syntax.NtEol:
		return !hasAfter || strings.ContainsRune(lineBreaks, after)
	case syntax.NtBoundary, syntax.NtECMABoundary:
		return atBoundary
	case syntax.NtNonboundary, syntax.NtNonECMABoundary:
		return !atBoundary
	}
	return true
}
