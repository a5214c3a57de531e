package session

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley/parley/internal/session/state"
)

const (
	cachedTails = 64
	// maxCachedTail is in stored bytes. A longer tail is decoded at each read.
	maxCachedTail = 256 << 10
)

// tailCache spares a busy thread the decoding of its whole history at each turn. A turn is
// known by a digest of its stored bytes, which are always read, so nothing here can be stale.
type tailCache struct {
	seed  maphash.Seed
	tails *lru.Cache[Address, decodedTail]
}

// decodedTail is never changed once it is cached.
type decodedTail struct {
	digests []uint64
	turns   []*Turn
}

func newTailCache() tailCache {
	tails, _ := lru.New[Address, decodedTail](cachedTails) // fails only for a size below one
	return tailCache{seed: maphash.MakeSeed(), tails: tails}
}

// decode returns turns that the caller may change.
func (c tailCache) decode(at Address, entries []json.RawMessage) ([]Turn, error) {
	size := 0
	for _, entry := range entries {
		size += len(entry)
	}
	if len(entries) < 2 || size > maxCachedTail {
		return decodeTurns(entries)
	}
	known, _ := c.tails.Get(at)
	tail := decodedTail{digests: make([]uint64, len(entries)), turns: make([]*Turn, len(entries))}
	turns := make([]Turn, len(entries))
	for i, entry := range entries {
		tail.digests[i] = maphash.Bytes(c.seed, entry)
		if found := slices.Index(known.digests, tail.digests[i]); found >= 0 {
			tail.turns[i] = known.turns[found]
		} else {
			tail.turns[i] = new(Turn)
			if err := json.Unmarshal(entry, tail.turns[i]); err != nil {
				return nil, fmt.Errorf("decode turn: %w", err)
			}
		}
		turns[i] = copyOf(tail.turns[i])
	}
	c.tails.Add(at, tail)
	return turns, nil
}

// copyOf goes further than Clone, since a reader may change any part of a turn.
func copyOf(cached *Turn) Turn {
	turn := cached.Clone()
	turn.Omitted = slices.Clone(turn.Omitted)
	turn.Replies = slices.Clone(turn.Replies)
	turn.Basis = copyAt(turn.Basis)
	if turn.Change != nil {
		turn.Change = &state.Change{Before: slices.Clone(turn.Change.Before), After: slices.Clone(turn.Change.After)}
	}
	turn.Progress = copyAt(turn.Progress)
	if turn.Progress != nil {
		turn.Progress.Omitted = slices.Clone(turn.Progress.Omitted)
	}
	for i := range turn.Actions {
		action := &turn.Actions[i]
		action.Approvers = slices.Clone(action.Approvers)
		action.Decision = copyAt(action.Decision)
	}
	for i := range turn.Messages {
		copyInsideFiles(&turn.Messages[i])
	}
	for i, source := range turn.Task.Sources {
		turn.Task.Sources[i] = source.clone()
		copyInsideFiles(&turn.Task.Sources[i])
	}
	return turn
}

// copyInsideFiles takes a message that has been cloned.
func copyInsideFiles(message *Message) {
	for ; message != nil; message = message.Quoted {
		for i := range message.Files {
			file := &message.Files[i]
			file.PartStarts = slices.Clone(file.PartStarts)
			file.Pending = copyAt(file.Pending)
		}
	}
}

func copyAt[T Basis | Progress | Decision | PendingFile](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}
