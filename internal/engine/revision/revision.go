// Package revision lets a command apply only to what its caller has seen.
//
// A revision is a hash of the state that a person decides on, and of nothing else, so unrelated work leaves it alone. It is
// never stored. A query shows it, and a command computes it again in the transaction that makes the change.
package revision

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/move"
)

// Seen is the revision that the caller of a command has seen. The empty one matches every revision.
type Seen string

type contextKey struct{}

// With returns the context for a command that is to be refused unless its target still has a revision.
func With(ctx context.Context, seen Seen) context.Context {
	return context.WithValue(ctx, contextKey{}, seen)
}

// In returns what With has put into a context.
func In(ctx context.Context) Seen {
	seen, _ := ctx.Value(contextKey{}).(Seen)
	return seen
}

// Matches tells whether a command may go ahead on something that has a revision now.
func (s Seen) Matches(now string) bool { return s == "" || string(s) == now }

// Stale is the refusal of a command. It names what has changed, and says how that is now.
func Stale(what, now string) error {
	return errkind.State.Errorf("nothing was done, because %s has changed since you saw it: %s", what, now)
}

// hash takes its values as fmt does. A format must quote texts, so that two states never read the same.
func hash(format string, values ...any) string {
	const length = 8
	sum := sha256.Sum256(fmt.Appendf(nil, format, values...))
	return hex.EncodeToString(sum[:length])
}

// OfInstance leaves out the steps of an instance, so that a busy one can be suspended or ended.
func OfInstance(head kernel.Head) string {
	return hash("instance %d %q %t %t", head.Version, head.State(), head.Cancelled, head.Quarantine != nil)
}

// OfVariable covers one variable's value, and the scope that declares it.
func OfVariable(scope kernel.Description, v kernel.Variable) string {
	return hash("variable %q %q %d %s %s", scope.String(), v.Name, len(v.JSON), v.JSON, v.XML)
}

// OfToken covers a frame's wait for a signal. It changes even if the token comes back to the same node.
func OfToken(version int, f *kernel.Frame, wait host.Wait) string {
	return hash("token %d %d %d %d %q", version, f.ID, f.Node, wait.Visit, wait.Detail)
}

// OfTimer covers when a timer is due.
func OfTimer(t *kernel.Timer) string { return hash("timer %d %d", t.ID(), t.Due) }

// OfTask covers whose a task is, whether it is started, and the input that it shows as JSON.
func OfTask(t *kernel.Task, input []byte) string {
	return hash("task %d %q %d %q %q %s", t.Version, t.Owner, t.Started, t.Users, t.Groups, input)
}

// OfIncident tells a failure from the next one of the same call, which has the same id.
func OfIncident(i *kernel.Incident) string {
	return hash("incident %d %d %d %q", i.Version, i.Since, i.Attempts, i.Cause)
}

// OfMessage covers who holds a message, and whether it is a dead letter.
func OfMessage(l kernel.Letter) string {
	return hash("message %q %q %t", l.Message.ID.String(), l.Holder.String(), l.DeadReason != "")
}

// OfProcess covers the version that starts the instances of a process, and whether the process is retired.
func OfProcess(identity string, byDefault int, isRetired bool) string {
	return hash("process %q %d %t", identity, byDefault, isRetired)
}

// OfMove covers what the preview of a move has told. An instance may take steps that make no difference to that.
func OfMove(r move.Report) string {
	return hash("move %d %d %t %q %q", r.From, r.To, r.Blocked(), r.Warnings, r.UnusedAnswers)
}
