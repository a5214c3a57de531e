// Package console is the web console of the operator, admins and grantees. It renders
// pages on the server and acts through the same code as the commands and REST.
package console

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/parley/parley/adapters"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/chat/access"
	"github.com/parley/parley/internal/chat/schedule"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/operator/signin"
	"github.com/parley/parley/internal/session/locate"
	"github.com/parley/parley/internal/store"
	"github.com/parley/parley/internal/tools"
)

// Root is the path that the console must be mounted at.
const Root = "/console/"

// policy lets a page load only the console's own files, and run nothing inline.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Config is what the console needs.
type Config struct {
	Operator  fabric.Operator
	Teams     locate.Teams
	Tools     *tools.Registry
	Schedules schedule.Book
	// Records carries a decision in the playground to the instance that waits for it.
	Records  store.Records
	Adapters []adapters.Adapter
	Health   func(context.Context) []chat.Part
	SignIns  *signin.SignIns
	// AdmitVisitor looks up the rights that a person has in chat.
	AdmitVisitor func(context.Context, access.Visitor) (library.Actor, error)
	Logger       *slog.Logger

	readerships *readerships
}

// New returns the console. It does not check a request's origin, so it belongs
// behind the operator's guard.
func New(config Config) http.Handler {
	config.readerships = newReaderships()
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+Root+"static/{file}", serveStatic)
	for _, route := range routes() {
		mux.Handle(route.method+" "+Root+route.path, serve(config, route.rule.guard(route.act)))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}
