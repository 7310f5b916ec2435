package dialect

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Metadatum is a model.Metadatum as it stands in the source.
type Metadatum struct {
	// Element gives it its position and its prefixes.
	Element  *xmltree.Node
	Outgoing bool
	Kind     model.MetadataKind
	Header   xml.Name
	// Expression is set for a text that is sent. Anything else has a Variable.
	Expression     string
	Variable, Part string
}
