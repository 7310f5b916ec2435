package xslt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// maxReads bounds the imports and includes of a stylesheet, which multiply when files share them.
const maxReads = 1000

// module is a file with all that it includes. Precedences are numbered as modules are finished, so the modules that
// it imports, directly or not, are those from lowest up to below its own.
type module struct{ lowest, precedence int }

// declaration is a top-level element, or the root of a simplified stylesheet.
type declaration struct {
	*xmltree.Node
	file   *xmltree.File
	module *module
}

// readModule returns the declarations of a file and its imports, from the lowest precedence to the highest.
func (c *compiler) readModule(file *xmltree.File, chain []*xmltree.File) []declaration {
	m := &module{lowest: c.modules}
	imported, own := c.readFile(file, m, chain)
	m.precedence = c.modules
	c.modules++
	return append(imported, own...)
}

func (c *compiler) readFile(file *xmltree.File, m *module, chain []*xmltree.File) (imported, own []declaration) {
	chain = append(slices.Clip(chain), file)
	c.file = file
	if name := xslName(file.Root); name != "stylesheet" && name != "transform" {
		if _, simplified := setting(file.Root, "version"); !simplified {
			c.fail(file.Root, "<%s> is not a stylesheet: expected xsl:stylesheet in the namespace %s", xmltree.Tag(file.Root), xslNamespace)
		}
		return nil, []declaration{{file.Root, file, m}}
	}
	c.check(file.Root)
	mayImport := true
	for _, n := range significant(file.Root) {
		c.file = file
		switch name := xslName(n); {
		case xmltree.IsText(n):
			c.fail(file.Root, "the text %.40q is outside any template", xmltree.TrimSpace(n.Data))
		case n.NamespaceURI == "":
			c.fail(n, "the top-level element <%s> must be in a namespace", n.Data)
		case name == "import":
			if !mayImport {
				c.fail(n, "xsl:import must come before all other declarations")
			}
			if target := c.follow(n, chain); target != nil {
				imported = append(imported, c.readModule(target, chain)...)
			}
		case name == "include":
			if target := c.follow(n, chain); target != nil {
				moreImported, moreOwn := c.readFile(target, m, chain)
				imported = append(imported, moreImported...)
				own = append(own, moreOwn...)
			}
		case name != "":
			own = append(own, declaration{n, file, m})
		}
		mayImport = mayImport && xslName(n) == "import"
	}
	return imported, own
}

// follow returns the file that an import or include names, or nil after an error.
func (c *compiler) follow(n *xmltree.Node, chain []*xmltree.File) *xmltree.File {
	c.check(n)
	file := c.open(n, attr(n, "href"))
	c.reads++
	if c.reads > maxReads {
		c.fail(n, "the stylesheet has more than %d imports and includes", maxReads)
	}
	if slices.Contains(chain, file) {
		c.fail(n, "%s imports or includes itself", file.Path)
	}
	if c.err != nil {
		return nil
	}
	return file
}

// open returns the file that an element refers to, or nil after an error.
func (c *compiler) open(n *xmltree.Node, href string) *xmltree.File {
	var located string
	if c.host.Locate != nil {
		located = c.host.Locate(href)
	}
	if located == "" && (path.IsAbs(href) || strings.ContainsAny(href, `:#\`)) {
		c.unsupported(n, "%q is not a relative path; put the file beside the stylesheet and name it that way", href)
	}
	if c.err != nil {
		return nil
	}
	if href == "" {
		return c.file
	}
	target := cmp.Or(located, path.Join(path.Dir(c.file.Path), href))
	if c.files[target] == nil {
		file, err := c.load(target)
		if err != nil {
			c.fail(n, "cannot read %s: %v", target, err)
			return nil
		}
		c.files[target] = file
	}
	return c.files[target]
}
