package llm

import (
	"encoding/json"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// minOutputTokens is the lowest limit that the Responses API takes.
const minOutputTokens = 16

// responsesRequest stands in for go-openai's request, which rounds a temperature to 32
// bits, cannot say that a tool is not strict, and copies the body once more.
type responsesRequest struct {
	Model           string                    `json:"model,omitzero"`
	Input           []inputItem               `json:"input"`
	Tools           []responsesTool           `json:"tools,omitzero"`
	Temperature     *float64                  `json:"temperature,omitzero"`
	TopP            *float64                  `json:"top_p,omitzero"`
	MaxOutputTokens int                       `json:"max_output_tokens,omitzero"`
	Reasoning       *openai.ResponseReasoning `json:"reasoning,omitzero"`
	Include         []openai.ResponseInclude  `json:"include,omitzero"`
	// Store is always false. Left out, it would have the provider keep the conversation.
	Store  bool `json:"store"`
	Stream bool `json:"stream"`
}

type responsesTool struct {
	Type        openai.ToolType `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitzero"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is always false. Left out, it would make every optional argument required.
	Strict bool `json:"strict"`
}

// inputItem is one of the four kinds of item in a request's input.
type inputItem interface{ isInputItem() }

type (
	messageItem    openai.ResponseInputMessage
	callItem       openai.ResponseOutputItem
	callOutputItem openai.ResponseFunctionCallOutput
)

func (messageItem) isInputItem()    {}
func (callItem) isInputItem()       {}
func (callOutputItem) isInputItem() {}
func (reasoningItem) isInputItem()  {}

// messagePart is a text or an image, in a message that has images.
type messagePart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Detail   string `json:"detail,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
}

// reasoningItem has the fields of a reasoning item that may go back. go-openai's lacks the encrypted one.
type reasoningItem struct {
	Type      string                       `json:"type"`
	ID        string                       `json:"id,omitempty"`
	Summary   []openai.ResponseSummaryPart `json:"summary"` // required, even if empty
	Content   []openai.ResponseSummaryPart `json:"content,omitempty"`
	Encrypted string                       `json:"encrypted_content,omitempty"`
}

// placedReasoning is a reasoning item and its place, since it must precede what it led to.
type placedReasoning struct {
	Item        reasoningItem `json:"item"`
	AfterText   bool          `json:"after_text,omitempty"`
	CallsBefore int           `json:"calls_before,omitempty"`
}

// outputLimit is the token limit as the Responses API gets it, or 0 for none.
func (o Options) outputLimit() int {
	if o.MaxTokens == 0 {
		return 0
	}
	return max(o.MaxTokens, minOutputTokens)
}

func (e *encoder) responsesRequest(req Request) *responsesRequest {
	options := req.Options.over(e.cfg.Options)
	wire := &responsesRequest{Model: e.cfg.Model, Temperature: options.Temperature, TopP: options.TopP, Stream: true}
	wire.MaxOutputTokens = options.outputLimit()
	if options.ReasoningEffort != "" {
		wire.Reasoning = &openai.ResponseReasoning{Effort: options.ReasoningEffort}
	}
	if len(req.Tools) > 0 && !e.dialect.has(noInclude) {
		wire.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	for _, m := range req.Messages {
		switch m.Role {
		case Assistant:
			wire.Input = append(wire.Input, e.assistantItems(m)...)
		case Tool:
			wire.Input = append(wire.Input, callOutputItem{Type: "function_call_output", CallID: e.ids.forResult(m.ToolCallID), Output: m.Text})
		case System, User:
			wire.Input = append(wire.Input, e.inputMessage(m))
		}
	}
	for _, spec := range req.Tools {
		wire.Tools = append(wire.Tools, responsesTool{Type: openai.ToolTypeFunction, Name: spec.Name, Description: spec.Description, Parameters: spec.parameters()})
	}
	return wire
}

// inputMessage names its type, which OpenAI does not need and llama.cpp does.
func (e *encoder) inputMessage(m Message) messageItem {
	message := messageItem{Type: "message", Role: string(m.Role), Content: m.Text}
	if len(m.Images) == 0 {
		return message
	}
	var parts []messagePart
	if strings.TrimSpace(m.Text) != "" {
		parts = append(parts, messagePart{Type: "input_text", Text: m.Text})
	}
	for _, image := range m.Images {
		parts = append(parts, messagePart{Type: "input_image", Detail: "auto", ImageURL: e.imageURL(image)})
	}
	message.Content = parts
	return message
}

// assistantItems gives the text and the calls no item IDs: the server would look those up, and it has stored nothing.
func (e *encoder) assistantItems(m Message) (items []inputItem) {
	echo, own := e.echoOf(m)
	reasoning := echo.Items
	if m.Text != "" || len(m.ToolCalls) == 0 {
		for len(reasoning) > 0 && !reasoning[0].AfterText && reasoning[0].CallsBefore == 0 {
			items = append(items, reasoning[0].Item)
			reasoning = reasoning[1:]
		}
		message := e.inputMessage(m)
		message.Phase = echo.Phase
		items = append(items, message)
	}
	for i, call := range m.ToolCalls {
		for len(reasoning) > 0 && reasoning[0].CallsBefore <= i {
			items = append(items, reasoning[0].Item)
			reasoning = reasoning[1:]
		}
		function := mendCall(call)
		items = append(items, callItem{Type: "function_call", CallID: e.ids.forCall(call.ID, own), Name: function.Name, Arguments: function.Arguments})
	}
	return items
}
