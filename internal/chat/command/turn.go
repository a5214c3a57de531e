package command

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/library/pattern"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
)

// Question is a turn that a command asks for.
type Question struct {
	Text string       `json:"text,omitempty"`
	Task session.Task `json:"task,omitzero"`
	// Retry asks for the last question to be answered again.
	Retry bool `json:"retry,omitempty"`
	// Turn, if set, is the turn that must still be the last for a retry.
	Turn string `json:"turn,omitempty"`
	// Asker, if set, is the person who must have asked in the turn that a retry replaces.
	Asker string `json:"asker,omitempty"`
}

// Words is the question as the history keeps it.
func (q Question) Words() string {
	if q.Task.OnThread {
		return "Apply the pattern " + q.Task.Pattern + " to the thread so far."
	}
	return q.Text
}

// Reword is Words for a message that was edited after its turn had applied a task.
func Reword(message string, task session.Task) string {
	line, isCommand := Line(message)
	spec, args, err := syntax.parse(Request{Line: line})
	if !isCommand || err != nil || spec.Path != "pattern run" || task.Pattern == "" {
		return message
	}
	_, input := cutVariables(args["text"], slices.Collect(maps.Keys(task.Variables)))
	return Question{Text: input, Task: task}.Words()
}

// Intent is what intake needs to know of a line before it is run.
type Intent struct {
	// Known is set if the line starts with the name of a command.
	Known bool
	// Asked is the text of an "ask", which can be queued as the question that it is.
	Asked string
	// RunsPattern is set if it ends in a turn, which may open a thread.
	RunsPattern bool
	Stops       bool
	Unmutes     bool
}

// Peek reads a line without running it.
func Peek(line string) Intent {
	intent := Intent{Known: isKnown(line)}
	if spec, args, err := syntax.parse(Request{Line: line}); err == nil {
		intent.RunsPattern = spec.Path == "pattern run" && args["name"] != ""
		intent.Stops = spec.Path == "stop"
		intent.Unmutes = spec.Path == "unmute"
		if spec.Path == "ask" {
			intent.Asked = args["text"]
		}
	}
	return intent
}

// turnCommands start and stop turns.
type turnCommands struct {
	engine *engine.Engine
}

func ask(_ context.Context, c *call) (Result, error) {
	return Result{Question: &Question{Text: c.args["text"]}}, nil
}

func runPattern(ctx context.Context, c *call, shelf *library.Shelf, item library.Item) (Result, error) {
	body, err := shelf.Text(ctx, item)
	if err != nil {
		return Result{}, err
	}
	needed := pattern.Variables(body)
	question := Question{Task: session.Task{Pattern: item.Name}}
	question.Task.Variables, question.Text = cutVariables(c.args["text"], needed)
	if _, err := pattern.Expand(body, "", question.Task.Variables); err != nil {
		refused, _ := refusal.From(err)
		return Result{}, refusal.New(refused.Kind, "%s Type: %spattern run %s %s=… [TEXT]", refused.Message, c.prefix, asTyped(item.Name), strings.Join(needed, "=… "))
	}
	question.Task.OnThread = question.Text == "" && len(c.request.Files) == 0
	if question.Task.OnThread && c.at.OpensThreads {
		return Result{}, refusal.New(refusal.Invalid, "There is no thread here to apply it to. Give a text after the name, or mention me in a thread with: !pattern run %s", asTyped(item.Name))
	}
	return Result{Question: &question}, nil
}

// cutVariables takes the KEY=VALUE pairs off the front of s. Only the pattern's
// own variables count, so a text that starts with "x=1" stays text.
func cutVariables(s string, names []string) (values map[string]string, rest string) {
	values = map[string]string{}
	for {
		key, after, found := strings.Cut(strings.TrimLeftFunc(s, unicode.IsSpace), "=")
		at := slices.Index(names, key)
		if at < 0 {
			at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
		}
		if !found || at < 0 {
			return values, trimText(s)
		}
		values[names[at]], s = cutPhrase(after)
	}
}
