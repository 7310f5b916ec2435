package bpelrun_test

import (
	"cmp"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/bpelrun/bpelrun"

// A pattern is a package of the module by its folder, or with "/..." all below it too, or else a whole import path.
func matches(pattern, pkg string) bool {
	if folder, isTree := strings.CutSuffix(pattern, "/..."); isTree {
		return pkg == folder || strings.HasPrefix(pkg, folder+"/")
	}
	return pkg == pattern
}

func matchesAny(patterns []string, pkg string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, pkg) })
}

// listImports returns, for each package of the module, those in a field of go list. The root package is ".". It leaves out
// the standard library's own internal packages.
func listImports(t *testing.T, field string) map[string][]string {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...").Output()
	must(t, err)
	imports := map[string][]string{}
	for line := range strings.Lines(string(listed)) {
		names := slices.DeleteFunc(strings.Fields(line), func(name string) bool { return strings.HasPrefix(name, "internal/") })
		for i, name := range names {
			names[i] = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(name, module), "/"), ".")
		}
		imports[names[0]] = names[1:]
	}
	return imports
}

// layers are in the order in which imports point.
var layers = []string{"cmd/bpelrun", ".", "internal/web/server", "internal/engine", "scope", "handlers", "internal/kernel", "correlation", "store"}

func TestImportsPointOneWay(t *testing.T) {
	dependencies := listImports(t, "Deps")
	for i, lower := range layers[1:] {
		if upper := layers[i]; !slices.Contains(dependencies[upper], lower) {
			t.Errorf("%s is not built on %s", upper, lower) // Go itself then forbids the opposite.
		}
	}
}

func TestPackagesKeepToWhatTheyMayKnow(t *testing.T) {
	var (
		bpel      = []string{"bpel", "scope", "internal/lang/model", "internal/lang/dialect/...", "internal/lang/syntax"}
		graphs    = []string{"jpdl", "xpdl", "internal/graph/..."}
		languages = slices.Concat(bpel, graphs)
		databases = []string{"store/bolt", "store/postgres", "go.etcd.io/...", "github.com/jackc/..."}
		web       = []string{"internal/web/..."}
	)
	direct, all := listImports(t, "Imports"), listImports(t, "Deps")
	for _, rule := range []struct {
		name            string
		imports         map[string][]string
		from, forbidden []string
		except          []string
	}{
		{name: "the kernel knows no language and does no I/O", imports: all,
			from: []string{"internal/kernel/...", "handlers"}, forbidden: slices.Concat(languages, databases, web, []string{"internal/lang/..."})},
		{name: "none of these knows HTTP itself, although xmlquery does", imports: direct,
			from: slices.Concat(languages, []string{"handlers", "internal/kernel/...", "internal/engine/...", "internal/lang/...", "internal/xml/..."}), forbidden: []string{"net/http"}},
		{name: "the engine knows no language", imports: direct,
			from: []string{"internal/engine/..."}, forbidden: languages, except: []string{"internal/engine/catalog imports bpel"}}, // It has the type of findings.
		{name: "only queries and actions in bulk know the types of the API", imports: direct,
			from: []string{"internal/engine/..."}, forbidden: web, except: []string{"internal/engine/queries imports internal/web/api", "internal/engine/bulk imports internal/web/api"}},
		{name: "no language knows the server, a database or the engine", imports: all,
			from: slices.Concat(languages, []string{"internal/lang/..."}), forbidden: slices.Concat(web, databases, []string{"internal/engine/..."})},
		{name: "BPEL knows neither the graph languages nor JavaScript", imports: all,
			from: bpel, forbidden: slices.Concat(graphs, []string{"internal/lang/script/javascript", "github.com/dop251/goja"})},
		{name: "the runtime of BPEL knows no language of scripts", imports: all,
			from: []string{"scope", "internal/lang/model"}, forbidden: []string{"internal/lang/script/...", "internal/lang/dialect/..."}},
		{name: "the runtimes of the graph languages do not know each other", imports: all,
			from: []string{"internal/graph/..."}, forbidden: []string{"internal/graph/jpdlrun", "internal/graph/xpdlrun"}},
		{name: "SOAP knows neither the engine nor a language", imports: all,
			from: []string{"internal/web/soap"}, forbidden: slices.Concat(languages, []string{"internal/engine/..."})},
		{name: "XML knows nothing of processes", imports: all,
			from: []string{"internal/xml/..."}, forbidden: []string{"internal/kernel/...", "internal/lang/...", "correlation", "store/..."}},
		{name: "keys and records are opaque", imports: all,
			from: []string{"correlation", "store", "store/bolt", "store/postgres"}, forbidden: []string{"internal/..."}},
		{name: "the CLI works through the root package or the API", imports: direct,
			from: []string{"cmd/bpelrun"}, forbidden: []string{"internal/engine/...", "internal/kernel/...", "internal/web/server"}},
		{name: "only the server knows Prometheus, so that a program without Handler links little of it", imports: all,
			from: []string{"internal/engine/...", "internal/report/...", "internal/web/soap"}, forbidden: []string{"github.com/prometheus/..."}},
		{name: "only the client that calls partners knows OAuth2", imports: all,
			from: []string{"internal/engine/...", "internal/partner/..."}, forbidden: []string{"golang.org/x/oauth2/..."}},
		{name: "only the command links OpenID Connect", imports: all,
			from: []string{".", "bpeltest"}, forbidden: []string{"internal/web/signin", "github.com/coreos/go-oidc/...", "github.com/go-jose/..."}},
		{name: "only the command watches files", imports: all,
			from: []string{".", "bpeltest"}, forbidden: []string{"github.com/fsnotify/..."}},
		{name: "only tests use the SDK of CloudEvents", imports: all,
			from: []string{".", "cmd/bpelrun"}, forbidden: []string{"github.com/cloudevents/..."}},
		{name: "only the command line reads OpenAPI", imports: all,
			from: []string{".", "bpeltest"}, forbidden: []string{"github.com/getkin/..."}},
		{name: "the product has nothing of the tests", imports: all,
			from: []string{".", "bpeltest", "cmd/bpelrun"}, forbidden: []string{"internal/test/..."}},
	} {
		checked := 0
		for pkg, imports := range rule.imports {
			if !matchesAny(rule.from, pkg) {
				continue
			}
			checked++
			for _, imported := range imports {
				if found := pkg + " imports " + imported; matchesAny(rule.forbidden, imported) && !slices.Contains(rule.except, found) {
					t.Errorf("%s, but %s", rule.name, found)
				}
			}
		}
		if checked < len(rule.from) {
			t.Errorf("%s: only %d packages match %v", rule.name, checked, rule.from)
		}
	}
}
