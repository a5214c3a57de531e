package app

import (
	"net"
	"net/http"
	"net/netip"

	"github.com/parley/parley/internal/bot"
	"github.com/parley/parley/internal/console"
	"github.com/parley/parley/internal/httpapi"
)

func (a *App) mountConsole(mux *http.ServeMux, guard *httpapi.Guard, b *bot.Bot) {
	mux.Handle("GET /{$}", guard.Screen(http.RedirectHandler(console.Root, http.StatusFound)))
	mux.Handle(console.Root, guard.Screen(console.New(console.Config{
		Operator: a.Operator("console"), Meters: a.Backend.Meters(), Teams: a.Teams,
		Adapters: b.Adapters, Health: b.Health, Key: a.Config.APIKey.Reveal(), Logger: a.Logger,
	})))
}

// announceConsole logs an address that a browser on this machine can open.
func (a *App) announceConsole(bound net.Addr) {
	host, port, _ := net.SplitHostPort(bound.String())
	if ip, err := netip.ParseAddr(host); err == nil && ip.IsUnspecified() {
		host = "localhost"
	}
	a.Logger.Info("the console is ready", "url", "http://"+net.JoinHostPort(host, port)+console.Root)
}
