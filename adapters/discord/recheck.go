package discord

import (
	"context"

	"github.com/bwmarrin/discordgo"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// recheck tells how the known messages stand in the pages that were read.
func (h *historyReader) recheck(ctx context.Context, place adapters.Place, known []string, read pages) (present []platform.Said, deleted []string, err error) {
	// Without the right to read a history, Discord answers with an empty one.
	if len(read.messages) == 0 {
		return nil, nil, nil
	}
	listed := map[string]wireMessage{}
	for _, posted := range read.messages {
		listed[posted.ID] = posted
	}
	for _, id := range known {
		posted, isPresent := listed[id]
		isDeleted := !isPresent && numberOf(id) >= read.from
		if !isPresent && numberOf(id) <= numberOf(place.Thread) { // the opener, or what that replies to
			posted, err = fetch[wireMessage](ctx, h.rest, pathOfMessage(place.Channel, id))
			if err != nil && !isFinal(err) {
				return nil, nil, err
			}
			// A forum post has its opener in itself, so only a whole listing rules that out.
			isDeleted = isDeleted && errorCode(err) == discordgo.ErrCodeUnknownMessage
			isPresent = err == nil
		}
		if isDeleted {
			deleted = append(deleted, id)
		}
		if isPresent {
			said, err := h.messages.saidOf(ctx, place, posted)
			if err != nil {
				return nil, nil, err
			}
			present = append(present, said)
		}
	}
	return present, deleted, nil
}
