package llm

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// chatRequest stands in for go-openai's request, which leaves out a zero temperature.
type chatRequest struct {
	Model               string                `json:"model,omitzero"`
	Messages            []chatMessage         `json:"messages"`
	Tools               []openai.Tool         `json:"tools,omitzero"`
	Temperature         *float64              `json:"temperature,omitzero"`
	TopP                *float64              `json:"top_p,omitzero"`
	MaxTokens           int                   `json:"max_tokens,omitzero"`
	MaxCompletionTokens int                   `json:"max_completion_tokens,omitzero"`
	ReasoningEffort     string                `json:"reasoning_effort,omitzero"`
	Stream              bool                  `json:"stream"`
	StreamOptions       *openai.StreamOptions `json:"stream_options,omitzero"`
}

// chatMessage stands in for go-openai's message, which leaves out an empty tool result.
type chatMessage struct {
	Role Role `json:"role"`
	// Content is a string or, with images or thinking, a list of parts. Some servers take only a string.
	Content          any            `json:"content,omitzero"`
	Reasoning        string         `json:"reasoning,omitzero"`
	ReasoningContent *string        `json:"reasoning_content,omitzero"`
	ReasoningDetails []detailFields `json:"reasoning_details,omitzero"`
	ToolCalls        []chatCall     `json:"tool_calls,omitzero"`
	ToolCallID       string         `json:"tool_call_id,omitzero"`
}

// chatCall adds the field that Gemini demands back, and go-openai lacks.
type chatCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

const (
	maxTokensField           = "max_tokens"
	maxCompletionTokensField = "max_completion_tokens"
	// standInSignature is what Gemini takes for a call that another model made.
	standInSignature = `"skip_thought_signature_validator"`
)

var reasoningModel = regexp.MustCompile(`^(o[1-9]($|-)|gpt-[5-9])`)

func (e *encoder) chatRequest(req Request) *chatRequest {
	options := req.Options.over(e.cfg.Options)
	wire := &chatRequest{
		Model:           e.cfg.Model,
		Messages:        make([]chatMessage, len(req.Messages)),
		Temperature:     options.Temperature,
		TopP:            options.TopP,
		ReasoningEffort: options.ReasoningEffort,
		Stream:          true,
	}
	if tokenField(e.cfg) == maxTokensField {
		wire.MaxTokens = options.MaxTokens
	} else {
		wire.MaxCompletionTokens = options.MaxTokens
	}
	if !e.dialect.has(noUsage) {
		wire.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	for i, m := range req.Messages {
		wire.Messages[i] = e.chatMessage(m)
	}
	e.markUnsignedCalls(wire.Messages)
	for _, spec := range req.Tools {
		function := openai.FunctionDefinition{Name: spec.Name, Description: spec.Description, Parameters: spec.parameters()}
		wire.Tools = append(wire.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: &function})
	}
	return wire
}

func (e *encoder) chatMessage(m Message) chatMessage {
	wire := chatMessage{Role: m.Role, ToolCallID: e.ids.forResult(m.ToolCallID)}
	if len(m.Images) > 0 {
		wire.Content = e.chatParts(m)
	} else if m.Text != "" || len(m.ToolCalls) == 0 {
		wire.Content = m.Text
	}
	if m.Role != Assistant {
		return wire
	}
	echo, own := e.echoOf(m)
	for _, call := range m.ToolCalls {
		wire.ToolCalls = append(wire.ToolCalls, chatCall{
			ToolCall: openai.ToolCall{ID: e.ids.forCall(call.ID, own), Type: openai.ToolTypeFunction, Function: mendCall(call)},
			Extra:    echo.Extras[call.ID],
		})
	}
	wire.ReasoningDetails = echo.Details
	switch {
	case e.dialect.has(reasoningNotEmpty) && echo.Reasoning == "":
		wire.ReasoningContent = new(" ")
	case e.dialect.has(reasoningAlways):
		wire.ReasoningContent = new(echo.Reasoning)
	case len(echo.Details) > 0: // they hold the text too
	case echo.InContent:
		wire.Content = thinkingParts(echo.Reasoning, m.Text)
	case echo.ShortField:
		wire.Reasoning = echo.Reasoning
	case echo.Reasoning != "":
		wire.ReasoningContent = new(echo.Reasoning)
	}
	return wire
}

// thinkingPart is a part of an answer's content, in the form that Mistral gives and wants back.
type thinkingPart struct {
	Type     string         `json:"type"`
	Text     string         `json:"text,omitzero"`
	Thinking []thinkingPart `json:"thinking,omitzero"`
}

func thinkingParts(reasoning, text string) []thinkingPart {
	parts := []thinkingPart{{Type: "thinking", Thinking: []thinkingPart{{Type: "text", Text: reasoning}}}}
	if text != "" {
		parts = append(parts, thinkingPart{Type: "text", Text: text})
	}
	return parts
}

// markUnsignedCalls lets Gemini take over a turn. It wants a signature on the first
// call of each message since the user's last one.
func (e *encoder) markUnsignedCalls(messages []chatMessage) {
	for i := len(messages) - 1; i >= 0 && messages[i].Role != User; i-- {
		m := &messages[i]
		if len(m.ToolCalls) == 0 {
			continue
		}
		first := &m.ToolCalls[0]
		if e.dialect.has(standInSignatures) && first.Extra == nil {
			first.Extra = json.RawMessage(`{"google":{"thought_signature":` + standInSignature + `}}`)
		}
		if e.dialect.has(standInDetails) && m.ReasoningDetails == nil {
			id, _ := json.Marshal(first.ID) // a string always encodes
			m.ReasoningDetails = []detailFields{{
				"type": []byte(`"reasoning.encrypted"`), "format": []byte(`"google-gemini-v1"`), "index": []byte("0"),
				"id": id, "data": []byte(standInSignature),
			}}
		}
	}
}

func (e *encoder) chatParts(m Message) (parts []openai.ChatMessagePart) {
	if strings.TrimSpace(m.Text) != "" {
		parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: m.Text})
	}
	for _, image := range m.Images {
		parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: e.imageURL(image)}})
	}
	return parts
}

func tokenField(cfg Config) string {
	if cfg.TokenField != "" {
		return cfg.TokenField
	}
	var host string
	if u, err := url.Parse(strings.TrimSpace(cfg.BaseURL)); err == nil {
		host = strings.ToLower(u.Hostname())
	}
	// Azure's versions are dates, and those before this one lack the newer name.
	if cfg.AzureAPIVersion != "" && cfg.AzureAPIVersion < "2024-09" {
		return maxTokensField
	}
	if cfg.AzureAPIVersion != "" || reasoningModel.MatchString(cfg.Model) ||
		strings.HasSuffix(host, ".openai.com") || strings.HasSuffix(host, ".openai.azure.com") {
		return maxCompletionTokensField
	}
	return maxTokensField
}
