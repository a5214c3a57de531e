package console

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/refusal"
	"github.com/parley/parley/internal/session"
	"github.com/parley/parley/internal/session/finder"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/session/manage"
	"github.com/parley/parley/internal/text"
)

const (
	turnsPerPage   = 50
	threadsPerPage = 30
)

type sessionPage struct {
	session.View
	Named namedSession
	// Back is the place in the list that the visitor came from.
	Back    listPlace
	State   json.RawMessage
	Threads []string
	// Threads has the session's from Older up to Newest.
	Older, Newest int
	Turns         []session.Turn
	// From is the position of the first of Turns.
	From int
}

// First and Last count the page's turns from 1. Last is also where the next page starts.
func (p sessionPage) First() int   { return p.From + 1 }
func (p sessionPage) Last() int    { return p.From + len(p.Turns) }
func (p sessionPage) Earlier() int { return max(p.From-turnsPerPage, 0) }

// FromChat reports whether reading the page went into the audit log.
func (p sessionPage) FromChat() bool { return locate.FromChat(p.Address.Session, p.Head) }

// Speaker returns what a message's author is called now.
func (p sessionPage) Speaker(m session.Message) string {
	platform, _, _ := strings.Cut(p.Named.Channel, ":")
	return cmp.Or(p.Named.Known.PersonName(platform+":"+m.Author.ID), m.Speaker())
}

// Link leads to the thread in chat, if it came from there.
func (p sessionPage) Link() string {
	origin := p.Named.Origin
	if origin != "" && origin == p.Named.Channel && p.Address.Thread != session.MainThread {
		origin += ":" + url.QueryEscape(p.Address.Thread)
	}
	return p.Named.Known.Link(origin)
}

// Mark names the version that the page shows, for the form that deletes it.
func (p sessionPage) Mark() string { return manage.Mark(p.Version, p.Head) }

func chosenThread(v *visit) locate.Location {
	return v.Operator.At(cmp.Or(v.field("id"), v.r.PathValue("id")), v.field("thread"))
}

func showSession(v *visit) (err error) {
	var p sessionPage
	at := chosenThread(v)
	if p.Threads, err = v.Operator.Engine.Manage.Threads(v.ctx, v.Operator.Actor, at); err != nil {
		return err
	}
	if len(p.Threads) > 0 && !slices.Contains(p.Threads, at.Thread) {
		if v.field("thread") != "" {
			return refusal.New(refusal.NotFound, "The session has no thread named %s.", text.Quote(at.Thread))
		}
		at.Thread = p.Threads[len(p.Threads)-1]
	}
	// A platform's thread IDs rise with time, so the last are the latest.
	p.Newest = min(v.number("threads", len(p.Threads)), len(p.Threads))
	p.Older = max(p.Newest-threadsPerPage, 0)
	p.Threads = p.Threads[p.Older:p.Newest]
	slices.Reverse(p.Threads)
	if p.View, err = v.Operator.Engine.Manage.Open(v.ctx, v.Operator.Actor, at, 0); err != nil {
		return err
	}
	latest := max(p.Length-turnsPerPage, 0)
	p.State = v.Operator.Engine.StateOf(p.Head)
	p.From = min(v.number("from", latest), max(p.Length-1, 0))
	if p.Turns, err = v.Operator.Engine.Sessions.Range(v.ctx, at.Address, p.From, turnsPerPage); err != nil {
		return err
	}
	named, err := nameSessions(v, finder.Summarize(at.Session, p.Head))
	if err != nil {
		return err
	}
	p.Named = named[0]
	p.Back = placeInList(v)
	return render(v, "session", "sessions", p.Named.Where(), p)
}

func exportSession(v *visit) error {
	at := chosenThread(v)
	messages, err := v.Operator.Session(v.ctx, at)
	if err != nil {
		return err
	}
	if messages == nil {
		return manage.NotFound(at.Session)
	}
	name := at.Session
	if at.Thread != session.MainThread {
		name += " " + at.Thread
	}
	v.attachment(name+".json", "application/json")
	_, _ = v.w.Write(fabric.Encode(messages))
	return nil
}

func deleteSession(v *visit) error {
	err := v.Operator.Engine.Manage.DeleteShown(v.ctx, v.Operator.Actor, chosenThread(v), v.field("mark"))
	return v.finish(err, placeInList(v).On(v.link("sessions")), "removed")
}
