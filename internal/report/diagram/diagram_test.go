package diagram_test

import (
	"encoding/xml"
	"fmt"
	"image"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/report/diagram"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
)

// element is any element of a drawing.
type element struct {
	XMLName   xml.Name
	Class     string     `xml:"class,attr"`
	Node      model.ID   `xml:"data-node,attr"`
	From      model.ID   `xml:"data-from,attr"`
	Also      string     `xml:"data-also,attr"`
	To        model.ID   `xml:"data-to,attr"`
	X         int        `xml:"x,attr"`
	Y         int        `xml:"y,attr"`
	Width     int        `xml:"width,attr"`
	Height    int        `xml:"height,attr"`
	FontSize  int        `xml:"font-size,attr"`
	Weight    string     `xml:"font-weight,attr"`
	Anchor    string     `xml:"text-anchor,attr"`
	Transform string     `xml:"transform,attr"`
	Path      string     `xml:"d,attr"`
	Others    []xml.Attr `xml:",any,attr"`
	Text      string     `xml:",chardata"`
	Titles    []string   `xml:"title"`
	Children  []*element `xml:",any"`
}

func (e *element) bounds() image.Rectangle {
	if corners := e.corners(); len(corners) == 4 { // of a diamond
		return image.Rect(corners[3].X, corners[0].Y, corners[1].X, corners[2].Y)
	}
	return image.Rect(e.X, e.Y, e.X+e.Width, e.Y+e.Height)
}

func (e *element) children(classes ...string) []*element {
	return slices.DeleteFunc(slices.Clone(e.Children), func(c *element) bool { return !slices.Contains(classes, c.Class) })
}

func (e *element) box() image.Rectangle { return e.children("box")[0].bounds() }

func (e *element) all() []*element {
	found := []*element{e}
	for _, c := range e.Children {
		found = append(found, c.all()...)
	}
	return found
}

// extent covers the boxes of a group and of all in it.
func (e *element) extent() (r image.Rectangle) {
	for _, inner := range e.all() {
		if inner.Class == "box" {
			r = r.Union(inner.bounds())
		}
	}
	return r
}

func (e *element) titled(t *testing.T, start string) *element {
	t.Helper()
	for _, inner := range e.all() {
		if inner.Titles != nil && strings.HasPrefix(inner.Titles[0]+"\n", start+"\n") {
			return inner
		}
	}
	t.Fatalf("nothing has the title %q", start)
	return nil
}

// points returns the ends and corners of the line of a link or a transition.
func (e *element) points() []image.Point { return e.children("link", "line")[0].corners() }

var pathPoint = regexp.MustCompile(`[MLQ](-?\d+)[.\d]* (-?\d+)`)

func (e *element) corners() (points []image.Point) {
	for _, m := range pathPoint.FindAllStringSubmatch(e.Path, -1) {
		x, _ := strconv.Atoi(m[1])
		y, _ := strconv.Atoi(m[2])
		points = append(points, image.Pt(x, y))
	}
	return points
}

func processes(t *testing.T, src source.Source) (compiled []*source.Process) {
	t.Helper()
	units, err := src.Compile()
	if err != nil {
		t.Fatal(err)
	}
	for _, unit := range units {
		if unit.Process != nil {
			compiled = append(compiled, unit.Process)
		}
	}
	if compiled == nil {
		t.Fatal("nothing compiles: ", source.Diagnostics(units))
	}
	return compiled
}

func processesAt(t *testing.T, path string) []*source.Process {
	t.Helper()
	src, err := source.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return processes(t, src)
}

func drawBody(t *testing.T, body string) *element {
	t.Helper()
	return draw(t, processes(t, source.Source{FS: proctest.Files("<sequence>" + proctest.Begin + body + "</sequence>"), Path: "."})[0])
}

