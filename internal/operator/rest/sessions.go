package rest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/manage"
)

type (
	sessionBody struct {
		Name     string
		Messages []fabric.Message
	}
	sessionListing struct {
		Name    string    `json:"name"`
		Team    string    `json:"team"`
		Direct  bool      `json:"direct"`
		Created time.Time `json:"created"`
		Updated time.Time `json:"updated"`
	}
)

func sessionRoutes() []route {
	return []route{
		{"GET /sessions", (*call).listSessions},
		{"GET /sessions/names", (*call).sessionNames},
		{"GET /sessions/exists/{name}", (*call).sessionExists},
		{"GET /sessions/threads/{name}", (*call).sessionThreads},
		{"GET /sessions/state/{name}", (*call).getState},
		{"PUT /sessions/state/{name}", (*call).putState},
		{"GET /sessions/{name}", (*call).getSession},
		{"POST /sessions/{name}", (*call).saveSession},
		{"DELETE /sessions/{name}", onWholeSession((*call).deleteSession)},
		{"PUT /sessions/rename/{name}/{new}", onWholeSession((*call).renameSession)},
	}
}

// onWholeSession keeps a caller who means one thread from changing them all.
func onWholeSession(serve func(*call) error) func(*call) error {
	return func(c *call) error {
		if c.query.Has("thread") {
			return refusal.New(refusal.Invalid, "This acts on a whole session, so it takes no thread. To empty one thread, POST [] to it.")
		}
		return serve(c)
	}
}

func (c *call) thread() locate.Location { return c.Operator.At(c.name(), c.query.Get("thread")) }

func (c *call) session() locate.Location { return c.Operator.At(c.name(), "") }

func (c *call) listSessions() error {
	limit, err := c.number("limit", defaultPage, manage.MaxPage)
	if err != nil {
		return err
	}
	found, err := c.Operator.Engine.Manage.List(c.ctx, c.Operator.Actor, manage.Query{Team: c.Operator.Team, Prefix: c.query.Get("prefix"), After: c.query.Get("after"), Limit: limit})
	body := page[sessionListing]{Items: []sessionListing{}, Next: found.Next}
	for _, listing := range found.Entries {
		head := listing.Head
		body.Items = append(body.Items, sessionListing{
			Name: listing.ID, Team: c.Teams.Name(head.Team), Direct: head.Direct, Created: head.Created, Updated: head.Updated,
		})
	}
	return reply(c, body, err)
}

func (c *call) sessionNames() error {
	names, err := c.Operator.Engine.Manage.Names(c.ctx, c.Operator.Actor, manage.Query{Team: c.Operator.Team})
	return reply(c, emptyIfNil(names), err)
}

func (c *call) sessionExists() error {
	exists, err := c.Operator.Engine.Manage.Exists(c.ctx, c.Operator.Actor, c.session())
	return reply(c, exists, err)
}

func (c *call) sessionThreads() error {
	threads, err := c.Operator.Engine.Manage.Threads(c.ctx, c.Operator.Actor, c.session())
	return reply(c, emptyIfNil(threads), err)
}

func (c *call) getState() error {
	view, err := c.Operator.Engine.Manage.Open(c.ctx, c.Operator.Actor, c.session(), 0)
	if err != nil || view.Version == 0 {
		return cmp.Or(err, manage.NotFound(c.name()))
	}
	state := c.Operator.Engine.StateOf(view.Head)
	if len(state) == 0 {
		state = json.RawMessage("{}")
	}
	return reply(c, state, nil)
}

func (c *call) putState() error {
	state, err := readJSON[json.RawMessage](c)
	if err != nil {
		return err
	}
	var compact bytes.Buffer // every prompt holds it
	if err := json.Compact(&compact, state); err != nil {
		return err
	}
	if err := c.Operator.Engine.Schema.Check(compact.Bytes()); err != nil {
		return err
	}
	return c.Operator.Engine.Manage.SetState(c.ctx, c.Operator.Actor, c.session(), func(session.View) (json.RawMessage, error) { return compact.Bytes(), nil })
}

func (c *call) getSession() error {
	messages, err := c.Operator.Session(c.ctx, c.thread())
	return reply(c, sessionBody{Name: c.name(), Messages: messages}, err)
}

func (c *call) saveSession() error {
	body, err := c.body(fabric.MaxSessionBytes)
	if err != nil {
		return err
	}
	messages, err := fabric.Parse(body)
	if err == nil {
		_, err = c.Operator.ReplaceSession(c.ctx, c.thread(), messages)
	}
	return err
}

func (c *call) deleteSession() error {
	return c.Operator.Engine.Manage.Delete(c.ctx, c.Operator.Actor, c.session())
}

func (c *call) renameSession() error {
	return c.Operator.Engine.Manage.Rename(c.ctx, c.Operator.Actor, c.session(), c.Operator.At(c.r.PathValue("new"), ""))
}
