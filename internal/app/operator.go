package app

import (
	"github.com/parley/parley/internal/fabric"
	"github.com/parley/parley/internal/library"
)

// Operator acts on the global library in the name of a way in, such as "cli".
// Set its Team to one from Teams.Find to act on another.
func (a *App) Operator(way string) fabric.Operator {
	return fabric.Operator{Engine: a.Engine, Stored: a.Backend.Sessions(), Author: library.Author{ID: way}}
}
