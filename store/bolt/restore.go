package bolt

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"
)

var (
	errNotABackup    = errors.New("this is not a bpelrun backup")
	errBackupShort   = errors.New("the backup is cut short; copy it again, or use another")
	errBackupDamaged = errors.New("the backup is damaged; copy it again, or use another")
)

// Restore makes a store at path, and its folder if need be, from a backup or from a copy of a closed store's file. It
// checks all of it, and the store comes out compacted. If path exists the error is an [fs.ErrExist].
func Restore(from io.Reader, path string) (err error) {
	exists := fmt.Errorf("%s: %w, and is never overwritten; move it away, or restore to another data folder", path, fs.ErrExist)
	if _, err := os.Lstat(path); err == nil {
		return exists
	}
	folder := filepath.Dir(path)
	made := missingFolders(folder)
	defer func() {
		for i := 0; err != nil && i < len(made); i++ {
			_ = os.Remove(made[i])
		}
	}()
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(folder, filepath.Base(path)+".restore-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	backup := filepath.Join(work, "backup")
	draft := filepath.Join(work, "store")
	size, err := receive(from, backup)
	if err != nil {
		return err
	}
	if err := unpack(backup, size, draft); err != nil {
		return err
	}
	if err := os.Link(draft, path); errors.Is(err, fs.ErrExist) { // A rename would replace what has appeared meanwhile.
		return exists
	} else if err != nil {
		return err
	}
	for _, name := range append(made, path) {
		if err := syncName(name); err != nil {
			return errors.Join(err, os.Remove(path))
		}
	}
	return nil
}

// missingFolders returns a folder and those above it, as far as they do not exist.
func missingFolders(folder string) (missing []string) {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, folder)
	}
	return missing
}

// A bbolt file has this number after the header of its first page, and every size of page is a multiple of smallestPageSize.
const (
	magic            = 0xED0CDAED
	magicAt          = 16
	smallestPageSize = 512
)

// receive saves a backup, checks its seal if it has one, and returns its size.
func receive(from io.Reader, path string) (int64, error) {
	buffered := bufio.NewReader(from)
	switch start, err := buffered.Peek(magicAt + 4); {
	case err != nil && err != io.EOF:
		return 0, fmt.Errorf("reading the backup: %w", err)
	case len(start) == 0:
		return 0, fmt.Errorf("%w: it is empty", errNotABackup)
	case err != nil || binary.NativeEndian.Uint32(start[magicAt:]) != magic:
		return 0, fmt.Errorf("%w; if it is compressed or in an archive, unpack it first", errNotABackup)
	}
	saved, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer saved.Close()
	size, err := io.Copy(saved, buffered)
	if err != nil {
		return 0, fmt.Errorf("copying the backup: %w", err)
	}
	if size%smallestPageSize == 0 { // It is a store's own file, which has no seal.
		return size, nil
	}
	return size, checkSeal(saved, size)
}

func checkSeal(backup io.ReaderAt, size int64) error {
	if size%smallestPageSize != sealSize {
		return errBackupShort
	}
	seal := make([]byte, sealSize)
	if _, err := backup.ReadAt(seal, size-sealSize); err != nil {
		return err
	}
	if !bytes.HasPrefix(seal, []byte(sealPrefix)) {
		return errBackupShort
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(backup, 0, size-sealSize)); err != nil {
		return err
	}
	if !bytes.Equal(seal, sum.Sum([]byte(sealPrefix))) {
		return errBackupDamaged
	}
	return nil
}

// unpack builds a store from a backup's records, so nothing of the backup's own structure is relied on afterwards.
func unpack(backup string, size int64, path string) error {
	if size < 2*int64(os.Getpagesize()) {
		return errBackupShort
	}
	from, err := bbolt.Open(backup, 0o600, &bbolt.Options{ReadOnly: true})
	if err != nil {
		return fmt.Errorf("%w (%w)", errBackupDamaged, err)
	}
	defer from.Close()
	err = catchDamage(func() error {
		return from.View(func(tx *bbolt.Tx) error {
			if tx.Size() > size {
				return errBackupShort
			}
			if tx.Bucket(formatBucket) == nil {
				return fmt.Errorf("%w, but another program's bbolt file", errNotABackup)
			}
			return inspectBuckets(tx, size)
		})
	})
	if err == nil {
		err = rebuild(from, path)
	}
	if errors.Is(err, errDamaged) {
		return errBackupDamaged
	}
	return err
}

func rebuild(from *bbolt.DB, path string) error {
	to, err := openDraft(path, 0)
	if err != nil {
		return err
	}
	view := func(read func(*bbolt.Tx) error) error {
		return catchDamage(func() error { return from.View(read) })
	}
	err = to.copyStore(context.Background(), view)
	if err == nil {
		err = to.finish(view, nil)
	}
	return errors.Join(err, to.db.Close())
}
