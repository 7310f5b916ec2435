package bolt

import (
	"os"
	"syscall"
)

// shrinkRemoved frees a large file's blocks a stretch at a time, because freeing all at once holds up the fsync of
// other files. It leaves alone a file that still has a name, such as a hard link, or that somebody has locked.
func shrinkRemoved(handle *os.File) {
	const stretch = 16 << 20
	var info syscall.Stat_t
	descriptor := int(handle.Fd())
	if syscall.Fstat(descriptor, &info) != nil || info.Nlink > 0 || syscall.Flock(descriptor, syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return
	}
	for size := info.Size - stretch; size > stretch; size -= stretch {
		if handle.Truncate(size) != nil {
			return
		}
	}
}
