package source

import (
	"io/fs"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/bpel11/suitcase"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/ibm/scdl"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/ode/endpointfile"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/composite"
)

// recorder is the file system as the compiler sees it. It keeps the files that the compiler reads, which that does
// not give out if the process has a mistake.
type recorder struct {
	fs.FS
	root     string // the folder of the deployment
	files    map[string][]byte
	searched int64
}

func (r *recorder) ReadFile(name string) ([]byte, error) {
	data, err := fs.ReadFile(r.FS, name)
	if err == nil {
		if endpointfile.Is(name) {
			data = endpointfile.Redact(data)
		}
		data = suitcase.Redact(name, data)
		data = composite.Redact(name, data)
		data = scdl.Redact(name, data)
		r.files[name] = data
	}
	return data, err
}

// Open is how the compiler looks into a file that it may not need.
func (r *recorder) Open(name string) (fs.File, error) {
	if info, err := fs.Stat(r.FS, name); err == nil {
		r.searched += info.Size()
	}
	return r.FS.Open(name)
}

// ReadDir lists nothing outside the deployment, which keeps the compiler's searches inside it.
func (r *recorder) ReadDir(name string) ([]fs.DirEntry, error) {
	if r.root != "." && !strings.HasPrefix(name+"/", r.root+"/") {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrPermission}
	}
	return fs.ReadDir(r.FS, name)
}
