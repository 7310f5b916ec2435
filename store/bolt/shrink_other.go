//go:build !linux

package bolt

import "os"

// shrinkRemoved leaves the file to the system.
func shrinkRemoved(*os.File) {}
