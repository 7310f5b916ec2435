package catalog

import (
	"runtime/debug"
	"testing"
)

func TestOnlyAnExactVersionNamesABuild(t *testing.T) {
	const path = "github.com/bpelrun/bpelrun"
	embedding := func(module debug.Module) debug.BuildInfo {
		return debug.BuildInfo{Main: debug.Module{Path: "example.com/shop", Version: "v3.0.0"}, Deps: []*debug.Module{&module}}
	}
	for what, test := range map[string]struct {
		info debug.BuildInfo
		want string
	}{
		"a release":           {debug.BuildInfo{Main: debug.Module{Path: path, Version: "v1.2.0"}}, "v1.2.0"},
		"an archive":          {debug.BuildInfo{Main: debug.Module{Path: path, Version: "(devel)"}}, ""},
		"an edited tree":      {debug.BuildInfo{Main: debug.Module{Path: path, Version: "v1.2.0+dirty"}}, ""},
		"an embedded release": {embedding(debug.Module{Path: path, Version: "v1.2.0"}), "v1.2.0"},
		"a replaced module":   {embedding(debug.Module{Path: path, Version: "v1.2.0", Replace: &debug.Module{Path: "../bpelrun"}}), ""},
	} {
		if got := exactVersion(&test.info); got != test.want {
			t.Errorf("%s: got %q, want %q", what, got, test.want)
		}
	}
	if checksum, err := checksumOfProgram(); err != nil || thisBuild() != checksum {
		t.Errorf("a test is named %q, and not by its checksum %q: %v", thisBuild(), checksum, err)
	}
}
