package diagram

import (
	"image"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// Colours say what kind of thing is drawn. They are muted, to leave strong fills for the state of an instance.
const (
	slate  = "#55627a"
	blue   = "#2563b8"
	teal   = "#0f7b74"
	amber  = "#a86a08"
	red    = "#c0392f"
	violet = "#7c4dc4"
)

var (
	nameFont      = svg.Font{Class: "name", Fill: "#1b2433", Size: 12, Bold: true}
	detailFont    = svg.Font{Class: "detail", Fill: "#5b677c", Size: 11}
	conditionFont = svg.Font{Class: "detail condition", Fill: "#3b4659", Size: 11}
	guardFont     = svg.Font{Class: "detail condition", Fill: violet, Size: 10}
	plainFont     = svg.Font{Class: "name", Fill: "#1b2433", Size: 11}

	cardPaint  = svg.Paint{Class: "box", Fill: "#ffffff", Stroke: "#9aa6b8"}
	framePaint = svg.Paint{Class: "box", Fill: "#f6f8fb", Stroke: "#c3ccd9"}
	paperPaint = svg.Paint{Class: "box", Fill: "#ffffff", Stroke: "#c3ccd9"}
	linePaint  = svg.Paint{Class: "line", Stroke: "#8491a5"}
	dotPaint   = svg.Paint{Class: "line dot", Fill: "#8491a5"}
	lanePaint  = svg.Paint{Class: "band", Stroke: "#c3ccd9"}
	linkPaint  = svg.Paint{Class: "link", Stroke: violet}
)

// glyph is path data within 16 by 16, and its colour.
type glyph struct{ path, colour string }

func (g glyph) at(corner image.Point) svg.Glyph {
	return svg.Glyph{Paint: svg.Paint{Class: "glyph", Stroke: g.colour}, At: corner, Path: g.path}
}

const (
	ring      = "M8 1.5a6.5 6.5 0 1 0 .01 0Z"
	envelope  = "M1.5 3.5h13v9h-13ZM1.5 4 8 9l6.5-5"
	clock     = ring + "M8 4.5V8l2.5 2"
	lightning = "M9.5 1 3 9h4.5l-1 6L13 7H8.5Z"
	rewind    = "M8 3.5v9L1.5 8ZM14.5 3.5v9L8 8Z"
	cross     = ring + "M5.5 5.5l5 5m0-5-5 5"
	round     = "M13.5 8a5.5 5.5 0 1 1-2-4.25M12 1v3.25H8.75"
)

// glyphs is by the name of the element.
var glyphs = map[string]glyph{
	"process":             {"M4 2.5v11L13 8Z", slate},
	"scope":               {"M5 2H2v12h3M11 2h3v12h-3", slate},
	"receive":             {envelope, blue},
	"onMessage":           {envelope, blue},
	"onEvent":             {envelope, blue},
	"reply":               {"M6 3 2 7l4 4M2 7h7a5 5 0 0 1 5 5v1", blue},
	"invoke":              {"M14.5 1.5 1.5 7l5.5 2 2 5.5ZM14.5 1.5 7 9", teal},
	"assign":              {"M2.5 5.5v.5M2.5 10v.5M6 5.75h8M6 10.25h8", slate},
	"validate":            {"M2 8.5l4 4 8-9", slate},
	"empty":               {"M8 4a4 4 0 1 0 .01 0Z", slate},
	"wait":                {clock, amber},
	"onAlarm":             {clock, amber},
	"throw":               {lightning, red},
	"rethrow":             {lightning, red},
	"catch":               {lightning, red},
	"catchAll":            {lightning, red},
	"exit":                {cross, red},
	"terminationHandler":  {cross, slate},
	"compensate":          {rewind, violet},
	"compensateScope":     {rewind, violet},
	"compensationHandler": {rewind, violet},
	"if":                  {"M8 1.5 14.5 8 8 14.5 1.5 8Z", slate},
	"pick":                {"M8 1.5l6.5 4.75L12 14H4L1.5 6.25Z", blue},
	"flow":                {"M8 2v12M2 8h12", slate},
	"while":               {round, slate},
	"repeatUntil":         {round, slate},
	"forEach":             {"M2.5 4h11M2.5 8h11M2.5 12h11", slate},
	"parallel forEach":    {"M4 2.5v11M8 2.5v11M12 2.5v11", slate},
	"task":                {"M8 2a3 3 0 1 0 .01 0ZM2.5 14.5a5.5 4.5 0 0 1 11 0", amber},
	"snippet":             {"M5 4 1.5 8 5 12M11 4l3.5 4-3.5 4", teal},
}

var (
	exclusiveSign = glyph{"M3.5 3.5l9 9m0-9-9 9", slate}
	pauseSign     = glyph{"M5.5 3v10m5-10v10", blue}
)

var markers = map[graph.Marker]glyph{
	graph.UserMarker:         glyphs["task"],
	graph.ManualMarker:       {"M4 9V3.5M6.7 8V2M9.3 8V2.5M12 5v5a4 4 0 0 1-7.5 2L2 8.5", amber},
	graph.ServiceMarker:      {"M8 3.5a4.5 4.5 0 1 0 .01 0ZM8 1v2.5M8 12.5V15M1 8h2.5M12.5 8H15M3 3l1.8 1.8M11.2 11.2 13 13M13 3l-1.8 1.8M4.8 11.2 3 13", teal},
	graph.ScriptMarker:       glyphs["snippet"],
	graph.SendMarker:         glyphs["invoke"],
	graph.ReceiveMarker:      {envelope, blue},
	graph.SubProcessMarker:   {"M2 2h12v12H2ZM8 5v6M5 8h6", slate},
	graph.MessageMarker:      {envelope, blue},
	graph.TimerMarker:        {clock, amber},
	graph.ErrorMarker:        {lightning, red},
	graph.CancelMarker:       {exclusiveSign.path, red},
	graph.CompensationMarker: {rewind, violet},
	graph.ConditionalMarker:  {"M3 2h10v12H3ZM5.5 5h5M5.5 8h5M5.5 11h5", slate},
	graph.EscalationMarker:   {"M8 2l5 12-5-5-5 5Z", red},
	graph.LinkMarker:         {"M2 6h7V3l5 5-5 5v-3H2Z", slate},
	graph.SignalMarker:       {"M8 1.5l6 10.5H2Z", blue},
	graph.MultipleMarker:     glyphs["pick"],
	graph.TerminateMarker:    {"M8 2.5a5.5 5.5 0 1 0 .01 0ZM8 3.75a4.25 4.25 0 1 0 .01 0ZM8 5a3 3 0 1 0 .01 0ZM8 6.25a1.75 1.75 0 1 0 .01 0ZM8 7.5v1", slate},
	graph.InclusiveMarker:    {ring, slate},
	graph.EventMarker:        {"M8 -1a9 9 0 1 0 .01 0ZM8 3l4.75 3.5L11 12H5L3.25 6.5Z", slate},
	graph.ComplexMarker:      {"M8 1.5v13M1.5 8h13" + exclusiveSign.path, slate},
}

// laneColours are a strong one and a tint for each lane in turn.
var laneColours = [][2]string{
	{amber, "#fdf6e7"}, {teal, "#eaf7f5"}, {violet, "#f4effc"}, {"#b0437a", "#fcf0f6"}, {"#5c7c1a", "#f3f8e8"}, {slate, "#f1f3f7"},
}

// borderOf gives an event sub-process the dotted border that it has in BPMN.
func borderOf(n *graph.Node, paint svg.Paint) svg.Paint {
	if activity, ok := n.Behaviour.(*graph.ActivityDefinition); ok && activity.StartedBy != nil {
		paint.Dotted = true
		paint.Stroke = slate
	}
	return paint
}
