// Package discord is a strict loopback stand-in for Discord: its REST API, gateway and interactions.
package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parley/parley/internal/test/fakes"
)

// The token and identity of the one application. Its bot user is named "parley".
const (
	BotToken  = "fake.discord.bot-token"
	AppID     = "900000000000000001"
	BotUserID = "900000000000000002"
)

// Server is a loopback Discord: servers, the REST API (v10 only), the
// gateway and interactions. It is safe for concurrent use. Methods that act as
// a person panic if given an ID that does not exist.
type Server struct {
	fakes.Faulty[Route, discordAnswer]
	server *httptest.Server
	client *http.Client
	lastID atomic.Uint64

	// The rest is under the lock.
	settings Settings
	users    map[string]User
	guilds   map[string]*discordGuild
	channels map[string]*discordConversation
	messages map[string]*Message
	files    map[string]File
	pings    []string

	routes   map[Route]*discordRoute
	requests []Request
	global   discordBucket

	sessions []*discordSession
	sockets  []*Socket
	logins   []Login
	dials    int
	gateway  GatewayFaults

	commands     []Command
	interactions map[string]*Interaction
	endpoint     string
}

// Settings are what a test may change about the service. See Configure.
type Settings struct {
	// Token is the one valid bot token.
	Token string
	// MessageContent is the portal's switch for the privileged intent. It starts on.
	MessageContent bool
	// PublicBot is the portal's switch that lets anyone add the bot. It starts on.
	PublicBot bool
	// Team, if set, owns the application in place of DiscordOwner. Its first member owns the team.
	Team []TeamMember
	// Heartbeat is the interval that HELLO asks for: 41.25 s.
	Heartbeat time.Duration
	// Deadline bounds an interaction's first response: 3 s. TokenLife bounds the rest: 15 min.
	Deadline, TokenLife time.Duration
	// NonceLife is how long enforce_nonce remembers a message: 2 min.
	NonceLife time.Duration
	// Identifies is what is left of the day's 1,000. One more resets the token.
	Identifies int
	// IdentifiesReset is the reset_after of /gateway/bot: 24 h.
	IdentifiesReset time.Duration
	// IdentifyGap is the least time between identifies; a sooner one gets op 9.
	// Discord's is 5 s. It starts at zero, so that instances can start together.
	IdentifyGap time.Duration
	// Shards is the count that /gateway/bot recommends: 1.
	Shards int
	// RateWindow is the period of the per-channel limits: 5 s.
	RateWindow time.Duration
	// GlobalRate is the requests allowed per second: 50. Zero allows any number.
	GlobalRate int
	// UploadBytes bounds a file from the bot: 10 MiB.
	UploadBytes int
}

// New starts a Discord with the real lengths and rates. It stops with the test.
func New(t testing.TB) *Server {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	d := &Server{
		client:       &http.Client{Transport: &http.Transport{}},
		users:        map[string]User{},
		guilds:       map[string]*discordGuild{},
		channels:     map[string]*discordConversation{},
		messages:     map[string]*Message{},
		files:        map[string]File{},
		interactions: map[string]*Interaction{},
		routes:       discordRoutes(),
		settings: Settings{
			Token: BotToken, MessageContent: true, PublicBot: true, Heartbeat: 41250 * time.Millisecond,
			Deadline: 3 * time.Second, TokenLife: 15 * time.Minute, NonceLife: 2 * time.Minute,
			Identifies: 1000, IdentifiesReset: 24 * time.Hour, Shards: 1,
			RateWindow: 5 * time.Second, GlobalRate: 50, UploadBytes: 10 << 20,
		},
	}
	d.Begin(ctx, t)
	d.Find = func(name Route) *fakes.Endpoint[discordAnswer] { return &d.route(name).Endpoint }
	d.server = httptest.NewUnstartedServer(d.handler())
	d.server.Start()
	d.populate()

	t.Cleanup(func() {
		d.Locked(cancel)
		d.server.Close()
		d.Background.Wait()
		d.client.CloseIdleConnections()
	})
	return d
}

// APIURL replaces https://discord.com/api/.
func (d *Server) APIURL() string { return d.server.URL + "/api/" }

// Configure changes settings, for what happens from now on.
func (d *Server) Configure(change func(*Settings)) {
	d.Change(func() { change(&d.settings) })
}

const discordEpoch = 1420070400000

// newID returns a snowflake of the present, greater than every earlier one.
func (d *Server) newID() string {
	for {
		last := d.lastID.Load()
		next := max(last+1, uint64(time.Now().UnixMilli()-discordEpoch)<<22)
		if d.lastID.CompareAndSwap(last, next) {
			return strconv.FormatUint(next, 10)
		}
	}
}

// discordNumber reads a snowflake. Anything else is zero.
func discordNumber(id string) uint64 {
	number, _ := strconv.ParseUint(id, 10, 64)
	return number
}

func discordOrder(a, b string) int { return cmp.Compare(discordNumber(a), discordNumber(b)) }

func discordTime(id string) time.Time {
	return time.UnixMilli(int64(discordNumber(id)>>22) + discordEpoch).UTC()
}

// discordObject is JSON that the fake only writes.
type discordObject map[string]any

// discordNullable turns an absent ID into null.
func discordNullable(id string) *string {
	if id == "" {
		return nil
	}
	return &id
}

// discordList converts each item, and encodes as [] when there are none.
func discordList[From, To any](items []From, convert func(From) To) []To {
	list := make([]To, 0, len(items))
	for _, item := range items {
		list = append(list, convert(item))
	}
	return list
}

func discordFind[T any](all map[string]T, kind, id string) T {
	found, ok := all[id]
	if !ok {
		panic("the fake Discord has no " + kind + " " + strconv.Quote(id))
	}
	return found
}

func discordJSON[T any](value T) json.RawMessage { return fakes.MustJSON(value) }
