// Package watch tells when the files that a command reads have changed.
//
// It watches folders, since many editors save by replacing a file. It reports only changes to the command's inputs,
// which it lists anew after each burst of events. So backup files, logs and reports cause nothing, wherever they lie.
package watch

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quietTime is how long the files must rest before they are read, since an editor may save in several writes.
const quietTime = 150 * time.Millisecond

// Change is the outcome of a burst of edits.
type Change struct {
	// Files are the absolute paths of the inputs that were written, added or removed, in order.
	Files []string
	// Err says that later edits may go unnoticed.
	Err error
}

// Has tells whether a file has changed, or the file to which it links.
func (c Change) Has(path string) bool {
	path = Resolve(path)
	target, _ := filepath.EvalSymlinks(path)
	return slices.Contains(c.Files, path) || slices.Contains(c.Files, target)
}

type watcher struct {
	events *fsnotify.Watcher
	list   func(*Inputs)
	inputs *Inputs
	// changed has the files that are yet to be reported.
	changed map[string]bool
}

// Start reports changes until the context ends. It calls list for the inputs, now and whenever they may be others.
// Edits that are made while nobody receives are reported afterwards.
func Start(ctx context.Context, list func(*Inputs)) (<-chan Change, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	w := &watcher{events: events, list: list, changed: map[string]bool{}}
	if err := w.renewInputs(); err != nil {
		_ = events.Close()
		return nil, err
	}
	changes := make(chan Change)
	go w.report(ctx, changes)
	return changes, nil
}

func (w *watcher) report(ctx context.Context, changes chan<- Change) {
	defer w.events.Close()
	var (
		quiet <-chan time.Time
		next  Change
		// outlet is nil unless next is ready to be sent.
		outlet chan<- Change
	)
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-w.events.Events:
			if w.note(event) {
				quiet, outlet = time.After(quietTime), nil
			}
		case <-w.events.Errors: // Events were lost, and comparing the files makes up for them.
			quiet, outlet = time.After(quietTime), nil
		case <-quiet:
			next = w.compare()
			if len(next.Files) > 0 {
				outlet = changes
			}
		case outlet <- next:
			outlet = nil
			clear(w.changed)
		}
	}
}

// note takes in an event, and tells whether it may have changed the inputs.
func (w *watcher) note(event fsnotify.Event) bool {
	path := filepath.Clean(event.Name)
	if _, isInput := w.inputs.files[path]; isInput {
		if event.Has(fsnotify.Write) { // The file's time may be too coarse to show this.
			w.changed[path] = true
		}
		return true
	}
	changesEntries := event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename)
	return changesEntries && (w.inputs.searched[filepath.Dir(path)] || w.inputs.folders[path])
}

func (w *watcher) compare() Change {
	before := w.inputs.files
	err := w.renewInputs()
	after := w.inputs.files
	for _, files := range []map[string]os.FileInfo{before, after} {
		for path := range files {
			if !isUnchanged(before[path], after[path]) {
				w.changed[path] = true
			}
		}
	}
	return Change{Files: slices.Sorted(maps.Keys(w.changed)), Err: err}
}

func isUnchanged(before, after os.FileInfo) bool {
	if before == nil || after == nil {
		return before == nil && after == nil
	}
	return os.SameFile(before, after) && before.Size() == after.Size() && before.Mode() == after.Mode() && before.ModTime().Equal(after.ModTime())
}

// renewInputs lists the inputs and watches their folders. A folder may change before its watch begins, so the inputs are
// listed again for as long as they bring new folders.
func (w *watcher) renewInputs() error {
	for {
		w.inputs = newInputs()
		w.list(w.inputs)
		watchedBefore := len(w.events.WatchList())
		var failure error
		for folder := range w.inputs.folders {
			// A missing folder is awaited in the one above it. What cannot be read is for the command to report.
			if err := w.events.Add(folder); err != nil && isReadableFolder(folder) {
				failure = fmt.Errorf("cannot watch %s: %w; name fewer folders, or raise the system's limit on watches", folder, err)
			}
		}
		if len(w.events.WatchList()) <= watchedBefore {
			return failure
		}
	}
}

func isReadableFolder(path string) bool {
	_, err := os.ReadDir(path)
	return err == nil
}
