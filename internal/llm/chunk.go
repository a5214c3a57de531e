package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// chunk is the part of a streamed event that Parley reads. go-openai's type drops
// reasoning and extra_content, and fails on content or arguments that are no string.
type chunk struct {
	Object  string          `json:"object"`
	Error   json.RawMessage `json:"error"`
	Choices []struct {
		Delta        delta           `json:"delta"`
		FinishReason string          `json:"finish_reason"`
		Error        json.RawMessage `json:"error"` // OpenRouter
	} `json:"choices"`
	Usage struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Total   int `json:"total_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		CacheHits int `json:"prompt_cache_hit_tokens"` // DeepSeek
	} `json:"usage"`
}

type delta struct {
	Content          content         `json:"content"`
	Refusal          string          `json:"refusal"`
	Reasoning        looseText       `json:"reasoning"`
	ReasoningContent string          `json:"reasoning_content"`
	ReasoningDetails json.RawMessage `json:"reasoning_details"`
	ToolCalls        []callDelta     `json:"tool_calls"`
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
	quoted         string // the string as it stands in the JSON, if it is one
}

func (c *content) UnmarshalJSON(raw []byte) error {
	*c = content{}
	if raw[0] == '"' {
		c.quoted = string(raw)
		return json.Unmarshal(raw, &c.text)
	}
	var parts []struct {
		Text     string `json:"text"`
		Thinking []struct {
			Text string `json:"text"`
		} `json:"thinking"`
	}
	if err := json.Unmarshal(raw, &parts); err != nil {
		return err
	}
	var text, thinking strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
		for _, thought := range part.Thinking {
			thinking.WriteString(thought.Text)
		}
	}
	c.text = text.String()
	c.thinking = thinking.String()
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

// chunkDecoder decodes the chunks of one stream. Most servers send the same bytes
// around each piece of text, and then it decodes only that text. For an answer of 50
// words, decoding each chunk whole would add over 5% to a turn's CPU time.
type chunkDecoder struct {
	last chunk
	// before and after are the last chunk's JSON on each side of its text, if it had any.
	before, after []byte
}

func (d *chunkDecoder) feed(raw []byte, answer *assembler) error {
	c, err := d.decode(raw)
	if err != nil {
		return err
	}
	output := c.Usage.Output
	if c.Usage.Input > 0 { // Gemini and xAI charge for reasoning as output, and count it only in the total
		output = max(output, c.Usage.Total-c.Usage.Input)
	}
	answer.noteUsage(Usage{Input: c.Usage.Input, Output: output, Cached: max(c.Usage.Details.Cached, c.Usage.CacheHits)})
	if len(c.Choices) == 0 {
		return nil
	}
	delta := &c.Choices[0].Delta
	if delta.Reasoning != "" {
		answer.echo.ShortField = delta.ReasoningContent == ""
	}
	if delta.Content.thinking != "" {
		answer.echo.InContent = true
	}
	// Servers between two names for the field send the same text under both.
	answer.addReasoning(cmp.Or(delta.ReasoningContent, string(delta.Reasoning), delta.Content.thinking))
	if present(delta.ReasoningDetails) {
		answer.countEcho(answer.details.add(delta.ReasoningDetails))
	}
	answer.addText(cmp.Or(delta.Content.text, delta.Refusal))
	for _, call := range delta.ToolCalls {
		answer.addCall(call)
	}
	return answer.noteFinish(strings.ToLower(c.Choices[0].FinishReason))
}

// decode returns a chunk that is valid until the next call.
func (d *chunkDecoder) decode(raw []byte) (*chunk, error) {
	if text, ok := d.newText(raw); ok {
		d.last.Choices[0].Delta.Content.text = text
		return &d.last, nil
	}
	*d = chunkDecoder{}
	if err := json.Unmarshal(raw, &d.last); err != nil {
		if refusal := parseRefusal(http.StatusOK, raw); refusal.structured {
			return nil, refusal
		}
		return nil, errBadChunk
	}
	if present(d.last.Error) || d.last.Object == "error" {
		return nil, parseRefusal(http.StatusOK, raw)
	}
	if len(d.last.Choices) > 0 {
		if failure := d.last.Choices[0].Error; present(failure) {
			return nil, parseRefusal(http.StatusOK, failure)
		}
		// Only a string that stands once in the chunk is surely its text.
		quoted := []byte(d.last.Choices[0].Delta.Content.quoted)
		if bytes.Index(raw, quoted) == bytes.LastIndex(raw, quoted) {
			d.before, d.after, _ = bytes.Cut(bytes.Clone(raw), quoted)
		}
	}
	return &d.last, nil
}

// newText reports whether raw is the last chunk with one string in place of its text.
func (d *chunkDecoder) newText(raw []byte) (text string, ok bool) {
	quoted, sameStart := bytes.CutPrefix(raw, d.before)
	quoted, sameEnd := bytes.CutSuffix(quoted, d.after)
	if len(d.before) == 0 || !sameStart || !sameEnd || !bytes.HasPrefix(quoted, []byte(`"`)) {
		return "", false
	}
	if inner, closed := bytes.CutSuffix(quoted[1:], []byte(`"`)); closed && isPlainText(inner) {
		return string(inner), true
	}
	var unquoted string
	err := json.Unmarshal(quoted, &unquoted)
	return unquoted, err == nil
}

// isPlainText reports whether the inside of a JSON string stands for itself.
func isPlainText(inner []byte) bool {
	return utf8.Valid(inner) && !slices.ContainsFunc(inner, func(b byte) bool { return b < ' ' || b == '"' || b == '\\' })
}
