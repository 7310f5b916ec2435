package eventlog

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"
)

type csvSink struct {
	out      *csv.Writer
	instance Instance
}

// openCSV begins with a byte-order mark, without which Excel does not take the file for UTF-8.
func openCSV(w io.Writer) Sink {
	buffered := bufio.NewWriter(w)
	_, _ = buffered.WriteString("\uFEFF") // An error shows in Close, as does that of the first row.
	s := &csvSink{out: csv.NewWriter(buffered)}
	_ = s.out.Write([]string{"event", "time", "process", "version", "instance", "activity_id", "activity", "kind", "run", "state", "previous_state", "participant", "lane"})
	return s
}

// escapeFormula keeps a spreadsheet from taking text for a formula.
func escapeFormula(text string) string {
	if first := strings.TrimLeftFunc(text, unicode.IsSpace); first != "" && strings.ContainsRune("=+-@", rune(first[0])) {
		return "'" + text
	}
	return text
}

func (s *csvSink) Begin(in Instance) error {
	s.instance = in
	return nil
}

func (s *csvSink) Add(c Change) error {
	a := cmp.Or(c.Activity, &Activity{Kind: "process"})
	version := cmp.Or(a.FormerVersion, s.instance.Version)
	return s.out.Write([]string{
		c.ID, c.Time.Format(timeLayout), escapeFormula(s.instance.Process), strconv.Itoa(version), s.instance.ID,
		escapeFormula(a.ID), escapeFormula(a.Name), escapeFormula(a.Kind), c.Run, string(c.State), string(c.Previous), escapeFormula(c.Participant), escapeFormula(a.Lane),
	})
}

func (*csvSink) End() error { return nil }

func (s *csvSink) Close() error {
	s.out.Flush()
	return s.out.Error()
}
