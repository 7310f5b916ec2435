package openapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/tool/openapi"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, text string) string {
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	return filepath.Join(dir, name)
}

func wantAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s is not in\n%s", want, got)
		}
	}
}

// compile imports a description, and requires that a process made of the printed lines has no finding, nor its settings.
func compile(t *testing.T, file string, only ...string) (*openapi.Partner, *outline.Role) {
	t.Helper()
	partner, wsdl, err := openapi.Import(file, openapi.Options{Name: "api", Only: only})
	must(t, err)
	dir, lines := t.TempDir(), strings.Split(partner.Usage(), "\n")
	write(t, dir, "api.wsdl", string(wsdl))
	operation := strings.Split(lines[5], `"`)[3]
	files, err := source.Open(write(t, dir, "p.bpel", fmt.Sprintf(`<process name="P" targetNamespace="urn:p"
xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" %s>%s
<partnerLinks>%s<partnerLink name="client" partnerLinkType="api:api" myRole="service"/></partnerLinks><variables>%s%s</variables>
<sequence><receive partnerLink="client" operation=%[7]q variable="request" createInstance="yes"/>%[6]s
<reply partnerLink="client" operation=%[7]q variable="response"/></sequence></process>`, lines[0], lines[1], lines[2], lines[3], lines[4], lines[5], operation)))
	must(t, err)
	units, err := files.Compile()
	must(t, err)
	if findings := source.Diagnostics(units); len(findings) > 0 {
		t.Fatal(findings)
	}
	operations, err := settings.ReadOperations(write(t, dir, "settings.yaml", string(partner.Settings())))
	must(t, err)
	if mistakes := operations.Check(units[0].Process.Process); mistakes != nil {
		t.Fatal(mistakes)
	}
	return partner, units[0].Process.Links[0].PartnerRole
}

func TestADescriptionWithMostThings(t *testing.T) {
	partner, role := compile(t, "testdata/shop.yaml")
	wantAll(t, string(partner.Settings()), `address: "https://shop.example/v1"`, "faults: {404: notFound, 4xx: clientError}",
		`headers: ["If-Match"]`, `content-type: "application/merge-patch+json"`, `query: ["dry"]`)
	wantAll(t, strings.Join(partner.Unmapped, "\n"), "PUT /items/{id}: it is left out: its body is multipart/form-data", "it is named changeItem2",
		"parameter fields is one string", "query parameter id is left out", "cookie session", "Item maker: it may be object or string", "Payment: its alternatives")

	const item = `{"@id":null,"colour":"green","grid":[[1,2],[]],"maker":{"name":"m"},"name":"a","parent":{"name":"b"},"payment":{"iban":"x"},"prices":{"€ 1":1.50}}`
	for _, c := range []struct{ operation, answer, want string }{
		{"getItemsById", item, item},
		{"getItemsById", `{}`, `the required field "name" is missing`},
		{"changeItem", ``, `{}`},
		{"changeItem2", `[` + item + `]`, `{"payload":[` + item + `]}`},
	} {
		output := role.Operation(c.operation).Output
		answer, err := jsonxml.ParseForeign([]byte(c.answer))
		must(t, err)
		body, err := output.FromForeign(answer)
		if err != nil {
			wantAll(t, err.Error(), c.want)
			continue
		}
		must(t, output.Validate(body))
		fields, err := output.ToForeign(body)
		must(t, err)
		wantAll(t, string(jsonxml.Object(fields).AppendTo(nil)), c.want)
	}

	if _, role := compile(t, "testdata/shop.yaml", "changeItem2"); len(role.Operations) != 1 {
		t.Errorf("got %d operations, want the chosen one", len(role.Operations))
	}
}

func TestVersion2AsWindowsSavesIt(t *testing.T) {
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(`swagger: 2.0
info: {title: Old, version: 1.0}
host: old.example
basePath: /v2
paths:
  /pets:
    post:
      parameters: [{name: pet, in: body, schema: {$ref: "#/definitions/Pet"}}]
      responses: {200: {description: It, schema: {$ref: "#/definitions/Pet"}}}
definitions:
  Pet: {properties: {friend: {$ref: "#/definitions/Pet"}}}
`, "\n", "\r\n"))
	must(t, err)
	partner, role := compile(t, write(t, t.TempDir(), "old.yaml", text))
	wantAll(t, string(partner.Settings()), "https://old.example/v2", "postPets:", `body: "body"`)
	fields, _ := role.Operation("postPets").Output.ForeignFields()
	wantAll(t, fmt.Sprint(fields), "[friend]")
}

func TestThousandsOfOperations(t *testing.T) {
	const count = 3000
	var paths, schemas []string
	for i := range count {
		paths = append(paths, fmt.Sprintf(`"/p%d": {"get": {"operationId": "same", "responses": {"200": {"description": "", "content": {"application/json": {"schema": {"$ref": "#/components/schemas/S%d"}}}}}}}`, i, i))
		schemas = append(schemas, fmt.Sprintf(`"S%d": {"properties": {"next": {"$ref": "#/components/schemas/S%d", "nullable": true}}}`, i, i/50*50+(i+1)%50))
	}
	_, role := compile(t, write(t, t.TempDir(), "big.json",
		fmt.Sprintf(`{"openapi": "3.0.3", "paths": {%s}, "components": {"schemas": {%s}}}`, strings.Join(paths, ","), strings.Join(schemas, ","))))
	if len(role.Operations) != count {
		t.Errorf("got %d operations, want %d", len(role.Operations), count)
	}
}

func TestNothingOutsideTheFolderIsRead(t *testing.T) {
	outer := t.TempDir()
	outside, dir := write(t, outer, "outside.json", `{"type": "string"}`), filepath.Join(outer, "inner")
	must(t, os.Mkdir(dir, 0o700))
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer server.Close()
	refused := map[string]string{"../outside.json": "outside the description's folder", filepath.ToSlash(outside): "outside", server.URL + "/s.json": "is not fetched"}
	if os.Symlink(outside, filepath.Join(dir, "link.json")) == nil {
		refused["link.json"] = "escapes"
	}
	for ref, want := range refused {
		file := write(t, dir, "api.yaml", fmt.Sprintf("openapi: 3.0.0\npaths: {}\ncomponents: {schemas: {S: {$ref: %q}}}", ref))
		_, _, err := openapi.Import(file, openapi.Options{})
		wantAll(t, fmt.Sprint(err), want)
	}
}

func TestWhatIsNoDescription(t *testing.T) {
	for text, want := range map[string]string{
		"": "no OpenAPI description", "<definitions/>": "neither JSON nor YAML", "openapi: 3.1.0": "no operation", "a: \xe9": "save it as UTF-8",
	} {
		_, _, err := openapi.Import(write(t, t.TempDir(), "api.yaml", text), openapi.Options{})
		wantAll(t, fmt.Sprint(err), want)
	}
}
