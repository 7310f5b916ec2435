package server

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
)

var ifNoneMatch = parameter{name: "If-None-Match", description: "With the ETag of an earlier answer, it is 304 if nothing has changed.", kind: text, header: true}

// tagger makes the entity tags of what is shown of an instance.
type tagger struct {
	queries queries.Reader
	// run is new with each start. Settings and releases change answers without a commit, and a store that has been
	// restored gives out revisions a second time.
	run string
}

func newTagger(reader queries.Reader) tagger { return tagger{queries: reader, run: rand.Text()} }

// tag stands for all that an answer depends on: the instance, the question, and who asks.
func (t tagger) tag(c *call) (string, error) {
	stamp, err := t.queries.Stamp(c.ctx(), c.id())
	if err != nil {
		return "", err
	}
	caller := c.caller
	basis := fmt.Appendf(nil, "%q %q %q %q %q %q %q", t.run, stamp, c.r.URL.RequestURI(), caller.Name, caller.Via, caller.Roles, caller.Groups)
	digest := sha256.Sum256(basis)
	return fmt.Sprintf(`W/"%x"`, digest[:12]), nil
}

// ofInstance is returnsJSON for a view of the instance that the path names. It answers 304 to a caller who has that view.
//
// The tag is made first. So a view can be newer than its tag, and is then sent once more, but is never older.
func ofInstance[T any](s *server, get func(*call) (T, error)) operation {
	whole := returnsJSON(get)
	serve := func(c *call) error {
		tag, err := s.tagger.tag(c)
		if err != nil {
			return err
		}
		c.Header().Set("ETag", tag)
		if hasTag(c.r, tag) {
			c.WriteHeader(http.StatusNotModified)
			return nil
		}
		err = whole.serve(c)
		if err != nil {
			c.Header().Del("ETag")
		}
		return err
	}
	return custom(serve, append(whole.answers, answer{status: http.StatusNotModified})...)
}

// hasTag compares weakly, as RFC 9110 asks for If-None-Match.
func hasTag(r *http.Request, tag string) bool {
	for known := range strings.SplitSeq(strings.Join(r.Header.Values(ifNoneMatch.name), ","), ",") {
		known = strings.TrimSpace(known)
		if known == "*" || strings.TrimPrefix(known, "W/") == strings.TrimPrefix(tag, "W/") {
			return true
		}
	}
	return false
}
