package platform

import (
	"context"
	"errors"

	"github.com/parley/parley/adapters"
)

// ErrTryLater marks a lookup whose failure should pass, and which a queued message
// is to wait for.
var ErrTryLater = errors.New("try later")

// Directory looks people and channels up. It caches for a stated time, since the
// bot asks on every turn. A failed lookup is an error, never an empty answer.
type Directory interface {
	Person(ctx context.Context, place adapters.Place, id string) (Profile, error)
	// Channel describes place.Channel. It is not called for a direct conversation.
	Channel(ctx context.Context, place adapters.Place) (Channel, error)
	// InGroup reports whether a person is in a user group or has a role. An ID
	// that is not a group of this workspace gives false.
	InGroup(ctx context.Context, place adapters.Place, person, group string) (bool, error)
}

// SelfNamer tells what the bot is called on the platform. It caches, as a Directory does.
type SelfNamer interface {
	OwnName(ctx context.Context) (string, error)
}

// Profile is what the platform knows of a person.
type Profile struct {
	Name string
	// Zone is the IANA name of their time zone, if the platform gives one.
	Zone string
	// Admin is an admin or owner of this very workspace, or on Discord a member
	// who may manage the server.
	Admin bool
	Guest bool
	// Gone is set if the account is deactivated, or has left the server.
	Gone bool
	// Outsider belongs to another organisation or, in a direct conversation on
	// Discord, to no server that the bot serves.
	Outsider bool
	// Workspaces is set when the place has none: every server that the person is in and
	// the bot serves. If there is exactly one, Admin is about that server.
	Workspaces []string
}

// Channel is what the platform knows of a channel.
type Channel struct {
	Name     string
	Category string
	// Private marks one that is hidden from members by default. It grants nothing: see Readership.
	Private bool
	Shared  bool // with another organisation
	// Foreign is as in Workspace, for the one that the channel is in.
	Foreign bool
}

// WorkspaceLister knows the workspaces or servers that the bot is in.
type WorkspaceLister interface {
	// Workspaces may call the platform. Of a great many, it gives only the first.
	Workspaces(ctx context.Context) ([]Workspace, error)
}

// Workspace is a Slack workspace or a Discord server.
type Workspace struct {
	ID, Name string
	// Site is the address of a Slack workspace.
	Site string
	// Foreign is set if anyone could have added the bot there, and the operator has
	// not let the workspace in.
	Foreign bool
}

// Gatekeeper is a platform that can have foreign workspaces.
type Gatekeeper interface {
	WorkspaceLister
	// LetInAdvice tells the operator which setting lets these workspaces in.
	LetInAdvice(workspaces ...string) string
}
