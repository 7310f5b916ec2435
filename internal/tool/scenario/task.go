package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

func (p *player) openTasks() ([]api.Task, error) {
	return all(func(paging queries.Paging) (api.Page[api.Task], error) {
		return queries.Of(p.engine).Tasks(p.ctx, queries.TaskFilter{}, paging)
	})
}

func (p *player) notifications() ([]api.Task, error) {
	return all(func(paging queries.Paging) (api.Page[api.Task], error) {
		return queries.Of(p.engine).NotificationsFor(p.ctx, nil, queries.TaskFilter{}, paging)
	})
}

func (s *taskAction) start(p *player) (func(), error) { return p.startAlone(s) }

func (s *taskAction) prepare(p *player) (submit, check func(), err error) {
	label := fmt.Sprintf("%s task %s", s.action.Verb, s.selector)
	p.announce(s.at, label+s.particulars())
	candidates := p.openTasks
	if s.action.Verb == commands.Dismiss {
		candidates = p.notifications
	}
	tasks, err := candidates()
	if err != nil {
		return nil, nil, err
	}
	if task, err := s.choose(tasks); err == nil {
		p.guidance.noteTarget(task.ID)
	} else {
		p.guidance.noteTarget(err.Error())
	}
	done, check := p.attempt(s.at, label, s.expect)
	submit = func() {
		task, err := s.choose(tasks)
		if err != nil {
			done(err)
			return
		}
		action := s.action
		action.Output = s.output.body
		p.submitAction(s.at, task.ID, action, done)
	}
	return submit, check, nil
}

func (s *taskAction) particulars() (words string) {
	if s.action.User != "" {
		words += " as " + s.action.User
	}
	if s.action.To != "" {
		words += " to " + s.action.To
	}
	if s.action.Reason != "" {
		words += ": " + s.action.Reason
	}
	return words + s.output.suffix()
}

func (s *taskAction) choose(tasks []api.Task) (api.Task, error) {
	found := slices.DeleteFunc(slices.Clone(tasks), func(t api.Task) bool { return !s.selects(t) })
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return api.Task{}, fmt.Errorf("%d open tasks match: %s", len(found), listTasks(found))
	case len(tasks) == 0:
		return api.Task{}, errors.New("there is no open task")
	}
	return api.Task{}, fmt.Errorf("no open task matches; there are: %s", listTasks(tasks))
}

func (s *taskAction) selects(t api.Task) bool {
	is := func(want *value, got string) bool { return want == nil || want.text == got }
	return is(s.name, t.Name) && is(s.owner, t.Owner) && is(s.title, t.Title) &&
		(s.group == nil || slices.Contains(t.Groups, s.group.text)) &&
		(s.input == nil || match(s.input, fromJSON(t.Input)) == nil)
}

func listTasks(tasks []api.Task) string {
	var names []string
	for _, t := range tasks {
		name := t.Name
		if t.Title != "" {
			name += fmt.Sprintf(" %q", t.Title)
		}
		if t.Owner != "" {
			name += " of " + t.Owner
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
