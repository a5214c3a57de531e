package llm

import (
	"encoding/json"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// chunk is the part of a streamed event that Parley reads.
type chunk struct {
	Object  string          `json:"object"`
	Error   json.RawMessage `json:"error"`
	Choices []struct {
		Delta        delta  `json:"delta"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	} `json:"usage"`
}

type delta struct {
	Content          content     `json:"content"`
	Refusal          string      `json:"refusal"`
	Reasoning        looseText   `json:"reasoning"`
	ReasoningContent string      `json:"reasoning_content"`
	ToolCalls        []callDelta `json:"tool_calls"`
}

type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments looseText `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

// content is a string or, from Mistral, a list of text and thinking parts.
type content struct {
	text, thinking string
	start, end     int64 // where in the chunk's JSON the string is, if it is one
}

func (c *content) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	*c = content{}
	if in.PeekKind() == '"' {
		quoted, err := in.ReadValue()
		text, _ := jsontext.AppendUnquote(nil, quoted) // it replaces bad UTF-8, and reports that
		c.text, c.start, c.end = string(text), in.InputOffset()-int64(len(quoted)), in.InputOffset()
		return err
	}
	var parts []struct {
		Text     string `json:"text"`
		Thinking []struct {
			Text string `json:"text"`
		} `json:"thinking"`
	}
	if err := jsonv2.UnmarshalDecode(in, &parts); err != nil {
		return err
	}
	var text, thinking strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
		for _, thought := range part.Thinking {
			thinking.WriteString(thought.Text)
		}
	}
	c.text, c.thinking = text.String(), thinking.String()
	return nil
}

// looseText is a string or, where a provider sent another type, its JSON.
type looseText string

func (t *looseText) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		return json.Unmarshal(raw, (*string)(t))
	}
	if present(raw) {
		*t = looseText(raw)
	}
	return nil
}

func present(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }
