package eventlog_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/report/eventlog"
	"github.com/bpelrun/bpelrun/internal/test/enginetest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/store"
)

// played returns an engine that is paused on the store which a scenario has left.
func played(t *testing.T, file string) *enginetest.Engine {
	s, err := scenario.Load(file)
	must(t, err)
	left := memstore.New()
	_, err = s.Play(t.Context(), scenario.Options{Conflicts: s.Conflicts.Modes()[0], Store: func() (store.Store, error) { return left, nil }})
	must(t, err)
	e, err := enginetest.Open(t.Context(), engine.Config{Store: left, Stepper: engine.NewStepper(epoch), Paused: true})
	must(t, err)
	t.Cleanup(func() { e.Close() })
	return e
}

func exported(t *testing.T, e *engine.Engine, selection eventlog.Selection, format string) string {
	var out strings.Builder
	must(t, eventlog.Export(t.Context(), e, selection, func() eventlog.Sink { return eventlog.Formats[format].Open(&out) }))
	return out.String()
}

// row is a line of the CSV, by the names of its columns.
type row map[string]string

func rowsOf(t *testing.T, text string) (rows []row) {
	lines, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\uFEFF"))).ReadAll()
	must(t, err)
	equal(t, "columns", len(lines[0]), 13)
	for _, line := range lines[1:] {
		r := row{}
		for i, column := range lines[0] {
			r[column] = line[i]
		}
		rows = append(rows, r)
	}
	return rows
}

const timesLine = "%s (%s, %s): %d runs, waiting %.2f at most %.2f, working %.2f at most %.2f"

// timesFromRows works out the times table of a version as an analyst would, from nothing but the CSV.
func timesFromRows(t *testing.T, rows []row, version int) (table []string) {
	type total struct {
		last             row
		waiting, working []float64
	}
	runs := map[string][]row{}
	totals := map[string]*total{}
	for _, r := range rows {
		runs[r["run"]] = append(runs[r["run"]], r)
		if r["run"] == "" || r["version"] != strconv.Itoa(version) || !strings.HasPrefix(r["state"], "Closed") {
			continue
		}
		var waiting, working float64
		changes := runs[r["run"]]
		for i, change := range changes[:len(changes)-1] {
			seconds := timeOf(t, changes[i+1]).Sub(timeOf(t, change)).Seconds()
			if change["state"] == string(eventlog.InProgress) {
				working += seconds
			} else {
				waiting += seconds
			}
		}
		if totals[r["activity_id"]] == nil {
			totals[r["activity_id"]] = &total{last: r}
		}
		sum := totals[r["activity_id"]]
		sum.waiting = append(sum.waiting, waiting)
		sum.working = append(sum.working, working)
	}
	for sum := range maps.Values(totals) {
		table = append(table, fmt.Sprintf(timesLine, sum.last["activity"], sum.last["kind"], sum.last["lane"], len(sum.waiting),
			mean(sum.waiting), slices.Max(sum.waiting), mean(sum.working), slices.Max(sum.working)))
	}
	slices.Sort(table)
	return table
}

func timeOf(t *testing.T, r row) time.Time {
	at, err := time.Parse(time.RFC3339, r["time"])
	must(t, err)
	return at
}

func mean(values []float64) (result float64) {
	for _, value := range values {
		result += value
	}
	return result / float64(len(values))
}

func timesTable(t *testing.T, e *engine.Engine, selection eventlog.Selection) (table []string) {
	var times eventlog.Times
	must(t, eventlog.Export(t.Context(), e, selection, func() eventlog.Sink { return &times }))
	for _, a := range times.Result().Activities {
		table = append(table, fmt.Sprintf(timesLine, a.Activity, a.Kind, a.Lane, a.Runs, a.Waiting.Mean, a.Waiting.Longest, a.Working.Mean, a.Working.Longest))
	}
	slices.Sort(table)
	return table
}

// checkTasksCountOnce compares the runs under each task's name with the tasks that the history has opened.
func checkTasksCountOnce(t *testing.T, e *enginetest.Engine, instance string) {
	history, err := e.History(t.Context(), instance, queries.Paging{Limit: queries.MaxPage})
	must(t, err)
	opened := map[string]int{}
	for _, event := range history.Items {
		if event.Kind == "task-opened" {
			_, name, _ := strings.Cut(event.Activity, " ")
			opened[name]++
		}
	}
	begun := map[string]int{}
	for _, r := range rowsOf(t, exported(t, e.Engine, eventlog.Selection{Instance: instance}, "csv")) {
		equal(t, "instance", r["instance"], instance)
		if r["previous_state"] == "" {
			begun[r["activity"]]++
		}
	}
	for name, tasks := range opened {
		equal(t, "runs of "+name, begun[name], tasks)
	}
}

func TestTheLogsOfAllSamples(t *testing.T) {
	files, err := scenario.Find("../../../samples")
	must(t, err)
	for _, file := range files {
		t.Run(strings.TrimPrefix(file, "../../../samples/"), func(t *testing.T) {
			t.Parallel()
			e := played(t, file)
			instances, err := e.Instances(t.Context(), queries.InstanceFilter{}, queries.Paging{})
			must(t, err)
			versions := map[queries.InstanceFilter]bool{}
			for _, in := range instances.Items {
				versions[queries.InstanceFilter{Process: in.Process, Version: in.Version}] = true
				checkTasksCountOnce(t, e, in.ID)
			}
			equal(t, "there are instances", len(versions) > 0, true)
			for filter := range versions {
				selection := eventlog.Selection{Filter: filter}
				recomputed := timesFromRows(t, rowsOf(t, exported(t, e.Engine, selection, "csv")), filter.Version)
				equal(t, "there are times", len(recomputed) > 0, true)
				equal(t, "times", strings.Join(timesTable(t, e.Engine, selection), "\n"), strings.Join(recomputed, "\n"))
			}
			checkXES(t, exported(t, e.Engine, eventlog.Selection{}, "xes"))
		})
	}
}
