package calendar

import (
	"testing"
	"time"
)

func TestACycleFromALocalTimeKeepsTheTimeOfDay(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Skip(err)
	}
	c := &Calendar{zone: zone}
	for written, want := range map[string]string{"2030-03-30T09:00": "04-01 09:00", "2030-03-30T08:00Z": "04-01 10:00"} {
		first, _ := ParseDeadline(written, "")
		daily, _ := ParseDeadline("P1D", "")
		origin, _, _ := c.When(nil, first, time.Time{})
		due, _, err := c.When(nil, daily.AsIntervalFrom(first).Times(2), origin)
		if got := due.In(zone).Format("01-02 15:04"); err != nil || got != want {
			t.Errorf("two days from %s: got %s and %v, want %s", written, got, err, want)
		}
	}
}
