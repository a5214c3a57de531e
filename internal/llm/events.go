package llm

import (
	"bufio"
	"bytes"
	"io"
	"time"
)

const (
	minLineLimit = 1 << 20
	drainWait    = time.Second
)

// eventReader gives go-openai only whole data lines of bounded length. Left to
// itself, go-openai hoards and counts all other lines, loses an unterminated last
// one, and reports [DONE] and a cut alike.
type eventReader struct {
	body    io.ReadCloser
	watch   *watchdog
	lines   *bufio.Scanner
	pending bytes.Buffer

	sawData bool
	sawDone bool
	stray   []byte // the start of whatever was not a server-sent event
}

func newEventReader(body io.ReadCloser, watch *watchdog, maxLine int) *eventReader {
	lines := bufio.NewScanner(watchedReader{body, watch})
	lines.Buffer(make([]byte, 1024), maxLine)
	return &eventReader{body: body, watch: watch, lines: lines}
}

func (r *eventReader) Read(p []byte) (int, error) {
	for r.pending.Len() == 0 {
		if len(r.stray) == maxErrorBody && !r.sawData {
			return 0, errNotStream
		}
		if !r.lines.Scan() {
			if err := r.lines.Err(); err != nil {
				return 0, err
			}
			return 0, io.EOF
		}
		r.take(bytes.TrimSpace(bytes.TrimPrefix(r.lines.Bytes(), []byte("\uFEFF"))))
	}
	return r.pending.Read(p)
}

func (r *eventReader) take(line []byte) {
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch string(field) {
	case "", "event", "id", "retry":
	case "data":
		r.takeData(value)
	case "error": // older llama.cpp
		r.takeData(bytes.Join([][]byte{[]byte(`{"error":`), value, []byte("}")}, nil))
	default:
		r.stray = append(r.stray, line[:min(len(line), maxErrorBody-len(r.stray))]...)
	}
}

func (r *eventReader) takeData(value []byte) {
	if string(value) == "[DONE]" {
		r.sawDone = true
		r.pending.WriteString("data:[DONE]\n")
		return
	}
	// Anything but an object is a keep-alive.
	if rest, ok := bytes.CutPrefix(value, []byte("{")); ok {
		r.sawData = true
		// The space hides a leading "error" key from go-openai, which would wait
		// for a further line and then drop the chunk, even if the error is null.
		r.pending.WriteString("data:{ ")
		r.pending.Write(rest)
		r.pending.WriteByte('\n')
	}
}

// Close reads a finished body to its end, so that the connection is used again.
func (r *eventReader) Close() error {
	if r.sawDone {
		r.watch.hurry(drainWait)
		_, _ = io.CopyN(io.Discard, r.body, maxErrorBody) // a failure costs only the connection
	}
	return r.body.Close()
}

type watchedReader struct {
	source io.Reader
	watch  *watchdog
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.watch.resume()
	defer r.watch.pause()
	return r.source.Read(p)
}
