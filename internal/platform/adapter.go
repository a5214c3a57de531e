// Package platform holds what the built-in adapters can do beyond the public
// contract. Each ability is a separate interface. WithAbilities looks them up once
// and fills in defaults, so an adapter without one still works.
package platform

import (
	"context"
	"net/http"

	"github.com/parley/parley/adapters"
)

// Adapter is an adapter with its optional abilities looked up. Each embedded ability
// has a default, so it can always be called.
type Adapter struct {
	adapters.Adapter
	Connection
	Directory
	Indicator
	Placer
	PostPooler
	Reacher
	Resolver
	RichSender
	SelfNamer
	Sibling

	// Nothing can stand in for these. Each is nil if the adapter lacks it, and the
	// caller then takes another way.
	Browser         Browser
	DirectOpener    DirectOpener
	Downloader      Downloader
	FileSender      FileSender
	Finder          Finder
	Historian       Historian
	Installed       Installed
	Pacer           Pacer
	Recaller        Recaller
	Rechecker       Rechecker
	Roster          Roster
	Whisperer       Whisperer
	WorkspaceLister WorkspaceLister

	// Siblings are the bot's other apps on the same platform.
	Siblings []*Adapter
}

// WithAbilities looks up what an adapter can do. A nil adapter gets every default.
func WithAbilities(adapter adapters.Adapter) *Adapter {
	fallback := defaults{adapter}
	return &Adapter{
		Adapter:         adapter,
		Connection:      ability[Connection](adapter, fallback),
		Directory:       ability[Directory](adapter, fallback),
		Indicator:       ability[Indicator](adapter, fallback),
		Placer:          ability[Placer](adapter, fallback),
		PostPooler:      ability[PostPooler](adapter, fallback),
		Reacher:         ability[Reacher](adapter, fallback),
		Resolver:        ability[Resolver](adapter, fallback),
		RichSender:      ability[RichSender](adapter, fallback),
		SelfNamer:       ability[SelfNamer](adapter, fallback),
		Sibling:         ability[Sibling](adapter, fallback),
		Browser:         ability[Browser](adapter, nil),
		DirectOpener:    ability[DirectOpener](adapter, nil),
		Downloader:      ability[Downloader](adapter, nil),
		FileSender:      ability[FileSender](adapter, nil),
		Finder:          ability[Finder](adapter, nil),
		Historian:       ability[Historian](adapter, nil),
		Installed:       ability[Installed](adapter, nil),
		Pacer:           ability[Pacer](adapter, nil),
		Recaller:        ability[Recaller](adapter, nil),
		Rechecker:       ability[Rechecker](adapter, nil),
		Roster:          ability[Roster](adapter, nil),
		Whisperer:       ability[Whisperer](adapter, nil),
		WorkspaceLister: ability[WorkspaceLister](adapter, nil),
	}
}

// ability returns an adapter or an inbox as an Ability if it has that, and otherwise the fallback.
func ability[Ability, Holder any](holder Holder, fallback Ability) Ability {
	if own, ok := any(holder).(Ability); ok {
		return own
	}
	return fallback
}

// defaults is how an adapter behaves where it has no ability of its own.
type defaults struct{ adapter adapters.Adapter }

func (defaults) Acknowledge(context.Context, adapters.Message) error             { return nil }
func (defaults) CheckToken(context.Context) error                                { return nil }
func (defaults) OwnName(context.Context) (string, error)                         { return "", nil }
func (defaults) Ready() error                                                    { return nil }
func (defaults) Routes() map[string]http.Handler                                 { return nil }
func (defaults) Reaches(context.Context, adapters.Place) (bool, error)           { return true, nil }
func (defaults) Resolve(_ context.Context, _ adapters.Place, text string) string { return text }
func (defaults) Typing(context.Context, adapters.Place, adapters.Message) error  { return nil }
func (defaults) Channel(context.Context, adapters.Place) (Channel, error)        { return Channel{}, nil }
func (defaults) StaysInPlace(context.Context, adapters.Place) (bool, error)      { return false, nil }

func (defaults) Person(context.Context, adapters.Place, string) (Profile, error) {
	return Profile{}, nil
}

func (defaults) InGroup(context.Context, adapters.Place, string, string) (bool, error) {
	return false, nil
}

func (defaults) Link(context.Context, string) (adapters.Place, string, error) {
	return adapters.Place{}, "", nil
}

func (defaults) PostPool(post adapters.Post) string {
	return post.Place.Workspace + "/" + post.Place.Channel
}

func (d defaults) Label() string { return d.adapter.Name() }

func (defaults) Clash(adapters.Adapter) error { return nil }

func (d defaults) SendRich(ctx context.Context, post adapters.Post, _ Extras) (string, error) {
	return d.adapter.Send(ctx, post)
}
