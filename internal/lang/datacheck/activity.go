package datacheck

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// activity walks an activity, which may be nil, in the order in which it uses its data.
func (c *checker) activity(a model.Activity) {
	if a == nil {
		return
	}
	base := a.Common()
	c.within(inOrder, func() {
		c.now.activity = base
		c.value(base.Join, nil)
		c.work(a)
		c.condition(base.ExitCondition, nil)
		for _, log := range base.Logs {
			c.tolerating(func() { c.source(&log.From, base.Pos) })
		}
		for _, link := range base.Sources {
			c.condition(link.Transition, nil)
		}
	})
}

func (c *checker) activities(o order, all []model.Activity) {
	c.within(o, func() {
		c.now.branches = all
		wasTolerant := c.isTolerant
		for _, a := range all {
			c.activity(a)
			if o == inOrder && neverCompletes(a) {
				c.isTolerant = true // What follows is never run.
			}
		}
		c.isTolerant = wasTolerant
	})
}

func (c *checker) work(activity model.Activity) {
	switch a := activity.(type) {
	case *model.Scope:
		c.scope(a)
	case *model.Sequence:
		c.activities(inOrder, a.Children)
	case *model.Flow:
		c.activities(concurrently, a.Children)
	case *model.If:
		var bodies []model.Activity
		for _, branch := range a.Branches {
			c.condition(branch.Condition, nil)
			bodies = append(bodies, branch.Body)
		}
		c.activities(oneOf, bodies)
	case *model.While:
		c.while(a)
	case *model.RepeatUntil:
		c.within(repeatedly, func() {
			c.activity(a.Body)
			c.condition(a.Condition, nil)
		})
	case *model.ForEach:
		c.values(a.Start, a.Final, a.Branches)
		c.within(repeatedly, func() {
			c.write(a.Counter, nil)
			c.activity(a.Body)
		})
	case *model.Pick:
		c.pick(a)
	case *model.Wait:
		c.values(a.For, a.Until)
	case *model.Assign:
		for _, step := range a.Copies {
			c.copy(step)
		}
	case *model.Receive:
		c.receive(a.In.Payload)
	case *model.Reply:
		c.send(a.Payload, a.Pos)
	case *model.Invoke:
		c.send(a.Request, a.Pos)
		if a.Expiry != nil {
			c.values(a.Expiry.For, a.Expiry.Until)
		}
		c.receive(a.Response)
	case *model.Throw:
		c.value(a.Reason, nil)
		c.sendVariable(a.Variable, a.Pos)
	case *model.Validate:
		for _, v := range a.Variables {
			c.read(v, nil, a.Pos)
		}
	case *model.Snippet:
		c.code(a.Code)
	case *model.Task:
		c.task(a)
	}
}

func (c *checker) scope(s *model.Scope) {
	c.now.scope = s
	for _, v := range s.Variables {
		if v.Init != nil {
			c.copy(&model.Copy{Pos: v.Pos, From: *v.Init, To: model.To{Location: model.Location{Variable: v}}})
		}
	}
	c.within(concurrently, func() {
		c.activity(s.Body)
		c.within(repeatedly, func() {
			for _, event := range s.OnEvents {
				c.receive(event.Payload)
				c.activity(event.Body)
			}
			for _, alarm := range s.OnAlarms {
				c.values(alarm.For, alarm.Until, alarm.RepeatEvery)
				c.activity(alarm.Body)
			}
		})
	})
	c.within(oneOf, func() {
		for _, catch := range s.Catches {
			c.within(inOrder, func() {
				c.write(catch.Variable, nil)
				c.activity(catch.Body)
			})
		}
	})
	c.activity(s.Termination)
	c.within(muchLater, func() { c.activity(s.Compensation) })
}

