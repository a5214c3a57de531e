package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	fakemodel "github.com/parley/parley/internal/test/fakes/model"
)

// loadSpread is the time over which one fault's conversations begin.
const loadSpread = 3 * time.Second

// conversation is one person's thread or DM, and so one session.
type conversation struct {
	*venue
	name   string // what its questions' words begin with
	by     person
	at     place
	direct bool
	// shared puts it in a channel of both workspaces. So does toBoth, and mentions both bots.
	shared, toBoth bool
	questions      []*question
}

type question struct {
	message
	word  string        // its text, which no other has
	pause time.Duration // before it is sent
	// behind lists the earlier questions that were in the queue before it was sent.
	behind []*question
}

// planConversations adds conversations of so many messages in all. The first is one question to both bots.
func (s *faultSuite) planConversations(chance *rand.Rand, messages int) []*conversation {
	s.talk.Lock()
	defer s.talk.Unlock()
	first := len(s.conversations)
	s.planQuestionToBoth(chance)
	for messages--; messages > 0; s.dealt++ {
		round, turn := s.dealt/len(s.venues), s.dealt%len(s.venues)
		if turn == 0 {
			s.sharedChannel = s.venues[0].newSharedChannel()
		}
		c := s.addConversation(chance, s.venues[turn], min(1+chance.IntN(10), messages))
		messages -= len(c.questions)
		c.shared = c.slack != nil && round%3 == 0
		c.direct = !c.shared && chance.IntN(4) == 0
		switch {
		case c.shared:
			c.at = s.sharedChannel
		case c.direct:
			c.at = c.dm(c.by)
		default:
			c.at = c.newChannel()
		}
	}
	return s.conversations[first:]
}

func (s *faultSuite) planQuestionToBoth(chance *rand.Rand) {
	from := []*venue{s.venues[0], s.venues[0].neighbour}[chance.IntN(2)]
	c := s.addConversation(chance, from, 1)
	c.at = c.newSharedChannel()
	c.toBoth = true
}

func (s *faultSuite) addConversation(chance *rand.Rand, in *venue, questions int) *conversation {
	number := len(s.conversations)
	c := &conversation{venue: in, name: fmt.Sprint("q", number), by: person(fmt.Sprint("asker", number))}
	c.addPerson(c.by)
	for i := range questions {
		c.questions = append(c.questions, &question{word: fmt.Sprintf("%sn%d", c.name, i), pause: between(chance, 0, loadSpread)})
	}
	s.conversations = append(s.conversations, c)
	return c
}

// converse sends the questions without waiting for answers.
func (s *faultSuite) converse(c *conversation) {
	var queued []*question
	for i, q := range c.questions {
		if !rest(s.t.Context(), q.pause) {
			return
		}
		if i > 0 && s.arrived(c.questions[i-1].message) {
			queued = append(queued, c.questions[i-1])
		}
		q.behind = slices.Clone(queued)
		s.talk.Lock()
		// As people do, the asker drops the mention once the bot has spoken in the thread.
		mention := !c.direct && (i == 0 || len(c.replies(c.at)) == 0)
		text := q.word
		if c.toBoth {
			text = "@" + c.neighbour.slack.App.BotName + " " + text
		}
		q.message = c.say(post{by: c.by, at: c.at, text: text, mention: mention})
		s.talk.Unlock()
		c.at = q.thread
	}
}

// arrived is false too while the store is down.
func (s *faultSuite) arrived(m message) bool {
	ctx, cancel := context.WithTimeout(s.t.Context(), 200*time.Millisecond)
	defer cancel()
	outcome, _ := s.queue.Outcome(ctx, m.key)
	return outcome != ""
}

const trailSchema = `{"type":"object","properties":{"trail":{"type":"array","items":{"type":"string"}}}}`

// trailState names every answer of a session. Each turn writes back the list that
// it was shown with its own name added, so a lost or doubled update stays visible.
type trailState struct {
	Trail []string `json:"trail"`
}

var questionWord = regexp.MustCompile(`q\d+n\d+`)

// author plays the model. No word of one answer is in another, or twice in its own.
type author struct {
	counts *tally
	// retried has the errands' questions that are about to be answered again.
	retried sync.Map
	// prompts has each kind of promptContent that was sent, as its keys.
	prompts sync.Map

	mu      sync.Mutex
	written map[string]string // the whole of each answer that was begun, by its name
}

func (a *author) respond(c *fakemodel.Call) {
	a.prompts.Store(contentOf(c.Request), true)
	chance, last := seeded(fmt.Sprint("model", c.Request.Number)), c.Request.Messages[len(c.Request.Messages)-1]
	// One question in about 80 fails for good, after its turn has changed the state.
	doomed := last.Role == "tool" && strings.HasSuffix(c.Request.LastUser(), "7n3")
	switch roll := chance.IntN(100); {
	case roll < 2:
		a.counts.add("fault: 429 from the model", 1)
		c.Fail(fakemodel.Failure{Status: http.StatusTooManyRequests, RetryAfter: "1", Message: "slow down"})
	case roll < 4 || doomed:
		a.counts.add("fault: 5xx from the model", 1)
		c.Fail(fakemodel.Failure{Status: http.StatusServiceUnavailable, Message: "overloaded"})
	case roll < 6:
		a.counts.add("fault: response lost by the model", 1)
		c.Drop()
	case len(c.Request.Tools) == 0:
		a.counts.add("seen: summaries written beside turns", 1)
		c.Text("They talked.")
	case a.runErrand(c):
	case last.Role == "tool":
		a.answer(c, chance, last.ToolCallID)
	default:
		var state trailState
		_ = json.Unmarshal([]byte(c.Request.State()), &state) // a new session has none, and any other gap shows in the audit
		name := fmt.Sprint("a", c.Request.Number)
		arguments, _ := json.Marshal(trailState{append(state.Trail, name)})
		c.Tools(fakemodel.OpenAI, fakemodel.ToolCall{ID: name, Name: "update_state", Arguments: string(arguments)})
	}
}

// answer takes up to two seconds. One in six is too long for one message.
func (a *author) answer(c *fakemodel.Call, chance *rand.Rand, name string) {
	words := append([]string{name}, questionWord.FindAllString(c.Request.LastUser(), -1)...)
	length := 10 + chance.IntN(40)
	if chance.IntN(6) == 0 {
		length = 450 + chance.IntN(500)
	}
	for i := range length {
		words = append(words, fmt.Sprintf("%sw%d", name, i))
	}
	a.mu.Lock()
	a.written[name] = strings.Join(words, " ")
	a.mu.Unlock()

	const chunks = 5
	c.Delay = between(chance, 0, 2*time.Second/chunks)
	for i := range chunks {
		if i > 0 && chance.IntN(200) == 0 {
			a.counts.add("fault: answer broken off by the model", 1)
			c.Drop()
		}
		c.Text(strings.Join(words[i*len(words)/chunks:(i+1)*len(words)/chunks], " ") + " ")
	}
}

// take returns what the model wrote under a name, once.
func (a *author) take(name string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer delete(a.written, name)
	return a.written[name]
}
