// Package starter writes the project with which an author starts.
package starter

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/bpelrun/bpelrun/internal/tool/schemas"
)

//go:embed project
var templates embed.FS

// names are what the templates leave open.
type names struct{ Process, Namespace string }

type file struct {
	name    string
	content []byte
}

// Write writes a project into a folder, and returns the name of its process. The folder must be absent, or hold only
// hidden files such as .git. After an error, nothing that Write has made is left.
func Write(folder string) (process string, err error) {
	if folder == "" {
		return "", errors.New("the name is empty; choose a name such as my-order")
	}
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	process, err = processName(filepath.Base(absolute))
	if err != nil {
		return "", err
	}
	files, err := render(names{Process: process, Namespace: "urn:example:" + url.PathEscape(process)})
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w; name another folder", err)
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }) {
		return "", fmt.Errorf("%s is not empty; name another folder", folder)
	}
	return process, writeAllOrNothing(folder, files)
}

func render(n names) (files []file, err error) {
	parsed, err := template.ParseFS(templates, "project/*")
	if err != nil {
		return nil, err
	}
	for _, t := range parsed.Templates() {
		var content bytes.Buffer
		if err := t.Execute(&content, n); err != nil {
			return nil, err
		}
		files = append(files, file{t.Name(), content.Bytes()})
	}
	files = append(files, file{"scenario.schema.json", schemas.Scenario()}, file{"settings.schema.json", schemas.Settings()})
	// Of two commands that write to one folder at once, the second thus fails at its first file.
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return files, nil
}

func writeAllOrNothing(folder string, files []file) error {
	var made creations
	for _, f := range files {
		if err := made.addFile(filepath.Join(folder, f.name), f.content); err != nil {
			made.undo()
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	return nil
}

// creations are the files and folders that have been made, oldest first.
type creations []string

func (c *creations) addFile(path string, content []byte) error {
	if err := c.addFolder(filepath.Dir(path)); err != nil {
		return err
	}
	created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	*c = append(*c, path)
	_, err = created.Write(content)
	return errors.Join(err, created.Close())
}

// addFolder makes a folder and those above it, where they are missing.
func (c *creations) addFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := c.addFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	*c = append(*c, path)
	return nil
}

func (c *creations) undo() {
	for _, path := range slices.Backward(*c) {
		_ = os.Remove(path) // A folder into which someone else has written stays.
	}
}
