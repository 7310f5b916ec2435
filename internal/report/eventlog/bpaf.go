package eventlog

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

type bpafSink struct {
	markup
	instance Instance
}

// openBPAF puts the events, for which BPAF defines no container, into one of the engine's namespace.
func openBPAF(w io.Writer) Sink {
	s := &bpafSink{markup: markup{bufio.NewWriter(w)}}
	_ = s.raw(xml.Header + `<run:events xmlns:run="urn:bpelrun" xmlns="http://www.wfmc.org/2009/BPAF2.0">` + "\n")
	return s
}

// nameToken makes an xsd:NMTOKEN of an id.
func nameToken(id string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(".-:", r) {
			return r
		}
		return '_'
	}, id)
}

func (s *bpafSink) Begin(in Instance) error {
	s.instance = in
	return nil
}

func (s *bpafSink) Add(c Change) error {
	a := cmp.Or(c.Activity, &Activity{})
	version := cmp.Or(a.FormerVersion, s.instance.Version)
	s.tag("<Event", ">", "EventID", c.ID, "Timestamp", c.Time.Format(timeLayout), "ProcessDefinitionID", nameToken(s.instance.ProcessID),
		"ProcessInstanceID", s.instance.ID, "ProcessName", s.instance.Process,
		"ActivityDefinitionID", nameToken(a.ID), "ActivityInstanceID", c.Run, "ActivityName", a.Name)
	s.tag("<EventDetails", "/>", "CurrentState", string(c.State), "PreviousState", string(c.Previous))
	for _, data := range [][2]string{{"version", strconv.Itoa(version)}, {"participant", c.Participant}, {"lane", a.Lane}, {"user", c.User}, {"via", c.Via}} {
		if data[1] != "" {
			s.tag("<DataElement", ">", "name", data[0])
			_ = s.raw(string(xmltree.AppendEscaped(nil, data[1], false)) + "</DataElement>")
		}
	}
	return s.raw("</Event>\n")
}

func (*bpafSink) End() error     { return nil }
func (s *bpafSink) Close() error { return s.close("</run:events>\n") }
