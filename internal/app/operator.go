package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"

	"github.com/parley/parley/internal/app/config"
	"github.com/parley/parley/internal/chat"
	"github.com/parley/parley/internal/library"
	"github.com/parley/parley/internal/operator/console"
	"github.com/parley/parley/internal/operator/fabric"
	"github.com/parley/parley/internal/operator/rest"
	"github.com/parley/parley/internal/operator/signin"
)

// Operator acts on the global library in the name of a way in, such as "cli".
// Set its Team to one from Teams.Find to act on another.
func (a *App) Operator(way string) fabric.Operator {
	return fabric.Operator{Engine: a.Engine, Actor: library.OperatorVia(way)}
}

// operatorHandler serves the operator's listener. Whatever is mounted here goes
// behind one of the guard's methods: Screen only if it has a sign-in of its own.
func (a *App) operatorHandler(b *chat.Bot) http.Handler {
	guard := rest.NewGuard(a.SignIns.Key, len(b.Adapters) > 0)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", guard.Metrics(a.metrics.Handler(a.health(b))))
	mux.Handle("GET /{$}", guard.Screen(http.RedirectHandler(console.Root, http.StatusFound)))
	mux.Handle(console.Root, guard.Screen(console.New(console.Config{
		Operator: a.Operator("console"), Teams: a.Teams, Tools: a.Tools, Records: a.Backend.Records(), Schedules: a.Commands.Schedules,
		Adapters: b.Adapters, Health: a.health(b), SignIns: a.SignIns, AdmitVisitor: b.AdmitVisitor, Logger: a.Logger,
	})))
	mux.Handle("/", guard.REST(rest.New(rest.Config{
		Operator: a.Operator("rest"), Teams: a.Teams, Logger: a.Logger, MaxChats: a.Config.Turns.Concurrency,
	})))
	return mux
}

// ConsoleLink returns a link that signs the operator in, once, at the configured address.
func (a *App) ConsoleLink(ctx context.Context) (string, error) {
	if a.Config.Address == config.Off {
		return "", errors.New("the console is off; give --address, or PARLEY_ADDRESS, the address that parley serve listens on")
	}
	token, err := a.SignIns.NewLink(ctx, signin.Operator)
	if err != nil {
		return "", fmt.Errorf("cannot store a link (PARLEY_API_KEY signs in without the store): %w", err)
	}
	return "http://" + browserAddress(a.Config.Address) + console.LinkPath(token), nil
}

// announceConsole says how to sign in. A link is as good as the key, so it goes to the
// terminal alone, and never to the log.
func (a *App) announceConsole(ctx context.Context, bound net.Addr) {
	address := browserAddress(bound.String())
	origin := "http://" + address
	command := "parley console"
	if address != config.DefaultAddress {
		command += " --address " + address
	}
	a.Logger.Info("the console is ready", "url", origin+console.Root, "sign_in_with", command)
	if a.Terminal != nil {
		link := origin + console.LinkPath(a.SignIns.NewOwnLink(ctx, signin.Operator))
		fmt.Fprintf(a.Terminal, "\nSign in to the console:\n\n    %s\n\nThe link works once, within %.0f minutes. For another, run: %s\n\n", link, signin.LinkLife.Minutes(), command)
	}
}

// browserAddress is how a browser on this machine reaches a listener.
func browserAddress(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if ip, err := netip.ParseAddr(host); host == "" || err == nil && ip.IsUnspecified() {
		host = "localhost"
	}
	return net.JoinHostPort(host, port)
}
