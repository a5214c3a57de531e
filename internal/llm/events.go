package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"time"
)

const (
	minLineLimit = 1 << 20
	drainWait    = time.Second
)

// eventReader reads the data lines of a stream, each of bounded length. go-openai's
// reader hoards and counts all other lines, loses an unterminated last one, and
// reports [DONE] and a cut alike.
type eventReader struct {
	body  io.Reader
	watch *watchdog
	lines *bufio.Scanner

	sawData bool
	sawDone bool
	stray   []byte // the start of whatever was not a server-sent event
}

func newEventReader(body io.Reader, watch *watchdog, maxLine int) *eventReader {
	r := &eventReader{body: body, watch: watch}
	r.lines = bufio.NewScanner(r)
	r.lines.Buffer(make([]byte, 1024), maxLine)
	return r
}

// next returns the next object, which is valid until the next call. It returns
// io.EOF at [DONE] and at the end of the body.
func (r *eventReader) next() ([]byte, error) {
	for len(r.stray) < maxErrorBody || r.sawData {
		if !r.lines.Scan() {
			return nil, cmp.Or(r.lines.Err(), io.EOF)
		}
		data := r.dataOf(bytes.TrimSpace(bytes.TrimPrefix(r.lines.Bytes(), []byte("\uFEFF"))))
		if string(data) == "[DONE]" {
			r.sawDone = true
			return nil, io.EOF
		}
		// Anything but an object is a keep-alive.
		if bytes.HasPrefix(data, []byte("{")) {
			r.sawData = true
			return data, nil
		}
	}
	return nil, errNotStream
}

func (r *eventReader) dataOf(line []byte) []byte {
	field, value, _ := bytes.Cut(line, []byte(":"))
	switch string(field) {
	case "", "event", "id", "retry":
	case "data":
		return bytes.TrimSpace(value)
	case "error": // older llama.cpp
		return slices.Concat([]byte(`{"error":`), value, []byte("}"))
	default:
		r.stray = append(r.stray, line[:min(len(line), maxErrorBody-len(r.stray))]...)
	}
	return nil
}

// drain reads a finished body to its end, so that the connection is used again.
func (r *eventReader) drain() {
	if r.sawDone {
		r.watch.setHardDeadline(drainWait)
		_, _ = io.CopyN(io.Discard, r.body, maxErrorBody) // a failure costs only the connection
	}
}

// Read runs the watchdog for as long as the server is waited for.
func (r *eventReader) Read(p []byte) (int, error) {
	r.watch.resume()
	defer r.watch.pause()
	return r.body.Read(p)
}

// watchdog cancels a request whose server stays silent. It runs only while the
// server is waited for, so a slow onText is never taken for a stall.
type watchdog struct {
	limit   time.Duration
	timer   *time.Timer
	cancel  context.CancelFunc
	hurried bool
}

func startWatchdog(ctx context.Context, limit time.Duration) (context.Context, *watchdog) {
	w := &watchdog{limit: limit}
	ctx, w.cancel = context.WithCancel(ctx)
	w.timer = time.AfterFunc(limit, w.cancel)
	return ctx, w
}

func (w *watchdog) resume() {
	if !w.hurried {
		w.timer.Reset(w.limit)
	}
}

func (w *watchdog) pause() {
	if !w.hurried {
		w.timer.Stop()
	}
}

// setHardDeadline sets a deadline that keep-alives do not extend.
func (w *watchdog) setHardDeadline(within time.Duration) {
	w.hurried = true
	w.timer.Reset(min(within, w.limit))
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel()
}
