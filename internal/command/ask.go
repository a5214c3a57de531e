package command

import "context"

func (c *call) ask(context.Context) (Result, error) { return Result{Question: c.args["text"]}, nil }

// Question returns the text of an "ask" command, and "" for any other line. Such
// a message can be queued as the question that it is.
func Question(line string) string {
	if spec, args, err := parse(Request{Line: line}); err == nil && spec.Path == "ask" {
		return args["text"]
	}
	return ""
}
