package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/parley/parley/internal/text"
)

const maxFileBytes = 256 << 10

// readFile returns a file's text. Its errors leave the path out, because a
// secret given to a _FILE variable by mistake arrives here as one.
func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", unreadable(err)
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("larger than the limit of %d KiB; check that it is the right file", maxFileBytes>>10)
	}
	return text.Decode(data)
}

func unreadable(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot be read (%w); check the path and its permissions", err)
}
