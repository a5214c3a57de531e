package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/bwmarrin/discordgo"
)

const gatewayIntents = discordgo.IntentGuilds | discordgo.IntentGuildMessages |
	discordgo.IntentDirectMessages | discordgo.IntentMessageContent

// connection speaks the gateway's protocol on one socket. discordgo's own client is
// not used, because it destroys the session that it should resume, hides close
// codes, logs in without regard to the allowance, and can deadlock while opening.
type connection struct {
	adapter *adapter
	shard   *shard
	socket  *socket

	greeted  bool
	readyAt  time.Time
	interval time.Duration
	// A timer that is not running is nil.
	notReady, nextBeat, notAnswered <-chan time.Time
}

// run returns why the connection ended.
func (c *connection) run(ctx context.Context) (err error) {
	if c.socket, err = c.dial(ctx); err != nil {
		return err
	}
	defer func() { c.socket.close(ctx.Err() == nil) }()
	c.notReady = time.After(c.adapter.timing.handshake)
	for err == nil {
		select {
		case received, open := <-c.socket.frames:
			if !open {
				return c.socket.err
			}
			err = c.handle(ctx, received)
		case <-c.nextBeat:
			c.nextBeat = time.After(c.interval)
			c.beat()
		case <-c.notReady:
			err = errNeverReady
		case <-c.notAnswered:
			err = errSilent
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func (c *connection) dial(ctx context.Context) (*socket, error) {
	if c.shard.session.ID == "" {
		address, err := c.shard.logins.await(ctx, c.shard)
		if err != nil {
			return nil, err
		}
		c.shard.session = gatewaySession{loginURL: address}
	} else if opened, err := c.adapter.dialSocket(ctx, c.shard.session.ResumeURL); err == nil {
		return opened, nil
	}
	return c.adapter.dialSocket(ctx, c.shard.session.loginURL)
}

func (c *connection) handle(ctx context.Context, received frame[json.RawMessage]) error {
	switch received.Op {
	case opHello:
		return c.greet(received.Data)
	case opDispatch:
		return c.takeEvent(ctx, received)
	case opHeartbeat:
		c.beat()
	case opHeartbeatAck:
		c.notAnswered = nil
	case opReconnect:
		return errReconnect
	case opInvalidSession:
		if resumable := string(received.Data) == "true"; !resumable {
			c.shard.session = gatewaySession{}
		}
		return errInvalidated
	}
	return nil
}

type identifyData struct {
	Token      string           `json:"token"`
	Intents    discordgo.Intent `json:"intents"`
	Shard      [2]int           `json:"shard"`
	Properties clientProperties `json:"properties"`
}

type clientProperties struct {
	OS      string `json:"os"`
	Browser string `json:"browser"`
	Device  string `json:"device"`
}

type resumeData struct {
	Token    string `json:"token"`
	Session  string `json:"session_id"`
	Sequence *int64 `json:"seq"`
}

func (c *connection) greet(data json.RawMessage) error {
	var hello struct {
		Interval float64 `json:"heartbeat_interval"`
	}
	err := json.Unmarshal(data, &hello)
	c.interval = time.Duration(hello.Interval * float64(time.Millisecond))
	if err != nil || c.interval <= 0 || c.greeted {
		return errors.New("the gateway's greeting is malformed")
	}
	c.greeted = true
	c.nextBeat = time.After(rand.N(c.interval))
	if c.shard.session.ID != "" {
		c.shard.session.resumes++
		writeFrame(c.socket, opResume, resumeData{Token: c.adapter.config.BotToken, Session: c.shard.session.ID, Sequence: c.shard.session.sequence})
		return nil
	}
	writeFrame(c.socket, opIdentify, identifyData{
		Token: c.adapter.config.BotToken, Intents: gatewayIntents, Shard: [2]int{c.shard.id, c.shard.count},
		Properties: clientProperties{OS: runtime.GOOS, Browser: "parley", Device: "parley"},
	})
	return nil
}

func (c *connection) beat() {
	if c.notAnswered == nil {
		c.notAnswered = time.After(min(max(c.interval, time.Second), c.adapter.timing.heartbeat))
	}
	writeFrame(c.socket, opHeartbeat, c.shard.session.sequence)
}

// takeEvent counts an event as received only once there is room for it.
func (c *connection) takeEvent(ctx context.Context, event frame[json.RawMessage]) error {
	if event.Type == "READY" {
		if err := json.Unmarshal(event.Data, &c.shard.session); err != nil {
			return fmt.Errorf("decode READY: %w", err)
		}
		c.shard.intake.gaps.Note() // Discord replays nothing from before a login
	}
	if event.Type == "READY" || event.Type == "RESUMED" {
		c.readyAt = time.Now()
		c.notReady = nil
		c.shard.setProblem("")
		c.adapter.log.Info("connected to Discord's gateway", "shard", c.shard.id+1, "resumed", event.Type == "RESUMED")
	}
	c.shard.session.resumes = 0
	hasRoom := true // an event that causes a panic is skipped, or Discord would replay it for ever
	c.adapter.drops.Catch(func() { hasRoom = c.shard.dispatch(ctx, event.Type, event.Data) })
	if !hasRoom {
		return errBacklog
	}
	c.shard.session.sequence = cmp.Or(event.Sequence, c.shard.session.sequence)
	return nil
}
