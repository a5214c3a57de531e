package app

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/store/local"
	"github.com/parley/parley/internal/usage"
)

func TestOnlyASlipInAContextsNameStopsTheStart(t *testing.T) {
	shelves, err := library.New(local.New(nil).Records(), nil)
	if err != nil {
		t.Fatal(err)
	}
	operator := library.OperatorVia("cli")
	saved, err := shelves.Save(t.Context(), operator, "slack:T1", library.Draft{Kind: library.Context, Name: "Helpdesk", Text: "Help."})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := shelves.Rename(t.Context(), operator, "slack:T1", saved.Item, "helpdesks", library.AnyCase); err != nil {
		t.Fatal(err)
	}
	for name, refused := range map[string]bool{"helpdesk": false, "helpdesks": false, "onboarding": false, "helpdsek": true} {
		a := &App{Engine: &engine.Engine{Library: shelves}, Logger: slog.New(slog.DiscardHandler)}
		a.Config.Limits.Contexts = map[string]usage.OwnLimit{name: {}}
		err := a.CheckContextLimits(t.Context())
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "Helpdesk") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
