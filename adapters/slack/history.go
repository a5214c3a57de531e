package slack

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

func (a *adapter) History(ctx context.Context, place adapters.Place, span platform.Span, known ...string) (platform.Listing, error) {
	self, err := a.installation.identify(ctx)
	if err != nil || span.Limit <= 0 && len(known) == 0 {
		return platform.Listing{}, err
	}
	after, before, size := span.After, span.Before, threadPageSize
	if len(known) > 0 {
		after, before = "", ""
	}
	if place.Thread == "" {
		// Given a lower bound alone, Slack would start from there, not from the latest.
		after = ""
		size = pageSize
	}
	latest := window{place: place, span: span}
	check := newRecheck(*self, place, known)
	seen, err := a.web.scan(ctx, place, after, before, size, func(m *listed) bool {
		windowGoesOn := latest.visit(*self, m)
		return check.visit(m) || windowGoesOn
	})
	if errorCode(err) == "thread_not_found" {
		return platform.Listing{}, nil
	} else if err != nil {
		return platform.Listing{}, err
	}
	listing := latest.listing(seen)
	listing.Present = check.present
	listing.Deleted = check.allDeleted(seen)
	return listing, nil
}

// window keeps the latest messages of a span, as a scan goes by.
type window struct {
	place adapters.Place
	span  platform.Span

	first, rest []platform.Said // first has the thread's first message, if that is to be kept
	bytes       int
	cut         bool
}

// visit reports whether the scan has more for the window.
func (w *window) visit(self identity, m *listed) bool {
	if w.span.Limit <= 0 {
		return false
	}
	inThread := w.place.Thread != ""
	if !isBetween(m.TS, w.span.After, w.span.Before) {
		isEarlier := !isBetween(m.TS, w.span.After, "")
		return isEarlier == inThread
	}
	said, ok := m.said(self, w.place)
	switch {
	case !ok:
	case w.span.KeepFirst && said.ID == w.place.Thread:
		w.first = append(w.first, said)
	case !inThread && (w.cut || !w.span.Holds(len(w.rest)+1, w.bytes+len(said.Text))):
		w.cut = true
		return false
	default:
		w.rest = append(w.rest, said)
		w.bytes += len(said.Text)
	}
	for !w.span.Holds(len(w.rest), w.bytes) {
		w.bytes -= len(w.rest[0].Text)
		w.rest = w.rest[1:]
		w.cut = true
	}
	return true
}

func (w *window) listing(seen coverage) platform.Listing {
	if w.place.Thread == "" {
		slices.Reverse(w.rest)
	} else if !seen.done {
		w.rest = nil // they are from the middle of the thread, and must not pass for its latest
	}
	return platform.Listing{Messages: append(w.first, w.rest...), Cut: w.cut || !seen.done}
}

func (m *message) said(self identity, place adapters.Place) (platform.Said, bool) {
	read, ok := m.read(self, place)
	if !ok || m.isNotice() {
		return platform.Said{}, false
	}
	said := platform.Said{Message: read, Bot: !m.byPerson(self), Own: self.wrote(m)}
	if said.Bot {
		said.Author.Name = cmp.Or(m.Username, m.BotProfile.Name)
	}
	if said.Own { // the blocks of an answer only repeat its text and add buttons
		said.Text, _ = typedText(m.Text, self.user)
		said.Unseen = nil
	}
	return said, said.Text != "" || len(said.Files) > 0
}

func (id identity) wrote(m *message) bool {
	return m.User == id.user || (id.bot != "" && m.BotID == id.bot)
}

func (a *adapter) HeardSince() time.Time {
	dispatch := a.dispatch.Load()
	if dispatch == nil || a.Ready() != nil {
		return time.Now()
	}
	return dispatch.gaps.LastEnded()
}

// RedeliveryWindow ends with the last of Slack's three retries.
func (*adapter) RedeliveryWindow() time.Duration { return 5 * time.Minute }
