package peopletest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestTheEventLogEndsATaskOnlyOnce(t *testing.T) {
	r := start(t, process(local, withDeadlines+activity(`inputVariable="in"`, reminder)))
	closings := func(name string) (count int) {
		answer := httptest.NewRecorder()
		r.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://localhost/v1/events", nil))
		for line := range strings.Lines(answer.Body.String()) {
			if strings.Contains(line, ","+name+",") && strings.Contains(line, "Closed.") {
				count++
			}
		}
		return count
	}
	r.Advance(3 * time.Hour)
	equal(t, closings("T"), 0)
	must(t, r.SkipTask(t.Context(), r.task().ID, "boss"))
	equal(t, closings("T"), 1)
	equal(t, closings("A"), 1)
}
