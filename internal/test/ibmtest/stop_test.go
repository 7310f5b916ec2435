package ibmtest

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun"
)

const expiresSoon = `<wpc:expiration><wpc:timeout duration="10seconds"/></wpc:expiration>`

func TestContinueOnError(t *testing.T) {
	catchFailure := func(activity string) string {
		return catching(`faultName="wpc:runtimeFailure"`, setText("caught"), activity)
	}
	const otherCatch = `<catch faultName="s:soldOut"><empty/></catch>`
	for name, c := range map[string]struct {
		process, activities string
		stops               bool
	}{
		"nothing catches":             {stops, invoke("", ""), true},
		"the nearest scope catches":   {stops, catchFailure(invoke("", "")), false},
		"the invoke is its own scope": {stops, catchFailure(invoke("", otherCatch)), true},
		"an outer scope catches":      {stops, catchFailure(`<scope>` + invoke(`wpc:continueOnError="inherit"`, "") + `</scope>`), true},
		"the activity goes on":        {stops, invoke(`wpc:continueOnError="yes"`, ""), false},
		"only the activity stops":     {"", invoke(stops, ""), true},
		"the default":                 {"", invoke("", ""), false},
		"a microflow":                 {stops + ` wpc:executionMode="microflow"`, invoke(stops, ""), false},
	} {
		t.Run(name, func(t *testing.T) {
			e := front(c.process, c.activities).start(t)
			request := e.Request("Front", "order", anOrder)
			onlyCall(t, e, "order").Fail("no connection")
			if got := incidents(t, e); (got != nil) != c.stops {
				t.Errorf("the incidents are %v, want a stop: %t", got, c.stops)
			}
			if request.Open() != c.stops {
				t.Error("the request should be open only while the activity is stopped")
			}
		})
	}
}

func TestAnExpiredCallFaults(t *testing.T) {
	e := front(stops, catching(`faultName="wpc:timeout"`, setText("late"), invoke("", expiresSoon))).start(t)
	request := e.Request("Front", "order", anOrder)
	e.Advance(9 * time.Second)
	contains(t, outcome(request), "open")
	e.Advance(time.Second)
	contains(t, outcome(request), `"late"`)
}

func TestAnExpiredCallStopsAndIsRetried(t *testing.T) {
	e := front(stops, invoke("", expiresSoon)).start(t)
	e.Request("Front", "order", anOrder)
	e.Restart(time.Minute)
	resolve(t, e, bpelrun.Retry)
	e.Advance(10 * time.Second)
	resolve(t, e, bpelrun.Retry)
	onlyCall(t, e, "order").Reply(`{"result":"sent"}`)
	e.Advance(time.Hour)
	if e.Count("replied") != 1 || incidents(t, e) != nil {
		t.Errorf("the instance has not replied: %v", e.Trace())
	}
}

func TestAMoveKeepsOrDropsAnExpiry(t *testing.T) {
	for expiration, wantIncidents := range map[string]int{expiresSoon: 1, "": 0} {
		e := front(stops, invoke("", expiresSoon)).start(t)
		e.Request("Front", "order", anOrder)
		_, err := e.Deploy(t.Context(), fstest.MapFS(front(stops, invoke("", expiration)+"<empty/>")))
		must(t, err)
		for instance, err := range e.Instances(t.Context(), bpelrun.InstanceFilter{}) {
			must(t, err)
			_, err = e.Move(t.Context(), instance.ID, 2, bpelrun.MovePlan{})
			must(t, err)
		}
		e.Advance(time.Minute)
		if got := incidents(t, e); len(got) != wantIncidents {
			t.Errorf("with %q the incidents are %v", expiration, got)
		}
	}
}

func TestAFalseExitConditionStops(t *testing.T) {
	exit := `<wpc:exitCondition` + inXPath + `>$result = 'good'</wpc:exitCondition><catchAll><empty/></catchAll>`
	for _, skips := range []bool{false, true} {
		e := front("", invoke("", exit)).start(t)
		e.Request("Front", "order", anOrder)
		onlyCall(t, e, "order").Reply(`{"result":"bad"}`)
		if skips {
			resolve(t, e, bpelrun.Skip)
		} else {
			resolve(t, e, bpelrun.Retry)
			onlyCall(t, e, "order").Reply(`{"result":"good"}`)
		}
		if e.Count("replied") != 1 {
			t.Errorf("the instance has not replied: %v", e.Trace())
		}
	}
}

func TestCalendars(t *testing.T) {
	for timeout, want := range map[string]time.Duration{ // The clock begins on Tuesday, the first of January.
		`duration="2days 3hours 500ms"`:                                 51*time.Hour + 500*time.Millisecond,
		`duration="30days 1months"`:                                     58 * 24 * time.Hour,
		`calendar="CRON" duration="0 30 8 ? * THU,FRI | 0 0 9 ? * WED"`: 33 * time.Hour,
	} {
		alarm := `<pick><onMessage partnerLink="Client" operation="note"><empty/></onMessage><onAlarm><wpc:timeout ` + timeout + `/>` + setText("due") + `</onAlarm></pick>`
		e := front("", alarm).start(t)
		request := e.Request("Front", "order", anOrder)
		e.Advance(want - time.Millisecond)
		contains(t, outcome(request), "open")
		e.Advance(time.Millisecond)
		contains(t, outcome(request), `"due"`)
	}
}

func TestTheCallerOfAStoppedInstanceIsTold(t *testing.T) {
	e := open(t, t.TempDir(), bpelrun.Options{})
	_, err := e.Deploy(t.Context(), fstest.MapFS(front(stops, set("$other/name"))))
	must(t, err)
	contains(t, serve(e, "POST", "/v1/processes/Front/operations/order", "application/json", anOrder), `"status":502`, "uninitializedVariable")
}
