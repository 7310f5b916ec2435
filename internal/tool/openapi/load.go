package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 128 << 20

// load reads a description and the files that it refers to, which must be in its folder or below that.
func load(file string) (*openapi3.T, error) {
	folder, err := os.OpenRoot(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	loader := openapi3.NewLoader()
	loader.ReadFromURIFunc = func(_ *openapi3.Loader, location *url.URL) ([]byte, error) { return read(folder, location) }
	location := &url.URL{Path: filepath.Base(file)}
	data, err := read(folder, location)
	if err != nil {
		return nil, err
	}
	version, err := versionOf(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is neither JSON nor YAML of an OpenAPI description: %w", err)
	case strings.HasPrefix(version, "3."):
		return loader.LoadFromDataWithPath(data, location)
	case strings.HasPrefix(version, "2"):
		return loadVersion2(data, loader, location)
	}
	return nil, errors.New(`it has neither "openapi: 3.x" nor "swagger: 2.0" at its top, so it is no OpenAPI description`)
}

func read(folder *os.Root, location *url.URL) ([]byte, error) {
	if location.Scheme != "" || location.Host != "" {
		return nil, fmt.Errorf("%s is not fetched; save it beside the description, and refer to that file", location.Redacted())
	}
	name := filepath.FromSlash(location.Path)
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%s is outside the description's folder; copy it there, and refer to the copy", name)
	}
	if info, err := folder.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes) {
		return nil, fmt.Errorf("%s must be a file of at most %d MiB", name, maxFileBytes>>20)
	}
	data, err := folder.ReadFile(name)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil && !utf8.Valid(data) {
		err = fmt.Errorf("%s is not in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8", name)
	}
	return data, err
}

func versionOf(data []byte) (string, error) {
	var top struct{ OpenAPI, Swagger string }
	unmarshal := yaml.Unmarshal
	if json.Valid(data) {
		unmarshal = json.Unmarshal
	}
	err := unmarshal(data, &top)
	return top.OpenAPI + top.Swagger, err
}

func loadVersion2(data []byte, loader *openapi3.Loader, location *url.URL) (*openapi3.T, error) {
	data, err := asJSON(data)
	if err != nil {
		return nil, err
	}
	var old openapi2.T
	if err := json.Unmarshal(data, &old); err != nil {
		return nil, err
	}
	return openapi2conv.ToV3WithLoader(&old, loader, location)
}

func asJSON(data []byte) ([]byte, error) {
	if json.Valid(data) {
		return data, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	quoteKeysAndVersions(&document)
	var content any
	if err := document.Decode(&content); err != nil {
		return nil, err
	}
	return json.Marshal(content)
}

// quoteKeysAndVersions makes strings of what YAML takes for numbers, as in "200:" and "swagger: 2.0".
func quoteKeysAndVersions(n *yaml.Node) {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0
		isVersion := n.Kind == yaml.MappingNode && !isKey && (n.Content[i-1].Value == "swagger" || n.Content[i-1].Value == "version")
		if child.Kind == yaml.ScalarNode && child.Tag != "!!merge" && (isKey || isVersion) {
			child.Tag = "!!str"
		}
		quoteKeysAndVersions(child)
	}
}
