package main

import (
	"strings"
	"testing"
)

func TestSchemaPrintsTheOneThatIsNamed(t *testing.T) {
	for name, key := range map[string]string{"scenario": `"invariants"`, "settings": `"listen"`} {
		if out, err := playCommand(newSchemaCommand(), name); err != nil || !strings.Contains(out, key) {
			t.Errorf("the schema of %s lacks %s: %v", name, key, err)
		}
	}
	if _, err := playCommand(newSchemaCommand(), "plan"); err == nil {
		t.Error("an unknown schema is no error")
	}
}
