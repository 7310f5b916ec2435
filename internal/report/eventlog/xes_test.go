package eventlog_test

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/report/eventlog"
)

// xesElement is any element of a log.
type xesElement struct {
	XMLName  xml.Name
	Version  string       `xml:"xes.version,attr"`
	Name     string       `xml:"name,attr"`
	Prefix   string       `xml:"prefix,attr"`
	URI      string       `xml:"uri,attr"`
	Scope    string       `xml:"scope,attr"`
	Keys     string       `xml:"keys,attr"`
	Key      string       `xml:"key,attr"`
	Value    *string      `xml:"value,attr"`
	Children []xesElement `xml:",any"`
}

var (
	decimal = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
	ncName  = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	// contentOf gives the children that each element may have, in their order.
	contentOf = map[string]*regexp.Regexp{
		"log":    regexp.MustCompile(`^(extension )*(global )*(classifier )*((string|date|int) )*(trace )*$`),
		"trace":  regexp.MustCompile(`^((string|date|int) )*(event )*$`),
		"event":  regexp.MustCompile(`^((string|date|int) )*$`),
		"global": regexp.MustCompile(`^((string|date|int) )*$`),
	}
	// standardKeys are the types of those attributes of the standard extensions that the log may use.
	standardKeys = map[string]string{
		"concept:name": "string", "concept:instance": "string", "time:timestamp": "date", "org:resource": "string", "org:role": "string",
		"lifecycle:model": "string", "lifecycle:transition": "string", "lifecycle:state": "string",
	}
)

// xesChecker holds a log against the rules of IEEE 1849-2016.
type xesChecker struct {
	t        *testing.T
	prefixes []string
	globals  map[string][]string // the keys, by scope
}

func checkXES(t *testing.T, text string) {
	var log xesElement
	must(t, xml.Unmarshal([]byte(text), &log))
	equal(t, "the root", log.XMLName, xml.Name{Local: "log"})
	equal(t, "xes.version is a decimal", decimal.MatchString(log.Version), true)
	c := xesChecker{t: t, globals: map[string][]string{}}
	c.checkParent(log)
}

// checkParent returns the keys of an element's attributes.
func (c *xesChecker) checkParent(parent xesElement) (keys []string) {
	t, kind := c.t, parent.XMLName.Local
	var content strings.Builder
	var latest time.Time
	for _, e := range parent.Children {
		content.WriteString(e.XMLName.Local + " ")
		switch e.XMLName.Local {
		case "extension":
			equal(t, e.Name+" has NCNames", ncName.MatchString(e.Name) && ncName.MatchString(e.Prefix), true)
			equal(t, "the URI", e.URI, "http://www.xes-standard.org/"+e.Prefix+".xesext")
			c.prefixes = append(c.prefixes, e.Prefix)
		case "global":
			equal(t, "the scope "+e.Scope, e.Scope == "trace" || e.Scope == "event", true)
			c.globals[e.Scope] = c.checkParent(e)
		case "classifier":
			equal(t, e.Name+" is an NCName", ncName.MatchString(e.Name), true)
			for key := range strings.FieldsSeq(e.Keys) {
				equal(t, key+" is global", slices.Contains(c.globals["event"], key), true)
			}
		case "trace":
			c.checkParent(e)
		case "event":
			c.checkParent(e)
			at := c.timeOf(e)
			equal(t, "events are in order of time", at.Before(latest), false)
			latest = at
		default:
			equal(t, e.Key+" comes twice", slices.Contains(keys, e.Key), false)
			keys = append(keys, e.Key)
			c.checkAttribute(e)
		}
	}
	equal(t, "the content of "+kind+" is in order", contentOf[kind].MatchString(content.String()), true)
	for _, key := range c.globals[kind] {
		equal(t, kind+" has "+key, slices.Contains(keys, key), true)
	}
	return keys
}

func (c *xesChecker) checkAttribute(e xesElement) {
	t := c.t
	if e.Value == nil {
		t.Fatalf("%s has no value", e.Key)
	}
	if prefix, _, isOfExtension := strings.Cut(e.Key, ":"); isOfExtension {
		equal(t, prefix+" is declared", slices.Contains(c.prefixes, prefix), true)
		equal(t, "the type of "+e.Key, e.XMLName.Local, standardKeys[e.Key])
	} else {
		equal(t, e.Key+" is a name", ncName.MatchString(e.Key), true)
	}
	var err error
	switch e.XMLName.Local {
	case "date":
		_, err = time.Parse(time.RFC3339, *e.Value)
	case "int":
		_, err = strconv.ParseInt(*e.Value, 10, 64)
	}
	must(t, err)
}

func (c *xesChecker) timeOf(event xesElement) time.Time {
	i := slices.IndexFunc(event.Children, func(e xesElement) bool { return e.Key == "time:timestamp" })
	at, err := time.Parse(time.RFC3339, *event.Children[i].Value)
	must(c.t, err)
	return at
}

func TestXESIsValidWhateverTheNames(t *testing.T) {
	const unfit = "a\x00b\x0bc\uffffd\xffe\n"
	odd := eventlog.Change{Time: epoch.Add(time.Hour), State: eventlog.Ready, Run: "r", Participant: unfit, Activity: &eventlog.Activity{Name: unfit, FormerVersion: 1}}
	text := write(t, "xes", append(slices.Clone(changes), odd)...)
	checkXES(t, text)
	equal(t, "what XML cannot hold is replaced", strings.Count(text, `value="a�b�c�d�e&#10;"`), 2)
	checkXES(t, write(t, "xes"))
}
