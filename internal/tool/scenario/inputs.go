package scenario

import (
	"os"
	"path/filepath"
)

// Inputs are the paths that a scenario file names.
type Inputs struct {
	// Deployed are files, folders and zips with processes.
	Deployed []string
	// Files are settings, scripts and plans.
	Files []string
	// Dialect is the scenario's own.
	Dialect string
}

// ReadInputs finds the inputs even of a scenario with mistakes, since an edit to one of them may be what mends it.
func ReadInputs(file string) Inputs {
	folder := filepath.Dir(file)
	root := readOrEmpty(file)
	in := Inputs{Deployed: pathsIn(folder, root.get("deploy")), Files: scriptFiles(folder, root)}
	if in.Deployed == nil {
		in.Deployed = []string{folder}
	}
	if dialect := root.get("dialect"); dialect != nil {
		in.Dialect = dialect.text
	}
	for _, settingsFile := range pathsIn(folder, root.get("settings")) {
		in.Files = append(in.Files, settingsFile)
		in.Files = append(in.Files, scriptFiles(filepath.Dir(settingsFile), readOrEmpty(settingsFile))...)
	}
	if steps := root.get("steps"); steps != nil {
		for _, step := range steps.items {
			in.Deployed = append(in.Deployed, pathsIn(folder, step.get("deploy"))...)
			in.Files = append(in.Files, pathsIn(folder, step.get("plan"))...)
		}
	}
	return in
}

// readOrEmpty leaves it to Load to say what is wrong with a file.
func readOrEmpty(file string) *value {
	data, _ := os.ReadFile(file)
	if root, _ := readYAML("scenario", file, data); root != nil {
		return root
	}
	return &value{}
}

func scriptFiles(folder string, root *value) (files []string) {
	if bindings := root.get("bindings"); bindings != nil {
		for _, binding := range bindings.fields {
			files = append(files, pathsIn(folder, binding.value.get("file"))...)
		}
	}
	return files
}

// pathsIn returns the paths in a scalar or a list.
func pathsIn(folder string, v *value) (paths []string) {
	if v == nil || v.kind == object {
		return nil
	}
	for _, name := range v.scalars() {
		paths = append(paths, beside(folder, name))
	}
	return paths
}