func (c *checker) while(loop *model.While) {
	if mayStopEarly(loop.Condition) { // As in "$isFirst or $answer = 'again'", it may read what only an earlier round sets.
		c.within(repeatedly, func() {
			c.condition(loop.Condition, nil)
			c.activity(loop.Body)
		})
		return
	}
	c.condition(loop.Condition, nil)
	c.within(repeatedly, func() { c.activity(loop.Body) })
}

func (c *checker) pick(p *model.Pick) {
	for _, alarm := range p.Alarms {
		c.values(alarm.For, alarm.Until)
	}
	c.within(oneOf, func() {
		for _, message := range p.Messages {
			c.within(inOrder, func() {
				c.receive(message.Payload)
				c.activity(message.Body)
			})
		}
		for _, alarm := range p.Alarms {
			c.activity(alarm.Body)
		}
	})
}

// code may set any variable that it sees, since the settings can bind its name to other code.
func (c *checker) code(code *model.Code) {
	for _, v := range code.Visible {
		if code.KeepsWritesTo(v) {
			c.write(v, nil)
		}
	}
}

func (c *checker) receive(p model.Payload) {
	c.correlations(p)
	c.write(p.Variable, nil)
	for _, part := range p.Parts {
		c.write(part.Variable, nil)
	}
	for _, m := range p.Metadata {
		c.write(m.Variable, m.Part)
	}
}

func (c *checker) send(p model.Payload, pos xmltree.Pos) {
	c.correlations(p)
	c.sendVariable(p.Variable, pos)
	for _, part := range p.Parts {
		c.sendVariable(part.Variable, pos)
	}
	for _, m := range p.Metadata {
		c.value(m.Value, nil)
	}
}

func (c *checker) sendVariable(v *model.Variable, pos xmltree.Pos) {
	switch {
	case v == nil || c.habits.UnsetPartsAreSentEmpty || c.habits.UnsetIsNil:
	case v.Message == nil:
		c.read(v, nil, pos)
	default:
		for _, part := range v.Message.Parts {
			c.read(v, part, pos)
		}
	}
}

func (c *checker) correlations(p model.Payload) {
	for _, correlation := range p.Correlations {
		for _, alias := range correlation.Aliases {
			c.alias(alias)
		}
	}
}

func (c *checker) task(t *model.Task) {
	c.send(t.Input, t.Pos)
	var input *place
	if parts := c.process.ShapeOfPayload(t.Input).Parts; len(parts) > 0 {
		input = holder("", parts[0].Element, parts[0].Type)
	}
	c.taskDefinition(&t.TaskDefinition, input)
	c.values(t.Due.For, t.Due.Until)
	c.tolerating(func() { // Other activities go on until a deadline comes.
		for _, deadline := range t.Deadlines {
			c.values(deadline.For, deadline.Until)
			for _, escalation := range deadline.Escalations {
				c.escalation(escalation, input)
			}
		}
	})
	c.receive(t.Output)
}

func (c *checker) escalation(e model.Escalation, input *place) {
	c.condition(e.Condition, input)
	c.people(e.NewOwners, input)
	for _, part := range e.Parts {
		c.value(part.Value, input)
	}
	if e.Parts != nil {
		input = nil
	}
	if e.Notification != nil {
		c.taskDefinition(e.Notification, input)
	}
}

func (c *checker) taskDefinition(d *model.TaskDefinition, input *place) {
	c.templates(input, d.Title, d.Owner, d.Priority)
	c.people(slices.Concat(d.PotentialOwners, d.Excluded, d.Administrators, d.Delegates), input)
}

func (c *checker) people(all []model.People, input *place) {
	for _, people := range all {
		c.templates(input, people.Users, people.Groups)
		c.value(people.Entity, input)
	}
}

func (c *checker) templates(input *place, templates ...*model.Template) {
	for _, t := range templates {
		if t == nil {
			continue
		}
		c.value(t.Expr, input)
		for _, piece := range t.Pieces {
			if piece.Part != nil {
				c.value(piece.Query, holder("", piece.Part.Element, piece.Part.Type))
			} else {
				c.value(piece.Query, input)
			}
		}
	}
}
