package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// responseEvent is the part of an event that Parley reads. go-openai's type drops
// encrypted reasoning, and fails on an error whose code is a number.
type responseEvent struct {
	Type     openai.ResponseStreamEventType `json:"type"`
	Delta    looseText                      `json:"delta"`
	Item     json.RawMessage                `json:"item"`
	Error    json.RawMessage                `json:"error"`
	Message  looseText                      `json:"message"`
	Response struct {
		Status     openai.ResponseStatus            `json:"status"`
		Error      json.RawMessage                  `json:"error"`
		Incomplete openai.ResponseIncompleteDetails `json:"incomplete_details"`
		Output     []json.RawMessage                `json:"output"`
		Usage      openai.ResponseUsage             `json:"usage"`
	} `json:"response"`
}

type outputItem struct {
	Type      string                         `json:"type"`
	ID        string                         `json:"id"`
	Phase     string                         `json:"phase"`
	CallID    string                         `json:"call_id"`
	Name      string                         `json:"name"`
	Arguments looseText                      `json:"arguments"`
	Summary   []openai.ResponseSummaryPart   `json:"summary"`
	Content   []openai.ResponseOutputContent `json:"content"`
	Encrypted string                         `json:"encrypted_content"`
}

// responsesDecoder reads the events of one stream of the Responses API. Text is taken
// as it comes. Calls and reasoning are taken whole, when their item is done.
type responsesDecoder struct {
	sawItem       bool
	sawText       bool // since the last message was done
	textDone      bool // a message with text is done, so more text is a new paragraph
	argumentBytes int  // of calls that are not done
}

func (d *responsesDecoder) feed(raw []byte, answer *assembler) error {
	var event responseEvent
	err := json.Unmarshal(raw, &event)
	switch {
	case present(event.Error) || event.Type == openai.ResponseStreamEventError || event.Type == "" && event.Message != "":
		return parseRefusal(http.StatusOK, raw)
	case err != nil:
		return errBadChunk
	case answer.ended:
		return nil
	}
	switch event.Type {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		d.addText(string(event.Delta), answer)
	case openai.ResponseStreamEventReasoningTextDelta, openai.ResponseStreamEventReasoningSummaryTextDelta:
		answer.addReasoning(string(event.Delta))
	case openai.ResponseStreamEventFunctionArgumentsDelta:
		d.argumentBytes += len(event.Delta)
		if d.argumentBytes > answer.room {
			answer.cutOff()
		}
	case openai.ResponseStreamEventOutputItemDone:
		d.sawItem = true
		return d.addItem(event.Item, answer)
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
		return d.finish(&event, answer)
	default: // progress, and the events of tools that Parley does not offer
	}
	return nil
}

func (d *responsesDecoder) addText(text string, answer *assembler) {
	if text == "" {
		return
	}
	if d.textDone {
		text = "\n\n" + text
	}
	d.textDone = false
	d.sawText = true
	answer.addText(text)
}

func (d *responsesDecoder) addItem(raw json.RawMessage, answer *assembler) error {
	var item outputItem
	if json.Unmarshal(raw, &item) != nil {
		return errBadChunk
	}
	switch item.Type {
	case "message":
		if !d.sawText {
			for _, part := range item.Content {
				d.addText(cmp.Or(part.Text, part.Refusal), answer)
			}
		}
		d.sawText = false
		d.textDone = answer.hasText()
		answer.echo.Phase = item.Phase
	case "function_call":
		d.argumentBytes = 0
		call := callDelta{Index: new(len(answer.calls.calls)), ID: item.CallID}
		call.Function.Name = item.Name
		call.Function.Arguments = item.Arguments
		answer.addCall(call)
	case "reasoning":
		answer.reasoned = true
		// With neither, the item is only a reference to what the server did not store.
		if item.Encrypted != "" || len(item.Content) > 0 {
			placed := placedReasoning{Item: item.reasoning(), AfterText: answer.hasText(), CallsBefore: len(answer.calls.calls)}
			answer.echo.Items = append(answer.echo.Items, placed)
			answer.countEcho(len(raw))
		}
	}
	return nil
}

func (item outputItem) reasoning() reasoningItem {
	kept := reasoningItem{Type: item.Type, ID: item.ID, Summary: append([]openai.ResponseSummaryPart{}, item.Summary...), Encrypted: item.Encrypted}
	for _, part := range item.Content {
		kept.Content = append(kept.Content, openai.ResponseSummaryPart{Type: part.Type, Text: part.Text})
	}
	return kept
}

func (d *responsesDecoder) finish(event *responseEvent, answer *assembler) error {
	response := &event.Response
	usage := Usage{Input: response.Usage.InputTokens, Output: response.Usage.OutputTokens}
	if details := response.Usage.InputTokensDetails; details != nil {
		usage.Cached = details.CachedTokens
	}
	answer.noteUsage(usage)
	switch {
	case present(response.Error):
		return parseRefusal(http.StatusOK, response.Error)
	case event.Type == openai.ResponseStreamEventFailed:
		return errAborted
	}
	if !d.sawItem { // some gateways give the items only here
		for _, item := range response.Output {
			if err := d.addItem(item, answer); err != nil {
				return err
			}
		}
	}
	switch {
	case strings.HasPrefix(response.Incomplete.Reason, "content_filter"):
		return answer.noteFinish("content_filter")
	case event.Type == openai.ResponseStreamEventIncomplete || response.Status == openai.ResponseStatusIncomplete:
		return answer.noteFinish("length")
	}
	return answer.noteFinish("stop")
}
