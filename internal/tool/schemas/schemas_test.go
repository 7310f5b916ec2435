package schemas

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

const repository = "../../.."

var update = flag.Bool("update", false, "rewrite the files in schemas/")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCommittedCopiesAreCurrent(t *testing.T) {
	for name, want := range map[string][]byte{"scenario": Scenario(), "settings": Settings()} {
		file := filepath.Join(repository, "schemas", name+".schema.json")
		if *update {
			must(t, os.WriteFile(file, want, 0o600))
		}
		if got, _ := os.ReadFile(file); !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
			t.Errorf("%s is out of date; run: go test ./internal/tool/schemas -update", file)
		}
	}
}

// validator returns what checks a YAML text against a schema.
func validator(t *testing.T, data []byte) func(text string) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	must(t, compiler.AddResource("schema.json", document))
	compiled, err := compiler.Compile("schema.json")
	must(t, err)
	return func(text string) error {
		var root yaml.Node
		must(t, yaml.Unmarshal([]byte(text), &root))
		readAsEditorsDo(&root)
		var value any
		must(t, root.Decode(&value))
		return compiled.Validate(value)
	}
}

// readAsEditorsDo makes text of dates and of all keys.
func readAsEditorsDo(n *yaml.Node) {
	for i, child := range n.Content {
		if child.Tag == "!!timestamp" || (n.Kind == yaml.MappingNode && i%2 == 0) {
			child.Tag = "!!str"
		}
		readAsEditorsDo(child)
	}
}

func TestTheFilesOfTheRepositoryAreValid(t *testing.T) {
	validators := map[string]func(string) error{"scenario.yaml": validator(t, Scenario()), "bpelrun.yaml": validator(t, Settings())}
	for suffix, validate := range validators {
		found := 0
		must(t, filepath.WalkDir(repository, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(file, suffix) {
				return err
			}
			found++
			text, err := os.ReadFile(file)
			if err := validate(string(text)); err != nil {
				t.Errorf("%s: %v", file, err)
			}
			return err
		}))
		if found == 0 {
			t.Errorf("there is no %s", suffix)
		}
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for data, mistakes := range map[string][]string{
		string(Scenario()): {
			"description: no steps", "steps: [{psot: buy}]", "steps: [{wait: 7 days}]", "steps: [{post: a, wait: P1D}]",
			"steps: [{post: a, expect: {oneOf: [{status: lost}]}}]", "steps: [{expect: {tasks: -1}}]",
			"{steps: [{wait: P1D}], invariants: [{tasks: {atmost: 1}}]}",
		},
		string(Settings()): {"lisen: x", "paused: maybe", "tokens: [{secret: written-out}]", "tokens: [{roles: [king]}]", "partners: {bank: {adress: x}}"},
	} {
		validate := validator(t, []byte(data))
		for _, mistake := range mistakes {
			if validate(mistake) == nil {
				t.Errorf("%s is accepted", mistake)
			}
		}
	}
}

// prober puts an unknown key into each object of a schema in turn. The reader's error then lists the keys that it knows.
type prober struct {
	t    *testing.T
	root schema
	read func(file string) error
}

type mapping = map[string]json.RawMessage

var listedKeys = regexp.MustCompile(`(?:"nosuch" in (.*); it can have|nosuch is no key here; there are): (.*)`)

// companions are what must stand beside a key, for a reader to get as far as its value.
var companions = map[string]string{
	"steps": `{"steps": [{"wait": "P1D"}]}`, "post": `{"post": "a"}`, "task": `{"task": {}, "claim": true}`, "signal": `{"signal": "/"}`,
	"wait": `{"wait": "P1D"}`, "restart": `{"restart": "P1D"}`, "together": `{"together": []}`, "deploy": `{"deploy": "a"}`,
	"move": `{"move": "a"}`, "set": `{"set": "a", "value": 1}`, "resolve": `{"resolve": "skip"}`, "cancel": `{"cancel": 1}`,
}

func (p prober) visit(s schema, entered []string, place func(inner string) string) {
	if name, isRef := strings.CutPrefix(s.Ref, "#/definitions/"); isRef && !slices.Contains(entered, name) {
		p.visit(p.root.Definitions[name], append(slices.Clone(entered), name), place)
	}
	for _, form := range s.AnyOf {
		p.visit(form, entered, place)
	}
	if s.Items != nil {
		p.visit(*s.Items, entered, func(inner string) string { return place("[" + inner + "]") })
	}
	if s.Others != nil && s.Others.values != nil {
		p.visit(*s.Others.values, entered, func(inner string) string { return place(`{"a": ` + inner + "}") })
	}
	if s.Properties == nil {
		return
	}
	placeKey := func(key, inner string) string {
		fields := mapping{}
		for _, required := range s.Required {
			_ = json.Unmarshal([]byte(companions[required]), &fields) // A key without companions adds nothing.
		}
		if _, isBinding := s.Properties["script"]; isBinding {
			fields["address"] = json.RawMessage(`"http://localhost/"`)
		}
		fields[key] = json.RawMessage(inner)
		text, err := json.Marshal(fields)
		must(p.t, err)
		return place(string(text))
	}
	p.compare(s, placeKey("nosuch", "1"))
	for key, value := range s.Properties {
		if value.Description == "" && value.Ref == "" {
			p.t.Errorf("%s has no description", key)
		}
		if key != "requests" { // It needs an earlier post, and its values are those of a post's expect.
			p.visit(value, entered, func(inner string) string { return placeKey(key, inner) })
		}
	}
}

func (p prober) compare(s schema, text string) {
	file := filepath.Join(p.t.TempDir(), "file.yaml")
	must(p.t, os.WriteFile(file, []byte(text), 0o600))
	err := p.read(file)
	if err == nil || !listedKeys.MatchString(err.Error()) {
		p.t.Errorf("%s gives %v", text, err)
		return
	}
	found := listedKeys.FindStringSubmatch(err.Error())
	described := slices.Collect(maps.Keys(s.Properties))
	if found[1] == "a step" { // The reader lists every kind of step.
		described = nil
		for _, step := range p.root.Definitions["step"].AnyOf {
			described = append(described, step.Required...)
		}
	}
	known := strings.Split(found[2], ", ")
	slices.Sort(known)
	slices.Sort(described)
	if !slices.Equal(known, described) {
		p.t.Errorf("in %s, the reader knows\n%v and the schema\n%v", text, known, described)
	}
}

func TestReadersAndSchemasHaveTheSameKeys(t *testing.T) {
	readScenario := func(file string) error {
		_, err := scenario.Load(file)
		return err
	}
	readSettings := func(file string) error {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		loader := settings.Define(flags)
		must(t, flags.Set("config", file))
		_, err := loader.Load()
		return err
	}
	file := scenarioFile()
	for _, key := range settings.GraphKeys { // A scenario skips a partner's settings, so the settings file probes these.
		file.Properties[key] = anything("It is as in the settings.")
	}
	for _, p := range []prober{{t, file, readScenario}, {t, settingsFile(), readSettings}} {
		p.visit(p.root, nil, func(whole string) string { return whole })
	}
}
