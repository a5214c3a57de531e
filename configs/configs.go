// Package configs holds the files that are built into Parley.
package configs

import (
	"embed"
	"io/fs"
)

//go:embed contexts
var starters embed.FS

// Starters returns the built-in library, with each context at contexts/NAME.md.
func Starters() fs.FS { return starters }