// draw checks what holds for every drawing.
func draw(t *testing.T, p *source.Process) *element {
	t.Helper()
	var root element
	if err := xml.Unmarshal(diagram.Process(p), &root); err != nil {
		t.Fatal(err)
	}
	var drawn []model.ID
	for _, e := range root.all() {
		if !slices.Contains([]string{"svg", "g", "rect", "path", "text"}, e.XMLName.Local) ||
			slices.ContainsFunc(e.Others, func(a xml.Attr) bool { return a.Name.Local == "style" }) {
			t.Errorf("<%s> needs more than a strict content security policy allows", e.XMLName.Local)
		}
		if e.Class == "glyph" && e.Path == "" {
			t.Error("a kind has no glyph")
		}
		if e.Class == "node" {
			drawn = append(drawn, e.Node)
		}
		if e.Class == "node" || e.Class == "handler" {
			checkGroup(t, e, root.bounds())
		}
	}
	slices.Sort(drawn)
	checkTexts(t, &root)
	if p.Graph != nil {
		checkGraph(t, &root, p.Graph)
		return &root
	}
	ids, links := contents(p)
	if !slices.Equal(drawn, ids) {
		t.Errorf("the nodes are %v, want %v", drawn, ids)
	}
	checkLinks(t, &root, links)
	return &root
}

