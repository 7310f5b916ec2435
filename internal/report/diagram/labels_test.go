package diagram_test

import (
	"flag"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/report/diagram"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// The checks here read only the SVG. Of the code that draws, they use the widths of letters, which the console's tests
// compare with a browser's.

var pictures = flag.String("pictures", "", "a folder for the drawings of the real graphs and of the samples")

// ink is the area of a <text>.
func (e *element) ink() image.Rectangle {
	width := svg.Font{Size: e.FontSize, Bold: e.Weight != ""}.Width(e.Text)
	left := map[string]int{"middle": -width / 2, "end": -width}[e.Anchor]
	area := image.Rect(left, -e.FontSize*4/5, left+width, e.FontSize/5)
	if strings.HasPrefix(e.Transform, "rotate(-90") {
		area = image.Rect(area.Min.Y, -area.Max.X, area.Max.Y, -area.Min.X)
	}
	return area.Add(image.Pt(e.X, e.Y))
}

func (e *element) texts() []*element {
	return slices.DeleteFunc(slices.Clone(e.Children), func(c *element) bool { return c.XMLName.Local != "text" })
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// written returns a group's own text, without spaces, since a line may end at one or not.
func (e *element) written() (all string) {
	for _, text := range e.texts() {
		all += withoutSpaces(text.Text)
	}
	return all
}

// checkTexts checks that every text is on the page, and covers neither another text nor a node that it is not in.
func checkTexts(t *testing.T, root *element) {
	t.Helper()
	var texts, leaves []*element
	inks, owners, boxes := map[*element]image.Rectangle{}, map[*element]*element{}, map[*element]image.Rectangle{}
	for _, e := range root.all() {
		for _, text := range e.texts() {
			texts = append(texts, text)
			inks[text] = text.ink()
			owners[text] = e
		}
		if e.Class == "node" && len(e.children("node")) == 0 {
			leaves = append(leaves, e)
			boxes[e] = e.box()
		}
	}
	for i, text := range texts {
		ink := inks[text]
		if !ink.In(root.bounds()) {
			t.Errorf("%q is off the page", text.Text)
		}
		for _, other := range texts[:i] {
			if ink.Overlaps(inks[other]) {
				t.Errorf("%q overlaps %q", text.Text, other.Text)
			}
		}
		for _, node := range leaves {
			isWithinOwn := owners[text] == node && ink.In(boxes[node])
			if ink.Overlaps(boxes[node]) && !isWithinOwn {
				t.Errorf("%q overlaps the box of %q", text.Text, node.Titles)
			}
		}
	}
}

// checkWhole checks that each name and condition of a graph is written out.
func checkWhole(t *testing.T, p *graph.Process, nodes map[model.ID]*element, arrows []*element) {
	t.Helper()
	for _, n := range p.Nodes {
		if got := nodes[model.ID(n.ID)].written(); !strings.HasPrefix(got, withoutSpaces(n.Name)) {
			t.Errorf("the node %q is written as %q", n.Name, got)
		}
	}
	for _, want := range p.Transitions {
		label := want.Name
		if want.Condition != nil {
			label += want.Condition.Text
		}
		label = withoutSpaces(label)
		shows := func(e *element) bool { return e.From == model.ID(want.From.ID) && e.written() == label }
		if want.To != nil && !slices.ContainsFunc(arrows, shows) {
			t.Errorf("no arrow from %q says %q", want.From.Name, label)
		}
	}
}

var pathNumber = regexp.MustCompile(`-?[.\d]+`)

// dots returns points along a line, no more than a pixel apart. A rounded corner counts as its square one.
func (e *element) dots() (dots [][2]float64) {
	numbers := pathNumber.FindAllString(e.Path, -1)
	for i := 0; i < len(numbers); i += 2 {
		x, _ := strconv.ParseFloat(numbers[i], 64)
		y, _ := strconv.ParseFloat(numbers[i+1], 64)
		if i > 0 {
			from := dots[len(dots)-1]
			length := math.Hypot(x-from[0], y-from[1])
			for along := 1.0; along < length; along++ {
				dots = append(dots, [2]float64{from[0] + (x-from[0])*along/length, from[1] + (y-from[1])*along/length})
			}
		}
		dots = append(dots, [2]float64{x, y})
	}
	return dots
}

func distance(area image.Rectangle, dots [][2]float64) float64 {
	least := math.Inf(1)
	for _, dot := range dots {
		x := max(0, float64(area.Min.X)-dot[0], dot[0]-float64(area.Max.X))
		y := max(0, float64(area.Min.Y)-dot[1], dot[1]-float64(area.Max.Y))
		least = min(least, x*x+y*y)
	}
	return math.Sqrt(least)
}

// checkLabelsAreAtTheirArrows checks that each label is close beside its own arrow, and further from every other.
func checkLabelsAreAtTheirArrows(t *testing.T, root *element) {
	t.Helper()
	const farthest = 14
	arrows := slices.DeleteFunc(root.all(), func(e *element) bool { return e.Class != "transition" && e.Class != "message" })
	dots, reaches := make([][][2]float64, len(arrows)), make([]image.Rectangle, len(arrows))
	for i, arrow := range arrows {
		dots[i] = arrow.children("line")[0].dots()
		for _, p := range arrow.points() {
			reaches[i] = reaches[i].Union(image.Rectangle{p, p}.Inset(-2 * farthest))
		}
	}
	for i, arrow := range arrows {
		var label image.Rectangle
		for _, text := range arrow.texts() {
			label = label.Union(text.ink())
		}
		if label.Empty() {
			continue
		}
		own := distance(label, dots[i])
		if own == 0 || own > farthest {
			t.Errorf("the label of %q is %.1f from its arrow", arrow.Titles, own)
		}
		for j, other := range arrows {
			if j != i && reaches[j].Overlaps(label) && distance(label, dots[j]) <= own {
				t.Errorf("the label of %q is no nearer to its arrow than to %q", arrow.Titles, other.Titles)
			}
		}
	}
}

// drawBothWays draws a graph where its file says, if it does, and with a computed layout.
func drawBothWays(t *testing.T, file string, p *source.Process) {
	t.Helper()
	check := func(way string, more func(*testing.T, *element)) {
		name := file + "-" + p.Name.Local + "-" + way
		t.Run(name, func(t *testing.T) {
			if *pictures != "" {
				if err := os.WriteFile(filepath.Join(*pictures, name+".svg"), diagram.Process(p), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			root := draw(t, p)
			checkBandNames(t, root)
			more(t, root)
		})
	}
	if p.Graph.Layout != nil {
		check("file", func(t *testing.T, root *element) { checkLayoutIsKept(t, root, p.Graph) })
	}
	p.Graph.Layout = nil
	check("computed", func(*testing.T, *element) {})
}

func checkBandNames(t *testing.T, root *element) {
	t.Helper()
	for _, e := range root.all() {
		if e.Class != "pool" && e.Class != "swimlane" && e.Class != "message" {
			continue
		}
		_, name, _ := strings.Cut(e.Titles[0], " ")
		if isDrawn := len(e.Children) > 0; isDrawn && e.written() != withoutSpaces(name) {
			t.Errorf("%q is written as %q", e.Titles, e.written())
		}
	}
}

// checkLayoutIsKept checks that a file's layout was not given up for want of room. Only a computed layout has cards,
// which tell a node's kind below its name.
func checkLayoutIsKept(t *testing.T, root *element, p *graph.Process) {
	t.Helper()
	for i, n := range p.Nodes {
		if n.Host != nil {
			continue
		}
		isUnder := func(other *graph.Node) bool {
			const near = 20
			isInSameArea := other.Host == nil && other.Lane == n.Lane && other.Container == n.Container
			return isInSameArea && math.Hypot(other.Bounds.X-n.Bounds.X, other.Bounds.Y-n.Bounds.Y) < near
		}
		if n.Bounds == nil || slices.ContainsFunc(p.Nodes[:i], isUnder) {
			return // The file has no layout to keep.
		}
	}
	isCard := func(e *element) bool { return e.Class == "node" && len(e.children("detail")) > 0 }
	if slices.ContainsFunc(root.all(), isCard) {
		t.Error("the layout is computed, although the file has one")
	}
}

func TestGraphSamples(t *testing.T) {
	for _, p := range processesAt(t, "../../../samples") {
		if p.Graph != nil {
			drawBothWays(t, "sample", p)
		}
	}
}

// grid has nodes that stand close together, with long names, and labelled arrows to their neighbours.
func grid(r *rand.Rand, columns, rows int) *sketch {
	s := &sketch{}
	s.Layout = &graph.Layout{}
	for i := range columns * rows {
		shape := []graph.Shape{graph.Activity, graph.Activity, graph.Choice}[r.IntN(3)]
		n := s.node(fmt.Sprint(strings.Repeat("check ", r.IntN(6)), i), shape, nil)
		n.Bounds = &graph.Bounds{X: float64(i % columns * 130), Y: float64(i / columns * 90), Width: 80, Height: 40}
		if i%columns > 0 {
			s.join(s.Nodes[i-1], n, strings.Repeat("yes ", r.IntN(4)))
		}
		if i >= columns && r.IntN(2) == 0 {
			s.join(s.Nodes[i-columns], n, "no").Condition = &graph.Expr{Text: "amount > limit"}
		}
	}
	return s
}

func TestCrowdedLayoutsAreMovedApart(t *testing.T) {
	for seed := range uint64(10) {
		s := grid(rand.New(rand.NewPCG(seed, 0)), 5, 4)
		checkLayoutIsKept(t, s.draw(t), &s.Process)
	}
}

func TestArrowsThatHideEachOtherAreParted(t *testing.T) {
	s := grid(rand.New(rand.NewPCG(1, 0)), 2, 1)
	for _, name := range []string{"approve", "reject"} {
		s.join(s.Nodes[0], s.Nodes[1], name).Route = []graph.Point{{X: 105, Y: 20}}
	}
	checkLayoutIsKept(t, s.draw(t), &s.Process)
}

func TestEachLoopHasItsOwnLabel(t *testing.T) {
	var s sketch
	n := s.node("wait", graph.Activity, nil)
	for _, name := range []string{"remind", "ask the manager of the department once more", "", "escalate"} {
		s.join(n, n, name)
	}
	s.draw(t)
}

func TestAnEndlessNameIsCut(t *testing.T) {
	var s sketch
	s.node(strings.Repeat("x", 100_000), graph.Activity, nil)
	drawing := string(diagram.Process(&source.Process{Process: &outline.Process{}, Graph: &s.Process}))
	if lines := strings.Count(drawing, "<text"); lines > 30 || !strings.Contains(drawing, "…</text>") {
		t.Errorf("the name has %d lines", lines)
	}
}

func TestALargeGraph(t *testing.T) {
	s := grid(rand.New(rand.NewPCG(1, 0)), 25, 20)
	drawBothWays(t, "grid", &source.Process{Process: &outline.Process{}, Graph: &s.Process})
}
