package kernel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// Mirror follows a stored instance for somebody who only looks at it. It decodes a part again only if the part's revision
// has changed.
//
// Its instances have their frames, cells, calls and held messages. They lack the run queue and the indexes of routes,
// requests, keys, timers and locks, so they can take no step.
type Mirror struct {
	id      ident.ID
	program Program

	known    []store.Record // the parts as they were last read
	expanded []store.Record // the same, with the records for which packs stand in their place
	packs    unpackedParts
	root     *Frame
	branches int
	frames   map[FrameID]*Frame
	calls    map[CallID]*Call
	messages map[uint64]*Message // by Arrival
}

// NewMirror returns a mirror that has read nothing yet.
func NewMirror(id ident.ID, program Program) *Mirror {
	return &Mirror{id: id, program: program, frames: map[FrameID]*Frame{}, calls: map[CallID]*Call{}, messages: map[uint64]*Message{}}
}

// Parts returns the parts as they were last read. Only those that CatchUp may decode again while they are unchanged have values.
func (m *Mirror) Parts() []store.Record { return m.known }

// CatchUp is Load for a mirror. It takes over the parts, and spoils the instance that it returned before. After an error
// the mirror must be dropped.
func (m *Mirror) CatchUp(head Head, revision store.Revision, parts []store.Record) (*Instance, error) {
	in := newInstance(m.id, head, m.program)
	in.Revision = revision
	in.frames = m.frames
	in.calls = m.calls
	expanded, packs, err := m.packs.expand(m.id, parts)
	if err != nil {
		return nil, unreadable{err}
	}
	changed := changedKeys(m.expanded, expanded)
	outdated := m.forget(changed)
	if err := m.decodeChanges(in, expanded, changed, outdated); err != nil {
		return nil, unreadable{err}
	}
	in.Memory = head.Memory // Decoding has counted the changed parts a second time.
	if err := m.link(in, outdated); err != nil {
		return nil, unreadable{err}
	}
	m.known = dropValues(parts)
	m.expanded = dropValues(expanded)
	m.packs = packs
	return in, nil
}

// dropValues keeps the values of only those parts that may be decoded again while they are unchanged.
func dropValues(parts []store.Record) []store.Record {
	for i, part := range parts {
		if tag, _ := tagOf(part.Key); tag != frameTag && tag != bundleTag {
			parts[i].Value = nil
		}
	}
	return parts
}

// changedKeys returns the keys of the parts that are new, rewritten or gone. Both lists are in the order of their keys.
func changedKeys(before, after []store.Record) map[string]bool {
	changed := map[string]bool{}
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(before) > 0 && len(after) > 0 && before[0].Key == after[0].Key:
			if before[0].Revision != after[0].Revision {
				changed[after[0].Key] = true
			}
			before, after = before[1:], after[1:]
		case len(after) == 0 || (len(before) > 0 && before[0].Key < after[0].Key):
			changed[before[0].Key] = true
			before = before[1:]
		default:
			changed[after[0].Key] = true
			after = after[1:]
		}
	}
	return changed
}

func belongsToFrame(tag partTag) bool {
	return tag == frameTag || tag == cellTag || tag == patchTag || tag == bundleTag
}

// forget drops what was decoded from some parts, and returns the frames among it. A new frame is there as nil.
func (m *Mirror) forget(keys map[string]bool) map[FrameID]*Frame {
	outdated := map[FrameID]*Frame{}
	for key := range keys {
		tag, numbers := tagOf(key)
		number, _ := cutNumber(numbers)
		switch {
		case belongsToFrame(tag):
			outdated[FrameID(number)] = m.frames[FrameID(number)]
		case tag == callTag:
			delete(m.calls, CallID(number))
		case tag == messageTag:
			delete(m.messages, number)
		}
	}
	for id := range outdated {
		delete(m.frames, id)
	}
	return outdated
}

// decodeChanges builds a frame anew if any of its parts has changed. The frame keeps each cell whose own record has not,
// because a large variable is costly to decode. Such a cell takes in only its new patches.
func (m *Mirror) decodeChanges(in *Instance, parts []store.Record, changed map[string]bool, outdated map[FrameID]*Frame) error {
	l := loader{in: in}
	for _, part := range parts {
		tag, numbers := tagOf(part.Key)
		number, rest := cutNumber(numbers)
		old, isOutdated := outdated[FrameID(number)]
		switch {
		case belongsToFrame(tag) && !isOutdated:
		case !belongsToFrame(tag) && !changed[part.Key]:
		case tag == patchTag && !changed[part.Key]:
		case tag == cellTag && !changed[part.Key] && m.frames[FrameID(number)] != nil:
			slot, _ := cutNumber(rest)
			kept := old.cell(Node(slot))
			kept.frame = m.frames[old.ID]
			kept.frame.cells = append(kept.frame.cells, kept)
		default:
			if err := l.decode(part); err != nil {
				return err
			}
		}
	}
	for _, c := range l.calls {
		m.calls[c.ID] = c
	}
	for _, held := range l.messages {
		m.messages[held.Arrival] = held
	}
	return nil
}

// link mends the tree of frames around the outdated ones, and builds the index of held messages.
func (m *Mirror) link(in *Instance, outdated map[FrameID]*Frame) error {
	var unlinked []*Frame
	parents := map[FrameID]bool{} // those whose lists of frames are made anew
	for id, old := range outdated {
		if old != nil {
			parents[id] = true
			parents[old.ParentID] = true
			m.countBranch(old, -1)
		}
		if f := m.frames[id]; f != nil {
			parents[f.ParentID] = true
			m.countBranch(f, +1)
			unlinked = append(unlinked, f)
		}
	}
	for id := range parents {
		if parent := cmp.Or(outdated[id], m.frames[id]); parent != nil {
			unlinked = append(unlinked, emptyLists(parent, outdated)...)
		}
	}
	if m.root != nil && outdated[m.root.ID] == nil {
		in.Root = m.root
	}
	l := loader{in: in}
	for _, f := range sortBy(unlinked, attachedAt) {
		if err := l.linkToParent(f); err != nil {
			return err
		}
	}
	if in.Root == nil {
		return fmt.Errorf("the root frame is missing")
	}
	m.root = in.Root
	in.branches = m.branches
	for _, arrival := range slices.Sorted(maps.Keys(m.messages)) {
		in.indexHeld(m.messages[arrival])
	}
	return in.checkVersionOfFrames()
}

func (m *Mirror) countBranch(f *Frame, change int) {
	if f.Label != "" {
		m.branches += change
	}
}

// emptyLists takes away a frame's children and its shelf, and returns those among them that are not outdated.
func emptyLists(parent *Frame, outdated map[FrameID]*Frame) (current []*Frame) {
	for _, list := range []frameList{parent.children, parent.shelf} {
		for f := list.first; f != nil; f = f.next {
			if outdated[f.ID] == nil {
				current = append(current, f)
			}
		}
	}
	parent.children = frameList{}
	parent.shelf = frameList{}
	return current
}
