package llm

import (
	"bytes"
	"encoding/json"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/parley/parley/internal/quickjson"
)

// chunkDecoder decodes the chunks of one stream. Most servers send the same bytes
// around each piece of text, and then it decodes only that text.
type chunkDecoder struct {
	last chunk
	// before and after are the last chunk's JSON on each side of its text, if it had any.
	before, after []byte
}

// decode returns a chunk that is valid until the next call.
func (d *chunkDecoder) decode(raw []byte) (*chunk, error) {
	if text, ok := d.newText(raw); ok {
		d.last.Choices[0].Delta.Content.text = text
		return &d.last, nil
	}
	d.last, d.before, d.after = chunk{}, d.before[:0], d.after[:0]
	err := quickjson.Unmarshal(raw, &d.last)
	if err != nil {
		_ = json.Unmarshal(raw, &d.last) // it goes on past a value of the wrong type, to any error
	}
	switch {
	case present(d.last.Error) || d.last.Object == "error":
		return nil, parseRefusal(http.StatusOK, raw)
	case err != nil:
		return nil, errBadChunk
	case len(d.last.Choices) > 0:
		if content := d.last.Choices[0].Delta.Content; content.end > 0 {
			d.before, d.after = append(d.before, raw[:content.start]...), append(d.after, raw[content.end:]...)
		}
	}
	return &d.last, nil
}

// newText reports whether raw is the last chunk with one string in place of its text.
func (d *chunkDecoder) newText(raw []byte) (string, bool) {
	quoted, sameStart := bytes.CutPrefix(raw, d.before)
	quoted, sameEnd := bytes.CutSuffix(quoted, d.after)
	if len(d.before) == 0 || !sameStart || !sameEnd {
		return "", false
	}
	text, err := jsontext.AppendUnquote(nil, quoted)
	return string(text), err == nil
}
