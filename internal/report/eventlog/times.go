package eventlog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Times is a Sink that adds up, for each activity, how long its runs have waited and been worked on. Only runs that
// have closed in their instance's present version count. Time at work is that in the state InProgress, and all other time is waiting.
type Times struct {
	instances  int
	activities map[int]*api.ActivityTimes
	open       map[string]*spent // by run
}

// spent is the time that an open run has spent up to its latest change, which was at since.
type spent struct {
	since            time.Time
	waiting, working time.Duration
}

// Begin implements Sink.
func (t *Times) Begin(Instance) error {
	t.instances++
	if t.activities == nil {
		t.activities = map[int]*api.ActivityTimes{}
	}
	t.open = map[string]*spent{}
	return nil
}

// Add implements Sink.
func (t *Times) Add(c Change) error {
	if c.Activity == nil {
		return nil
	}
	run := cmp.Or(t.open[c.Run], &spent{since: c.Time})
	if c.Previous == InProgress {
		run.working += c.Time.Sub(run.since)
	} else {
		run.waiting += c.Time.Sub(run.since)
	}
	run.since = c.Time
	t.open[c.Run] = run
	if !c.State.Closed() {
		return nil
	}
	delete(t.open, c.Run)
	if c.Activity.FormerVersion != 0 {
		return nil
	}
	a := cmp.Or(t.activities[c.Activity.Node], &api.ActivityTimes{Node: c.Activity.Node, Activity: c.Activity.Name, Kind: c.Activity.Kind, Lane: c.Activity.Lane})
	t.activities[a.Node] = a
	a.Runs++
	add(&a.Waiting, run.waiting, a.Runs)
	add(&a.Working, run.working, a.Runs)
	return nil
}

// add takes the n-th duration into a mean and a maximum.
func add(s *api.Seconds, d time.Duration, n int) {
	s.Mean += (d.Seconds() - s.Mean) / float64(n)
	s.Longest = max(s.Longest, d.Seconds())
}

// End implements Sink.
func (*Times) End() error { return nil }

// Close implements Sink.
func (*Times) Close() error { return nil }

// Result lists the activities in the order of the file.
func (t *Times) Result() api.Times {
	result := api.Times{Instances: t.instances, Activities: []api.ActivityTimes{}}
	for _, node := range slices.Sorted(maps.Keys(t.activities)) {
		result.Activities = append(result.Activities, *t.activities[node])
	}
	return result
}
