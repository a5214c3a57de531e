package prompt

import "github.com/parley/parley/internal/llm"

// Billed lists what a provider charges for one call to Stream: the tries that it began to
// answer and that failed, and the last one. A request that it refused costs nothing. Where
// it gave no count, the tokens are estimated, and those of the request come from input.
func Billed(reply llm.Reply, err error, input func() int) []llm.Usage {
	var billed []llm.Usage
	for _, try := range reply.Abandoned {
		if try.Usage == (llm.Usage{}) {
			try.Usage = llm.Usage{Input: input(), Output: (try.Bytes + 3) / 4, Estimated: true}
		}
		billed = append(billed, try.Usage)
	}
	brokeOff := reply.End == llm.Cut || reply.End == llm.Stalled || reply.End == llm.Endless
	used := reply.Usage
	switch {
	case used != llm.Usage{} && brokeOff: // the count may be from the start of the stream
		used.Output = max(used.Output, outputTokens(reply))
		used.Estimated = true
	case used != llm.Usage{}:
	case err != nil && !brokeOff && reply.Text == "":
		return billed
	default:
		used = llm.Usage{Input: input(), Output: outputTokens(reply), Estimated: true}
	}
	return append(billed, used)
}

func outputTokens(reply llm.Reply) int {
	tokens := textTokens(reply.Text) + textTokens(reply.Reasoning)
	for _, call := range reply.ToolCalls {
		tokens += textTokens(call.Name) + textTokens(call.Arguments)
	}
	return tokens
}
