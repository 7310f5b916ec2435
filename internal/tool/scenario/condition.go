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
	"github.com/bpelrun/bpelrun/internal/lang/datacheck"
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
		switch {
		case err != nil:
			p.fail(c.at, "%s cannot be evaluated in %s: %v", c.expression, c.describeInstance(i+1, instance), err)
		case got == strconv.FormatBool(!c.want):
			p.fail(c.at, "%s is %s in %s", c.expression, got, c.describeInstance(i+1, instance))
		case got != "" && got != strconv.FormatBool(c.want):
			return c.at.errorf("%s must be true or false, but is %.80q; compare it with something", c.expression, got)
		}
		if got != "" && !slices.Contains(p.conditionsWithResult, c) {
			p.conditionsWithResult = append(p.conditionsWithResult, c)
		}
	}
	return nil
}

// checkConditionsHadResults comes after the last step, and fails the conditions that have checked nothing. It judges only
// the scenario as it is written, since another order, an outage or an early upgrade may well leave a variable unset.
func (p *player) checkConditionsHadResults() {
	if p.clock.Choose != nil || p.options.Outage != nil || p.options.UpgradeAt != (Point{}) {
		return
	}
	for _, c := range p.scenario.conditions {
		if !slices.Contains(p.conditionsWithResult, c) {
			p.fail(c.at, "%s was never true or false, so it has checked nothing; it needs an instance in which all that it reads has a value", c.expression)
		}
	}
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

// describeInstance shows an instance with the variables that the expression names.
func (c *condition) describeInstance(number int, instance api.Instance) string {
	text := fmt.Sprintf("instance %d (%s), which is %s", number, instance.Process, describeState(instance))
	named := &value{kind: object}
	for _, v := range instance.Variables {
		if strings.Contains(c.expression, v.Name) {
			named.fields = append(named.fields, field{name: v.Name, value: fromJSON(v.Value)})
		}
	}
	if named.fields == nil {
		return text
	}
	return text + ", with " + named.String()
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
	// noScriptData is the same for the properties in JavaScript, whose variables the compiler checks.
	noScriptData   = regexp.MustCompile(`'[^']*'|"[^"]*"|\.\w+\s*\(|\.length\b|\b(Math|Number)\.\w+`)
	scriptProperty = regexp.MustCompile(`\.([\pL_][\pL\pN_]*)`)
)

// dataNames returns the names of variables, elements and properties in the expression.
func (c *condition) dataNames(process *source.Process) (names []string) {
	if process.Graph == nil || process.Graph.XPDL == nil {
		return word.FindAllString(noData.ReplaceAllString(c.expression, " "), -1)
	}
	for _, found := range scriptProperty.FindAllStringSubmatch(noScriptData.ReplaceAllString(c.expression, " "), -1) {
		names = append(names, found[1])
	}
	return names
}

// compile fails if the expression does not compile for a process, or has a path that its schemas rule out.
func (c *condition) compile(process *source.Process) error {
	if process.Graph != nil {
		_, err := process.Graph.CompileSearch(c.expression)
		return err
	}
	x, err := process.Tree.CompileSearch(c.expression)
	if err != nil {
		return err
	}
	return datacheck.CheckPaths(process.Tree, x)
}

// fit compiles a condition for a process. No compiler knows the variables of jPDL or the elements without a schema, and a
// misspelt one would only be absent, so each name must also be written somewhere in the process or the scenario.
func (s *Scenario) fit(c *condition, process *source.Process) error {
	if err := c.compile(process); err != nil {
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
	for _, name := range c.dataNames(process) {
		if !slices.Contains(written, name) {
			return fmt.Errorf("nothing is named %q in the files of %s, or in the scenario's steps and mocks; check its spelling", name, process.Name.Local)
		}
	}
	return nil
}
