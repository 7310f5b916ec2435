package coverage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// treeLister makes the inventory of a BPEL process.
type treeLister struct {
	inventory
	words model.Words
	// owners has the element that counts for each position. What a dialect adds, or an element implies, has the
	// position of the author's element and a greater ID.
	owners map[xmltree.Pos]model.ID
	// candidates are the parts of each element, which count if it owns its position.
	candidates map[model.ID][]part
}

func treeInventory(p *model.Process) inventory {
	l := treeLister{
		inventory:  inventory{implies: map[kernel.Point]kernel.Point{}},
		words:      p.Words,
		owners:     map[xmltree.Pos]model.ID{},
		candidates: map[model.ID][]part{},
	}
	l.claim(p.Root.Pos, p.Root.ID)
	l.scope(p.Root)
	for _, id := range slices.Compact(slices.Sorted(maps.Values(l.owners))) {
		l.parts = append(l.parts, l.candidates[id]...)
	}
	l.mergeCopies()
	return l.inventory
}

// mergeCopies lists a part of a subprocess once, though each call has its own copy of it.
func (l *treeLister) mergeCopies() {
	type written struct {
		pos   xmltree.Pos
		label string
	}
	all := slices.Concat(l.parts, slices.Concat(slices.Collect(maps.Values(l.candidates))...))
	originals := map[written]kernel.Point{}
	var distinct []part
	for _, p := range l.parts {
		if _, isListed := originals[written{p.pos, p.label}]; !isListed {
			originals[written{p.pos, p.label}] = p.point
			distinct = append(distinct, p)
		}
	}
	l.parts = distinct
	l.copies = map[kernel.Point][]kernel.Point{}
	for _, p := range all {
		if original, isListed := originals[written{p.pos, p.label}]; isListed && original != p.point {
			l.copies[original] = append(l.copies[original], p.point)
		}
	}
}

func pointAt(id model.ID, kind kernel.PointKind) kernel.Point {
	return kernel.Point{Node: kernel.Node(id), Kind: kind}
}

func chosen(body model.Activity) kernel.Point { return pointAt(body.Common().ID, kernel.IsChosen) }

func (l *treeLister) claim(pos xmltree.Pos, id model.ID) {
	if owner, isOwned := l.owners[pos]; !isOwned || id < owner {
		l.owners[pos] = id
	}
}

// element lists the part that an element with an ID is.
func (l *treeLister) element(id model.ID, p part) {
	l.claim(p.pos, id)
	l.detail(id, p)
}

// detail lists a part that counts only if an element does.
func (l *treeLister) detail(of model.ID, p part) { l.candidates[of] = append(l.candidates[of], p) }

func (l *treeLister) label(a *model.Base) string { return words(l.words.For(a.Kind), a.Name) }

// nest notes that an activity runs only when it has been chosen, and is chosen only when its parent runs.
func (l *treeLister) nest(parent, child *model.Base) {
	l.implies[pointAt(child.ID, kernel.Runs)] = pointAt(child.ID, kernel.IsChosen)
	l.implies[pointAt(child.ID, kernel.IsChosen)] = pointAt(parent.ID, kernel.Runs)
}

// activity lists an activity and all that is in it.
func (l *treeLister) activity(parent *model.Base, activity model.Activity) {
	base := activity.Common()
	l.nest(parent, base)
	l.element(base.ID, part{pointAt(base.ID, kernel.Runs), Activity, l.label(base), base.Pos})
	for _, link := range base.Sources {
		l.link(link)
	}
	switch a := activity.(type) {
	case *model.Scope:
		l.scope(a)
	case *model.Sequence:
		l.activities(base, a.Children)
	case *model.Flow:
		l.activities(base, a.Children)
	case *model.If:
		l.conditional(a)
	case *model.Pick:
		l.pick(a)
	case *model.While:
		l.loop(base, a.Body)
	case *model.RepeatUntil:
		l.loop(base, a.Body)
	case *model.ForEach:
		l.loop(base, a.Body)
	}
}

