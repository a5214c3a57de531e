package app

import (
	"fmt"
	"os"

	"github.com/parley/parley/internal/config"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/state"
)

// stateType returns the configured type of state, and the tool that changes it.
func stateType(settings config.State) (*state.Schema, []engine.Tool, error) {
	source := []byte(state.DefaultSchema)
	if settings.SchemaFile != "" {
		var err error
		if source, err = os.ReadFile(settings.SchemaFile); err != nil {
			return nil, nil, fmt.Errorf("state.schema_file: %w", err)
		}
	}
	schema, err := state.Parse(source)
	if err != nil || !settings.Tool {
		return schema, nil, err
	}
	tool, err := engine.StateTool(schema)
	return schema, []engine.Tool{tool}, err
}
