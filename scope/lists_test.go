package scope_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/test/listtest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/scope"
	"github.com/bpelrun/bpelrun/store"
)

const pause = `<wait><for>'PT1S'</for></wait>`

// listRun plays the engine's part for one instance, and counts what it spends.
type listRun struct {
	*kernel.Instance
	t       *testing.T
	program host.Program
	store   store.Store // nil if the batches are only counted
	work    int64
	bytes   int
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startList(t *testing.T, c listtest.Case, request string) *listRun {
	t.Helper()
	process, diagnostics := bpel.Compile(c.Files(), c.Name+".bpel")
	if process == nil {
		t.Fatal(diagnostics)
	}
	root, err := xmltree.Parse([]byte(request))
	must(t, err)
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	var ids ident.Source
	m := &kernel.Message{ID: ids.Next(now), Port: outline.Port("client", "start"), Body: message.Body{message.Detach(root)}, Caller: kernel.PresentCaller}
	r := &listRun{t: t, program: scope.New(process.Tree(), host.Settings{})}
	r.Instance = kernel.Start(ids.Next(now), c.Name, 1, r.program, m, now)
	r.Budget = budget.NewMeter(budget.Limits{}, func(spent budget.Usage) bool {
		r.work += spent.Work
		return true
	})
	return r
}

// advance runs the instance up to its next pause, and commits.
func (r *listRun) advance() {
	r.Now = r.Now.Add(time.Second)
	for r.Runnable() > 0 || r.Due(r.Now) {
		r.Budget.BeginStep()
		if r.Runnable() > 0 {
			r.Take(r.Queued(0))
		} else {
			r.Take(r.Fire())
		}
	}
	var b store.Batch
	r.Flush(&b)
	for _, w := range b.Writes {
		r.bytes += len(w.Key) + len(w.Value)
	}
	if r.store != nil {
		var err error
		r.Revision, err = r.store.Commit(r.t.Context(), &b)
		must(r.t, err)
	}
}

func (r *listRun) variable(name string) string {
	variables := r.program.Variables(r.Root)
	return variables[slices.IndexFunc(variables, func(v kernel.Variable) bool { return v.Name == name })].JSON
}

func (r *listRun) storedParts() []store.Record {
	parts, err := r.store.Scan(r.t.Context(), kernel.Parts, store.Range{})
	must(r.t, err)
	return parts
}

func TestFourTimesTheItemsCostAboutFourTimesAsMuch(t *testing.T) {
	const fewer, factor, mostGrowth = 1000, 4, 5.5 // The meter reports in steps, and a square would grow 16 times.
	appended := listtest.Assign(listtest.Create("$in/t:i[$k]", "$made/t:i[last() + 1]"), listtest.Copy("$count + $made/t:i[last()]", "$count"))
	for _, c := range append([]listtest.Case{
		{Name: "update_and_commit", Activities: listtest.Loop(listtest.Assign(listtest.Update)+pause) + listtest.CountUpdated},
		{Name: "append_and_commit", Activities: listtest.Loop(appended + pause)},
	}, listtest.Cases...) {
		if c.Copies {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			finish := func(items int) *listRun {
				r := startList(t, c, listtest.Message("a", items))
				for r.Status == kernel.Running {
					r.advance()
				}
				if got := r.variable("count"); r.Fault != nil || got != strconv.Itoa(listtest.Sum(items)) {
					t.Fatalf("%d items add up to %s, with the fault %v", items, got, r.Fault)
				}
				return r
			}
			small, large := finish(fewer), finish(factor*fewer)
			if float64(large.work) > mostGrowth*float64(small.work) || float64(large.bytes) > mostGrowth*float64(small.bytes) {
				t.Errorf("the work grows from %d to %d, and the stored bytes from %d to %d", small.work, large.work, small.bytes, large.bytes)
			}
		})
	}
}

// listChanger makes random activities that change or check the lists in $in.
type listChanger struct{ *rand.Rand }

func (c listChanger) choose(texts ...string) string { return texts[c.IntN(len(texts))] }

// list returns a parent and the name of its items.
func (c listChanger) list() (parent, name string) {
	parent, name, _ = strings.Cut(c.choose("$in t:i", "$in t:i", "$in/t:list t:item", "$in/t:list *", "$message.body t:i"), " ")
	return parent, name
}

func (c listChanger) position() string {
	return c.choose("1", "2", "last()", "last() - 1", "last() - 40", strconv.Itoa(1+c.IntN(100)), strconv.Itoa(1+c.IntN(100)))
}