func (l *treeLister) activities(parent *model.Base, children []model.Activity) {
	for _, child := range children {
		l.activity(parent, child)
	}
}

func (l *treeLister) link(link *model.Link) {
	if link.Transition == nil {
		return
	}
	l.parts = append(l.parts,
		part{pointAt(link.ID, kernel.IsTrue), Branch, words("link", link.Name, "being true"), link.Transition.Pos},
		part{pointAt(link.ID, kernel.IsFalse), Branch, words("link", link.Name, "being false"), link.Transition.Pos},
	)
}

func (l *treeLister) conditional(a *model.If) {
	otherwise := words(l.words.For("else"), "of", l.label(&a.Base))
	for _, branch := range a.Branches {
		label, pos := otherwise, branch.Pos
		if branch.Condition != nil {
			label = words("branch of", l.label(&a.Base), "for", branch.Condition.Text)
			pos = branch.Condition.Pos
		}
		l.detail(a.ID, part{chosen(branch.Body), Branch, label, pos})
		l.body(&a.Base, branch.Pos, branch.Body)
	}
	if a.Branches[len(a.Branches)-1].Condition != nil {
		l.detail(a.ID, part{pointAt(a.ID, kernel.ChoosesNothing), Branch, "missing " + otherwise, a.Pos})
	}
}

// body lists the activity of a branch or handler that has no ID of its own. A body that stands at the same position
// was added by a dialect, and is the branch or handler itself.
func (l *treeLister) body(parent *model.Base, holder xmltree.Pos, body model.Activity) {
	if holder != parent.Pos && holder == body.Common().Pos {
		l.claim(holder, noElement)
	}
	l.activity(parent, body)
}

// noElement is less than the ID of every element, and has no parts.
const noElement model.ID = 0

func (l *treeLister) pick(a *model.Pick) {
	for _, m := range a.Messages {
		l.element(m.ID, part{chosen(m.Body), Branch, words("onMessage", m.Operation.Name), m.Pos})
		l.activity(&a.Base, m.Body)
	}
	for _, alarm := range a.Alarms {
		l.element(alarm.ID, part{chosen(alarm.Body), Branch, "onAlarm of " + l.label(&a.Base), alarm.Pos})
		l.activity(&a.Base, alarm.Body)
	}
}

func (l *treeLister) loop(loop *model.Base, body model.Activity) {
	l.detail(loop.ID, part{chosen(body), Branch, "body of " + l.label(loop), loop.Pos})
	l.activity(loop, body)
}

func (l *treeLister) scope(s *model.Scope) {
	l.activity(&s.Base, s.Body)
	for _, event := range s.OnEvents {
		l.element(event.ID, part{chosen(event.Body), Handler, words(l.words.For("onEvent"), event.Operation.Name), event.Pos})
		l.activity(&s.Base, event.Body)
	}
	for _, alarm := range s.OnAlarms {
		l.element(alarm.ID, part{chosen(alarm.Body), Handler, "onAlarm of " + l.label(&s.Base), alarm.Pos})
		l.activity(&s.Base, alarm.Body)
	}
	for _, catch := range s.Catches {
		holder := &catch.Body.Base
		l.nest(&s.Base, holder)
		label := words(l.words.For(holder.Kind), cmp.Or(catch.Fault.Local, holder.Name), "of", l.label(&s.Base))
		l.element(holder.ID, part{chosen(catch.Body.Body), Handler, label, holder.Pos})
		l.activity(holder, catch.Body.Body)
	}
	l.handler(s, "compensationHandler", s.CompensationPos, s.Compensation)
	l.handler(s, "terminationHandler", s.TerminationPos, s.Termination)
}

// handler lists a compensation or termination handler, unless the scope has the default one.
func (l *treeLister) handler(s *model.Scope, kind string, pos xmltree.Pos, body model.Activity) {
	if body == nil {
		return
	}
	l.parts = append(l.parts, part{chosen(body), Handler, words(l.words.For(kind), "of", l.label(&s.Base)), pos})
	l.body(&s.Base, pos, body)
}
