package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/sessionstore"
)

const maxMessageBytes = 1 << 20

// ChatConfig says where a [Chat] talks, and how. Every field may be left out.
type ChatConfig struct {
	// Thread is one line of at most 255 bytes. The default is "main".
	Thread string
	// System is a system prompt, and Context the name of one: set at most one. The
	// thread keeps it from its next turn on, for later chats that set neither. The
	// Context of "main" also applies to threads that have none.
	System  string
	Context string
	// Model names another model on the server of [Config].Model.
	Model   string
	Options Options
	// Consent decides on each call that needs it: see [Tool.WithConsent]. It runs on the goroutine
	// of Send or Stream, with the session held, and may block until ctx ends. That time does not
	// count towards the turn's. After an error the call is not run, and the model is told.
	Consent func(ctx context.Context, request ConsentRequest) (approved bool, err error)
}

// Chat talks in one thread of a session. It needs no closing.
type Chat struct {
	core *core
	// request is what each turn starts from.
	request engine.Request
	// operation is the session's.
	operation func(verb string) string
}

// Reply is the stored answer of a turn.
type Reply struct {
	// Turn is the ID that the turn's tools were given.
	Turn string
	// Text is all that the model said, before and after any tool calls.
	Text string
	// Notice is for the reader, and usually empty. It says so if the answer was cut
	// short, or if something was given up to get it.
	Notice string
	// Sources is a line for the reader that names the context's files that the model was
	// given, with their pages or headings. It is empty if there were none.
	Sources string
	// InputTokens and OutputTokens cover all the turn's calls to the model. They are
	// estimates if the server gave no count.
	InputTokens, OutputTokens int
}

// Chat opens a thread, new or old, and stores nothing until a turn is answered.
// Any tools given are offered in this chat alone, besides those of the [Config].
func (s *Session[S]) Chat(config ChatConfig, tools ...Tool[S]) (*Chat, error) {
	request := engine.Request{
		At: locate.Outside("", s.id, config.Thread), System: config.System, Context: config.Context, Model: strings.TrimSpace(config.Model),
	}
	request.Consent = s.bridge.askWith(s.id, config.Consent)
	request.CheckSession = func(view session.View) error {
		if view.Version == 0 {
			return ErrNotFound
		}
		_, err := decodeState[S](s.bridge.engine.StateOf(view.Head))
		return err
	}
	var badOptions, badTools, twoPrompts error
	request.Options, badOptions = config.Options.checked()
	request.Tools, badTools = s.bridge.bind(tools)
	if badTools == nil {
		badTools = engine.CheckTools(slices.Concat(s.bridge.tools, request.Tools))
	}
	if config.System != "" && config.Context != "" {
		twoPrompts = errors.New("set System or Context, not both")
	}
	if err := errors.Join(request.At.Check(), twoPrompts, badOptions, badTools); err != nil {
		return nil, fmt.Errorf("%s: %w", s.operation("open a chat in"), err)
	}
	return &Chat{core: s.bridge.core, request: request, operation: s.operation}, nil
}

// Send asks the model, with the thread's history and the session's state, and runs
// the tools that it calls. The message can have up to 1 MiB.
//
// A turn that fails stores nothing, unless it has called a [Tool.Recorded] tool: then the
// error says what ran. If the store fails or ctx ends during the write itself, the turn
// may have been stored, whole.
func (c *Chat) Send(ctx context.Context, message string) (Reply, error) {
	return c.Stream(ctx, message, nil)
}

// Stream is [Chat.Send], and also gives onText each piece of the answer as it
// arrives, on the calling goroutine. To abandon the turn, end ctx or return an error
// from onText: Stream hangs up on the model, stores nothing and returns that error.
// The session is held meanwhile, so onText must not update or send in it.
func (c *Chat) Stream(ctx context.Context, message string, onText func(piece string) error) (Reply, error) {
	var draft engine.Draft
	err := c.core.call(ctx, c.operation("send in"), func(ctx context.Context) (err error) {
		if err := checkMessage(message); err != nil {
			return err
		}
		if err := c.core.checkNotHeld(ctx, c.request.At.Session); err != nil {
			return err
		}
		ctx, abandon := context.WithCancelCause(ctx)
		defer abandon(nil)
		request := c.request
		request.Input = []session.Message{{Role: session.User, Text: message}}
		if onText != nil {
			request.OnText = func(piece string) {
				if ctx.Err() != nil {
					return
				}
				if err := onText(piece); err != nil {
					abandon(err)
				}
			}
		}
		draft, err = c.core.engine.Ask(ctx, request)
		if err != nil && ctx.Err() != nil {
			if ran := session.ActionsNotice(draft.Turn.Actions); ran != "" {
				return fmt.Errorf("%w: %s", context.Cause(ctx), ran)
			}
			return context.Cause(ctx)
		}
		if failure, ok := errors.AsType[*engine.Failure](err); ok {
			return fmt.Errorf("%w: %s: %w", ErrNoAnswer, failure.Notice, failure.Cause)
		}
		if errors.Is(err, engine.ErrStateMoved) {
			return fmt.Errorf("the state was changed during the turn, which is not stored: %w", sessionstore.ErrConflict)
		}
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	turn := draft.Turn
	return Reply{Turn: turn.ID, Text: turn.Answer(), Notice: turn.Notice, Sources: draft.SourcesLine, InputTokens: int(draft.Usage.Input), OutputTokens: int(draft.Usage.Output)}, nil
}

func checkMessage(message string) error {
	switch {
	case len(message) > maxMessageBytes:
		return fmt.Errorf("a message can have at most %d bytes; this one has %d", maxMessageBytes, len(message))
	case strings.TrimSpace(message) == "":
		return errors.New("the message is empty")
	}
	return nil
}
