package bot

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/parley/parley/internal/platform"
)

const probeTimeout = 2 * time.Second

// Handler serves the public listener: the adapters' webhooks and the two probes.
func (b *Bot) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeProbe(w, true, "ok\n") })
	mux.HandleFunc("GET /readyz", b.serveReady)
	for _, l := range b.lanes {
		if webhook, ok := l.adapter.(platform.Webhook); ok {
			for pattern, handler := range webhook.Routes() {
				mux.Handle(pattern, handler)
			}
		}
	}
	return mux
}

// Part is one thing that the bot depends on.
type Part struct {
	Name string
	// Trouble is empty while the part works. It holds no secret and no address.
	Trouble string
}

// Health reports on the store and on each platform.
func (b *Bot) Health(ctx context.Context) []Part {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	parts := []Part{{Name: "store"}}
	if b.Backend.Ping(ctx) != nil {
		parts[0].Trouble = "unreachable"
	}
	for _, l := range b.lanes {
		part := Part{Name: l.name}
		if l.failed() != nil {
			part.Trouble = "stopped; see the log"
		} else if prober, ok := l.adapter.(platform.Prober); ok {
			if err := prober.Ready(); err != nil {
				part.Trouble = err.Error()
			}
		}
		parts = append(parts, part)
	}
	return parts
}

func (b *Bot) serveReady(w http.ResponseWriter, r *http.Request) {
	var report strings.Builder
	ready := true
	for _, part := range b.Health(r.Context()) {
		if part.Trouble == "" {
			part.Trouble = "ok"
		} else {
			ready = false
		}
		fmt.Fprintf(&report, "%s: %s\n", part.Name, part.Trouble)
	}
	writeProbe(w, ready, report.String())
}

func writeProbe(w http.ResponseWriter, healthy bool, body string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if !healthy {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_, _ = io.WriteString(w, body)
}
