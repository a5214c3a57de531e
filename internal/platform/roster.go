package platform

import (
	"context"
)

// Roster lists people, so that admins can be told of something. Its errors are those of Send.
type Roster interface {
	// PeopleOf returns those whom the ID of a person, a group or a role stands for in a
	// workspace, and nobody for an ID from elsewhere. A platform that does not list a
	// role's members looks for them among the likely people.
	PeopleOf(ctx context.Context, workspace, id string, likely []string) ([]string, error)
	// OwnAdmins returns those of the workspace's own admins that the platform lists, owners first.
	OwnAdmins(ctx context.Context, workspace string) ([]string, error)
}
