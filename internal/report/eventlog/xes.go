package eventlog

import (
	"bufio"
	"encoding/xml"
	"io"
	"strconv"
)

type xesSink struct{ markup }

// openXES writes the head of the log, in the order that the schema of IEEE 1849-2016 prescribes. That schema has no namespace.
func openXES(w io.Writer) Sink {
	s := xesSink{markup{bufio.NewWriter(w)}}
	_ = s.raw(xml.Header + `<log xes.version="1849.2016">` + "\n")
	for _, e := range [][2]string{{"Concept", "concept"}, {"Time", "time"}, {"Lifecycle", "lifecycle"}, {"Organizational", "org"}} {
		s.tag("<extension", "/>\n", "name", e[0], "prefix", e[1], "uri", "http://www.xes-standard.org/"+e[1]+".xesext")
	}
	s.declareGlobals()
	s.tag("<classifier", "/>\n", "name", "Activity", "keys", "concept:name")
	s.tag("<classifier", "/>\n", "name", "ActivityAndTransition", "keys", "concept:name lifecycle:transition")
	s.attribute("string", "lifecycle:model", "standard")
	return s
}

// declareGlobals names the attributes that every trace and every event has. A classifier may use only those. The standard
// requires a default value for each, which never applies.
func (s xesSink) declareGlobals() {
	_ = s.raw(`<global scope="trace">`)
	s.attribute("string", "concept:name", "unknown")
	_ = s.raw("</global>\n" + `<global scope="event">`)
	s.attribute("date", "time:timestamp", "1970-01-01T00:00:00.000Z")
	s.attribute("string", "concept:name", "unknown")
	s.attribute("string", "concept:instance", "unknown")
	s.attribute("string", "lifecycle:transition", "unknown")
	_ = s.raw("</global>\n")
}

func (s xesSink) attribute(kind, key, value string) {
	if value != "" {
		s.tag("<"+kind, "/>", "key", key, "value", value)
	}
}

func (s xesSink) Begin(in Instance) error {
	_ = s.raw("\n<trace>")
	s.attribute("string", "concept:name", in.ID)
	s.attribute("string", "process", in.Process)
	s.attribute("int", "version", strconv.Itoa(in.Version))
	return s.raw("\n")
}

// transition names a change as the standard lifecycle model of XES does.
func transition(c Change) string {
	begun := c.Previous == InProgress || c.Previous == Suspended
	switch {
	case c.State == Ready:
		return "schedule"
	case c.State == Reserved && (c.Previous == Reserved || c.Previous == InProgress):
		return "reassign"
	case c.State == Reserved:
		return "assign"
	case c.State == InProgress && c.Previous == Suspended:
		return "resume"
	case c.State == InProgress:
		return "start"
	case c.State == Suspended:
		return "suspend"
	case c.State == Succeeded:
		return "complete"
	case c.State == Obsolete && !begun:
		return "autoskip"
	case c.State == Failed || begun:
		return "ate_abort"
	}
	return "withdraw"
}

// Add leaves out the instance's own changes, which a miner would take for an activity.
func (s xesSink) Add(c Change) error {
	if c.Activity == nil {
		return nil
	}
	_ = s.raw("<event>")
	s.attribute("date", "time:timestamp", c.Time.Format(timeLayout))
	for _, a := range [][2]string{
		{"concept:name", c.Activity.Name}, {"concept:instance", c.Run}, {"lifecycle:transition", transition(c)}, {"lifecycle:state", string(c.State)},
		{"org:resource", c.Participant}, {"org:role", c.Activity.Lane}, {"activityId", c.Activity.ID}, {"kind", c.Activity.Kind},
		{"user", c.User}, {"via", c.Via},
	} {
		s.attribute("string", a[0], a[1])
	}
	if c.Activity.FormerVersion != 0 {
		s.attribute("int", "version", strconv.Itoa(c.Activity.FormerVersion))
	}
	return s.raw("</event>\n")
}

func (s xesSink) End() error   { return s.raw("</trace>") }
func (s xesSink) Close() error { return s.close("\n</log>\n") }
