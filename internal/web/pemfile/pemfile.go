// Package pemfile reads files of certificates and keys.
package pemfile

import (
	"crypto/x509"
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text of a file in UTF-8. The file may have a byte order mark, and be in UTF-16 if it has.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// ReadAuthorities returns the certificates of a file, as authorities to trust.
func ReadAuthorities(path string) (*x509.CertPool, error) {
	certificates, err := Read(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return pool, nil
}
