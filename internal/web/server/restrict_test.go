package server

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store/bolt"
)

// eachActions visits every field Actions that a value can have. It gives empty slices and pointers on the way one item.
func eachActions(v reflect.Value, path string, within []reflect.Type, visit func(path string, actions *[]string)) {
	if slices.Contains(within, v.Type()) {
		return
	}
	within = append(within, v.Type())
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		eachActions(v.Elem(), path, within, visit)
	case reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		eachActions(v.Index(0), path, within, visit)
	case reflect.Map: // Restrict reaches into no map, so the test finds any actions there unrestricted.
		eachActions(reflect.New(v.Type().Elem()).Elem(), path, within, func(path string, _ *[]string) { visit(path, &[]string{"in a map"}) })
	case reflect.Struct:
		for i := range v.NumField() {
			switch field := v.Type().Field(i); {
			case field.Name == "Actions":
				visit(path, v.Field(i).Addr().Interface().(*[]string))
			case field.IsExported():
				eachActions(v.Field(i), path+"."+field.Name, within, visit)
			}
		}
	}
}

func TestNoAnswerHasUnrestrictedActions(t *testing.T) {
	db, err := bolt.Open(filepath.Join(t.TempDir(), "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	e, err := engine.Open(t.Context(), engine.Config{Store: db, Metrics: telemetry.NewMetrics()})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()

	shared, places := []string{"act"}, 0
	for _, route := range (&server{engine: e}).routes() {
		for _, answer := range route.answers {
			if answer.of == nil {
				continue
			}
			value := reflect.New(answer.of)
			name := answer.of.Name()
			eachActions(value, name, nil, func(_ string, actions *[]string) { *actions = shared })
			if offering, offers := value.Interface().(api.Offering); offers {
				offering.Restrict(func(api.Resource, string) bool { return false })
			}
			eachActions(value, name, nil, func(path string, actions *[]string) {
				places++
				if len(*actions) > 0 {
					t.Errorf("%s keeps actions that are not permitted", path)
				}
			})
		}
	}
	if places == 0 || shared[0] != "act" {
		t.Errorf("%d fields have actions, and the list that they shared is now %q", places, shared)
	}
}
