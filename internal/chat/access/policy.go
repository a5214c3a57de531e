// Package access decides who may use the bot where, and who is an admin. Every
// route into the bot asks it first.
package access

import (
	"context"
	"fmt"
	"slices"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/platform"
	"github.com/parley/parley/internal/refusal"
)

// Standing is what a person who was let in may do.
type Standing struct {
	Admin bool
	// PersonName and ChannelName are empty if the platform gave none.
	PersonName, ChannelName string
	ChannelPrivate          bool
	// Workspaces is the one that the place is in or, where it is in none, those of
	// the person that the rules allow.
	Workspaces []string
	// Is reports whether the person has this ID, or is in the group that has it.
	// It is nil outside chat.
	Is func(ctx context.Context, id string) (bool, error)
}

// Policy is the access rules. The zero value lets in every full member, anywhere
// but in channels shared with another organisation.
type Policy struct {
	// Admins are people, groups and roles, besides the platform's own admins.
	Admins []string
	// Deny wins. Of Allow, the workspaces, the places (categories and channels
	// together) and the people (roles and users together) each apply if any is listed.
	Allow, Deny      List
	NoDirectMessages bool
	Guests           bool
	SharedChannels   bool
	// NoOutsideAdmins keeps Admins from holding for people of another organisation. Where that
	// has an app of its own, they are listed for that one.
	NoOutsideAdmins bool
}

// List names things by their IDs on any platform.
type List struct{ Workspaces, Categories, Channels, Roles, Users []string }

var (
	errPlace  = refusal.New(refusal.Forbidden, "I am not set up to work here.")
	errPerson = refusal.New(refusal.Forbidden, "You do not have access to me. An admin can change that.")
	errDirect = refusal.New(refusal.Forbidden, "I do not take direct messages. Mention me in a channel.")
	errShared = refusal.New(refusal.Forbidden, "I am not set up to work in channels shared with another organisation.")
	errGuest  = refusal.New(refusal.Forbidden, "I am not set up to work for guests or for people from outside.")
)

// Admit returns the standing of a person in a place, or a refusal. Any other error
// is a lookup that failed, and must refuse too.
func (p Policy) Admit(ctx context.Context, directory platform.Directory, place adapters.Place, person string) (Standing, error) {
	c := check{policy: p, directory: directory, place: place, person: person}
	if place.Direct && p.NoDirectMessages {
		return Standing{}, errDirect
	}
	channel, err := c.admitChannel(ctx)
	if err != nil {
		return Standing{}, err
	}
	profile, err := directory.Person(ctx, place, person)
	if err != nil {
		return Standing{}, fmt.Errorf("look up person: %w", err)
	}
	c.workspaces = profile.Workspaces
	if len(c.workspaces) == 0 {
		c.workspaces = []string{place.Workspace}
	}
	if err := c.admitPerson(ctx, profile); err != nil {
		return Standing{}, err
	}
	standing := Standing{Admin: profile.Admin, PersonName: profile.Name, ChannelName: channel.Name, ChannelPrivate: channel.Private, Workspaces: c.workspaces, Is: c.is}
	if mayBeListed := !profile.Outsider || !p.NoOutsideAdmins; !standing.Admin && mayBeListed {
		standing.Admin, err = c.isAny(ctx, p.Admins)
	}
	return standing, err
}

// AdmitsWorkspace reports whether the lists of workspaces let this one in.
func (p Policy) AdmitsWorkspace(id string) bool {
	return !lists(p.Deny.Workspaces, id) && (len(p.Allow.Workspaces) == 0 || lists(p.Allow.Workspaces, id))
}

// check is one run of Admit.
type check struct {
	policy    Policy
	directory platform.Directory
	place     adapters.Place
	person    string
	// workspaces is the place's own or, where it has none, the person's.
	workspaces []string
}

func (c *check) admitChannel(ctx context.Context) (channel platform.Channel, err error) {
	if c.place.Direct {
		return channel, nil
	}
	if !c.policy.AdmitsWorkspace(c.place.Workspace) || lists(c.policy.Deny.Channels, c.place.Channel, c.place.Thread) {
		return channel, errPlace
	}
	if channel, err = c.directory.Channel(ctx, c.place); err != nil {
		return channel, fmt.Errorf("look up channel: %w", err)
	}
	listed := lists(c.policy.Allow.Channels, c.place.Channel, c.place.Thread) || lists(c.policy.Allow.Categories, channel.Category)
	switch {
	case channel.Foreign, lists(c.policy.Deny.Categories, channel.Category), !listed && len(c.policy.Allow.Channels)+len(c.policy.Allow.Categories) > 0:
		return channel, errPlace
	case channel.Shared && !c.policy.SharedChannels:
		return channel, errShared
	}
	return channel, nil
}

func (c *check) admitPerson(ctx context.Context, profile platform.Profile) error {
	c.workspaces = slices.DeleteFunc(slices.Clone(c.workspaces), func(id string) bool { return !c.policy.AdmitsWorkspace(id) })
	named := lists(c.policy.Allow.Users, c.person)
	switch {
	case len(c.workspaces) == 0, lists(c.policy.Deny.Channels, c.place.Channel):
		return errPlace
	case lists(c.policy.Deny.Users, c.person):
		return errPerson
	case !named && (profile.Guest && !c.policy.Guests || profile.Outsider && (c.place.Direct || !c.policy.SharedChannels)):
		return errGuest
	}
	denied, err := c.isAny(ctx, c.policy.Deny.Roles)
	if err != nil {
		return err
	}
	allowed := named || len(c.policy.Allow.Users)+len(c.policy.Allow.Roles) == 0
	if !denied && !allowed {
		allowed, err = c.isAny(ctx, c.policy.Allow.Roles)
	}
	if err == nil && (denied || !allowed) {
		return errPerson
	}
	return err
}

func (c *check) isAny(ctx context.Context, ids []string) (bool, error) {
	if lists(ids, c.person) {
		return true, nil
	}
	for _, id := range ids {
		if is, err := c.is(ctx, id); is || err != nil {
			return is, err
		}
	}
	return false, nil
}

func (c *check) is(ctx context.Context, id string) (bool, error) {
	if id == c.person {
		return true, nil
	}
	place := c.place
	for _, workspace := range c.workspaces {
		place.Workspace = workspace
		in, err := c.directory.InGroup(ctx, place, c.person, id)
		if err != nil {
			return false, fmt.Errorf("look up group: %w", err)
		}
		if in {
			return true, nil
		}
	}
	return false, nil
}

// lists reports whether any of the IDs is on the list.
func lists(list []string, ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return id != "" && slices.Contains(list, id) })
}
