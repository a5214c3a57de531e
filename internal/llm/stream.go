package llm

import (
	"errors"
	"io"
	"net/http"
	"time"
)

// usageWait is how long a finished answer waits for its usage and [DONE].
const usageWait = 5 * time.Second

// streamFault names a way in which a response fails to be a whole stream.
type streamFault string

func (f streamFault) Error() string { return string(f) }

const (
	errNotStream streamFault = "the response is not a stream"
	errCut       streamFault = "the stream ended early"
	errBadChunk  streamFault = "the stream held an unreadable chunk"
	errAborted   streamFault = "the server aborted the answer"
)

// decoder reads the events of one API, and adds what each says to the answer.
type decoder interface {
	feed(event []byte, answer *assembler) error
}

// readStream feeds answer until the stream is over. It returns nil if the answer
// came to an end of its own, whatever then became of the connection.
func readStream(events *eventReader, decoder decoder, answer *assembler) error {
	for answer.end != Endless {
		switch err := readChunk(events, decoder, answer); {
		case err == nil && answer.ended:
			events.watch.setHardDeadline(usageWait)
		case err == nil:
		case answer.ended, errors.Is(err, io.EOF) && events.sawDone:
			return nil
		case errors.Is(err, errBadChunk) && events.lines.Err() != nil:
			return events.lines.Err() // the line was broken off, not badly written
		case errors.Is(err, io.EOF):
			return whyNoEnd(events)
		default:
			return err
		}
	}
	return nil
}

func readChunk(events *eventReader, decoder decoder, answer *assembler) error {
	raw, err := events.next()
	if err != nil {
		return err
	}
	return decoder.feed(raw, answer)
}

func whyNoEnd(events *eventReader) error {
	if refusal := parseRefusal(http.StatusOK, events.stray); refusal.structured {
		return refusal
	}
	if len(events.stray) > 0 && !events.sawData {
		return errNotStream
	}
	return errCut
}
