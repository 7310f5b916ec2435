package catalog

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// thisBuild returns a text that differs between two programs whose compilers of processes may differ. It is never empty.
var thisBuild = sync.OnceValue(func() string {
	if info, known := debug.ReadBuildInfo(); known {
		if version := exactVersion(info); version != "" {
			return version
		}
	}
	checksum, err := checksumOfProgram()
	if err != nil {
		return rand.Text() // No other start trusts the summaries of this one.
	}
	return checksum
})

// exactVersion returns the version of this module in a program, or nothing if other code may have that version too.
func exactVersion(info *debug.BuildInfo) string {
	for _, module := range append(slices.Clip(info.Deps), &info.Main) {
		isThisModule := reflect.TypeFor[Catalog]().PkgPath() == module.Path+"/internal/engine/catalog"
		isExact := module.Replace == nil && module.Version != "(devel)" && !strings.HasSuffix(module.Version, "+dirty")
		if isThisModule && isExact {
			return module.Version
		}
	}
	return ""
}

func checksumOfProgram() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer program.Close()
	checksum := crc32.NewIEEE()
	size, err := io.Copy(checksum, program)
	return fmt.Sprintf("%d bytes with CRC %08x", size, checksum.Sum32()), err
}
