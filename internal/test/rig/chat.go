package rig

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	// Platform is the adapter's name.
	Platform = "test"
	// MessageSize is the most bytes that Render puts in one message.
	MessageSize = 1000
)

// ErrLostResponse, in a script, lets the call take effect before it fails.
var ErrLostResponse = errors.New("the response was lost")

// Chat is a platform in memory.
type Chat struct {
	// Refuse, if set, is asked about each post and edit once the script is used up.
	// It is called for one of them at a time. Set it before the first message.
	Refuse func(adapters.Post) error

	mu           sync.Mutex
	script       []error
	shown        []Shown
	posts, edits int
	acknowledged []string
}

// Shown is one of the bot's messages or files.
type Shown struct {
	ID, Key, Text string
	Place         adapters.Place
	Button        string // its label
	Buttons       []platform.Button
	File          bool
	Only          string // the one person who sees it, if it is private
	Posted        time.Time
}

// FailNext scripts the results of the next posts, edits and uploads. nil lets one pass.
func (c *Chat) FailNext(results ...error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.script = append(c.script, results...)
}

// All returns what the bot shows, the oldest first.
func (c *Chat) All() []Shown {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.shown)
}

// Texts returns the texts of the messages in a place that everyone sees.
func (c *Chat) Texts(place adapters.Place) (texts []string) {
	for _, shown := range c.All() {
		if shown.Place == place && shown.Only == "" && !shown.File {
			texts = append(texts, shown.Text)
		}
	}
	return texts
}

// Counts returns how many posts and edits have taken effect.
func (c *Chat) Counts() (posts, edits int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.posts, c.edits
}

// Acknowledged returns the IDs of the messages that were marked as taken.
func (c *Chat) Acknowledged() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.acknowledged)
}

// Name is Platform.
func (*Chat) Name() string { return Platform }

// Render cuts a text into equal pieces.
func (*Chat) Render(text string, limit int) (pieces []string) {
	for piece := range slices.Chunk([]rune(text), cmp.Or(limit, MessageSize)) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// EditBudget allows an edit a second.
func (*Chat) EditBudget(adapters.Place) platform.Budget {
	return platform.Budget{Pool: "all", Uses: 60, Window: time.Minute}
}

// Send is SendRich with no extras.
func (c *Chat) Send(ctx context.Context, post adapters.Post) (string, error) {
	return c.SendRich(ctx, post, platform.Extras{})
}

// SendRich posts or edits. As on a real platform, a key is looked for only in a repeat.
func (c *Chat) SendRich(_ context.Context, post adapters.Post, extras platform.Extras) (string, error) {
	return c.put(post, Shown{Key: post.Key, Text: post.Text, Place: post.Place, Button: extras.Button.Label, Buttons: extras.Buttons()})
}

// SendFile posts a file.
func (c *Chat) SendFile(_ context.Context, file platform.FilePost) (string, error) {
	return c.put(adapters.Post{Place: file.Place}, Shown{Key: file.Key, Text: string(file.Content), Place: file.Place, File: true, Only: file.Only.ID})
}

func (c *Chat) put(post adapters.Post, next Shown) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next.Posted = time.Now()
	var result error
	if len(c.script) > 0 {
		result, c.script = c.script[0], c.script[1:]
	} else if c.Refuse != nil {
		result = c.Refuse(post)
	}
	if result != nil && !errors.Is(result, ErrLostResponse) {
		return "", result
	}
	at := slices.IndexFunc(c.shown, func(shown Shown) bool { return shown.ID == post.ID || post.Repeat && shown.Key == post.Key })
	switch {
	case at >= 0:
		c.edits++
		next.ID = c.shown[at].ID
		c.shown[at] = next
	case post.ID != "":
		return "", adapters.ErrGone
	default:
		c.posts++
		next.ID = "r" + strconv.Itoa(c.posts)
		c.shown = append(c.shown, next)
	}
	if result != nil {
		return "", result
	}
	return next.ID, nil
}

// FindFile looks for an earlier upload.
func (c *Chat) FindFile(_ context.Context, file platform.FilePost) (string, error) {
	for _, shown := range c.All() {
		if shown.Key == file.Key {
			return shown.ID, nil
		}
	}
	return "", nil
}

// Whisper shows a text to one person.
func (c *Chat) Whisper(_ context.Context, place adapters.Place, to adapters.Person, text string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shown = append(c.shown, Shown{ID: "private", Text: text, Place: place, Only: to.ID})
	return nil
}

// Delete removes a message or a file.
func (c *Chat) Delete(_ context.Context, _ adapters.Place, id string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shown = slices.DeleteFunc(c.shown, func(shown Shown) bool { return shown.ID == id })
	return nil
}

// Acknowledge marks a message as taken.
func (c *Chat) Acknowledge(_ context.Context, message adapters.Message) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.acknowledged = append(c.acknowledged, message.ID)
	return nil
}

// Typing shows nothing.
func (*Chat) Typing(context.Context, adapters.Place, adapters.Message) error { return nil }
