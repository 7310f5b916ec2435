package catalog

import (
	"errors"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// entry is a version as a snapshot has it: summarized, and compiled only once something has used it.
type entry struct {
	name   string // the identity of its process
	number int
	*summary
	qualifiedName string
	// withDigests returns the whole summary, whose digests the embedded one may lack.
	withDigests func() *summary

	catalog   *Catalog
	compiling sync.Mutex
	compiled  atomic.Pointer[Version]
}

func (c *Catalog) summarizedEntry(name string, number int, s *summary) *entry {
	return &entry{
		name: name, number: number, summary: s, qualifiedName: outline.QualifiedName(s.ProcessName),
		withDigests: func() *summary { return s }, catalog: c,
	}
}

func (c *Catalog) compiledEntry(v *Version) *entry {
	e := c.summarizedEntry(v.Name, v.Number, summarize(v))
	e.withDigests = sync.OnceValue(func() *summary { return summarizeWithDigests(v) })
	e.compiled.Store(v)
	return e
}

func (e *entry) key() string { return versionKey(e.name, e.number) }

// names is Version.Names.
func (e *entry) names() [2]string { return [...]string{e.qualifiedName, e.ProcessName.Local} }

// isNamesakeOf is source.AreNamesakes.
func (e *entry) isNamesakeOf(p *source.Process) bool {
	return e.HasNamesakes && p.Tree != nil && e.ProcessName.Space != p.Name.Space
}

// load returns the version, and compiles it if nobody has. The error is errkind.NotFound if its source is gone or unreadable.
func (e *entry) load() (*Version, error) {
	if v := e.compiled.Load(); v != nil {
		return v, nil
	}
	e.compiling.Lock()
	defer e.compiling.Unlock()
	if v := e.compiled.Load(); v != nil {
		return v, nil
	}
	v, err := e.catalog.compileStored(e.name, e.number)
	if err == nil {
		e.compiled.Store(v)
	}
	if errors.Is(err, errkind.NotFound) {
		e.catalog.forget(e)
	}
	return v, err
}

// forget takes a version whose source is gone out of the current snapshot, where it may stand for older ones.
func (c *Catalog) forget(e *entry) {
	for {
		s := c.Current()
		if s.entry(e.name, e.number) != e {
			return
		}
		// The essential versions and the routers of a snapshot are compiled, so this is none of them.
		rest := &Snapshot{versions: maps.Clone(s.versions), register: s.register, revision: s.revision}
		rest.versions[e.name] = withoutEntry(s.versions[e.name], e)
		if c.current.CompareAndSwap(s, rest.at(c.config.Now())) {
			return
		}
	}
}

// loadOrNil is for a caller that can do without the version.
func (e *entry) loadOrNil() *Version {
	if e == nil {
		return nil
	}
	v, err := e.load()
	if err != nil && !errors.Is(err, errkind.NotFound) {
		e.catalog.records.Log.Warn("a version cannot be loaded", "process", e.name, "version", e.number, "error", err)
	}
	return v
}

func (c *Catalog) compileStored(process string, number int) (*Version, error) {
	record, err := c.records.Get(c.lifetime, records.Deployments, versionKey(process, number))
	if err != nil {
		return nil, err
	}
	if record.Revision == 0 {
		return nil, notDeployed(process, number)
	}
	var d deployment
	if err := codec.Decode(record.Value, &d); err != nil {
		_ = c.records.PassOver(record, err) // That logs it.
		return nil, notDeployed(process, number)
	}
	v, err := c.compile(d)
	if err == nil {
		c.logSettingsWarnings(v)
	}
	return v, err
}

func notDeployed(process string, number int) error {
	return errkind.NotFound.Errorf("version %d of process %q is not deployed", number, process)
}