// contents returns every ID at which the engine can report something, and the number of links.
func contents(p *source.Process) (ids []model.ID, links int) {
	for id, activity := range p.Tree.Activities {
		ids = append(ids, id)
		links = links + len(activity.Common().Sources)
		switch a := activity.(type) {
		case *model.Scope:
			for _, alarm := range a.OnAlarms {
				ids = append(ids, alarm.ID)
			}
		case *model.Pick:
			for _, alarm := range a.Alarms {
				ids = append(ids, alarm.ID)
			}
		}
	}
	for _, in := range p.Tree.Inbound {
		ids = append(ids, in.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids), links
}

func checkGroup(t *testing.T, e *element, page image.Rectangle) {
	t.Helper()
	if len(e.Titles) != 1 || len(e.children("box")) != 1 {
		t.Fatalf("%q has not one title and one box", e.Titles)
	}
	if !e.box().In(page) {
		t.Errorf("%q is off the page", e.Titles)
	}
	inner := e.children("node", "handler")
	for _, a := range inner {
		if a.extent().Overlaps(e.box()) && !a.extent().In(e.box()) {
			t.Errorf("%q sticks out of %q", a.Titles, e.Titles)
		}
	}
	checkApart(t, inner)
}

func checkApart(t *testing.T, groups []*element) {
	t.Helper()
	for i, a := range groups {
		for _, b := range groups[:i] {
			if a.extent().Overlaps(b.extent()) {
				t.Errorf("%q overlaps %q", a.Titles, b.Titles)
			}
		}
	}
}

func checkLinks(t *testing.T, root *element, want int) {
	t.Helper()
	all := root.all()
	links := slices.DeleteFunc(slices.Clone(all), func(e *element) bool { return e.Class != "links" })
	if len(links) != want {
		t.Errorf("there are %d links, want %d", len(links), want)
	}
	checkLines(t, all, links)
}

func checkLines(t *testing.T, all, lines []*element) {
	t.Helper()
	insides := map[*element]image.Rectangle{} // of the nodes that hold no others
	for _, e := range all {
		if e.Class == "node" && len(e.children("node")) == 0 {
			insides[e] = e.box().Inset(2)
		}
	}
	for _, link := range lines {
		points := link.points()
		for e, inside := range insides {
			if e.Node == link.From || e.Node == link.To {
				continue
			}
			for i := 1; i < len(points); i++ {
				if (image.Rectangle{points[i-1], points[i]}).Canon().Inset(-1).Overlaps(inside) {
					t.Errorf("%q runs through %q", link.Titles, e.Titles)
				}
			}
		}
	}
}

func drawAll(t *testing.T, path string) {
	t.Helper()
	for _, p := range processesAt(t, path) {
		t.Run(filepath.Base(p.Pos.File), func(t *testing.T) { draw(t, p) })
	}
}

func TestSamples(t *testing.T)          { drawAll(t, "../../../samples") }
func TestConformanceSuite(t *testing.T) { drawAll(t, sharedtest.Path(t, "conformance/betsy")) }
func TestProcessesOfODE(t *testing.T)   { drawAll(t, sharedtest.Path(t, "ode")) }

func TestReviewSamplesFitAPanel(t *testing.T) {
	folders, _ := filepath.Glob("../../../samples/review*")
	for _, folder := range folders {
		for _, p := range processesAt(t, folder) {
			if width := draw(t, p).Width; width > 870 {
				t.Errorf("%s is %d wide", folder, width)
			}
		}
	}
}

func TestHandlersStandBesideTheBody(t *testing.T) {
	root := draw(t, processesAt(t, "../../../samples/review")[0])
	scope := root.titled(t, "scope MainScope")
	handler := scope.titled(t, "onEvent startSingleReview")
	body := scope.titled(t, "sequence")
	if handler.box().Min.X <= body.box().Max.X || handler.box().Min.Y != body.box().Min.Y {
		t.Errorf("the handler is at %v, and the body at %v", handler.box(), body.box())
	}
	title := handler.titled(t, "scope SingleReview").titled(t, "receive ReceiveVerdict").Titles[0]
	if !regexp.MustCompile(`\nsubmitReview\nreview\.bpel:\d+$`).MatchString(title) {
		t.Errorf("the title is %q", title)
	}
}

func TestTextIsWrappedAndStaysText(t *testing.T) {
	name := strings.Repeat("Größe", 20)
	condition := `$count < 1 and '</title><script>"&' = ''`
	root := drawBody(t, `<if><condition><![CDATA[`+condition+`]]></condition><empty name="`+name+`"/></if>`)
	root.titled(t, condition)
	if shown := root.titled(t, "empty "+name).written(); shown != name+"empty" {
		t.Errorf("the name is shown as %q", shown)
	}
}

func linked(name, from, to string) string {
	var ends string
	if from != "" {
		ends += `<targets><target linkName="` + strings.ReplaceAll(from, " ", `"/><target linkName="`) + `"/></targets>`
	}
	if to != "" {
		ends += `<sources><source linkName="` + strings.ReplaceAll(to, " ", `"/><source linkName="`) + `"/></sources>`
	}
	return `<empty name="` + name + `">` + ends + `</empty>`
}

func TestLinksLeadDownwardFromSourceToTarget(t *testing.T) {
	root := drawBody(t, `<flow><links><link name="AB"/><link name="BC"/><link name="AC"/></links>`+
		linked("C", "AC BC", "")+linked("B", "AB", "BC")+linked("A", "", "AB AC")+`</flow>`)
	for _, name := range []string{"AB", "BC", "AC"} {
		from := root.titled(t, "empty "+name[:1]).box()
		to := root.titled(t, "empty "+name[1:]).box()
		points := root.titled(t, "link "+name).points()
		if from.Max.Y >= to.Min.Y || !points[0].In(from.Inset(-1)) || !points[len(points)-1].In(to.Inset(-1)) {
			t.Errorf("%s goes %v, but should from %v down to %v", name, points, from, to)
		}
	}
}

func TestLinksBetweenBranchesAvoidActivities(t *testing.T) {
	var links, branches string
	for i := range 3 {
		links += fmt.Sprintf(`<link name="l%d"/>`, i)
		branches += "<sequence>" + linked("S", "", fmt.Sprint("l", i)) + "<empty/>" + linked("T", fmt.Sprint("l", (i+1)%3), "") + "</sequence>"
	}
	drawBody(t, "<flow><links>"+links+"</links>"+branches+"</flow>")
}

// The compiler reports these, but lets them be deployed.
func TestActivitiesWithoutContent(t *testing.T) {
	for _, body := range []string{`<flow/>`, `<sequence/>`, `<flow><sequence/></flow>`} {
		t.Run(body, func(t *testing.T) { drawBody(t, body) })
	}
}

func TestAWideFlowWraps(t *testing.T) {
	if width := drawBody(t, "<flow>"+strings.Repeat("<empty/>", 50)+"</flow>").Width; width > 870 {
		t.Errorf("the drawing is %d wide", width)
	}
}
