package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/llm"
	"github.com/parley/parley/internal/session/state"
	"github.com/parley/parley/internal/text"
	"github.com/parley/parley/internal/tools"
)

// Tool is a function that the model may call in a session with a state of type S.
// [NewTool] makes one.
type Tool[S any] struct {
	spec llm.ToolSpec
	run  func(ctx context.Context, turn *Turn[S], arguments json.RawMessage) (string, error)
	err  error
	rule *tools.Tool
}

// Turn is what a tool knows of the turn that called it.
type Turn[S any] struct {
	// ID stays the same when a [Bot] begins the turn again after a crash, so it can
	// make an outside effect safe to repeat. Each [Chat.Send] is a new turn.
	ID string
	// Session is the session's ID, and Thread the name of the thread.
	Session, Thread string
	// State is the tool's own copy, with the changes of the turn's earlier calls.
	// Change it in place. If the tool returns no error, the change is stored with the
	// turn, or dropped if the turn fails, except as [Tool.Recorded] says.
	State S
}

// NewTool makes a tool of a function. The name has 1 to 64 letters, digits, _ and -;
// the description tells the model when to call it.
//
// In is a struct, from which the JSON Schema of the arguments is made. A field is
// required unless it is omitempty or omitzero, and its jsonschema tag describes it.
// Arguments that do not fit never reach run. An Out that is a string goes to the model
// as it is, and any other as JSON, up to 64 KiB.
//
// The text of run's error goes to the model, which may repeat it to the user. A
// panic or a time-out is reported to the model too. The calls of one turn run one at a
// time, in the model's order; those of different sessions run concurrently.
//
// [New] and [Session.Chat] report a name or an In that cannot be used.
func NewTool[S, In, Out any](name, description string, run func(ctx context.Context, turn *Turn[S], input In) (Out, error)) Tool[S] {
	tool := Tool[S]{spec: llm.ToolSpec{Name: name, Description: description}}
	var resolved *jsonschema.Resolved
	tool.spec.Schema, resolved, tool.err = inputSchema[In]()
	if tool.err != nil || run == nil {
		return tool
	}
	tool.run = func(ctx context.Context, turn *Turn[S], arguments json.RawMessage) (string, error) {
		var input In
		err := state.Validate(resolved, arguments)
		if err == nil {
			input, err = decode[In](arguments)
		}
		if err != nil {
			return "", fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
		}
		output, err := run(ctx, turn, input)
		if err != nil {
			return "", err
		}
		if text, ok := any(output).(string); ok {
			return text, nil
		}
		encoded, err := text.JSON(output)
		return string(encoded), err
	}
	return tool
}

func inputSchema[In any]() (json.RawMessage, *jsonschema.Resolved, error) {
	schema, err := schemaOf[In]()
	if err != nil {
		return nil, nil, err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, nil, err
	}
	source, err := json.Marshal(schema)
	return source, resolved, err
}

// bind turns typed tools into the engine's.
func (b *Bridge[S]) bind(tools []Tool[S]) ([]engine.Tool, error) {
	var bound []engine.Tool
	for _, tool := range tools {
		if tool.err != nil {
			return nil, fmt.Errorf("the input of the tool %q: %w", tool.spec.Name, tool.err)
		}
		if tool.run == nil {
			return nil, fmt.Errorf("the tool %q has no function; give NewTool one", tool.spec.Name)
		}
		bound = append(bound, engine.Tool{ToolSpec: tool.spec, Rule: tool.rule, Run: func(ctx context.Context, use engine.ToolUse) (engine.ToolResult, error) {
			return b.runTool(ctx, tool, use)
		}})
	}
	return bound, nil
}

func (b *Bridge[S]) runTool(ctx context.Context, tool Tool[S], use engine.ToolUse) (result engine.ToolResult, err error) {
	turn := &Turn[S]{ID: use.Turn, Session: use.Session, Thread: use.Thread}
	if turn.State, err = decodeState[S](use.State); errors.Is(err, ErrStateMismatch) {
		// The cause can quote the state, so only the model is told it.
		b.logger.Warn("a tool was not run, since the stored state does not fit the Go type", "ref", use.Turn, "session", use.Session, "tool", tool.spec.Name)
	}
	if err != nil {
		return result, err
	}
	before, err := text.JSON(turn.State)
	if err != nil {
		return result, err
	}
	if result.Text, err = tool.run(context.WithValue(ctx, holdKey{b.core, use.Session}, true), turn, use.Arguments); err != nil {
		return result, err
	}
	after, err := encodeState(turn.State)
	if !bytes.Equal(before, after) {
		result.State = after
	}
	return result, err
}
