package dialect

import (
	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Language compiles code that is embedded in a process, by filling in the fields that model.Code leaves to it.
type Language func(*model.Code)

// Snippet is the code of an activity, as it stands in the source.
type Snippet struct {
	Text     string
	Language Language
}

// Embed makes a snippet of an activity. It keeps its ID, its links, and its attributes but for the named ones. Other rewrites
// see it as an <empty>.
func (p *Project) Embed(activity *xmltree.Node, code Snippet, obsolete ...string) {
	Become(activity, "empty")
	for _, name := range obsolete {
		syntax.TakeAttr(activity, name)
	}
	p.Annotate(activity).Snippet = &code
	p.EncloseInHandlers(activity)
}

// EncloseInHandlers gives the handlers that an invoke may have inside it to a scope around the activity.
func (p *Project) EncloseInHandlers(activity *xmltree.Node) {
	catches := append(syntax.Children(activity, "catch"), syntax.Children(activity, "catchAll")...)
	compensation := syntax.Child(activity, "compensationHandler")
	if len(catches) == 0 && compensation == nil {
		return
	}
	scope := p.Enclose(activity, "scope")
	if name := syntax.Attr(activity, "name"); name != "" {
		xmltree.SetAttr(scope, "", "name", name)
	}
	if len(catches) > 0 {
		handlers := syntax.InsertNew("faultHandlers", scope, activity)
		p.File.PlaceAt(handlers, activity)
		for _, c := range catches {
			xmlquery.RemoveFromTree(c)
			xmltree.Append(handlers, c)
		}
	}
	if compensation != nil {
		xmlquery.RemoveFromTree(compensation)
		xmltree.Insert(scope, compensation, activity)
	}
}

// LanguageOf returns the language of expressions that a dialect offers under a URI, or nil.
func (p *Project) LanguageOf(uri string) Language {
	if p.Languages == nil {
		return nil
	}
	return p.Languages(uri)
}
