package discord

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/bwmarrin/discordgo"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

const (
	messagesPerPage = 100
	maxHistoryPages = 20
)

// historyReader lists what was said in a channel or thread.
type historyReader struct {
	rest     *discordgo.Session
	known    *lookups
	messages *messageReader
	// titles has, by the ID of its thread, the title that was last passed on as a message of its own.
	titles *lru.Cache[string, string]
}

func (h *historyReader) History(ctx context.Context, place adapters.Place, span platform.Span, known ...string) (listing platform.Listing, err error) {
	hasTitle := slices.ContainsFunc(known, isTitleID)
	known = slices.DeleteFunc(slices.Clone(known), isTitleID)
	read, err := h.readPages(ctx, place, span, known)
	if err == nil {
		listing.Messages, listing.Cut, err = h.latest(ctx, place, span, read)
	}
	if err == nil {
		listing.Present, listing.Deleted, err = h.recheck(ctx, place, known, read)
	}
	if err == nil && hasTitle {
		var title []platform.Said
		title, err = h.titleAlone(ctx, place)
		listing.Present = append(listing.Present, title...)
	}
	if err != nil {
		return platform.Listing{}, fmt.Errorf("read a history: %w", err)
	}
	return listing, nil
}

// pages is a stretch of a channel, newest first. It lacks no message whose ID's number
// is at least from.
type pages struct {
	messages []wireMessage
	from     uint64
}

// readPages reads back until it has the latest of the span, and all the known messages.
func (h *historyReader) readPages(ctx context.Context, place adapters.Place, span platform.Span, known []string) (read pages, err error) {
	before := span.Before
	if len(known) > 0 {
		before = ""
	} else if span.Limit <= 0 || before != "" && numberOf(before) <= numberOf(place.Thread) {
		return read, nil
	}
	found, bytes := 0, 0
	for range maxHistoryPages {
		page, err := h.messagesBefore(ctx, channelOf(place), before)
		if notYetOpened := place.Thread != "" && isAbsent(err); err != nil && !notYetOpened {
			return read, err
		}
		for _, posted := range page {
			before = posted.ID
			if posted.written() && isWithin(span, posted.ID) {
				found++
				bytes += len(posted.Content)
			}
		}
		read.messages = append(read.messages, page...)
		if len(page) < messagesPerPage {
			read.from = 0
			break
		}
		read.from = numberOf(before)
		hasSpan := span.Limit <= 0 || read.from <= numberOf(span.After) || !span.Holds(found, bytes)
		if hasSpan && !slices.ContainsFunc(known, func(id string) bool { return numberOf(id) < read.from }) {
			break
		}
	}
	return read, nil
}

func isWithin(span platform.Span, id string) bool {
	return span.Limit > 0 && numberOf(id) > numberOf(span.After) && (span.Before == "" || numberOf(id) < numberOf(span.Before))
}

// latest returns the written messages of span, oldest first, and whether it left any out.
func (h *historyReader) latest(ctx context.Context, place adapters.Place, span platform.Span, read pages) (found []platform.Said, cut bool, err error) {
	cut = span.Limit > 0 && read.from > numberOf(span.After)
	bytes := 0
	for _, posted := range read.messages {
		if !posted.written() || !isWithin(span, posted.ID) || posted.ID == place.Thread {
			continue
		}
		said, err := h.messages.saidOf(ctx, place, posted)
		if err != nil {
			return nil, false, err
		}
		bytes += len(said.Text)
		if !span.Holds(len(found)+1, bytes) {
			cut = true
			break
		}
		found = append(found, said)
	}
	if !place.Private && isWithin(span, place.Thread) && (span.KeepFirst || !cut && len(found) < span.Limit) {
		opener, err := h.opener(ctx, place, read)
		if err != nil {
			return nil, false, err
		}
		found = append(found, opener...)
	}
	slices.Reverse(found)
	return found, cut, nil
}

// opener returns the message that a thread was opened on, or else its title. That message is
// in the parent channel, except that a forum post holds its own.
func (h *historyReader) opener(ctx context.Context, place adapters.Place, read pages) (_ []platform.Said, err error) {
	var opener wireMessage
	if last := len(read.messages) - 1; last >= 0 && read.messages[last].ID == place.Thread && read.messages[last].written() {
		opener = read.messages[last]
	} else {
		opener, err = fetch[wireMessage](ctx, h.rest, pathOfMessage(place.Channel, place.Thread))
	}
	if isFinal(err) {
		opener, err = fetch[wireMessage](ctx, h.rest, pathOfMessage(place.Thread, place.Thread))
	}
	switch {
	case isFinal(err), err == nil && !opener.written():
		return h.titleAlone(ctx, place)
	case err != nil:
		return nil, err
	}
	said, err := h.messages.saidOf(ctx, place, opener)
	return []platform.Said{said}, err
}

// messagesBefore returns the newest first. An empty before asks for the very latest.
func (h *historyReader) messagesBefore(ctx context.Context, channel, before string) ([]wireMessage, error) {
	query := url.Values{"limit": {strconv.Itoa(messagesPerPage)}}
	if before != "" {
		query.Set("before", before)
	}
	return fetch[[]wireMessage](ctx, h.rest, pathOfMessages(channel)+"?"+query.Encode())
}

func isAbsent(err error) bool { return statusOf(err) == http.StatusNotFound }

func (a *adapter) HeardSince() time.Time {
	connections := a.gateway.Load()
	if connections == nil || a.Ready() != nil {
		return time.Now()
	}
	return connections.intake.gaps.LastEnded()
}

func (*adapter) RedeliveryWindow() time.Duration { return 0 }
