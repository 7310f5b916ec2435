package bolt

import (
	"os"
	"path/filepath"
)

// newSpool makes a temporary file beside the store. The caller calls discard when it is done with it.
func (f *file) newSpool(purpose string) (spool *os.File, discard func(), err error) {
	spool, err = os.CreateTemp(filepath.Dir(f.path), filepath.Base(f.path)+"."+purpose+"-*")
	if err != nil {
		return nil, nil, err
	}
	// It is removed now, so that a crash leaves no copy. Windows refuses while it is open.
	isRemoved := os.Remove(spool.Name()) == nil
	return spool, func() {
		closeRemoved(spool)
		if !isRemoved {
			_ = os.Remove(spool.Name())
		}
	}, nil
}

// closeRemoved closes the last handle of a file whose name is gone. The file system then frees its blocks.
func closeRemoved(handle *os.File) {
	shrinkRemoved(handle)
	_ = handle.Close() // Nothing of its content is needed.
}
