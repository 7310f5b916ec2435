package dialect

import (
	"encoding/xml"
	"errors"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xslt"
)

// CompileStylesheet is xslt.Compile for a file of the process, which may call the libraries that serve stylesheets. If there are
// such libraries, it reports each call that none of them has.
func (p *Project) CompileStylesheet(path string) (sheet *function.Stylesheet, err error) {
	sheet = &function.Stylesheet{}
	sheet.Compiled, err = p.hostOf(sheet).Compile(path, p.Files.Parse)
	if err != nil {
		return nil, err
	}
	return sheet, nil
}

// ReportFurtherErrors reports the errors of a stylesheet that follow the one which CompileStylesheet has returned.
func (p *Project) ReportFurtherErrors(err error, code string) {
	if first, isInStylesheet := errors.AsType[*xslt.Error](err); isInStylesheet {
		for _, further := range first.Further {
			p.Findings.Report(further.Pos, finding.Suspect, code, "the stylesheet has a further error: %s", further.Cause)
		}
	}
}

func (p *Project) hostOf(sheet *function.Stylesheet) xslt.Host {
	// A stylesheet keeps Has for as long as it lives, so that must not refer to the project.
	tests := map[string]func(name string) bool{}
	for namespace, library := range p.Libraries {
		if library.Bind != nil {
			tests[namespace] = library.Has
		}
	}
	if len(tests) == 0 {
		return xslt.Host{}
	}
	return xslt.Host{
		Locate: p.Locate,
		Has:    func(name xml.Name) bool { return tests[name.Space] != nil && tests[name.Space](name.Local) },
		Bind:   func(call xslt.HostCall) (int, error) { return p.bindInStylesheet(sheet, call) },
		// A dialect that has some functions of XPath 2.0 without a prefix expects stylesheets of version 2.0.
		OffersXPath2: tests[""] != nil,
	}
}

func (p *Project) bindInStylesheet(sheet *function.Stylesheet, call xslt.HostCall) (slot int, err error) {
	var binding function.Binding
	err = function.ErrUnknown
	if bind := p.Libraries[call.Name.Space].Bind; bind != nil {
		binding, err = bind(function.Site{Name: call.Name.Local, Arguments: call.Arguments, Pos: call.Pos, InStylesheet: true})
	}
	if err != nil && !call.IsGuarded {
		p.Findings.Report(call.Pos, finding.Tolerated, "BR172", "%s() will raise subLanguageExecutionFault: %v; compute the value in the process, and pass it as a parameter",
			syntax.Written(call.Element, call.Name), err)
	}
	sheet.Calls = append(sheet.Calls, function.StylesheetCall{Name: call.Name.Local, Function: binding.Function, Element: call.Element})
	return len(sheet.Calls) - 1, err
}
