// Package compression reads and writes HTTP bodies with the content coding gzip.
package compression

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// ErrUnsupported means that a body has another coding than gzip.
var ErrUnsupported = errors.New("the Content-Encoding must be gzip, or absent")

// IsGzip tells whether the body that a header describes is compressed with gzip.
func IsGzip(header http.Header) bool { return namesGzip(header.Get("Content-Encoding")) }

func namesGzip(coding string) bool {
	return strings.EqualFold(coding, "gzip") || strings.EqualFold(coding, "x-gzip")
}

// Open returns a body as it is once unpacked, with its length, which is negative if it is not known. The caller must limit
// how much it reads.
func Open(body io.Reader, length int64, header http.Header) (io.Reader, int64, error) {
	if length == 0 {
		return body, 0, nil
	}
	if IsGzip(header) {
		unpacked, err := gzip.NewReader(body)
		if err != nil {
			return nil, 0, fmt.Errorf("it is marked as gzip, but does not begin so: %w", err)
		}
		return unpacked, -1, nil
	}
	// Any other value is ignored, because some senders put a charset there.
	switch coding := strings.ToLower(header.Get("Content-Encoding")); {
	case coding == "br", coding == "compress", coding == "deflate", coding == "zstd", strings.Contains(coding, ","):
		return nil, 0, ErrUnsupported
	}
	return body, length, nil
}

// Accepted tells whether the sender of a request takes an answer in gzip.
func Accepted(header http.Header) bool {
	for entry := range strings.SplitSeq(header.Get("Accept-Encoding"), ",") {
		coding, weight, _ := strings.Cut(strings.ReplaceAll(entry, " ", ""), ";q=")
		if namesGzip(coding) {
			number, err := strconv.ParseFloat(weight, 64)
			return err != nil || number > 0
		}
	}
	return false
}

// Compress returns a body in gzip, and says so in its header.
func Compress(body []byte, header http.Header) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid, and a buffer takes every write.
	_, _ = writer.Write(body)
	_ = writer.Close()
	header.Set("Content-Encoding", "gzip")
	return packed.Bytes()
}
