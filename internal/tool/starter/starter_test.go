package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProcessNames(t *testing.T) {
	for folder, want := range map[string]string{
		"my-order": "MyOrder", "2fa": "Process2fa", "Überweisung": "Überweisung", "u\u0308berweisung": "Überweisung",
		"注文": "注文", `a "b" <c>&--`: "ABC",
	} {
		if got, err := processName(folder); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", folder, got, err, want)
		}
	}
	for folder, want := range map[string]string{"---": "no letter or digit", "🙂": "no letter or digit", "nº1": "allows no 'º'"} {
		if _, err := processName(folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", folder, err, want)
		}
	}
}

func TestAFailureLeavesNothing(t *testing.T) {
	root := t.TempDir()
	err := writeAllOrNothing(filepath.Join(root, "a", "b"), []file{{name: "one"}, {name: "two"}, {name: "one"}})
	if left, _ := os.ReadDir(root); err == nil || len(left) > 0 {
		t.Errorf("the error is %v, and %v is left", err, left)
	}
}