func (c listChanger) change() string {
	parent, name := c.list()
	item := parent + "/" + name + "[" + c.position() + "]"
	text := fmt.Sprintf("'%d'", c.IntN(1e6))
	element := c.choose("$in/t:i[7]", "$in/t:list/t:item[3]", "$made/t:n", "$in/t:list/*[position() &lt; 3]", "$in/t:text/*")
	onTarget := func(operation, attributes string) string {
		return fmt.Sprintf(`<extensionAssignOperation><bpelx:%s %s><bpelx:target>%s</bpelx:target></bpelx:%[1]s></extensionAssignOperation>`, operation, attributes, item)
	}
	if c.IntN(8) == 0 { // These have much or all of a list stored again.
		return c.choose(
			onTarget("remove", ""),
			listtest.Operation("copyList", element, item),
			listtest.Operation("insertAfter", text, item),
			listtest.Copy("''", parent+"/text()[3]"),
			listtest.Copy("$in", "$message.body"),
			listtest.Copy("$message.body/t:list", "$in/t:list"),
		)
	}
	return c.choose(
		listtest.Copy(text, item),
		listtest.Copy(text, item+"//text()"),
		listtest.Copy("$in/t:text/*", item),
		strings.Replace(listtest.Copy("$in/t:list/t:item[5]", item), "<copy>", `<copy keepSrcElementName="yes">`, 1),
		listtest.Create(text, item+"/@mark"),
		listtest.Create(text, parent+"/@mark"),
		listtest.Create(text, item+"/t:value[last() + 1]"),
		listtest.Create(text, parent+"/"+name+"[last() + 1]"),
		listtest.Operation("append", element, parent),
		listtest.Operation("append", element, item),
		listtest.Operation("insertBefore", element, item),
		listtest.Operation("insertAfter", element, item),
		onTarget("rename", c.choose(`elementTo="t:i"`, `elementTo="t:item"`, `elementTo="xsd:other" typeCastTo="xsd:token"`)),
	)
}

// check counts in $count if a list is not the same by its index as by node(), for which there is no index.
func (c listChanger) check() string {
	parent, name := c.list()
	indexed, plain, position := parent+"/"+name, parent+"/node()[self::"+name+"]", c.position()
	predicate := "[" + c.choose("", "position() = ") + position + "]"
	return listtest.Copy(fmt.Sprintf("$count + (count(%s) != count(%s) or count(%[1]s%[3]s) != count(%[2]s[%[4]s]) or count(%[1]s%[3]s | %[2]s[%[4]s]) > 1 or count(%[1]s | %[2]s) != count(%[2]s))",
		indexed, plain, predicate, position), "$count")
}

// activity is an assign whose faults are caught. Some assigns fault on purpose, and some share their variable afterwards.
func (c listChanger) activity() string {
	copies := []string{c.change(), c.check()}
	for c.IntN(2) == 0 {
		copies = append(copies, c.change(), c.check())
	}
	if c.IntN(10) == 0 {
		copies = append(copies, listtest.Copy("$in/t:absent", "$k"))
	}
	if c.IntN(10) == 0 {
		copies = append(copies, listtest.Copy("$message", "$message"))
	}
	return `<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers>` + listtest.Assign(copies...) + `</scope>` + listtest.Assign(c.check())
}

func TestIndexesAndPatchesFollowEveryChange(t *testing.T) {
	const commits, items = 60, 150
	for seed := range 3 * *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			changer := listChanger{rand.New(rand.NewPCG(seed, 0))}
			activities := listtest.Assign(listtest.Copy("$in", "$message.body"))
			for range commits {
				activities += changer.activity() + changer.choose("", changer.activity()) + pause
			}
			space := []string{"", "\n  ", "<!--c--> "}[seed%3]
			request := strings.NewReplacer("</i>", "</i>"+space, "</item>", "</item>"+space, "<m ", `<m xmlns:p="urn:p" `,
				"</id>", `</id><text><p:q p:r="p:s"><plain xmlns="">p:t</plain></p:q></text>`).Replace(listtest.Message("a", items))
			r := startList(t, listtest.Case{Name: "P", Activities: activities}, request)
			r.store = memstore.New()
			mirror := kernel.NewMirror(r.ID, r.program)
			patched := 0
			for r.Status == kernel.Running {
				before := r.bytes
				r.advance()
				if r.bytes-before < len(request)/2 {
					patched++
				}
				r.compareWithStore(mirror, changer.IntN(10) == 0)
			}
			if wrong := r.variable("count"); wrong != "0" || r.Fault != nil || patched < commits/4 {
				t.Errorf("an index was wrong %s times, the fault is %v, and %d commits were small", wrong, r.Fault, patched)
			}
		})
	}
}

// reprint gives XML as it is once it has been stored whole and read, which puts namespace declarations before attributes.
func (r *listRun) reprint(text string) string {
	if !strings.HasPrefix(text, "<") {
		return text
	}
	element, err := xmltree.ReadPrinted(text)
	must(r.t, err)
	return xmltree.String(element)
}

// compareWithStore checks that the instance is the same when it is loaded, and in a mirror. It may go on with the loaded one.
func (r *listRun) compareWithStore(mirror *kernel.Mirror, restarts bool) {
	loaded, err := kernel.Load(r.ID, r.Head, r.Revision, r.storedParts(), r.program)
	must(r.t, err)
	mirrored, err := mirror.CatchUp(r.Head, r.Revision, r.storedParts())
	must(r.t, err)
	if loaded.Memory != r.Memory {
		r.t.Fatalf("the instance counts %d bytes of memory, and %d once it is loaded", r.Memory, loaded.Memory)
	}
	for _, other := range []*kernel.Instance{loaded, mirrored} {
		got := r.program.Variables(other.Root)
		for i, want := range r.program.Variables(r.Root) {
			if stored, whole := r.reprint(got[i].XML), r.reprint(want.XML); stored != whole {
				same := 0
				for same < min(len(stored), len(whole)) && stored[same] == whole[same] {
					same++
				}
				r.t.Fatalf("after %d bytes, $%s is stored as\n%.200s\nbut is\n%.200s", same, want.Name, stored[same:], whole[same:])
			}
		}
	}
	if restarts {
		loaded.Now = r.Now
		loaded.Budget = r.Budget
		r.Instance = loaded
	}
}
