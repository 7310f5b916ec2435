package javascript

import (
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/script/scripttest"
)

func TestDateIsInTheZoneOfTheStep(t *testing.T) {
	zone, err := time.LoadLocation("Pacific/Auckland")
	if err != nil {
		t.Skip(err)
	}
	scripttest.Check(t, `
[when.getHours(), when.getTimezoneOffset(), when.getUTCHours()].join() ==> 23,-780,10
new Date().toString() ==> Sat Jan 31 2026 23:00:00 GMT+1300 (NZDT)
when.setHours(24); [when.getDate(), when.getDay(), when.toISOString()].join() ==> 1,0,2026-01-31T11:00:00.000Z
when.setMonth(6); when.toISOString() ==> 2026-07-31T11:00:00.000Z
new Date(2026, 6, 1).toISOString() ==> 2026-06-30T12:00:00.000Z
new Date("2026-07-01T00:00").toISOString() ==> 2026-06-30T12:00:00.000Z
new Date("2026-07-01").toISOString() ==> 2026-07-01T00:00:00.000Z
new Date(Date.parse("2026-07-01T00:00:00+02:00")).toISOString() ==> 2026-06-30T22:00:00.000Z
new Date("2026-07-01T00:00:00.000Z").toISOString() ==> 2026-07-01T00:00:00.000Z
[when instanceof Date, new Date("x").getHours(), new Date("x")].join() ==> true,NaN,Invalid Date`, func(source string) string {
		s, err := Compile(source)
		if err != nil {
			return err.Error()
		}
		env := scripttest.NewEnv()
		env.Now = env.Now.In(zone)
		result, err := s.Run(env)
		if err != nil {
			return err.Error()
		}
		if _, assigned := result.Assigned["Date"]; assigned {
			return "Date counts as a variable"
		}
		return result.Value.Text()
	})
}
