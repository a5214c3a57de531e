package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/gorilla/websocket"

	"github.com/parley/parley/adapters/internal/network"
	"github.com/parley/parley/internal/platform/discordapp"
	"github.com/parley/parley/internal/platform/dropped"
)

const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11
)

const (
	maxFrameBytes = 32 << 20 // the largest are descriptions of whole servers
	dialTimeout   = 10 * time.Second
	writeTimeout  = 2 * time.Second
	// closeToResume keeps the session alive; the normal close codes end it.
	closeToResume = 4000
)

type frame[D any] struct {
	Op       int    `json:"op"`
	Data     D      `json:"d"`
	Sequence *int64 `json:"s,omitempty"`
	Type     string `json:"t,omitempty"`
}

// socket is a WebSocket whose frames arrive on a channel.
type socket struct {
	conn   *websocket.Conn
	frames chan frame[json.RawMessage]
	err    error // set before frames is closed
}

func (a *adapter) dialSocket(ctx context.Context, address string) (*socket, error) {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" {
		return nil, errors.New("the gateway's address is malformed")
	}
	query := target.Query()
	query.Set("v", discordapp.APIVersion)
	query.Set("encoding", "json")
	target.RawQuery = query.Encode()
	conn, err := network.DialSocket(ctx, target.String(), nil, dialTimeout)
	if err != nil {
		return nil, fmt.Errorf("dial the gateway: %w", err)
	}
	conn.SetReadLimit(maxFrameBytes)
	s := &socket{conn: conn, frames: make(chan frame[json.RawMessage])}
	go s.read(a.drops)
	return s, nil
}

func (s *socket) read(drops *dropped.Reporter) {
	defer close(s.frames)
	for {
		var data []byte
		_, data, s.err = s.conn.ReadMessage()
		if s.err != nil {
			return
		}
		var received frame[json.RawMessage]
		if err := json.Unmarshal(data, &received); err != nil {
			drops.Undecodable("gateway frame", len(data), err)
			continue
		}
		s.frames <- received
	}
}

// writeFrame leaves a failure to show as a missing answer, or on the reading side,
// which may yet get a close code that explains it.
func writeFrame[D any](s *socket, op int, data D) {
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	_ = s.conn.WriteJSON(frame[D]{Op: op, Data: data})
}

// close returns once the reader has stopped.
func (s *socket) close(keepSession bool) {
	code := websocket.CloseNormalClosure
	if keepSession {
		code = closeToResume
	}
	_ = s.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(writeTimeout))
	_ = s.conn.Close()
	for range s.frames {
	}
}
