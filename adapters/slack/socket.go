package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/parley/parley/adapters/internal/backlog"
	"github.com/parley/parley/internal/platform/pause"
)

const (
	writeTimeout = 3 * time.Second
	// warningGrace is how long a socket is read after Slack warns of its end.
	warningGrace = 10 * time.Second
)

var errRefresh = errors.New("a routine refresh")

// envelope is one message on a socket.
type envelope struct {
	delivery
	ID     string `json:"envelope_id"`
	Reason string `json:"reason"` // of a disconnect
}

type socketAck struct {
	ID      string   `json:"envelope_id"`
	Payload *ackBody `json:"payload,omitempty"`
}

// socket is one Socket Mode connection.
type socket struct {
	adapter  *adapter
	conn     *websocket.Conn
	dispatch *dispatcher
	backlog  *backlog.Backlog
	// ending gets the first reason to dial a successor. It has room for one.
	ending chan error

	pending sync.WaitGroup // deliveries that may yet be acknowledged here
	writing sync.Mutex

	// Only the reader uses these.
	greeted    bool
	midMessage bool

	deadline sync.Mutex
	closeBy  time.Time // no read lasts beyond it, once it is set
}

// serve returns when the connection is closed. Deliveries in hand are
// acknowledged first.
func (s *socket) serve(ctx context.Context) {
	pinging, stopPinging := context.WithCancel(ctx)
	var pinger sync.WaitGroup
	pinger.Go(func() {
		for pause.For(pinging, s.adapter.timing.ping) {
			s.control(websocket.PingMessage, nil)
		}
		s.stopReading(0)
	})
	s.conn.SetPongHandler(func(string) error {
		s.extendDeadline()
		return nil
	})
	s.conn.SetPingHandler(func(data string) error {
		s.extendDeadline()
		s.control(websocket.PongMessage, []byte(data))
		return nil
	})

	err := s.read(ctx)
	if s.greeted {
		s.adapter.sockets.Add(-1)
	}
	s.end(err)
	stopPinging()
	s.pending.Wait()
	s.control(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""))
	_ = s.conn.Close()
	pinger.Wait()
}

func (s *socket) read(ctx context.Context) error {
	for {
		raw, err := s.nextMessage()
		if err != nil {
			return err
		}
		// A field of an unexpected type does not stop the decoder, so the ID is known.
		in := new(envelope)
		decodeErr := errOversized
		if len(raw) <= maxPayload {
			decodeErr = json.Unmarshal(raw, in)
		}
		in.delivery = *s.dispatch.emptyIfUnusable(&in.delivery, len(raw), decodeErr)
		switch {
		case in.Kind == "hello" && !s.greeted:
			s.greeted = true
			if s.adapter.sockets.Load() == 0 {
				s.dispatch.gaps.Note()
			}
			s.adapter.sockets.Add(1)
		case in.Kind == "disconnect":
			s.disconnect(in.Reason)
		case in.ID != "":
			s.take(ctx, in)
		}
	}
}

// nextMessage stops one byte past the size limit; the library skips the rest.
func (s *socket) nextMessage() ([]byte, error) {
	s.midMessage = false
	s.extendDeadline()
	_, message, err := s.conn.NextReader()
	if err != nil {
		return nil, err
	}
	s.midMessage = true
	return io.ReadAll(io.LimitReader(message, maxPayload+1))
}

func (s *socket) take(ctx context.Context, in *envelope) {
	handle := func() {
		defer s.pending.Done()
		// Slack sends an event again, so a backlog need not hold up a shutdown.
		if ctx.Err() == nil {
			ack := func(body *ackBody) { s.ack(in.ID, body) }
			s.adapter.drops.Catch(func() { s.dispatch.handle(ctx, &in.delivery, ack) })
		}
	}
	// Messages keep their channel's order. Nothing else waits behind them.
	key := in.ID
	if channel := in.Payload.Event.Channel; channel != "" {
		key = channel
	}
	s.pending.Add(1)
	if !s.backlog.Add(key, 0, handle) {
		s.pending.Done()
		s.dispatch.gaps.Note()
		s.adapter.log.Warn("too many events are waiting; left one unacknowledged", "channel", in.Payload.Event.Channel)
	}
}

func (s *socket) disconnect(reason string) {
	grace := time.Duration(0)
	switch reason {
	case "warning":
		grace = warningGrace
		s.end(errRefresh)
	case "refresh_requested":
		s.end(errRefresh)
	case "link_disabled":
		s.end(errSocketModeOff)
	default:
		s.end(fmt.Errorf("disconnected by Slack: %s", reason))
	}
	s.stopReading(grace)
}

func (s *socket) end(cause error) {
	select {
	case s.ending <- cause:
	default:
	}
}

// extendDeadline allows another spell of silence. Pings do not excuse a message that never ends.
func (s *socket) extendDeadline() {
	s.deadline.Lock()
	defer s.deadline.Unlock()
	if !s.midMessage && s.closeBy.IsZero() {
		_ = s.conn.SetReadDeadline(time.Now().Add(s.adapter.timing.silence))
	}
}

// stopReading frees the reader after grace, and leaves the socket open for writes.
func (s *socket) stopReading(grace time.Duration) {
	s.deadline.Lock()
	defer s.deadline.Unlock()
	if at := time.Now().Add(grace); s.closeBy.IsZero() || at.Before(s.closeBy) {
		s.closeBy = at
		_ = s.conn.NetConn().SetReadDeadline(at)
	}
}

func (s *socket) ack(id string, body *ackBody) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	if err := s.conn.WriteJSON(socketAck{ID: id, Payload: body}); err != nil {
		s.end(fmt.Errorf("acknowledge: %w", err))
		s.stopReading(0)
	}
}

// control ignores a failed write: the reader notices a broken connection.
func (s *socket) control(kind int, data []byte) {
	_ = s.conn.WriteControl(kind, data, time.Now().Add(writeTimeout))
}
