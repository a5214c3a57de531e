// Package download bounds the size of an attachment as it is fetched.
package download

import (
	"fmt"
	"io"

	"github.com/parley/parley/adapters"
)

// CheckSize refuses a file of more than limit bytes, in words that may be shown.
func CheckSize(size, limit int) error {
	switch {
	case size <= limit:
		return nil
	case limit >= 10<<10:
		return &adapters.RefusedError{Reason: fmt.Sprintf("It is over the limit of %d KiB.", limit>>10)}
	}
	return &adapters.RefusedError{Reason: fmt.Sprintf("It is over the limit of %d bytes.", limit)}
}

// Read checks the size again, since a platform's word for it can be wrong.
func Read(body io.Reader, limit int) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("download a file: %w", err)
	}
	if err := CheckSize(len(content), limit); err != nil {
		return nil, err
	}
	return content, nil
}
