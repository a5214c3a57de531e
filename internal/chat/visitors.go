package chat

import (
	"context"
	"fmt"
	"slices"

	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
)

// AdmitVisitor is gate.Gate.AdmitVisitor for the workspace that the visitor asked in. Of several
// apps there, only some may see the place, so each is asked until one has a verdict.
func (b *Bot) AdmitVisitor(ctx context.Context, visitor access.Visitor) (actor library.Actor, err error) {
	err = fmt.Errorf("this instance has no token for %s that works in this workspace, so it cannot look up a person's rights", visitor.Platform)
	for _, adapter := range platform.Serving(b.Adapters, visitor.Platform, visitor.Place.Workspace) {
		label := platform.WithAbilities(adapter).Label()
		at := slices.IndexFunc(b.connections, func(c *connection) bool { return c.adapter.Label() == label })
		actor, err = b.connections[at].intake.Gate.AdmitVisitor(ctx, visitor)
		if _, refused := refusal.From(err); err == nil || refused {
			break
		}
	}
	return actor, err
}
