package e2e

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	fakediscord "github.com/parley/parley/internal/test/fakes/discord"
)

const (
	suiteLease = 2 * time.Second
	// takeoverTime is for a successor to notice a lapsed lease, and answer.
	takeoverTime = 3500 * time.Millisecond
	// faultSpacing is the least time between faults. Each brings its share of the load,
	// which would pile up if they came faster.
	faultSpacing = 1500 * time.Millisecond

	countLateCommits = "seen: commits held up past their lease"
)

// member is one of the three places in the deployment, and its present process.
type member struct {
	*instance
	link *storeLink // nil on SQLite
	// number is the process's place among all that were started, from 1.
	number int
}

func (s *faultSuite) launch(m *member) {
	// The drain is shorter than some answers, and the history short enough for summaries.
	settings := []string{
		"PARLEY_TURNS_LEASE=" + suiteLease.String(), "PARLEY_TURNS_DRAIN=1s",
		"PARLEY_HISTORY_MAX_MESSAGES=12", "PARLEY_STATE_SCHEMA=" + trailSchema, "PARLEY_LOG_LEVEL=info",
		"PARLEY_ACCESS_SHARED_CHANNELS=true",
	}
	if m.link != nil {
		settings = append(settings, "REDIS_URL="+m.link.url)
	}
	s.launched++
	m.number = s.launched
	m.instance = s.spawn(append(settings, s.desk.settings(m.number)...)...)
	if s.balancer != nil {
		s.balancer.add(m.instance)
	}
	s.discord.ExpireSessions() // or the fake would keep events for every dead process
}

// fault is something that befalls a process or the store.
type fault struct {
	name   string
	strike func(*faultSuite, *rand.Rand)
}

// victim picks a process other than the last one that was frozen.
func (s *faultSuite) victim(chance *rand.Rand) *member {
	awake := slices.DeleteFunc(slices.Clone(s.members[:]), func(m *member) bool { return m == s.asleep })
	return awake[chance.IntN(len(awake))]
}

func (s *faultSuite) kill(chance *rand.Rand) {
	m := s.victim(chance)
	m.kill()
	s.launch(m)
}

// roll starts the new process first. The old one drains during the next fault.
func (s *faultSuite) roll(chance *rand.Rand) {
	m := s.victim(chance)
	old := m.instance
	s.launch(m)
	old.signal(syscall.SIGTERM)
	s.leaving = append(s.leaving, old)
}

// pause leaves the process frozen into the next fault.
func (s *faultSuite) pause(chance *rand.Rand) {
	s.waking.Wait()
	m := s.victim(chance)
	m.signal(syscall.SIGSTOP)
	s.wakeLater(m, chance)
}

// wakeLater lets a frozen process go on once its leases have run out.
func (s *faultSuite) wakeLater(m *member, chance *rand.Rand) {
	s.asleep = m
	in := m.instance
	sleep := suiteLease + between(chance, 600*time.Millisecond, takeoverTime)
	s.waking.Go(func() {
		time.Sleep(sleep)
		before := len(in.log.String())
		_ = in.process.Signal(syscall.SIGCONT) // fails only once the test has ended it
		time.AfterFunc(suiteLease, func() { _, _ = io.WriteString(&s.onWaking, in.log.String()[before:]) })
	})
}

// cutOff delays a commit that is already on its way until a successor has had time
// to make its own. No check in the process can stop that one: only the store can.
func (s *faultSuite) cutOff(*rand.Rand) {
	next := &stall{begins: make(chan struct{}), passes: make(chan struct{})}
	defer close(next.passes)
	for _, m := range s.members {
		m.link.stall.Store(next)
	}
	select {
	case <-next.begins:
		s.counts.add(countLateCommits, 1)
		time.Sleep(suiteLease + takeoverTime)
	case <-time.After(patience / 2):
	}
}

func (s *faultSuite) restartStore(chance *rand.Rand) {
	s.sentinels.Restart(between(chance, 0, suiteLease+time.Second))
}

func (s *faultSuite) failOver(*rand.Rand) { s.sentinels.Failover() }

// troubled is what both fakes can do to the calls of one method or route.
type troubled[Route ~string] interface {
	ClearFaults(Route)
	Throttle(Route, int, time.Duration)
	FailStatus(Route, int, int)
	LoseResponse(Route, int)
}

// trouble spoils the next few calls of one route, or now and then enough to exhaust a worker's tries.
func trouble[Route ~string](fake troubled[Route], routes []Route, chance *rand.Rand) (kind string) {
	route, calls := routes[chance.IntN(len(routes))], 1+chance.IntN(3)
	if chance.IntN(15) == 0 {
		calls = 40
	}
	fake.ClearFaults(route)
	switch chance.IntN(3) {
	case 0:
		fake.Throttle(route, min(calls, 3), time.Second)
		return "429"
	case 1:
		fake.FailStatus(route, calls, http.StatusInternalServerError+[]int{0, 2, 3}[chance.IntN(3)])
		return "5xx"
	default:
		fake.LoseResponse(route, calls)
		return "lost responses"
	}
}

// troublePlatforms spoils calls to both platforms, and restarts the MCP server, until calm is called.
func (s *faultSuite) troublePlatforms() (calm func()) {
	methods := []string{slackPost, slackPost, slackPost, "chat.update", "chat.update", "chat.delete", "conversations.replies", "conversations.history", "reactions.add"}
	routes := []fakediscord.Route{
		fakediscord.CreateMessage, fakediscord.CreateMessage, fakediscord.CreateMessage, fakediscord.EditMessage, fakediscord.EditMessage,
		fakediscord.DeleteMessage, fakediscord.GetMessages, fakediscord.StartThread, fakediscord.TriggerTyping,
	}
	ctx, stop := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.desk.restartNowAndThen(ctx) })
	running.Go(func() {
		for chance := seeded("platforms"); rest(ctx, 500*time.Millisecond); {
			for _, workspace := range s.workspaces {
				s.counts.add("fault: bursts of "+trouble(workspace, methods, chance)+" planned on slack", 1)
			}
			if s.run.withDiscord {
				s.counts.add("fault: bursts of "+trouble(s.discord, routes, chance)+" planned on discord", 1)
			}
		}
	})
	s.t.Cleanup(running.Wait)
	return func() {
		stop()
		running.Wait()
		for _, method := range slices.Compact(methods) {
			for _, workspace := range s.workspaces {
				workspace.ClearFaults(method)
				s.counts.add("seen: 429s and 5xx from slack", len(slices.DeleteFunc(workspace.Refusals(method), func(code string) bool {
					return code != "ratelimited" && !strings.HasPrefix(code, "http_")
				})))
			}
		}
		for _, route := range routes {
			s.discord.ClearFaults(route)
		}
		s.counts.add("seen: 429s and 5xx from discord", len(slices.DeleteFunc(s.discord.Refusals(), func(code int) bool { return code != 429 && code/100 != 5 })))
	}
}

// rest reports whether the whole pause passed before ctx ended.
func rest(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
