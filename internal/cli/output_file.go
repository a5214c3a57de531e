package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/parley/parley/internal/text"
)

// checkOutput refuses a file that could not be written, before the model is paid.
func checkOutput(name string) error {
	if err := writeOutput(name, ""); err != nil {
		return err
	}
	return os.Remove(name)
}

// writeOutput creates a file, and never replaces one.
func writeOutput(name, content string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("the file %s already exists and is not overwritten; rename it, or give -o another name", name)
	}
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", name, text.Pathless(err))
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
