package console

import (
	"context"
	"strings"
	"time"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
)

// namingTimeout is how long a page waits for the platforms to name its channels.
const namingTimeout = 2 * time.Second

func placeOf(channel string) (platform string, place adapters.Place, ok bool) {
	parts := strings.Split(channel, ":")
	if len(parts) != 3 || parts[1] == "" {
		return "", place, false
	}
	return parts[0], adapters.Place{Workspace: parts[1], Channel: parts[2]}, true
}

// reaches reports whether this instance can look things up in a workspace.
func (v *visit) reaches(name, workspace string) bool {
	return len(platform.Serving(v.Adapters, name, workspace)) > 0
}

// channelNames asks the platforms. It leaves out what they cannot name in time.
func channelNames(v *visit, channels ...string) map[string]string {
	ctx, cancel := context.WithTimeout(v.ctx, namingTimeout)
	defer cancel()
	names := map[string]string{}
	for _, channel := range channels {
		name, place, ok := placeOf(channel)
		if !ok {
			continue
		}
		for _, adapter := range platform.Serving(v.Adapters, name, place.Workspace) {
			if found, err := platform.WithAbilities(adapter).Channel(ctx, place); err == nil && found.Name != "" {
				names[channel] = found.Name
				break
			}
		}
	}
	return names
}
