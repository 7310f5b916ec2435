package scenario

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/known"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

// Load reads a scenario file. An error names the line and column of the first mistake.
func Load(file string) (*Scenario, error) { return LoadAs(file, "") }

// LoadAs is Load with a dialect in place of the scenario's, unless that is empty.
func LoadAs(file, dialect string) (*Scenario, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	root, err := readYAML("scenario", file, data)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return nil, place{file, 1, 1}.errorf("the file is empty; a scenario needs steps")
	}
	r := &reader{folder: filepath.Dir(file), named: map[string]*post{}}
	r.keys(root, "a scenario", append([]string{"description", "deploy", "dialect", "conflicts", "createMissingTargets", "stopOnFault", "timerStarts", "partners", "invariants", "steps", "settings"}, settings.GraphKeys...)...)
	r.dialect = cmp.Or(dialect, r.text(root, "dialect", known.Names()...))
	s := &Scenario{
		dialect:     r.dialect,
		File:        file,
		Description: r.text(root, "description"),
		Conflicts:   Conflicts(r.text(root, "conflicts", "standard", "strict", "both")),
		deploy:      r.deployments(root),
	}
	s.createTargets = r.text(root, "createMissingTargets", "true", "false") == "true"
	s.stopOnFault = r.text(root, "stopOnFault", "true", "false") == "true"
	for _, f := range r.fields(root.get("partners"), `"partners"`) {
		mock := mockedOperation{at: f.at, name: f.name}
		for _, item := range r.list(f.value, "the rules of "+f.name) {
			mock.rules = append(mock.rules, r.rule(item))
		}
		s.partners = append(s.partners, mock)
	}
	for _, item := range r.list(root.get("steps"), `"steps"`) {
		s.steps = append(s.steps, r.step(item))
	}
	if len(s.steps) == 0 {
		r.fail(root.at, "a scenario needs steps")
	}
	// Without a post, only a timer can start an instance.
	s.timerStarts = cmp.Or(r.text(root, "timerStarts", "true", "false"), strconv.FormatBool(!r.hasPost)) == "true"
	s.invariants = r.invariants(root)
	s.conditions = r.conditions
	for _, f := range root.fields {
		if s.conditions != nil && (f.name == "steps" || f.name == "partners") {
			s.data = append(s.data, f.value.String())
		}
	}
	files := []string{file}
	if name := r.text(root, "settings"); name != "" {
		files = []string{beside(r.folder, name), file}
	}
	if r.err != nil {
		return nil, r.err
	}
	graphs, err := settings.ReadGraphs(files...)
	if err != nil {
		return nil, err
	}
	if s.Conflicts == "" {
		s.Conflicts = s.preferredConflicts()
	}
	s.expected = r.expected
	s.graph = graphs.Host()
	for _, mock := range s.partners {
		delete(s.graph.Bindings, strings.TrimSuffix(mock.name, execute)) // A mock goes before a script.
	}
	return s, nil
}

