package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// condition is the always or never of an invariant: an expression over the variables of each instance of a process.
type condition struct {
	at         place
	process    string // It may be empty if the scenario has only one.
	expression string
	want       bool
}

func (c *condition) concerns(process *outline.Process) bool {
	return c.process == "" || c.process == process.Name.Local || c.process == outline.QualifiedName(process.Name)
}

func (p *player) checkCondition(c *condition, ids []string) error {
	for i, id := range ids {
		instance, err := queries.Of(p.engine).Instance(p.ctx, id)
		if err != nil {
			return err
		}
		got, err := p.evaluate(c, instance)
		if err != nil {
			return c.at.errorf("%w", err)
		}
		switch got {
		case "", strconv.FormatBool(c.want):
		case strconv.FormatBool(!c.want):
			p.fail(c.at, "%s is %s in instance %d (%s), which is %s%s", c.expression, got, i+1, instance.Process, describeState(instance), c.describeVariables(instance))
		default:
			return c.at.errorf("%s must be true or false, but is %.80q; compare it with something", c.expression, got)
		}
	}
	return nil
}

// evaluate returns nothing if the condition does not concern an instance, or reads a variable that has no value.
func (p *player) evaluate(c *condition, instance api.Instance) (string, error) {
	v, err := p.engine.Catalog.Version(instance.Process, instance.Version)
	if err != nil || !c.concerns(v.Process) {
		return "", err
	}
	if search, err := v.Program.CompileSearch("invariant", c.expression); err == nil {
		return queries.Of(p.engine).Evaluate(p.ctx, instance.ID, search)
	}
	return "", nil // It is about the variables of another version, as checkConditionNames has made sure.
}

// describeVariables shows the variables that the expression names.
func (c *condition) describeVariables(instance api.Instance) string {
	named := &value{kind: object}
	for _, v := range instance.Variables {
		if strings.Contains(c.expression, v.Name) {
			named.fields = append(named.fields, field{name: v.Name, value: fromJSON(v.Value)})
		}
	}
	if named.fields == nil {
		return ""
	}
	return ", with " + named.String()
}

// checkConditionNames fails unless each condition fits some version of its process. All plays share the result.
func (s *Scenario) checkConditionNames() error {
	if len(s.conditions) == 0 {
		return nil
	}
	s.conditionsChecked.Do(func() {
		var processes []*source.Process
		processes, s.conditionsErr = s.allProcesses()
		for _, c := range s.conditions {
			s.conditionsErr = cmp.Or(s.conditionsErr, s.checkNames(c, processes))
		}
	})
	return s.conditionsErr
}

// allProcesses returns those that are deployed at the start, and those that steps deploy.
func (s *Scenario) allProcesses() (processes []*source.Process, err error) {
	sources, err := s.sources()
	for _, deployed := range sources {
		units, _ := deployed.Compile() // The deployment has reported any error.
		for _, unit := range units {
			if unit.Process != nil {
				processes = append(processes, unit.Process)
			}
		}
	}
	for _, d := range s.deploySteps() {
		later, laterErr := d.processes()
		processes = append(processes, later...)
		err = cmp.Or(err, laterErr)
	}
	return processes, err
}

func (s *Scenario) checkNames(c *condition, processes []*source.Process) error {
	names := map[string]bool{}
	var fits []error
	for _, process := range processes {
		names[process.Name.Local] = true
		if c.concerns(process.Process) {
			fits = append(fits, s.fit(c, process))
		}
	}
	switch {
	case len(fits) == 0:
		return c.at.errorf("there is no process %q; there are: %s", c.process, listKeys(names))
	case c.process == "" && len(names) > 1:
		return c.at.errorf("there are several processes; add `process:` with one of: %s", listKeys(names))
	case slices.Contains(fits, nil):
		return nil
	}
	return c.at.errorf("%s", strings.Replace(fits[len(fits)-1].Error(), "the search", "the expression", 1))
}

var (
	word = regexp.MustCompile(`[\pL\pN_]+`)
	// noData matches what names no data in XPath and jPDL's expressions: strings, functions, prefixes, axes, numbers and operators.
	noData = regexp.MustCompile(`'[^']*'|"[^"]*"|[\pL\pN_][\pL\pN_-]*(\s*\(|:)|\b\d\w*|\b(and|or|not|div|mod|eq|ne|lt|gt|le|ge|empty|true|false|null)\b`)
)

// fit compiles a condition for a process. No compiler knows the variables of jPDL or the elements in a path, and a
// misspelt one would only be absent, so each name must also be written somewhere in the process or the scenario.
func (s *Scenario) fit(c *condition, process *source.Process) (err error) {
	if process.Graph != nil {
		_, err = process.Graph.CompileSearch(c.expression)
	} else {
		_, err = process.Tree.CompileSearch(c.expression)
	}
	if err != nil || (process.Graph != nil && process.Graph.XPDL != nil) {
		return err
	}
	texts := slices.Clone(s.data)
	for file := range maps.Values(process.Files) {
		texts = append(texts, strings.ReplaceAll(string(file), "\x00", "")) // Without its zeros, UTF-16 shows its ASCII names.
	}
	for _, binding := range s.graph.Bindings {
		texts = append(texts, binding.Script)
	}
	for _, object := range s.graph.Objects {
		texts = append(texts, string(object))
	}
	written := word.FindAllString(strings.Join(texts, " "), -1)
	for _, name := range word.FindAllString(noData.ReplaceAllString(c.expression, " "), -1) {
		if !slices.Contains(written, name) {
			return fmt.Errorf("nothing is named %q in the files of %s, or in the scenario's steps and mocks; check its spelling", name, process.Name.Local)
		}
	}
	return nil
}
