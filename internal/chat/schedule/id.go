package schedule

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/parley/parley/internal/store"
)

// idLength is short enough to type. Among thousands of schedules two would share such an ID by
// chance, so each has a record that reserves it.
const idLength = 8

var errNoFreeID = errors.New("every ID for the schedule is taken")

// originOf is the same for each repeat of a request, and differs for any other.
func originOf(s Schedule, request string) string {
	sum := sha256.Sum256([]byte(s.Author.ID + " " + s.Channel() + " " + cmp.Or(request, rand.Text())))
	return hex.EncodeToString(sum[:2*idLength])
}

// chooseID returns the first part of an origin that is nobody's ID, or else the schedule
// that the same request has added.
func (b Book) chooseID(ctx context.Context, origin string) (free string, earlier *Schedule, err error) {
	for part := range slices.Chunk([]byte(origin), idLength) {
		holder, err := b.withID(ctx, string(part))
		switch {
		case err != nil:
			return "", nil, err
		case holder == nil:
			free = cmp.Or(free, string(part))
		case holder.Origin == origin:
			return "", holder, nil
		}
	}
	if free == "" {
		return "", nil, errNoFreeID
	}
	return free, nil, nil
}

// withID returns any team's schedule, or nil. It checks no right.
func (b Book) withID(ctx context.Context, id string) (*Schedule, error) {
	if len(id) != idLength || strings.Trim(id, "0123456789abcdef") != "" {
		return nil, nil
	}
	name, _, err := store.Get[string](ctx, b.Records, Table, idPrefix+id)
	if err != nil || name == "" {
		return nil, err
	}
	return b.Get(ctx, name)
}
