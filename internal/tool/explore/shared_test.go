package explore

import (
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
)

// The process counts down, commits, and then tests the counter. So two handler instances can both see zero.
func TestAllFindsTheRaceOfTheArticle(t *testing.T) {
	t.Parallel()
	_, _, found := tryAll(t, sharedtest.Path(t, "faults/projects/article-race/scenario.yaml"), AllOptions{States: 1000})
	if len(found) == 0 || !strings.Contains(found[0].Message, "the number of dead letters is") {
		t.Errorf("got %+v", found)
	}
}
