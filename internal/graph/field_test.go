package graph_test

import (
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

var twoHoursEast = time.FixedZone("east", 2*60*60)

func valueOf(t *testing.T, text string) script.Value {
	t.Helper()
	v, err := script.FromJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestConvertGivesTheKindOfTheField(t *testing.T) {
	for _, c := range []struct {
		fieldType, given string
		want             script.Value
	}{
		{"INTEGER", `7`, script.Int(7)},
		{"INTEGER", `7.0`, script.Int(7)},
		{"INTEGER", `null`, script.Value{}},
		{"FLOAT", `7`, script.Decimal(7)},
		{"STRING", `7`, script.String("7")},
		{"STRING", `true`, script.String("true")},
		{"PERFORMER", `"ann"`, script.String("ann")},
		{"BOOLEAN", `false`, script.Bool(false)},
		{"", `[1]`, script.List(script.Int(1))},
	} {
		field := graph.Field{Name: "f", Type: c.fieldType}
		got, err := field.Convert(valueOf(t, c.given), twoHoursEast)
		if err != nil || got.Kind() != c.want.Kind() || string(got.JSON()) != string(c.want.JSON()) {
			t.Errorf("%s as %q: got %s of kind %v, %v; want %s", c.given, c.fieldType, got.JSON(), got.Kind(), err, c.want.JSON())
		}
	}
}

func TestConvertReadsDatesInTheGivenZone(t *testing.T) {
	field := graph.Field{Name: "f", Type: "DATETIME"}
	for given, wantInUTC := range map[string]string{
		"2030-02-01":                "2030-01-31 22:00:00",
		"2030-02-01T09:30":          "2030-02-01 07:30:00",
		"2030-02-01 09:30:15":       "2030-02-01 07:30:15",
		"2030-02-01T09:30:00Z":      "2030-02-01 09:30:00",
		"2030-02-01T09:30:00-05:00": "2030-02-01 14:30:00",
	} {
		got, err := field.Convert(script.String(given), twoHoursEast)
		at, _ := got.Time()
		if err != nil || got.Kind() != script.KindDate || at.UTC().Format(time.DateTime) != wantInUTC {
			t.Errorf("%s: got %s, %v; want %s in UTC", given, got.JSON(), err, wantInUTC)
		}
	}
}

func TestConvertSaysWhatTheFieldNeeds(t *testing.T) {
	for _, c := range []struct {
		fieldType   string
		array       bool
		given, want string
	}{
		{"INTEGER", false, `1.5`, `f must be a whole number, not 1.5`},
		{"INTEGER", false, `[1]`, `f must be a whole number, not [1]`},
		{"FLOAT", false, `"much"`, `f must be a number, not "much"`},
		{"BOOLEAN", false, `1`, `f must be true or false, not 1`},
		{"STRING", false, `{}`, `f must be a string, not {}`},
		{"DATE", false, `"2030-02-30"`, `f must be a date such as "2026-12-24", not "2030-02-30"`},
		{"INTEGER", true, `1`, `f must be a list, not 1`},
		{"INTEGER", true, `[1,true]`, `f must be a whole number, not true`},
	} {
		field := graph.Field{Name: "f", Type: c.fieldType, Array: c.array}
		if _, err := field.Convert(valueOf(t, c.given), twoHoursEast); err == nil || err.Error() != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestConvertCopiesAList(t *testing.T) {
	field := graph.Field{Name: "f", Type: "STRING", Array: true}
	for text, want := range map[string]string{`[1,null,"x"]`: `["1",null,"x"]`, `[]`: `[]`, `null`: `null`} {
		given := valueOf(t, text)
		got, err := field.Convert(given, twoHoursEast)
		if err != nil || string(got.JSON()) != want {
			t.Errorf("%s: got %s, %v; want %s", text, got.JSON(), err, want)
		}
		if string(given.JSON()) != text {
			t.Errorf("the given value %s has become %s", text, given.JSON())
		}
	}
}
