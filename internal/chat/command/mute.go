package command

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
)

const mutesTable = "mutes"

// Mutes are the threads in which the bot answers only when it is mentioned.
type Mutes struct{ Records store.Records }

// Has reports whether a thread is muted.
func (m Mutes) Has(ctx context.Context, at locate.Location) (bool, error) {
	records, err := m.Records.Get(ctx, store.Key{Table: mutesTable, Name: at.Conversation()})
	if err != nil {
		return false, fmt.Errorf("look up mute: %w", err)
	}
	return records[0].Version != 0, nil
}

// Remove drops the mute of a deleted thread, or those of a deleted channel's threads.
func (m Mutes) Remove(ctx context.Context, conversation string) error {
	return store.RemoveStale(ctx, m.Records, mutesTable, conversation, func(record store.Record) (bool, error) {
		return record.Name == conversation || strings.HasPrefix(record.Name, conversation+":"), nil
	})
}

func (m Mutes) mute(ctx context.Context, c *call) (Result, error) {
	change := store.Change{Name: c.at.Conversation(), Version: store.AnyVersion}
	confirmation := "This thread is no longer muted."
	if c.spec.Path == "mute" {
		change.Value = json.RawMessage("true")
		confirmation = "In this thread I now answer only when mentioned."
	}
	return c.confirmChange(confirmation), m.Records.Write(ctx, mutesTable, change)
}
