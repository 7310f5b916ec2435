package dialect

import (
	"encoding/xml"
	"io/fs"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Project is a process with the files around it, as the compiler and the dialects share it.
type Project struct {
	Edition Edition
	Files   *project.Files
	// File is the .bpel file. A dialect rewrites its tree in place. The elements are numbered before that, so that IDs and
	// positions remain those of the user's file.
	File *xmltree.File
	// NumberImplied gives an ID to a scope that a dialect has put into an element of the source.
	NumberImplied func(scope, holder *xmltree.Node)
	Findings      finding.List

	// The dialects fill in the remaining fields.

	Habits model.Habits
	// Libraries is keyed by namespace.
	Libraries map[string]function.Library
	// Understood lists the foreign elements that may stand anywhere. A process may insist that their namespaces be understood.
	Understood []xml.Name
	// FailurePolicy returns what an element says about the failed calls at or below it.
	FailurePolicy func(*xmltree.Node) (policy outline.OnFailure, says bool)
	// Wanted has a test for the root of each WSDL file or schema that the process needs but may not import. The nearest file
	// that passes is read, unless an imported one does.
	Wanted []func(root *xmltree.Node) bool
	// BuiltIn has the WSDL files and schemas that the process may use without a copy.
	BuiltIn []*xmltree.File
	// Locate, if it is set, returns the path of the file that the dialect knows by the location of an import or a stylesheet,
	// or "" to leave the location as it is.
	Locate func(location string) string
	// LocateImport is Locate for a dialect that needs to know where an import stands. It goes before Locate.
	LocateImport func(at xmltree.Pos, location string) string
	// HeaderOfAlias, if it is set, tells whether a property alias names a SOAP header of any message, and what of it.
	HeaderOfAlias func(alias *xmltree.Node) (wsdl.HeaderPlace, bool)
	// Languages, if it is set, is LanguageOf.
	Languages func(uri string) Language
	// Named has the WSDL files that a descriptor names. Only a language without imports reads them.
	Named []NamedFile
	// Lacking, if it is set, returns a further file that a process needs beside those that it has, or nil.
	Lacking func(present []*xmltree.File) *xmltree.File
	// Waived lists the codes of the rules that an older language does not have. It is clear what to run without them.
	Waived []string
	// Wording, if it is set, puts findings into the words of an older language.
	Wording *strings.Replacer
	// Finish has what is left to do once the tree is built. Where the process has mistakes, parts of the tree are nil.
	Finish []func(*model.Process)

	annotations map[*xmltree.Node]*Annotation
}

// Located is Locate, and returns "" where that is not set.
func (p *Project) Located(location string) string {
	if p.Locate == nil {
		return ""
	}
	return p.Locate(location)
}

// Keep stores a descriptor with the process, and tells whether it could. It stays out of Process.Files, which are published.
func (p *Project) Keep(name string) bool {
	_, err := fs.ReadFile(p.Files.FS, name) // The file system records what is read.
	if err != nil {
		p.Findings.ReportUnreadable(name, err)
	}
	return err == nil
}

// NamedFile is a location relative to the process, and the place where it is written.
type NamedFile struct {
	Location string
	Pos      xmltree.Pos
}

// AdaptFindings applies Waived and Wording.
func (p *Project) AdaptFindings() {
	p.Findings = slices.DeleteFunc(p.Findings, func(f *finding.Finding) bool {
		return f.Weight == finding.Tolerated && slices.Contains(p.Waived, f.Code)
	})
	if p.Wording == nil {
		return
	}
	for _, f := range p.Findings {
		f.Message = p.Wording.Replace(f.Message)
	}
}

// Refuse reports an error at an element of the .bpel file, which leaves the process without a meaning.
func (p *Project) Refuse(e *xmltree.Node, code, format string, args ...any) {
	p.Findings.Report(p.File.Pos(e), finding.Refused, code, format, args...)
}

// Tolerate reports an error at an element of the .bpel file, despite which it is clear what to run.
func (p *Project) Tolerate(e *xmltree.Node, code, format string, args ...any) {
	p.Findings.Report(p.File.Pos(e), finding.Tolerated, code, format, args...)
}

// Warn reports a likely mistake at an element of the .bpel file.
func (p *Project) Warn(e *xmltree.Node, code, format string, args ...any) {
	p.Findings.Report(p.File.Pos(e), finding.Suspect, code, format, args...)
}