func beside(folder, name string) string {
	path := filepath.FromSlash(name)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func (r *reader) deployments(root *value) (all []deployment) {
	for _, item := range r.list(root.get("deploy"), `"deploy"`) {
		if !item.isScalar() {
			r.fail(item.at, "expected a path, not %s", item)
		}
		all = append(all, deployment{item.at, beside(r.folder, item.text)})
	}
	if all == nil {
		return []deployment{{root.at, r.folder}}
	}
	return all
}

func (r *reader) rule(v *value) *rule {
	r.keys(v, "a mock's rule", "when", "times", "after", "reply", "xml", "fault", "data", "fail", "silent")
	r.oneOf(v, "reply", "xml", "fault", "fail", "silent")
	r.needs(v, "data", "fault")
	read := &rule{
		at: v.at, when: v.get("when"), after: r.duration(v, "after"),
		reply: content{v.get("reply"), r.scalar(v, "xml")}, fault: r.text(v, "fault"), data: content{json: v.get("data")},
		fail: r.text(v, "fail"), silent: r.text(v, "silent", "true") != "",
	}
	if times := r.count(v.get("times"), "times", 1); times != nil {
		read.times = times.n
	}
	return read
}

// stepKeys are the keys that say what a step does. An expect step has none of them.
var stepKeys = []string{"post", "wait", "restart", "task", "signal", "together", "deploy", "move", "set", "resolve", "cancel"}

func (r *reader) step(v *value) step {
	switch r.oneOf(v, stepKeys...) {
	case "post":
		return r.post(v)
	case "wait":
		r.keys(v, "a wait", "wait")
		return &wait{v.at, r.duration(v, "wait")}
	case "restart":
		r.keys(v, "a restart", "restart")
		return &restart{r.duration(v, "restart")}
	case "task":
		return r.task(v)
	case "signal":
		return r.signal(v)
	case "together":
		return r.together(v)
	case "deploy":
		return r.deployStep(v)
	case "move":
		return r.moveStep(v)
	case "set":
		return r.setStep(v)
	case "resolve":
		return r.resolveStep(v)
	case "cancel":
		return r.cancelStep(v)
	}
	r.keys(v, "a step", slices.Concat(stepKeys, []string{"expect"})...)
	if v.get("expect") == nil {
		r.fail(v.at, "the step is empty")
		return nil
	}
	return r.expectation(v.get("expect"), nil)
}

func (r *reader) post(v *value) *post {
	r.keys(v, "a post", "post", "process", "partnerLink", "body", "xml", "key", "as", "expect")
	r.oneOf(v, "body", "xml")
	r.hasPost = true
	read := &post{
		at: v.at, operation: r.text(v, "post"), process: r.text(v, "process"), link: r.text(v, "partnerLink"),
		body: content{v.get("body"), r.scalar(v, "xml")}, key: r.text(v, "key"), name: r.text(v, "as"),
	}
	if expect := v.get("expect"); expect != nil {
		read.expect = r.postOutcome(expect)
	}
	if read.name != "" {
		if first := r.named[read.name]; first != nil {
			r.fail(v.get("as").at, "the post on line %d is already named %q", first.at.line, read.name)
		}
		r.named[read.name] = read
	}
	return read
}

func (r *reader) task(v *value) *taskAction {
	r.keys(v, "a task step", "task", "user", "complete", "claim", "start", "release", "reassign", "fail", "skip", "dismiss", "expect")
	selector := v.get("task")
	r.keys(selector, `"task"`, "name", "owner", "group", "title", "input")
	verb := r.oneOf(v, "complete", "claim", "start", "release", "reassign", "fail", "skip", "dismiss")
	if verb == "" {
		r.fail(v.at, "a task step needs one of: complete, claim, start, release, reassign, fail, skip, dismiss")
	}
	r.scalar(v, "claim", "true")
	r.scalar(v, "start", "true")
	r.scalar(v, "release", "true")
	r.scalar(v, "skip", "true")
	r.scalar(v, "dismiss", "true")
	return &taskAction{
		at: v.at, selector: selector, name: r.scalar(selector, "name"), owner: r.scalar(selector, "owner"),
		group: r.scalar(selector, "group"), title: r.scalar(selector, "title"), input: selector.get("input"),
		action: commands.TaskAction{Verb: commands.TaskVerb(verb), User: r.text(v, "user"), To: r.text(v, "reassign"), Reason: r.text(v, "fail")},
		output: content{json: v.get("complete")}, expect: r.refusal(v, "a task step's expect"),
	}
}

func (r *reader) together(v *value) *together {
	r.keys(v, "a together step", "together")
	read := &together{}
	for _, item := range r.list(v.get("together"), `"together"`) {
		switch s := r.step(item).(type) {
		case action:
			read.others = append(read.others, s)
		case *wait:
			if read.wait != nil {
				r.fail(item.at, `"together" can hold only one wait`)
			}
			read.wait = s
		default:
			r.fail(item.at, `"together" can hold only posts, signals, task steps and one wait`)
		}
	}
	return read
}
