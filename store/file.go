package store

import (
	"context"
	"io"
)

// File is a store that lies in one file, which it can copy and shrink while it is in use.
type File interface {
	Store
	// Backup writes a file that holds the store as it was at one moment, with every commit acknowledged before the
	// call. Commits go on meanwhile. Before the first byte it calls sized, if that is not nil, with the length.
	Backup(ctx context.Context, w io.Writer, sized func(bytes int64)) error
	// Compact gives the file's unused space back, and returns its length in bytes before and after. Commits may
	// be slower meanwhile; reads go on. Records keep their revisions, and a failure loses nothing.
	Compact(ctx context.Context) (before, after int64, err error)
}
