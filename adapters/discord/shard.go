package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/parley/parley/internal/platform/pause"
)

const (
	// stableAge is how long a connection must last for the backoff to start over.
	stableAge = time.Minute
	// longestRelogin keeps an instance whose every login fails far below the 1,000
	// that a day allows.
	longestRelogin = 10 * time.Minute
	// maxResumes is how many unanswered resumes it takes to give a session up.
	maxResumes = 3
)

// shard keeps one gateway session alive over any number of connections. Apart from
// problem, its fields belong to the goroutine that supervises it.
type shard struct {
	adapter   *adapter
	id, count int
	logins    *logins
	intake    *intake

	problem atomic.Pointer[string] // empty while events can arrive
	session gatewaySession
}

// gatewaySession is what a resume needs. It has no ID before the first login.
type gatewaySession struct {
	ID        string `json:"session_id"`
	ResumeURL string `json:"resume_gateway_url"`
	loginURL  string
	sequence  *int64 // of the last event that was taken in
	resumes   int    // sent since the last that succeeded
}

// outage is why a connection ended, in words fit for /readyz.
type outage string

func (o outage) Error() string { return string(o) }

const (
	errNeverReady  outage = "it did not become ready in time"
	errSilent      outage = "it stopped answering heartbeats"
	errReconnect   outage = "Discord asked for a new connection"
	errInvalidated outage = "Discord ended the session"
	errBacklog     outage = "too many events are waiting for the store"
)

func (s *shard) setProblem(problem string) { s.problem.Store(&problem) }

// supervise returns when ctx ends, or with an error that needs a person.
func (s *shard) supervise(ctx context.Context) error {
	reconnect, relogin := s.adapter.newBackoff(longestRetry), s.adapter.newBackoff(longestRelogin)
	for {
		c := &connection{adapter: s.adapter, shard: s}
		err := c.run(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if fatal := s.diagnose(err); fatal != nil {
			return fatal
		}
		if !c.readyAt.IsZero() && time.Since(c.readyAt) >= stableAge {
			reconnect.Reset()
			relogin.Reset()
		}
		retry := reconnect
		if c.greeted && s.session.ID == "" {
			retry = relogin
		}
		if !retry.After(ctx, fmt.Sprintf("no connection to Discord's gateway (shard %d of %d)", s.id+1, s.count), err) {
			return nil
		}
		// Discord keeps the events that there is no room for, and replays them.
		for errors.Is(err, errBacklog) && !s.intake.backlog.HalfEmpty() {
			if !pause.For(ctx, s.adapter.timing.firstRetry) {
				return nil
			}
		}
	}
}

// diagnose reports why a connection ended, and drops a session that cannot be
// resumed. It returns an error if connecting again cannot help.
func (s *shard) diagnose(err error) error {
	reason, code := outage("it cannot be reached"), 0
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		reason, code = outage(fmt.Sprint("it closed with code ", closed.Code)), closed.Code
	}
	errors.As(err, &reason)
	s.setProblem(string(reason))
	if statusOf(err) == http.StatusUnauthorized || code == 4004 {
		return errBadToken
	}
	switch code {
	case 4010, 4011:
		return denied(fmt.Sprintf("the gateway does not accept %d as the number of shards (close code %d): "+
			"set discord.shards to 0, which follows Discord's recommendation, and restart", s.count, code))
	case 4012, 4013:
		return denied(fmt.Sprintf("the gateway no longer accepts this version of Parley (close code %d): upgrade it", code))
	case 4014:
		return denied("the gateway refused the Message Content intent (close code 4014): " + intentFix)
	case 4003, 4007, 4009:
		s.session = gatewaySession{}
	}
	if s.session.resumes >= maxResumes {
		s.session = gatewaySession{}
	}
	return nil
}

// subject holds the IDs in an event, whatever its kind.
type subject struct {
	ID        string   `json:"id"`
	IDs       []string `json:"ids"`
	ChannelID string   `json:"channel_id"`
	GuildID   string   `json:"guild_id"`
	ParentID  string   `json:"parent_id"`
	User      struct {
		ID string `json:"id"`
	} `json:"user"`
}

// dispatch never blocks. It is false if there is no room for the event.
func (s *shard) dispatch(ctx context.Context, event string, data json.RawMessage) bool {
	if event == interactionEvent {
		if x := s.adapter.newExchange(data); x != nil && x.interactions != nil {
			x.start(ctx)
		}
		return true
	}
	var about subject
	if err := json.Unmarshal(data, &about); err != nil {
		if concernsBot(event) {
			s.adapter.drops.Undecodable(event, len(data), err)
			s.intake.gaps.Note()
		}
		return true
	}
	s.adapter.known.forgetOutdated(event, about)
	return s.intake.add(event, about, data)
}

// concernsBot is false for the other events that Discord sends unasked, in shapes of their own.
func concernsBot(event string) bool {
	group, _, _ := strings.Cut(event, "_")
	return slices.Contains([]string{"MESSAGE", "CHANNEL", "THREAD", "GUILD"}, group)
}
