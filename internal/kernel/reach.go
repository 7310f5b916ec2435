package kernel

// Point is something that a run of a program can reach: a node, and what happens there.
type Point struct {
	Node Node
	Kind PointKind
}

// PointKind is what happens at a Point. It is never stored.
type PointKind uint8

// The values of PointKind.
const (
	// Runs means that an activity runs, a token enters a node or takes a transition, or a timer fires.
	Runs PointKind = iota
	// IsChosen means that an activity's parent has handed control to it. Its join condition may still skip it.
	IsChosen
	// IsTrue and IsFalse are the values of a link's transition condition.
	IsTrue
	IsFalse
	// ChoosesNothing means that no condition of an if without an else holds.
	ChoosesNothing
)

// Reached is a point in one version of a process. An instance that is moved reaches points of several.
type Reached struct {
	Version int
	Point
}

// Reach notes a point in Effects.Reached, if the instance TracksPoints.
func (in *Instance) Reach(node Node, kind PointKind) {
	if in.TracksPoints {
		in.noteReached(Point{node, kind})
	}
}

func (in *Instance) noteReached(point Point) {
	if in.effects.Reached == nil {
		in.effects.Reached = map[Reached]bool{}
	}
	in.effects.Reached[Reached{in.Version, point}] = true
}
