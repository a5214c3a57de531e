package command

import (
	"context"
	"strings"

	"github.com/parley/parley/internal/locate"
)

func (c *call) help(context.Context) (Result, error) {
	var out strings.Builder
	if c.At.Extent != locate.Named {
		out.WriteString("Mention me or send me a direct message, and I answer. A *context* is a named set of instructions that shapes my answers.\n\n")
	}
	for _, spec := range Table() {
		out.WriteString("- " + c.typed(spec.Usage()) + ": " + spec.Summary + "\n")
	}
	if c.At.Extent != locate.Named {
		out.WriteString("\nAnywhere, a thread included, you can mention me and start with `!`, as in `!status`. A direct message needs no mention.")
	}
	return Result{Text: out.String()}, nil
}
