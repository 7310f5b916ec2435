package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/lang/move"
)

// moveStep moves the running instances of a process to another version.
type moveStep struct {
	at      place
	process string
	to      int // It is zero for the newest version.
	plan    move.Plan
	expect  *outcome
	// relocated is set on the copy that is played at another point, whose outcome goes into Result.Upgrade.
	relocated bool
}

// UpgradeReport is what became of the moves of some instances. It lists each question, obstacle and warning once.
type UpgradeReport struct {
	// Moved counts the instances that have moved.
	Moved     int
	Questions []move.Question
	Obstacles []string
	Warnings  []string
}

// Blocked tells whether the move of any instance was blocked.
func (u UpgradeReport) Blocked() bool { return len(u.Questions) > 0 || len(u.Obstacles) > 0 }

func (u *UpgradeReport) add(r move.Report) {
	if r.Moved {
		u.Moved++
	}
	u.Questions = slices.Concat(u.Questions, r.Questions)
	slices.SortStableFunc(u.Questions, func(a, b move.Question) int { return strings.Compare(a.ID, b.ID) })
	u.Questions = slices.CompactFunc(u.Questions, func(a, b move.Question) bool { return a.ID == b.ID })
	u.Obstacles = sortedUnion(u.Obstacles, r.Obstacles)
	u.Warnings = sortedUnion(u.Warnings, r.Warnings)
}

func sortedUnion(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// DescribeBlocks returns a line for each question and each obstacle.
func DescribeBlocks(questions []move.Question, obstacles []string) (lines []string) {
	for _, q := range questions {
		lines = append(lines, fmt.Sprintf("question %q: %s (choices: %s)", q.ID, q.Text, strings.Join(q.Choices, ", ")))
	}
	for _, obstacle := range obstacles {
		lines = append(lines, "obstacle: "+obstacle)
	}
	return lines
}

func (r *reader) moveStep(v *value) *moveStep {
	r.keys(v, "a move", "move", "to", "plan", "expect")
	read := &moveStep{at: v.at, process: r.text(v, "move"), plan: r.stepPlan(v), expect: r.refusal(v, "a move's expect")}
	if to := r.count(v.get("to"), "to", 1); to != nil {
		read.to = to.n
	}
	return read
}

// start gives the order to all instances at the same moment, so that none of them runs on while another moves.
func (m *moveStep) start(p *player) (func(), error) {
	label := "move " + m.process
	target, err := p.engine.Catalog.Version(m.process, m.to)
	if err != nil {
		p.announce(m.at, label)
		refuse, check := p.attempt(m.at, label, m.expect)
		refuse(err)
		return check, nil
	}
	label += fmt.Sprintf(" to version %d", target.Number)
	p.announce(m.at, label)
	ids, err := p.runningInstances(target.DisplayName())
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		p.trace.remark(p.clock.Now(), "no instance is running")
	}
	var total UpgradeReport
	for _, id := range ids {
		p.submitMove(id, engine.MoveOrder{To: target.Number, Plan: m.plan}, func(report move.Report, err error) {
			if err != nil {
				p.abort(m.at.errorf("cannot move: %w", err))
				return
			}
			p.remarkOnMove(id, report)
			total.add(report)
			p.guidance.noteTarget(total.ending().String())
			if m.relocated {
				p.upgrade.add(report)
			}
		})
	}
	return func() { p.checkAttempt(m.at, label, m.expect, total.ending()) }, nil
}

// ending counts a move as refused if it is blocked for any instance.
func (u UpgradeReport) ending() ending {
	if !u.Blocked() {
		return ending{status: statusDone}
	}
	return ending{refusal: errors.New("the move is blocked; " + strings.Join(DescribeBlocks(u.Questions, u.Obstacles), "; "))}
}

func (p *player) runningInstances(process string) (ids []string, err error) {
	for _, id := range p.instances {
		instance, err := queries.Of(p.engine).Instance(p.ctx, id)
		if err != nil {
			return nil, err
		}
		if instance.Process == process && instance.State == running {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// submitMove submits the move of one instance until it is answered. An instance that has ended meanwhile gets an empty report.
func (p *player) submitMove(instance string, order engine.MoveOrder, done func(move.Report, error)) {
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		done(move.Report{}, err)
		return
	}
	var report move.Report
	p.submitUntilAnswered(func(err error) { done(report, err) }, func(_ bool, done func(error)) {
		commands.Of(p.engine).SubmitMove(id, order, func(r move.Report, err error) {
			if errors.Is(err, errkind.Closed) { // The order is given again to the next engine.
				return
			}
			report = r
			if errors.Is(err, errkind.State) {
				err = nil
			}
			done(err)
		})
	})
}

// remarkOnMove adds to the trace what the instance's own events do not show.
func (p *player) remarkOnMove(id string, report move.Report) {
	remark := func(text string) {
		p.trace.remark(p.clock.Now(), fmt.Sprintf("instance %d %s", slices.Index(p.instances, id)+1, text))
	}
	if report.To != 0 && report.From == report.To {
		remark("is on that version already")
	}
	for _, q := range report.Questions {
		remark(fmt.Sprintf("is blocked by the question %q", q.ID))
	}
	for _, obstacle := range report.Obstacles {
		remark("is blocked: " + obstacle)
	}
	for _, warning := range report.Warnings {
		remark("has a warning: " + warning)
	}
}
