package console

import (
	"cmp"
	"net/http"

	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/engine"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/refusal"
)

var errNoRights = refusal.New(refusal.Forbidden, "You are no longer an admin, and no context is granted to you.")

// admitPerson gives the visit the rights that a person has in chat now. It runs for each
// request, so a right lasts no longer than the adapter remembers its lookup.
func (v *visit) admitPerson(visitor access.Visitor) error {
	actor, err := v.AdmitVisitor(v.ctx, visitor)
	if err != nil {
		return err
	}
	has, err := v.Operator.Engine.Library.HasRights(v.ctx, actor)
	if err != nil {
		return err
	}
	if !has {
		return errNoRights
	}
	actor.Readable = v.readableBy(visitor)
	v.Operator.Actor = actor
	v.Operator.Team = actor.Team
	v.visitor = &visitor
	v.inside = true
	return nil
}

// refusePerson ends the sign-in of someone who has lost their rights. One whose rights
// could not be looked up keeps it, but gets no page.
func (v *visit) refusePerson(err error) {
	v.unconfirmed = true
	if refused, ok := refusal.From(err); ok {
		_ = endSignIn(v) // it has ended here, and the store is tried again later
		setCookie(v, "", -1)
		v.barred = &barrier{http.StatusForbidden, "You are signed out. " + refused.Message}
		return
	}
	ref := engine.NewRef()
	if v.ctx.Err() == nil {
		v.Logger.Error("a person's rights could not be checked", "ref", ref, "error", err)
	}
	v.barred = &barrier{http.StatusServiceUnavailable, "Parley could not check your rights in chat, so it did nothing. Try again in a minute (ref " + ref + ")."}
}

// barrier is why a person with a sign-in is kept out.
type barrier struct {
	status  int
	problem string
}

// forGrantees gives a grantee their own page in place of act.
func forGrantees(page, act action) action {
	return func(v *visit) error {
		if v.isAdmin() {
			return act(v)
		}
		return page(v)
	}
}

// grantedContexts returns those that the visitor may edit.
func (v *visit) grantedContexts() ([]library.Item, error) {
	shelf, err := v.Operator.Shelf(v.ctx)
	if err != nil {
		return nil, err
	}
	return shelf.Granted(v.ctx, v.Operator.Actor)
}

func showGranted(v *visit) error {
	granted, err := v.grantedContexts()
	if err != nil {
		return err
	}
	return render(v, "granted", "contexts", "Your contexts", granted)
}

// viewer is what a template knows of the visitor. It only spares them links and forms that
// a rule would refuse.
type viewer struct {
	IsOperator, IsAdmin bool
	// Person is their name, and empty for the operator.
	Person string
}

func (v *visit) viewer() viewer {
	if v.visitor == nil {
		return viewer{IsOperator: v.isOperator(), IsAdmin: v.isAdmin()}
	}
	author := v.Operator.Actor.Author
	return viewer{IsAdmin: v.isAdmin(), Person: cmp.Or(author.Name, author.ID)}
}

// MayOpen reports whether an entry of the navigation is for this visitor.
func (w viewer) MayOpen(path string) bool {
	switch path {
	case "contexts", "playground":
		return true
	case "overview", "patterns", "strategies", "channels", "schedules", "audit":
		return w.IsAdmin
	}
	return w.IsOperator
}
