package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNewProjectsAreSound(t *testing.T) {
	for name, process := range map[string]string{"my-order": "MyOrder", "2fa": "Process2fa", "deep/down/Überweisung": "Überweisung"} {
		folder := filepath.Join(t.TempDir(), name)
		cli(t, "new", folder).want(0, "wrote the process "+process+";")
		for _, file := range []string{"scenario.yaml", "bpelrun.yaml"} {
			content, err := os.ReadFile(filepath.Join(folder, file))
			must(t, err)
			firstLine, _, _ := strings.Cut(string(content), "\n")
			schema, err := os.ReadFile(filepath.Join(folder, strings.TrimPrefix(firstLine, "# yaml-language-server: $schema=")))
			if err != nil || !json.Valid(schema) {
				t.Errorf("%s names no schema: %v", file, err)
			}
		}
		cli(t, "run", folder).want(0, `\(`+process+`\): completed`)
		cli(t, "check", "--config", filepath.Join(folder, "bpelrun.yaml"), folder).want(0, `\A\z`)
		cli(t, "explore", "--orders", "30", folder).want(0, "Nothing found")
	}
}

func TestNewOverwritesNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "shop")
	must(t, os.MkdirAll(filepath.Join(folder, ".git"), 0o755))
	launch(t, programIn(t, folder, "new", "."))().want(0, "the process Shop;")
	replaceOnce(t, filepath.Join(folder, "README.md"), "# Shop", "# Mine")
	cli(t, "new", folder).want(1, "is not empty")
	cli(t, "new", filepath.Join(folder, "README.md")).want(1, "name another folder")
	replaceOnce(t, filepath.Join(folder, "README.md"), "# Mine", "# Still mine")
}
