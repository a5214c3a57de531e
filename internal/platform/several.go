package platform

import (
	"context"
	"net/http"

	"github.com/parley/parley/adapters"
)

// Sibling is an adapter of which one bot can run several.
type Sibling interface {
	// Label tells the operator which one is meant. It is the adapter's Name for at most one.
	Label() string
	// Clash returns an error if the adapter cannot run beside another of its name.
	Clash(other adapters.Adapter) error
}

type labelKey struct{}

// WithLabel marks a context as that of a job which the adapter with this label is doing.
func WithLabel(ctx context.Context, label string) context.Context {
	return context.WithValue(ctx, labelKey{}, label)
}

// LabelIn returns what WithLabel was given, or "".
func LabelIn(ctx context.Context) string {
	label, _ := ctx.Value(labelKey{}).(string)
	return label
}

// SharedRoute is a handler whose route several adapters can have.
type SharedRoute interface {
	// With returns a handler for the requests of both.
	With(other http.Handler) http.Handler
}

// Serving returns those of all that can look things up in a workspace, in their order. An adapter
// that has yet to sign in counts only if it is the platform's only one: its token could be for any workspace.
func Serving(all []adapters.Adapter, name, workspace string) []adapters.Adapter {
	var named, serving []adapters.Adapter
	for _, adapter := range all {
		if adapter.Name() == name {
			named = append(named, adapter)
		}
	}
	for _, adapter := range named {
		var self Installation
		if installed, ok := adapter.(Installed); ok {
			self = installed.Installation()
		}
		known := self.ID != "" || len(named) == 1
		if known && (self.Workspace == "" || workspace == "" || self.Workspace == workspace) {
			serving = append(serving, adapter)
		}
	}
	return serving
}
