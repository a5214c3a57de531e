package session

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	cachedTails = 64
	// maxCachedTail is in stored bytes. A longer tail is fetched and decoded at each read.
	maxCachedTail = 256 << 10
	// newestTurns are fetched even if the thread is cached. They are the turn that joins them to
	// the cache, and the few that this instance or others have added since.
	newestTurns = 4
)

// tailCache spares a busy thread the fetching and decoding of its whole history at each turn.
//
// No instance tells another of a change. A read fetches the session's edition and the thread's newest turns.
// If the edition is the cached one, and so is the first of those turns, then so are all before it.
type tailCache struct {
	seed  maphash.Seed
	tails *lru.Cache[Address, decodedTail]
}

// decodedTail is the end of a thread. It is never changed once it is cached.
type decodedTail struct {
	edition string
	start   int // the position of the first turn
	turns   []*decodedTurn
}

type decodedTurn struct {
	Turn
	// digest and size are of the stored bytes.
	digest uint64
	size   int
}

func newTailCache() tailCache {
	tails, _ := lru.New[Address, decodedTail](cachedTails) // fails only for a size below one
	return tailCache{seed: maphash.MakeSeed(), tails: tails}
}

// get returns an empty tail for a thread that is not cached.
func (c tailCache) get(at Address) decodedTail {
	tail, _ := c.tails.Get(at)
	return tail
}

// put keeps a tail if that can spare a later read some work, and drops the thread's old one.
func (c tailCache) put(at Address, tail decodedTail) {
	size := 0
	for _, turn := range tail.turns {
		size += turn.size
	}
	if len(tail.turns) < 2 || size > maxCachedTail {
		c.tails.Remove(at)
		return
	}
	c.tails.Add(at, tail)
}

// decode decodes those of a view's last entries that known does not have.
func (c tailCache) decode(view *View, entries []json.RawMessage, known decodedTail) (decodedTail, error) {
	tail := decodedTail{edition: view.edition, start: view.Length - len(entries), turns: make([]*decodedTurn, len(entries))}
	for i, entry := range entries {
		digest := maphash.Bytes(c.seed, entry)
		turn := known.at(tail.start + i)
		if turn == nil || turn.digest != digest {
			turn = &decodedTurn{digest: digest, size: len(entry)}
			if err := json.Unmarshal(entry, &turn.Turn); err != nil {
				return tail, fmt.Errorf("decode turn: %w", err)
			}
		}
		tail.turns[i] = turn
	}
	return tail, nil
}

// at returns nil for a position that the tail does not have.
func (t decodedTail) at(position int) *decodedTurn {
	if position < t.start || position >= t.start+len(t.turns) {
		return nil
	}
	return t.turns[position-t.start]
}

// isWorthJoining reports whether a read had better fetch only the newest turns at first.
func (t decodedTail) isWorthJoining() bool { return t.edition != "" && len(t.turns) >= newestTurns }

// join returns the thread's last count turns, of which newest has the end. It reports
// false unless the rest are known to be t's.
func (t decodedTail) join(newest decodedTail, count int) (decodedTail, bool) {
	if newest.start == 0 {
		return newest, true
	}
	start := max(newest.start+len(newest.turns)-count, 0)
	link := t.at(newest.start)
	if newest.edition != t.edition || link == nil || link.digest != newest.turns[0].digest || start < t.start {
		return decodedTail{}, false
	}
	older := t.turns[start-t.start : newest.start-t.start]
	return decodedTail{edition: t.edition, start: start, turns: slices.Concat(older, newest.turns)}, true
}

// copies returns turns that the caller may change.
func (t decodedTail) copies() []Turn {
	turns := make([]Turn, len(t.turns))
	for i, turn := range t.turns {
		turns[i] = copyOf(&turn.Turn)
	}
	return turns
}
