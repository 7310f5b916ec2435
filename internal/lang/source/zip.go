package source

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxLocalZip bounds a zip on the command line, unpacked.
	maxLocalZip = 1 << 30
	// entryCost is the least that an entry counts for, so that the limit on size bounds their number too.
	entryCost = 1024
	// copies is how many times its limit the processes of a zip may read together.
	copies    = 8
	maxName   = 1024
	encrypted = 1 // of an entry's flags
)

// ErrTooLarge is a zip that would unpack to more than its limit.
var ErrTooLarge = errors.New("the zip is too large when unpacked")

// ErrTooManyCopies is a zip that is small enough, but in which too many processes import large files.
var ErrTooManyCopies = fmt.Errorf("the processes, each with its own copy of what it imports, are more than %d times the limit of a zip; deploy fewer at once", copies)

// Zip is the processes in a zip, which can import nothing outside it. Limit bounds its size when unpacked.
func Zip(data []byte, limit int64) (Source, error) {
	left := uint64(limit)
	archive, err := readZip(data, &left)
	if err == nil {
		err = openServiceUnits(archive, &left)
	}
	if err != nil {
		return Source{}, err
	}
	shown := func(name string) string {
		if name == "." {
			return "the zip"
		}
		return name
	}
	return Source{FS: composed{archive}, Path: ".", shown: shown, maxRead: copies * min(limit, math.MaxInt64/copies)}, nil
}

// readZip checks the entries of a zip, and takes their sizes from what is left of a limit.
func readZip(data []byte, left *uint64) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Backslashes cause that error, and entryName has its own check.
		return nil, errors.New("this is not a zip, or it is cut short")
	}
	var files []*zip.File
	seen := map[string]bool{}
	for _, file := range archive.File {
		// The declared size is enough, because archive/zip reads no further.
		size := max(file.UncompressedSize64, entryCost)
		if size > *left {
			return nil, ErrTooLarge
		}
		*left -= size
		name, err := entryName(file.Name)
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(file.Name, `\`) || file.Mode().IsDir() {
			continue
		}
		switch {
		case seen[name]:
			return nil, fmt.Errorf("the zip has %q twice", name)
		case file.Flags&encrypted != 0:
			return nil, fmt.Errorf("%q is encrypted; make the zip without a password", name)
		case file.Mode()&fs.ModeSymlink != 0:
			return nil, fmt.Errorf("%q is a symbolic link; put the file itself in the zip", name)
		case file.Method != zip.Store && file.Method != zip.Deflate:
			return nil, fmt.Errorf("%q is compressed by method %d; make the zip with Deflate", name, file.Method)
		}
		file.Name = name
		seen[name] = true
		files = append(files, file)
	}
	archive.File = files // The archive builds its folders from this list at the first Open.
	return archive, nil
}

// entryName returns a name as a path of a file system. Windows writes backslashes and, as the format has it, code
// page 437; macOS writes an accent apart from its letter.
func entryName(name string) (string, error) {
	if len(name) > maxName {
		return "", fmt.Errorf("the zip has a name of more than %d bytes: %.40q…", maxName, name)
	}
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // Every byte is valid in that code page.
	}
	name = path.Clean(strings.TrimLeft(strings.ReplaceAll(norm.NFC.String(name), `\`, "/"), "/"))
	if !fs.ValidPath(name) {
		return "", fmt.Errorf("%q lies outside the zip; make it from a folder that holds all its files", name)
	}
	return name, nil
}

// composed finds a file however the accents of its name are written.
type composed struct{ archive *zip.Reader }

func (c composed) Open(name string) (fs.File, error) { return c.archive.Open(norm.NFC.String(name)) }

// isZip takes a process archive of jBPM for one too.
func isZip(name string, info fs.FileInfo) bool {
	return !info.IsDir() && slices.Contains([]string{".zip", ".par", ".jar"}, strings.ToLower(filepath.Ext(name)))
}

func openZip(name string) (Source, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return Source{}, err
	}
	s, err := Zip(data, maxLocalZip)
	if errors.Is(err, ErrTooLarge) {
		return Source{}, fmt.Errorf("%s: %w (more than %d GiB); unpack it and give the folder", name, err, maxLocalZip>>30)
	}
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", name, err)
	}
	s.Name = name
	s.isZip = true
	s.shown = func(file string) string { return filepath.Join(name, file) }
	return s, nil
}
